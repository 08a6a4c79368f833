from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def public_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not beside this checkout")
    return folder


@pytest.fixture
def order_values():
    random = np.random.RandomState(0)
    control = np.concatenate([random.normal(10, 3, 1000), 10 * random.random_sample(50) + 20])
    return control, np.concatenate([random.normal(12, 3, 1000), 4 * random.random_sample(50) + 1])


@pytest.fixture
def random():
    return np.random.default_rng(7)
