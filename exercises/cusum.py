r"""Change detection with CUSUM

Has the mean of a process shifted from its usual value $\mu$? One odd reading may be noise, and a
small lasting shift may never give an odd reading at all. The **cumulative sum** (CUSUM) gathers the
evidence over time. Starting from 0, each observation adds its excess over $\mu + c$ to the previous
statistic, which resets to 0 whenever it would turn negative:

$$S_t = \max(0, S_{t-1} + x_t - \mu - c)$$

The **slack** $c$ is the drift that we put up with; half the shift that matters is a common choice.
The reset stops a long quiet spell from building up credit that would hide a later rise. An
**alarm** sounds when $S_t$ reaches a fixed **threshold**.

This statistic sees only increases. For decreases, keep a second, mirrored one:

$$S_t = \max(0, S_{t-1} + \mu - x_t - c)$$

Slack and threshold trade **false alarms** against **delay**. Raising either gives fewer alarms
before a change, and later alarms after it. No setting is best in itself: weigh the cost of a
needless stop against that of a late one, and measure both on simulated runs with a known change.

The usual trap is to clip a plain running total at 0 afterwards. The reset belongs inside the loop,
so that the next step starts from 0.

Replace each `raise NotImplementedError` or `...` with your code, and keep the names. Return results
unrounded, and leave the arguments unchanged. Numbers must agree to about 8 digits unless a task
says otherwise. To see how you are doing, run `grader check`.
"""

import numpy as np


# 2 points
def cusum_up(x: np.ndarray, mu: float, c: float) -> np.ndarray:
    """The CUSUM statistic for an increase, after each observation in the 1-D float array x.

    The statistic is 0 before the first observation. That 0 is not part of the result, which is as
    long as x. The slack c is 0 or more.

    >>> cusum_up(np.array([13.0, 6.0, 12.0, 14.0]), 10.0, 1.0)
    array([2.0, 0.0, 1.0, 4.0])
    """
    raise NotImplementedError


# 1 point
def cusum_down(x: np.ndarray, mu: float, c: float) -> np.ndarray:
    """The CUSUM statistic for a decrease, after each observation. Like cusum_up, it is never negative.

    >>> cusum_down(np.array([7.0, 14.0, 8.0, 6.0]), 10.0, 1.0)
    array([2.0, 0.0, 1.0, 4.0])
    """
    raise NotImplementedError


# 2 points
def first_alarm(x: np.ndarray, mu: float, c: float, threshold: float) -> tuple[int, str] | None:
    """The first time that either statistic is at or above the threshold, as (index, "up" or "down").

    Indices start at 0. Return None if there is no alarm. The threshold is positive, so the two
    statistics cannot first reach it together.

    >>> first_alarm(np.array([13.0, 6.0, 8.0, 19.0]), 10.0, 1.0, 4.0)
    (2, 'down')
    """
    raise NotImplementedError


# 3 points
def alarm_performance(
    runs: np.ndarray, change_at: int, mu: float, c: float, threshold: float
) -> tuple[float, float]:
    """How a detector does on simulated runs, as (share of false alarms, mean delay).

    runs is a 2-D array with one run in each row; change_at is the index of the first changed
    observation. Only a run's first alarm counts, up or down. It is false if its index is below
    change_at, and the share is out of all the runs. Any other alarm has a delay of its index less
    change_at. Average those delays alone, and give nan if there are none.

    >>> runs = np.array([[9.0, 0, 0], [0, 9, 0], [0, 3, 3], [0, 0, 0]])
    >>> alarm_performance(runs, 1, 0.0, 1.0, 4.0)
    (0.25, 0.5)
    """
    raise NotImplementedError
