import csv
import io
import zipfile

import numpy as np
import pytest

from core.data import changed, download
from core.filters import Filter
from tests.data.building import read, users, values


def above(dataset, fence=50):
    groups = dataset.experiment.groups
    return [(group.values > fence, np.where(group.values > fence, np.nan, group.values)) for group in groups]


def rows(dataset, **options):
    content = dataset.export_csv(None, above(dataset), **options)
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))


def test_every_row_is_there_as_written_with_the_reason_for_leaving_it_out():
    text = "user;group;v\n007;B;1,5\n12345678901234567890;A;99\n8;A;\n9;A;=1+1\nx;A;2\nx;B;3\ny;;4\nz;A;-2\n"
    assert rows(read(text, where="v != -2")) == [
        ["user", "group", "v", "is_outlier", "v_treated", "left_out"],
        ["007", "B", "1,5", "false", "1.5", ""],
        ["12345678901234567890", "A", "99", "true", "", ""],
        ["8", "A", "", "false", "", "missing"],
        ["9", "A", "'=1+1", "false", "", "unreadable"],
        ["x", "A", "2", "false", "", "user in several groups"],
        ["x", "B", "3", "false", "", "user in several groups"],
        ["y", "", "4", "false", "", "no group"],
        ["z", "A", "-2", "false", "", "filtered out"],
    ]
    assert [row[0] for row in rows(read(text), flagged_only=True)] == ["user", "12345678901234567890"]


def test_a_users_total_has_its_own_column_and_adds_up():
    assert rows(read("user,group,v\na,A,1\nb,B,30\nb,B,40\n", per="unit")) == [
        ["user", "group", "v", "v_user_total", "is_outlier", "v_treated", "left_out"],
        ["a", "A", "1", "1", "false", "1", ""],
        ["b", "B", "30", "70", "true", "", ""],
        ["b", "B", "40", "", "true", "", ""],
    ]


def test_a_join_gives_its_users_or_its_events():
    dataset = read("user,group\na,A\nb,B\n", events="user,revenue\nb,30\nc,5\nb,40\n")
    assert [row[:4] for row in rows(dataset)[1:]] == [["a", "A", "0", "false"], ["b", "B", "70", "true"]]
    assert rows(dataset, of_events=True)[1:3] == [
        ["b", "30", "B", "true", ""],
        ["c", "5", "", "false", "user not assigned"],
    ]


@pytest.mark.parametrize(
    "files",
    [
        ["control,test\n1,70\n2,5\n4,\n"],
        ["v,note\n1,x\n2,y\n4,z\n", "v\n70\n5\n"],
        ["group,v,count\nA,1,5\nA,2,6\nB,70,2\nB,5,9\n"],
    ],
)
def test_every_layout_exports_its_values_by_group(files):
    dataset = read(*files)
    frame, metric = dataset.export(None, above(dataset)).to_pandas(), dataset.experiment.metric
    assert frame.groupby("group")[metric].agg(list).to_dict() == values(dataset)
    assert frame.loc[frame.is_outlier, metric].tolist() == [70]
    assert frame[f"{metric}_treated"].isna().tolist() == frame.is_outlier.tolist()


def test_a_limit_keeps_the_rows_farthest_from_the_median_and_numbers_sort_as_numbers():
    dataset = read(
        "v,is_outlier,n\n10,a,1\n-80,b,9\n11,c,1\n500,d,10\n12,e,1\n60,f,1\n",
        metric="v",
        layout="one-group",
        count="none",
    )
    frame = dataset.export(None, above(dataset), limit=2).to_pandas()
    assert frame[["v", "is_outlier", "n"]].to_numpy().tolist() == [[500, "d", 10], [-80, "b", 9]]
    assert dataset.export(None, above(dataset), flagged_only=True, limit=5)["v"].to_pylist() == [500, 60]


def test_a_download_joins_its_slices_and_can_be_zipped(monkeypatch):
    dataset = read(users(9, 9))
    whole = dataset.export_csv(None, above(dataset))
    monkeypatch.setattr(download, "CELLS_AT_ONCE", 60)
    with zipfile.ZipFile(io.BytesIO(dataset.export_csv(None, above(dataset), zipped_as="t.csv"))) as archive:
        assert archive.read("t.csv") == whole


def test_what_the_farthest_rows_share_is_offered_though_most_flagged_rows_lack_it():
    frame = users(100, 100, is_internal=np.arange(200) % 40 == 0, country=["de", "us"] * 100)
    frame.loc[np.arange(200) % 19 == 1, "minutes"] = 120
    frame.loc[frame.is_internal, "minutes"] = 9000
    dataset = read(frame, metric="minutes")
    (trait,) = dataset.common_to_flagged(None, above(dataset))
    assert (trait.filter.column, trait.flagged_share) == ("is_internal", 5 / 16)


def test_the_flagged_rows_lead_to_filters():
    frame = users(100, 100, is_internal=np.arange(200) % 40 == 0, country=["de", "us"] * 100)
    frame.loc[frame.is_internal, "minutes"] = 900
    dataset = read(frame, metric="minutes")
    (trait,) = dataset.common_to_flagged(None, above(dataset))
    assert (trait.filter, trait.flagged_share, trait.other_share) == (
        Filter("is_internal", "!=", ("True",)),
        1,
        0,
    )
    for condition in (trait.filter, dataset.without_flagged_users(None, above(dataset))):
        groups = dataset.with_spec(changed(dataset.spec, where=(condition,))).experiment.groups
        assert [(group.size, group.values.max()) for group in groups] == [(97, 6.5), (98, 6.5)]
