"""Tables whose entries stand for many rows, as a database returns them, against those rows."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.design_error_rates import revenue_per_order
from core import IQR, Experiment, Group, Recipe, Settings, analyze
from core.inference.cuped import prepare_covariates
from core.studies.segments import by_segment
from core.studies.self_check import count_false_winners
from core.studies.sources import fragility, split_difference
from tests import plain

QUICK = Settings(resamples=2000)


def users(random, name, size, design):
    visits = np.ceil(random.lognormal(0, 0.8, size))
    spend = np.round(visits * random.lognormal(0, 1, size) * (random.random(size) < 0.5))
    before = np.where(random.random(size) < 0.02, np.nan, np.round(spend * random.random(size) + visits))
    return Group(
        name,
        spend,
        covariate=before if "covariate" in design else None,
        denominators=visits if "ratio" in design else None,
        units=random.integers(0, size // 3, size) if "repeats" in design else None,
        rows=np.arange(size) % 2,
    )


def tabulated(group):
    """An entry for each distinct row, with users in buckets."""
    if group.units is not None:
        group = replace(group, units=2 * (group.units % 1024), users=group.unit_count)
    columns = [group.values, group.covariate, group.denominators, group.units, group.rows]
    table = np.nan_to_num([each for each in columns if each is not None], nan=-1)
    _, first, counts = np.unique(table, axis=1, return_index=True, return_counts=True)
    return replace(group.subset(first), counts=counts, users=group.users)


DESIGNS = ["covariate", "ratio", "ratio, covariate", "repeats", "repeats, ratio"]


@pytest.mark.parametrize("sizes", [(600, 600), (36_000, 4000)])
@pytest.mark.parametrize("design", DESIGNS)
def test_a_table_gives_the_results_of_its_rows(design, sizes, random):
    groups = tuple(users(random, name, size, design) for name, size in zip("AB", sizes, strict=True))
    rows, table = (
        analyze(Experiment("", each), settings=QUICK) for each in (groups, tuple(map(tabulated, groups)))
    )
    assert table.recipe == rows.recipe
    assert [g.unit_count for g in table.experiment.groups] == [g.unit_count for g in groups]
    assert table.cut_share(1) == pytest.approx(rows.cut_share(1))
    for kind in ("raw", "treated"):
        ours, theirs = (getattr(each.comparisons[0], kind) for each in (table, rows))
        assert (ours.control_mean, ours.difference) == pytest.approx((theirs.control_mean, theirs.difference))
        assert ours.error == pytest.approx(theirs.error, rel=0.1)
        assert ours.p_value == pytest.approx(theirs.p_value, abs=0.13)
    assert split_difference(table, 1).bulk == pytest.approx(split_difference(rows, 1).bulk)
    flips = [fragility(each, 1).flips_sign for each in (table, rows)]
    assert len({flip and flip.taken for flip in flips}) == 1


@pytest.mark.parametrize("design", ["ratio, covariate", "repeats"])
def test_a_table_has_segments_and_checks_itself(design, random):
    groups = tuple(users(random, name, 8000, design) for name in "AB")
    experiments = [Experiment("", each) for each in (groups, tuple(map(tabulated, groups)))]
    recipe = Recipe(IQR(3), "cap", scope="pooled", ignore_zeros=True)
    rows, table = (
        by_segment(each, "", "xy", np.arange(2), recipe, QUICK).segments[1] for each in experiments
    )
    assert table.size == rows.size
    assert table.findings[0].treated.difference == pytest.approx(rows.findings[0].treated.difference)
    assert count_false_winners(experiments[1], recipe, QUICK, 20).trimtab <= 0.2


def test_rare_events_in_a_ratio_of_billions_stay_whole():
    control = Group("A", np.array([0.0]), np.array([10**9]), denominators=np.array([1.0]))
    test = Group("B", np.array([0.0, 1]), np.array([10**9 - 5, 5]), denominators=np.ones(2))
    result = analyze(Experiment("", (control, test))).comparisons[0]
    assert (result.verdict, result.raw.p_value) == ("inconclusive", pytest.approx(2 / 2**5, abs=0.025))


@pytest.mark.parametrize("is_ratio", [False, True])
def test_many_users_with_a_covariate_agree_with_brute_force(is_ratio, random):
    groups = []
    for name, size in (("A", 4000), ("B", 1600)):
        group = revenue_per_order(random, name, size)
        before = group.values * random.lognormal(0, 0.5, size) + random.lognormal(0, 1.5, size)
        groups.append(replace(group, covariate=before, denominators=group.denominators if is_ratio else None))
    experiment = Experiment("", tuple(groups))
    analysis = analyze(experiment, settings=Settings(interval="percentile"))
    effect, slope = analysis.comparisons[0].raw, analysis.raw.cuped.slope
    tables = [
        np.array([g.values, g.denominators if is_ratio else np.ones(g.size), x[0]])
        for g, x in zip(groups, prepare_covariates(experiment), strict=True)
    ]

    def difference(pair):
        before, after = (y / x - slope * z for y, x, z in (each.mean(axis=1) for each in pair))
        return after - before

    draws = [
        difference([each[:, random.integers(0, each.shape[1], each.shape[1])] for each in tables])
        for _ in range(3000)
    ]
    plain.assert_same_interval(effect, np.array(draws))
    both = np.concatenate(tables, axis=1)
    null = np.array(
        [difference(np.split(both[:, random.permutation(5600)], [4000], axis=1)) for _ in range(3000)]
    )
    share = np.mean(null <= effect.difference)
    assert effect.p_value == pytest.approx(2 * min(share, 1 - share), abs=0.09)
