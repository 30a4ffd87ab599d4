from pathlib import Path

import numpy as np
import pytest

from grader import close_to

from ..inputs import redrawn
from . import mistakes, solution

# Lengths in days of 62 strikes in US manufacturing (Kennan, 1985). Public domain; from statsmodels.
STRIKES = np.loadtxt(Path(__file__).with_name("strikes.csv"), skiprows=1, dtype=int)

with_and_without_ties = pytest.mark.parametrize("ties", [False, True])


def follow_up(rng, ties):
    """Shuffled (time, event). With ties, two events and a censored row share a time."""
    n = rng.size(6, 30)
    time, event = rng.integers(0 if ties else 1, 4, n).cumsum() + 1, (rng.random(n) < 0.7).astype(int)
    event[:5] = [1, 0, 1, 1, 0]
    if ties:
        time[1:] += 1
        time[2:] += 1
        time[2:5] = time[2]
    order = rng.permutation(n)
    return time[order], event[order]


def coefficients(rng, p):
    return rng.uniform(0.2, 0.9, p) * rng.choice([-1, 1], p)


@pytest.mark.weight(3)
@with_and_without_ties
def test_kaplan_meier_with_censoring(student, reference, rng, ties):
    """Keeps censored rows at risk until their time, with and without ties"""
    arguments = follow_up(rng, ties)
    assert student.kaplan_meier(*arguments) == close_to(reference.kaplan_meier(*arguments))


def test_kaplan_meier_of_strikes(student, reference, rng):
    """Estimates how long real strikes last, when some are watched for only a while"""
    days = rng.choice(STRIKES, rng.size(6, 62), replace=False)
    watched = np.append(days[0], rng.integers(10, 120, len(days) - 1))
    arguments = np.minimum(days, watched), (days <= watched).astype(int)
    assert student.kaplan_meier(*arguments) == close_to(reference.kaplan_meier(*arguments))


@pytest.mark.parametrize("extra", [0, 1])
def test_hazard_ratio_of_two_subjects(student, reference, rng, extra):
    """Compares subjects who differ in several features"""
    p = rng.size(1, 4) + extra
    arguments = coefficients(rng, p), *rng.normal(1, 1, (2, p))
    assert student.hazard_ratio(*arguments) == close_to(reference.hazard_ratio(*arguments))


@pytest.mark.parametrize("sign", [1, -1])
def test_cox_survival_of_one_subject(student, reference, rng, sign):
    """Lowers the curve for a high risk, and raises it for a low one"""
    s0 = np.sort(rng.uniform(0.1, 0.99, rng.size(3, 12)))[::-1].copy()
    beta, x = rng.uniform(0.2, 0.9, (2, rng.size(2, 4)))
    assert student.cox_survival(s0, sign * beta, x) == close_to(reference.cox_survival(s0, sign * beta, x))


@with_and_without_ties
def test_cox_partial_loglik_with_censoring(student, reference, rng, ties):
    """Sums over the events, with and without ties"""
    time, event = follow_up(rng, ties)
    p = rng.size(1, 3)
    arguments = coefficients(rng, p), rng.normal(0, 1, (len(time), p)), time, event
    assert student.cox_partial_loglik(*arguments) == close_to(reference.cox_partial_loglik(*arguments))


@pytest.mark.parametrize("ties", ["none", "risk", "time"])
def test_concordance_of_risks(student, reference, rng, ties):
    """Scores comparable pairs, with tied risks and tied times"""

    def draw():
        time, event = follow_up(rng, ties == "time")
        risk = rng.normal(-2 * time / time.max(), 1)
        return time, event, risk.round() if ties == "risk" else risk

    slip = {"none": mistakes.all_events, "risk": mistakes.ties_lost, "time": mistakes.tied_times_skipped}[
        ties
    ]
    arguments = redrawn(draw, lambda *drawn: solution.concordance(*drawn) not in (0.5, slip(*drawn)))
    assert student.concordance(*arguments) == close_to(reference.concordance(*arguments))
