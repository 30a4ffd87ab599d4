import numpy as np
import pytest
from scipy import optimize, special

from reference.power_case import solution


def test_probabilities_recover_the_known_ones():
    rng = np.random.default_rng(0)
    train, current = solution.synthetic_accounts(4000, rng), solution.synthetic_accounts(300, rng)
    known = special.expit(
        current.eval("(days_overdue - 30) / 25 + 0.75 * missed_payments - 0.3 * years_as_customer - 3")
        + (current["monthly_kwh"] - 500) / 100
    )
    p = solution.nonpayer_probability(train, current.drop(columns="never_paid").assign(written_off=0))
    assert np.abs(p - known).mean() < 0.02


def test_expected_benefit_is_the_mean_of_the_two_realised_savings():
    usage = np.array([400.0])
    right, wrongful = (
        solution.realised_saving([0], np.array([outcome]), usage, 25, 300) for outcome in (1, 0)
    )
    assert (right, wrongful) == (375, -325)
    assert solution.expected_benefit(np.array([0.8]), usage, 25, 300) == pytest.approx(
        [0.8 * 375 - 0.2 * 325]
    )


def test_a_route_along_a_line_matches_the_sum_by_hand():
    # 0 to 1 to -2 to 6 and home is 1 + 3 + 8 + 6 km: longer than the best tour, as the rule demands.
    stops = np.outer([6, -2, 1], [0.6, 0.8])
    assert solution.route_minutes(np.zeros(2), stops, 0.5, 7) == pytest.approx(36 + 21)


@pytest.mark.parametrize("seed", range(6))
def test_selection_matches_milp(seed):
    rng = np.random.default_rng(seed)
    benefit, minutes, protected = (
        2 * rng.integers(-40, 99, 12) + 1,
        rng.integers(5, 50, 12),
        rng.random(12) < 0.2,
    )
    oracle = optimize.milp(-benefit, integrality=1, bounds=(0, 1 - protected), constraints=(minutes, 0, 120))
    chosen = solution.select_shutoffs(benefit, minutes, 120, protected)
    assert benefit[chosen].sum() == pytest.approx(-oracle.fun)
    assert minutes[chosen].sum() <= 120 and not protected[chosen].any()
