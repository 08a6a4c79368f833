import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from core.data import Choices, load, load_example, read_files

ROOT = Path(__file__).resolve().parents[2]


def means(dataset):
    return [group.values.mean() for group in dataset.experiment.groups]


def test_known_means():
    assert means(load_example()) == pytest.approx([10.605315, 11.623742])
    assert means(load_example("planted-outliers")) == pytest.approx([90.209541])


def test_one_order_makes_the_whole_lift():
    control, test = (group.values for group in load_example("one-huge-order").experiment.groups)
    assert test.mean() > 1.2 * control.mean()
    assert np.sort(test)[:-1].mean() == pytest.approx(control.mean(), rel=0.05)


def test_the_mostly_zero_example_has_further_columns():
    dataset = load_example("mostly-zero")
    assert all(np.mean(group.values == 0) > 0.9 for group in dataset.experiment.groups)
    columns = dataset.date_columns, dataset.segment_columns, dataset.covariate_columns
    assert columns == (("date",), ("device",), ("previous revenue",))


def test_examples_import_no_slow_library():
    script = "import sys; from core.data import *; "
    script += "[load_example(n).table.preview() for n in EXAMPLES]; print(*sys.modules)"
    imported = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True
    )
    slow = {"pandas", "chardet", "clevercsv", "babel", "python_calamine", "scipy"}
    assert slow.isdisjoint(imported.stdout.split())


@pytest.mark.parametrize(
    ("files", "choices", "sizes", "expected"),
    [
        ("cookie_cats", {}, [44700, 45489], [52.456264, 51.298776]),
        ("cookie_cats", {"metric": "retention_7"}, [44700, 45489], [0.190201, 0.182000]),
        ("hillstrom", {}, [21306, 21307, 21387], [0.652789, 1.422617, 1.077202]),
        ("control_group test_group", {"metric": "# of Purchase"}, [29, 30], [522.7931, 521.2333]),
        ("practicum_orders", {"unit": "none"}, [557, 640], [7333.5781, 9230.875]),
        ("Website_Results", {}, [721, 730], [9.10215, 3.3751805e11]),
        ("hw_bootstrap", {}, [500, 50], [10.026867, 10.367236]),
        ("WA_Marketing-Campaign", {}, [172, 188, 188], [580990.12, 473294.15, 553644.68]),
    ],
)
def test_public_data(public_data, files, choices, sizes, expected):
    dataset = load(read_files([public_data / f"{name}.csv" for name in files.split()]), Choices(**choices))
    assert [group.size for group in dataset.experiment.groups] == sizes
    assert means(dataset) == pytest.approx(expected, rel=3e-6)
