"""The definitions again, in plain NumPy and with no code from `core`, for tests to compare against."""

import numpy as np
from scipy import stats


def esd_outliers(values, alpha, most):
    left, taken, found = list(values), [], 0
    for step in range(min(most, (len(values) - 1) // 2)):
        n, distances = len(left), np.abs(np.array(left) - np.mean(left))
        level = alpha * min(n / 25, 1) ** 4 if step else alpha
        t = stats.t.ppf(1 - level / (2 * n), n - 2)
        if distances.max() > (n - 1) * t / np.sqrt((n - 2 + t**2) * n) * np.std(left, ddof=1) > 0:
            found = step + 1
        taken.append(left.pop(int(distances.argmax())))
    return taken[:found]


def rule_fences(x, rule):
    q1, median, q3 = np.quantile(x, [0.25, 0.5, 0.75])
    match rule.name:
        case "percentile":
            return np.quantile(x, [rule.lower / 100, rule.upper / 100])
        case "iqr":
            return q1 - rule.k * (q3 - q1), q3 + rule.k * (q3 - q1)
        case "quartile-sd":
            return q1 - rule.k * x.std(), q3 + rule.k * x.std()
        case "zscore":
            return x.mean() - rule.k * x.std(), x.mean() + rule.k * x.std()
        case "mad":
            mad = np.median(np.abs(x - median)) / 0.6744897501960817
            return median - rule.k * mad, median + rule.k * mad
        case "esd":
            taken, ordered = np.array(esd_outliers(x, rule.alpha, rule.max_outliers)), np.sort(x)
            low, high = int((taken < median).sum()), int((taken >= median).sum())
            return ordered[low] if low else -np.inf, ordered[-1 - high] if high else np.inf
    raise ValueError(rule)


def fences(x, recipe):
    if recipe.rule.name == "none":
        return -np.inf, np.inf
    if recipe.rule.name == "bounds":
        lower, upper = recipe.rule.lower, recipe.rule.upper
    else:
        seen = np.log(x[x > 0]) if recipe.log else x[x != 0] if recipe.ignore_zeros else x
        lower, upper = rule_fences(seen, recipe.rule) if len(seen) > 1 else (0, 0)
        if lower >= upper:
            return -np.inf, np.inf
        if recipe.log:
            lower, upper = (
                np.exp(lower) * (1 - 1e-13) if lower > -np.inf else lower,
                np.exp(upper) * (1 + 1e-13),
            )
    return -np.inf if recipe.side == "upper" else lower, np.inf if recipe.side == "lower" else upper


def apply(x, recipe, limits):
    flags = ((x < limits[0]) | (x > limits[1])) & ((x != 0) | (not recipe.ignore_zeros))
    match recipe.treatment:
        case "remove":
            return x[~flags]
        case "cap":
            return np.where(flags, np.clip(x, *limits), x)
        case "median":
            return np.where(flags, np.median(x), x)
    return np.where(flags, x[~flags].mean(), x)


def difference(control, test, recipe, statistic=np.mean):
    pooled = fences(np.concatenate([control, test]), recipe) if recipe.scope == "pooled" else None
    before, after = (statistic(apply(x, recipe, pooled or fences(x, recipe))) for x in (control, test))
    return after - before


def bootstrap(control, test, recipe, resamples, statistic=np.mean):
    random = np.random.default_rng(99)
    return np.array(
        [
            difference(
                random.choice(control, len(control)), random.choice(test, len(test)), recipe, statistic
            )
            for _ in range(resamples)
        ]
    )


def assert_same_interval(effect, draws):
    """Each end must stand at its level among the brute-force draws, within four Monte Carlo errors."""
    slack = 4 * np.sqrt(0.025 * 0.975 * (1 / len(draws) + 1 / 10_000))
    tie = 1e-9 * np.abs(draws).max()
    for end, level in ((effect.ci_low, 0.025), (effect.ci_high, 0.975)):
        assert np.mean(draws < end - tie) - slack <= level <= np.mean(draws <= end + tie) + slack
