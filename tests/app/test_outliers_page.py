import pyarrow as pa

from core import IQR, Recipe
from core.metrics import Metric
from tests.app.driving import choose, click, dataset, go, loaded, open_page, text


def orders():
    """Eight staff accounts place the huge orders."""
    rows = "".join(
        f"u{i},{'AB'[i % 2]},{9000 + 250 * i if i < 8 else 20 + i % 30}.5,{'yes' if i < 8 else 'no'}\n"
        for i in range(400)
    )
    return dataset(
        f"user_id,group,revenue,is_internal\n{rows}", metrics=[Metric("revenue", recipe=Recipe(IQR()))]
    )


def test_nothing_that_is_folded_away_carries_into_the_next_rule():
    unseen = Recipe(IQR(), "cap", side="upper", scope="pooled", ignore_zeros=True, log=True)
    app = open_page("outliers", orders().with_spec(orders().spec.with_metric(0, recipe=unseen)))
    choose(app, "rule", "bounds")
    choose(app, "bounds-lower", 21.0)
    recipe = loaded(app).spec.metrics[0].recipe
    assert recipe == Recipe(recipe.rule, "cap")
    assert "13 of 400 values" in text(app)


def test_flagged_rows_are_numbers_and_leave_by_what_they_share_or_by_user():
    app = open_page("outliers", orders(), **{"outliers section": "Flagged rows"})
    rows = pa.Table.from_pandas(app.dataframe[0].value)
    assert sorted(rows["revenue"].to_pylist()) == [9000.5 + 250 * i for i in range(8)]
    for button in ("is_internal", "Filter out these users (8)"):
        click(app, button)
        assert [group.size for group in loaded(app).experiment.groups] == [196, 196]
        assert "flags no rows" in text(go(app, "outliers"))
        click(app, "Remove ")
