import numpy as np
import pytest

from grader import close_to

from ..inputs import knapsack_trap, redrawn
from . import mistakes, solution


def costs(rng, n):
    return rng.uniform(80, 600, n), rng.uniform(15, 40), rng.uniform(150, 400)


def assert_best_set(student, reference, benefit, minutes, budget, protected):
    answer = student.select_shutoffs(benefit, minutes, budget, protected)
    assert answer is not None, "Return a list of indices, even if it is empty."
    chosen = list(answer)
    assert len(set(chosen) & set(range(len(benefit)))) == len(chosen), (
        "Return indices of accounts, each once."
    )
    chosen = np.array(chosen, int)
    assert not protected[chosen].any(), "A protected account is chosen."
    assert np.all(benefit[chosen] > 0), "An account with a negative benefit is chosen."
    assert minutes[chosen].sum() <= budget, "The visits take longer than the budget."
    best = reference.select_shutoffs(benefit, minutes, budget, protected)
    assert benefit[chosen].sum() == benefit[best].sum(), "The set is allowed, but another has more benefit."


@pytest.mark.parametrize("usage_effect", [2, -2])
def test_nonpayer_probability_of_current_accounts(student, rng, usage_effect):
    """Ranks open accounts well, with honest probabilities, in two different towns"""
    sources = [np.random.default_rng(seed) for seed in (1, 2)] if rng.small else [rng, rng]
    train, current = (solution.synthetic_accounts(500, source, usage_effect) for source in sources)
    never_paid = current.pop("never_paid").to_numpy() == 1
    current = current.assign(written_off=0)
    if rng.small:  # An example names the code that makes these tables, which are too long to write out.
        made = f"synthetic_accounts(500, np.random.default_rng({{}}), {usage_effect})"
        train.attrs["shown_as"] = made.format(1)
        current.attrs["shown_as"] = made.format(2) + '.drop(columns="never_paid").assign(written_off=0)'
    answer = student.nonpayer_probability(train, current)
    assert np.shape(answer) == (len(current),), "Return one probability for each current account."
    p = np.asarray(answer, float)
    assert np.all((p >= 0) & (p <= 1)), "Probabilities lie from 0 to 1."
    assert abs(p.mean() - never_paid.mean()) <= 0.15, (
        "The mean probability is far from the share who never pay. Is every feature known on the day?"
    )
    assert np.any(p % 1), "Return probabilities, not labels of 0 and 1."
    auc = (1 + np.sign(p[never_paid, None] - p[~never_paid]).mean()) / 2
    assert auc >= 0.8, "The AUC is below 0.8: non-payers do not get higher probabilities often enough."


@pytest.mark.parametrize("chances", [(0.02, 0.4), (0.6, 0.98)])
def test_expected_benefit_of_accounts(student, reference, rng, chances):
    """Weighs usage saved against both costs, for unlikely and likely non-payers"""
    n = rng.size(3, 30)
    arguments = rng.uniform(*chances, n), *costs(rng, n)
    assert student.expected_benefit(*arguments) == close_to(reference.expected_benefit(*arguments))


@pytest.mark.weight(3)
def test_route_minutes_through_stops(student, reference, rng):
    """Drives to the nearest stop each time, and home again"""

    def draw():
        return (
            rng.uniform(0, 20, 2),
            rng.uniform(0, 20, (rng.size(4, 12), 2)),
            rng.uniform(0.4, 0.8),
            rng.uniform(5, 15),
        )

    def is_telling(*trip):
        times = [
            route(*trip)
            for route in (solution.route_minutes, mistakes.listed_order, mistakes.nearest_to_depot)
        ]
        return np.diff(np.sort(times)).min() > 0.1

    arguments = redrawn(draw, is_telling)
    assert student.route_minutes(*arguments) == close_to(reference.route_minutes(*arguments))


def test_route_minutes_of_short_trips(student, reference, rng):
    """Handles one stop, and none"""
    for n in (1, 0):
        arguments = (
            rng.uniform(0, 20, 2),
            rng.uniform(0, 20, (n, 2)),
            rng.uniform(0.4, 0.8),
            rng.uniform(5, 15),
        )
        assert student.route_minutes(*arguments) == close_to(reference.route_minutes(*arguments))


@pytest.mark.weight(0.5)
def test_route_minutes_leaves_its_arguments(student, rng):
    """Leaves the depot and the stops unchanged"""
    stops = rng.uniform(0, 20, (rng.size(3, 8), 2))
    assert not student.route_minutes.changes_arguments(rng.uniform(0, 20, 2), stops, 0.5, 10.0)


@pytest.mark.weight(2)
def test_select_shutoffs_on_a_full_day(student, reference, rng):
    """Fills the day better than a greedy ranking does"""
    benefit, minutes, budget = knapsack_trap(rng)
    assert_best_set(student, reference, benefit, 5 * minutes, 5 * budget, np.zeros(len(benefit), bool))


@pytest.mark.weight(2)
@pytest.mark.parametrize("share_of_time", [0.5, 1])
def test_select_shutoffs_spares_accounts(student, reference, rng, share_of_time):
    """Passes over protected and loss-making accounts, even with time to spare"""
    n = rng.size(4, 11)
    benefit, minutes, order = rng.integers(10, 200, n), 5 * rng.integers(3, 7, n), rng.permutation(n)
    benefit[order[0]] += 400
    benefit[order[1]] *= -1
    assert_best_set(
        student, reference, benefit, minutes, int(share_of_time * minutes.sum()), order[0] == np.arange(n)
    )


def test_select_shutoffs_with_nothing_to_do(student, reference, rng):
    """Chooses nobody when every account is protected or loss-making"""
    n = rng.size(3, 9)
    benefit = rng.integers(10, 200, n) * np.resize([1, -1], n)
    assert_best_set(student, reference, benefit, rng.integers(10, 40, n), 120, benefit > 0)


def test_select_shutoffs_that_just_fit(student, reference, rng):
    """Takes every account when their visits use the budget exactly"""
    n = rng.size(3, 9)
    benefit, minutes = rng.integers(10, 200, n), 5 * rng.integers(3, 9, n)
    assert_best_set(student, reference, benefit, minutes, int(minutes.sum()), np.zeros(n, bool))


@pytest.mark.weight(0.5)
def test_select_shutoffs_leaves_its_arguments(student, rng):
    """Leaves the accounts unchanged"""
    n = rng.size(3, 9)
    benefit = rng.integers(10, 200, n) * np.resize([1, -1], n)
    assert not student.select_shutoffs.changes_arguments(
        benefit, rng.integers(10, 40, n), 60, np.arange(n) == 0
    )


def test_realised_saving_of_a_plan(student, reference, rng):
    """Totals the right and the wrongful shut-offs, and gives 0 for none"""
    n = rng.size(4, 20)
    order, never_paid = rng.permutation(n), np.empty(n, int)
    never_paid[order] = np.resize([1, 0, 1], n)
    outcomes = never_paid, *costs(rng, n)
    for selected in (order[: n // 2].tolist(), []):
        assert student.realised_saving(selected, *outcomes) == close_to(
            reference.realised_saving(selected, *outcomes)
        )
