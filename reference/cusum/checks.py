from pathlib import Path

import numpy as np
import pytest

from grader import close_to

# Yearly flow of the Nile at Aswan, 1871-1970 (Cobb, 1978). Public domain; from statsmodels.
NILE = np.loadtxt(Path(__file__).with_name("nile.csv"), delimiter=",", skiprows=1)[:, 1]

both_ways = pytest.mark.parametrize("direction", [1, -1])


def shifting(rng, direction):
    """(x, mu, c). The first value is evidence of the shift to come, and the second forces a reset."""
    mu, noise = float(rng.integers(20, 60)), rng.uniform(-2, 2, rng.size(5, 60))
    noise[:2] += [4, -12]
    noise[len(noise) // 2 :] += 4
    return mu + direction * noise, mu, rng.uniform(0.2, 0.9)


def quiet(rng, shape):
    """(x, mu, c), with every value inside the slack."""
    mu = float(rng.integers(20, 60))
    return mu + rng.uniform(-0.4, 0.4, shape), mu, rng.uniform(0.5, 0.9)


@both_ways
def test_cusum_up_on_shifting_series(student, reference, rng, direction):
    """Gathers evidence of a rise, and resets to 0"""
    arguments = shifting(rng, direction)
    assert student.cusum_up(*arguments) == close_to(reference.cusum_up(*arguments))


@both_ways
def test_cusum_down_on_shifting_series(student, reference, rng, direction):
    """Gathers evidence of a fall, and resets to 0"""
    arguments = shifting(rng, direction)
    assert student.cusum_down(*arguments) == close_to(reference.cusum_down(*arguments))


@both_ways
def test_first_alarm_of_two_shifts(student, reference, rng, direction):
    """Reports the earlier of a rise and a fall"""
    x, mu, c = quiet(rng, rng.size(7, 40))
    x[len(x) // 3 :] += 3 * direction
    x[-1] -= 20 * direction
    arguments = x, mu, c, rng.uniform(3, 4)
    assert student.first_alarm(*arguments) == close_to(reference.first_alarm(*arguments))


@both_ways
def test_first_alarm_at_the_threshold(student, rng, direction):
    """Alarms when a statistic equals the threshold"""
    mu, excess = float(rng.integers(20, 60)), rng.integers(1, 5, rng.size(3, 12))
    x = mu + direction * (excess + 1)
    expected = len(x) - 2, "up" if direction == 1 else "down"
    assert student.first_alarm(x, mu, 1.0, float(excess[:-1].sum())) == close_to(expected)


def test_first_alarm_at_once_or_never(student, rng):
    """Gives None on a quiet series, and index 0 for a jump at the start"""
    x, mu, c = quiet(rng, rng.size(4, 30))
    assert student.first_alarm(x, mu, c, 4.0) is None, "With no alarm, return None."
    x[0] += 9
    assert student.first_alarm(x, mu, c, 4.0) == close_to((0, "up"))


@both_ways
def test_first_alarm_at_the_start_alone(student, rng, direction):
    """Reports an alarm at index 0 that is over by the next observation"""
    x, mu, c = quiet(rng, rng.size(4, 30))
    x[:2] = mu + direction * np.array([c + 4.5, -2])
    assert student.first_alarm(x, mu, c, 4.0) == close_to((0, "up" if direction == 1 else "down"))


def test_first_alarm_at_the_end(student, rng):
    """Looks at the last observation too"""
    x, mu, c = quiet(rng, rng.size(4, 30))
    x[-1] -= 9
    assert student.first_alarm(x, mu, c, 4.0) == close_to((len(x) - 1, "down")), (
        "The last observation alarms."
    )


def test_first_alarm_on_the_nile(student, reference, rng):
    """Finds the fall in the Nile's flow around 1900"""
    arguments = NILE[rng.integers(18, 26) :][: rng.size(16, 70)], 1100.0, 100.0, rng.uniform(300, 700)
    assert student.first_alarm(*arguments) == close_to(reference.first_alarm(*arguments))


@pytest.mark.weight(3)
@both_ways
def test_alarm_performance_on_mixed_runs(student, reference, rng, direction):
    """Tells early, prompt, late and missing alarms apart"""
    change_at = rng.size(2, 8)
    runs, mu, c = quiet(rng, (rng.size(4, 12), change_at + 3))
    runs[0, change_at - 1] += 9 * direction
    runs[1, change_at] -= 9 * direction
    runs[4::3, 0] += 9
    runs[:-1, change_at:] += 3 * direction
    arguments = rng.permutation(runs), change_at, mu, c, rng.uniform(3, 4)
    assert student.alarm_performance(*arguments) == close_to(reference.alarm_performance(*arguments))


def test_alarm_performance_after_silent_runs(student, reference, rng):
    """Counts the runs that come after one with no alarm"""
    runs, mu, c = quiet(rng, (rng.size(5, 10), 5))
    runs[1, 1] += 9
    runs[2, 3] -= 9
    runs[-1, 4] += 9
    arguments = runs, 2, mu, c, 4.0
    assert student.alarm_performance(*arguments) == close_to(reference.alarm_performance(*arguments))


def test_alarm_performance_with_no_detection(student, rng):
    """Gives nan as the delay when no run detects the change"""
    runs, mu, c = quiet(rng, (rng.size(2, 8), 4))
    runs[0, 0] += 9
    assert student.alarm_performance(runs, 2, mu, c, 4.0) == close_to((1 / len(runs), np.nan))


def test_alarm_performance_with_no_delay(student, rng):
    """Gives a delay of 0 when every alarm is prompt"""
    runs, mu, c = quiet(rng, (rng.size(2, 8), 4))
    runs[:, 2] += 9
    assert student.alarm_performance(runs, 2, mu, c, 4.0) == close_to((0.0, 0.0))
