import numpy as np
import pytest
from numpy.testing import assert_allclose

from reference.cusum import solution

# NIST/SEMATECH e-Handbook of Statistical Methods, section 6.3.2.3.
NIST = np.array([
    324.925, 324.675, 324.725, 324.350, 325.350, 325.225, 324.125, 324.525, 325.225, 324.600,
    324.625, 325.150, 328.325, 327.250, 327.825, 328.500, 326.675, 327.775, 326.875, 328.350,
])  # fmt: skip


def test_upper_sums_and_alarm_match_the_nist_table():
    published = [3.01, 4.94, 7.45, 10.63, 11.99, 14.44, 16.00, 19.04]
    assert_allclose(solution.cusum_up(NIST, 325, 0.3175)[-8:], published, atol=0.01)
    assert solution.first_alarm(NIST, 325, 0.3175, 4.1959) == (13, "up")
    assert solution.first_alarm(650 - NIST, 325, 0.3175, 4.1959) == (13, "down")
    assert solution.first_alarm(NIST[:13], 325, 0.3175, 4.1959) is None


@pytest.mark.parametrize(("statistic", "sign"), [(solution.cusum_up, 1), (solution.cusum_down, -1)])
def test_a_statistic_is_the_walk_above_its_lowest_point(statistic, sign):
    x = np.random.default_rng(0).normal(5, 2, 200)
    walk = np.cumsum(sign * (x - 5) - 0.3)
    assert_allclose(statistic(x, 5, 0.3), walk - np.minimum(0, np.minimum.accumulate(walk)), atol=1e-10)


def test_performance_on_copies_of_the_nist_series_moved_in_time():
    # They alarm at 9, 13 and 15, and the last one never does.
    runs = np.array([NIST[4:], NIST[:16], [325, 325, *NIST[:14]], np.full(16, 325)])
    assert solution.alarm_performance(runs, 12, 325, 0.3175, 4.1959) == (0.25, 2.0)
