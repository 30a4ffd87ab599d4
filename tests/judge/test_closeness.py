"""Numbers agree exactly where numpy's own `isclose` says that they do."""

from itertools import product

import numpy as np
import pytest

from grader.judge.compare import Tolerance, difference

NUMBERS = [
    0.0,
    -0.0,
    1e-9,
    1.0,
    1 + 1e-8,
    1.1,
    -1.0,
    1e308,
    -1e308,
    np.inf,
    -np.inf,
    np.nan,
    1j,
    complex(np.inf, 1),
]


@pytest.mark.parametrize(("rtol", "atol"), [(0, 0), (1e-8, 1e-9), (0.1, 0), (0, 2), (np.inf, np.inf)])
def test_closeness_is_that_of_numpy(rtol, atol):
    for got, expected in product(NUMBERS, repeat=2):
        with np.errstate(all="ignore"):
            is_close = np.isclose(got, expected, rtol, atol, equal_nan=True)
        for shaped in (np.asarray, np.atleast_1d):
            found = difference(shaped(got), shaped(expected), Tolerance(rtol, atol))
            assert (found is None) == is_close, (got, expected)
