import csv
import io
import zipfile

import numpy as np
import pytest

from core.data import cells, load_example
from tests.data.reading import read, values


def removing_above(dataset, fence):
    groups = dataset.experiment.groups
    return [(group.values > fence, np.where(group.values > fence, np.nan, group.values)) for group in groups]


def download(dataset, fence=50, **options):
    content = dataset.export_csv(removing_above(dataset, fence), **options)
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))


def test_other_columns_are_kept_as_written():
    dataset = read("id;group;v\n007;B;1,5\n12345678901234567890;A;99\n008;A;\n009;A;-2\n")
    assert download(dataset) == [
        ["id", "group", "v", "is_outlier", "v_treated"],
        ["007", "B", "1.5", "false", "1.5"],
        ["12345678901234567890", "A", "99", "true", ""],
        ["009", "A", "-2", "false", "-2"],
    ]
    assert [row[0] for row in download(dataset, flagged_only=True)] == ["id", "12345678901234567890"]
    assert len(download(dataset, fence=1000, flagged_only=True)) == 1


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =cmd"])
def test_formulas_stay_text(text):
    rows = download(read(f"group,v,=note,change\nA,1,{text},-3.5\nB,2,fine,+4\n", metric="v"))
    assert (rows[0][2], rows[1][2], rows[1][3], rows[2][2]) == ("'=note", f"'{text}", "-3.5", "fine")


@pytest.mark.parametrize(
    ("files", "choices"),
    [
        (["control,test\n1,70\n2,5\n4,\n"], {}),
        (["v,note\n1,x\n2,y\n4,z\n", "v\n70\n5\n"], {}),
        (["group,v,count\nA,1,5\nA,2,6\nB,70,2\nB,5,9\n"], {}),
        (["user,group,v\na,A,1\nb,B,30\nb,B,40\nc,B,5\n"], {"per": "unit"}),
    ],
)
def test_every_layout_exports_its_values_by_group(files, choices):
    dataset = read(*files, **choices)
    frame, metric = dataset.export(removing_above(dataset, 50)).to_pandas(), dataset.experiment.metric
    assert frame.groupby("group")[metric].agg(list).to_dict() == values(dataset)
    assert frame.loc[frame.is_outlier, metric].tolist() == [70]
    assert frame[f"{metric}_treated"].isna().tolist() == frame.is_outlier.tolist()


def test_a_limit_keeps_the_rows_farthest_from_the_median():
    dataset = read("v,is_outlier\n10,a\n-80,b\n11,c\n500,d\n12,e\n60,f\n")
    frame = dataset.export(removing_above(dataset, 50), limit=2).to_pandas()
    assert frame["v"].tolist() == [500, -80]
    assert frame["is_outlier"].tolist() == ["d", "b"]
    assert dataset.export(removing_above(dataset, 50), flagged_only=True, limit=5).to_pandas()[
        "v"
    ].tolist() == [500, 60]


def test_a_download_joins_its_slices(monkeypatch):
    dataset = read("group,v\n" + "".join(f"{'AB'[row % 3 == 0]},{row * 9}\n" for row in range(10)))
    whole = download(dataset)
    monkeypatch.setattr(cells, "SLICE", 4)
    assert download(dataset) == whole
    assert [row[1] for row in whole[1:]] == [str(row * 9) for row in range(10)]


def test_a_zipped_download_holds_the_same_file():
    dataset = load_example()
    treated = removing_above(dataset, 20)
    with zipfile.ZipFile(io.BytesIO(dataset.export_csv(treated, zipped_as="treated.csv"))) as archive:
        assert archive.read("treated.csv") == dataset.export_csv(treated)
