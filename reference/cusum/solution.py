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
"""

import numpy as np

from grader import task


@task(
    points=2,
    hints=[
        "Keep one running statistic, and record it after every observation.",
        "Apply max(0, ...) at each step, before the next observation is added.",
        "In the example the steps x - 10 - 1 are 2, -5, 1 and 3. From 0 the statistic goes to 2, then to "
        "-3, which resets to 0, then to 0 + 1 = 1 and 1 + 3 = 4.",
    ],
)
def cusum_up(x: np.ndarray, mu: float, c: float) -> np.ndarray:
    """The CUSUM statistic for an increase, after each observation in the 1-D float array x.

    The statistic is 0 before the first observation. That 0 is not part of the result, which is as
    long as x. The slack c is 0 or more.

    >>> cusum_up(np.array([13.0, 6.0, 12.0, 14.0]), 10.0, 1.0)
    array([2.0, 0.0, 1.0, 4.0])
    """
    total, sums = 0.0, []
    for value in x:
        total = max(0.0, total + value - mu - c)
        sums.append(total)
    return np.array(sums)


@task(
    points=1,
    uses=["cusum_up"],
    hints=[
        "The evidence is now mu - x, and the slack is still taken off.",
        "A fall in x is a rise in -x.",
        "In the example the steps 10 - x - 1 are 2, -5, 1 and 3. From 0 the statistic goes to 2, then to "
        "-3, which resets to 0, then to 1 and 4.",
    ],
)
def cusum_down(x: np.ndarray, mu: float, c: float) -> np.ndarray:
    """The CUSUM statistic for a decrease, after each observation. Like cusum_up, it is never negative.

    >>> cusum_down(np.array([7.0, 14.0, 8.0, 6.0]), 10.0, 1.0)
    array([2.0, 0.0, 1.0, 4.0])
    """
    return cusum_up(-x, -mu, c)


@task(
    points=2,
    uses=["cusum_up", "cusum_down"],
    hints=[
        "Work out both statistics first.",
        "Go through time once, testing both of them at each index.",
        "In the example the upward statistic is 2, 0, 0, 8 and the downward one is 0, 3, 4, 0. The downward "
        "one reaches 4 at index 2, a step before the upward one passes it.",
    ],
)
def first_alarm(x: np.ndarray, mu: float, c: float, threshold: float) -> tuple[int, str] | None:
    """The first time that either statistic is at or above the threshold, as (index, "up" or "down").

    Indices start at 0. Return None if there is no alarm. The threshold is positive, so the two
    statistics cannot first reach it together.

    >>> first_alarm(np.array([13.0, 6.0, 8.0, 19.0]), 10.0, 1.0, 4.0)
    (2, 'down')
    """
    up, down = cusum_up(x, mu, c), cusum_down(x, mu, c)
    for t in range(len(x)):
        if up[t] >= threshold:
            return t, "up"
        if down[t] >= threshold:
            return t, "down"
    return None


@task(
    points=3,
    uses=["first_alarm"],
    hints=[
        "Each run is of one of three kinds: it alarms early, alarms in time, or never alarms.",
        "Collect the index of each first alarm, then compare the indices with change_at.",
        "In the example the first alarms are at 0, 1, 2 and never. Only 0 is below change_at, so 1 run in 4 "
        "is false. The next two have delays of 0 and 1, whose mean is 0.5.",
    ],
)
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
    times = np.array([alarm[0] for run in runs if (alarm := first_alarm(run, mu, c, threshold))])
    delays = times[times >= change_at] - change_at
    return np.sum(times < change_at) / len(runs), delays.mean() if len(delays) else np.nan
