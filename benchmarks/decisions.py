"""How often a harmless change with five guardrails is stopped, by simulation."""

import numpy as np
import pyarrow as pa

from core import Metric, Spec, build_report
from core.report.decision import harm

from .simulation import SHAPES, main, settings_for

USERS = 2000
CEILING = 0.10
MIXED = ("normal", "normal, 5% far outliers", "lognormal σ=2", "95% zeros", "0/1 at 5%")


def harmless(random, shape, lift):
    """Stopped; held back by a guardrail in doubt; and stopped had each guardrail been judged alone."""
    columns = {
        "variant": np.repeat(["control", "test"], USERS),
        "revenue": np.append(*(SHAPES["lognormal σ=1"](random, USERS, each) for each in (0, lift))),
    }
    for place, own in enumerate(MIXED if shape == "mixed" else [shape] * 5):
        columns[f"guardrail {place}"] = SHAPES[own](random, 2 * USERS)
    guardrails = [Metric(name, role="guardrail", better="lower") for name in list(columns)[2:]]
    spec = Spec(
        group="variant",
        rows_are="users",
        metrics=[Metric("revenue"), *guardrails],
        settings=settings_for(random),
    )
    report = build_report(pa.table(columns), spec=spec)
    decision = report.decisions[0]
    is_stopped = decision.action == "do_not_ship"
    alone = any(harm(metric, 0) != "not_harmed" for metric in report.metrics[1:])
    return is_stopped, decision.reason == "guardrail_in_doubt", is_stopped or alone


def guardrails(tables):
    tables.head(
        "A harmless change with five independent guardrails",
        "Guardrails",
        "Lift in the primary metric",
        "Do not ship",
        "Held back by a guardrail in doubt",
        "Do not ship, if each were judged alone",
    )
    for shape, lift in (("mixed", 0), ("lognormal σ=2", 0)):
        rates = tables.average(harmless, shape, lift)
        tables.row(shape, f"{lift:.0%}", *rates, met=rates[0] <= CEILING)


if __name__ == "__main__":
    main(__doc__, guardrails)
