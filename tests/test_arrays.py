from collections import Counter

import numpy as np
import pytest

from core.arrays import count_codes, first_and_last


@pytest.mark.parametrize("size", [0, 1, 16, 17, 127])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_codes_are_counted_but_for_those_out_of_range(size, is_weighted, random):
    codes = random.integers(-1, 128, 3000).astype(np.int8)
    counts = random.integers(0, 9, 3000) if is_weighted else None
    expected = Counter(np.repeat(codes, counts if is_weighted else 1).tolist())
    assert count_codes(codes, size, counts).tolist() == [expected[code] for code in range(size)]


@pytest.mark.parametrize("unit", ["D", "us"])
@pytest.mark.parametrize(
    ("moments", "ends"),
    [
        (["2025-03-02", "NaT", "1969-12-30", "2025-03-01"], ["1969-12-30", "2025-03-02"]),
        (["2025-03-02"], ["2025-03-02", "2025-03-02"]),
        (["NaT"], ["NaT", "NaT"]),
        ([], ["NaT", "NaT"]),
    ],
)
def test_the_first_and_last_moment_pass_over_blanks(moments, ends, unit):
    found = first_and_last(np.array(moments, f"datetime64[{unit}]"))
    np.testing.assert_array_equal(found, np.array(ends, f"datetime64[{unit}]"), strict=True)
