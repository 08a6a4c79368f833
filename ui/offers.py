"""The values that the app's controls offer."""

CONFIDENCE_LEVELS = (0.8, 0.9, 0.95, 0.99)
RESAMPLE_COUNTS = (1_000, 2_000, 5_000, 10_000, 20_000, 50_000)
MOST_METRICS = 20
STATISTICS = {
    0.0: "Mean",
    0.5: "Median",
    0.1: "10th percentile",
    0.25: "25th percentile",
    0.75: "75th percentile",
    0.9: "90th percentile",
    0.95: "95th percentile",
    0.99: "99th percentile",
}


def statistic(quantile: float) -> str:
    return STATISTICS.get(quantile, f"Quantile {quantile}")
