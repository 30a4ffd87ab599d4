r"""Survival analysis

A time is **right-censored** if the event had not happened when we stopped watching. Such a row is
not missing: it bounds the time.

The **survival function** $S(t)$ is the chance of lasting beyond $t$. The **Kaplan-Meier** estimate
multiplies, over the event times up to $t$, the share who got through each: with $d_i$ events among
the $n_i$ still **at risk**,

$$S(t) = \prod_{t_i \le t} \left(1 - \frac{d_i}{n_i}\right)$$

The **hazard** is the rate of events among those who have survived so far. It is a rate per unit of
time, not a probability, and can exceed 1. **Cox's model** lets features multiply a **baseline
hazard** $h_0(t)$, which may vary freely with time:

$$h(t \mid x) = h_0(t) e^{\beta \cdot x}, \qquad S(t \mid x) = S_0(t)^{\exp(\beta \cdot x)}$$

So the **hazard ratio** of two subjects, $e^{\beta \cdot (x_1 - x_2)}$, is the same at all times.
$\beta$ is fitted without $h_0$, by asking at each event why it befell that subject, of all those at
risk. That gives the **partial log-likelihood**, a sum over the rows $i$ with an event:

$$\ell = \sum_i \left(\beta \cdot x_i - \ln \sum_{t_j \ge t_i} e^{\beta \cdot x_j}\right)$$

**Concordance** (Harrell's C) scores a model: among the pairs in which we know whose event came
first, the share in which that subject had the higher risk. Guessing scores 0.5.

The usual trap is to drop the censored rows, or count them as events. Either biases the curve.
"""

import numpy as np
import pandas as pd

from grader import task


@task(
    points=3,
    forbid=["scipy.stats.ecdf"],
    hints=[
        "List the distinct times of the rows that have an event.",
        "At each of them, count the events at that time, and the rows whose time is that or later.",
        "Take the running product of 1 - events / at risk.",
        "In the example there is one event at each of 2, 5 and 8, with 5, 3 and 2 rows at risk. The shares "
        "that get through are 4/5, 2/3 and 1/2, and their running product is 0.8, 0.5333, 0.2667.",
    ],
)
def kaplan_meier(time: np.ndarray, event: np.ndarray) -> pd.Series:
    """The survival just after each distinct event time, as a Series indexed by time in increasing order.

    time and event are 1-D arrays, in no particular order. event is the integer 1 for an event and 0 for
    a censored row, and there is at least one event. A row censored at t is still at risk at t. Times
    with no event are left out.

    >>> kaplan_meier(np.array([5, 2, 2, 8, 9]), np.array([1, 1, 0, 1, 0])).to_dict()
    {2: 0.8, 5: 0.5333, 8: 0.2667}
    """
    times, events = np.unique(time[event == 1], return_counts=True)
    at_risk = np.array([np.sum(time >= t) for t in times])
    return pd.Series(np.cumprod(1 - events / at_risk), index=times)


@task(
    points=1,
    hints=[
        "The baseline hazard cancels.",
        "Take one dot product, then exponentiate.",
        "In the example x1 - x2 is (2, 0). Its dot product with beta is 0.5 * 2 - 1 * 0 = 1, and exp(1) = "
        "2.7183.",
    ],
)
def hazard_ratio(beta: np.ndarray, x1: np.ndarray, x2: np.ndarray) -> float:
    """The hazard of a subject with features x1 over that of one with x2. All three are 1-D arrays.

    >>> hazard_ratio(np.array([0.5, -1.0]), np.array([3.0, 1.0]), np.array([1.0, 1.0]))
    2.7183
    """
    return float(np.exp(beta @ (x1 - x2)))


@task(
    points=1,
    uses=["hazard_ratio"],
    hints=[
        "Find the hazard ratio of x against the baseline.",
        "It is a power of s0, not a factor.",
        "In the example the score is ln 2, so the hazard ratio is 2. Then 0.9 squared is 0.81, and 0.5 "
        "squared is 0.25.",
    ],
)
def cox_survival(s0: np.ndarray, beta: np.ndarray, x: np.ndarray) -> np.ndarray:
    """The survival curve of one subject, whose features are the 1-D array x.

    s0 is an array: the baseline survival, that of a subject with x = 0, at several times.

    >>> cox_survival(np.array([0.9, 0.5]), np.array([np.log(2)]), np.array([1.0]))
    array([0.81, 0.25])
    """
    return s0 ** np.exp(beta @ x)


@task(
    points=3,
    hints=[
        "Work out every row's score, X @ beta, once.",
        "Only events give a term, but censored rows belong to the risk sets.",
        "In the example exp(score) is 2, 1 and 1. The event at 3 has all three rows at risk, and gives ln(2 "
        "/ 4). The one at 5 has the last two, and gives ln(1 / 2). Each is -0.6931, so the sum is -1.3863.",
    ],
)
def cox_partial_loglik(beta: np.ndarray, X: np.ndarray, time: np.ndarray, event: np.ndarray) -> float:
    """Cox's partial log-likelihood. X has a row per subject; time and event are as in kaplan_meier.

    The risk set of an event at t is every row whose time is t or later. Events that share a time each
    use that whole set (Breslow's rule).

    >>> X = np.array([[1.0], [0.0], [0.0]])
    >>> cox_partial_loglik(np.array([np.log(2)]), X, np.array([3, 5, 5]), np.array([1, 1, 0]))
    -1.3863
    """
    score = X @ beta
    return sum(score[i] - np.log(np.exp(score[time >= time[i]]).sum()) for i in np.flatnonzero(event))


@task(
    points=2,
    hints=[
        "Loop over ordered pairs (i, j), and keep those in which i is known to have had its event first.",
        "Such a pair earns 1 if risk[i] > risk[j], and a half if they are equal.",
        "In the example row 0 fails before rows 1, 2 and 3, and row 2 before row 3. Their risks compare as "
        "3 with 1, 3 with 3, 3 with 4 and 3 with 4, which earn 1, 0.5, 0 and 0. So C = 1.5 / 4.",
    ],
)
def concordance(time: np.ndarray, event: np.ndarray, risk: np.ndarray) -> float:
    """Harrell's C: the share of comparable pairs in which the row that fails first has the higher risk.

    Row i is known to fail before row j if i has an event, and either j's time is later, or it is the
    same and j is censored. Only such pairs count, and there is at least one. Equal risks earn a half.

    >>> concordance(np.array([2, 4, 6, 7]), np.array([1, 0, 1, 1]), np.array([3.0, 1.0, 3.0, 4.0]))
    0.375
    """
    outlasts = (time > time[:, None]) | ((time == time[:, None]) & (event == 0))
    i, j = np.nonzero(outlasts & (event[:, None] == 1))
    return float(np.mean((risk[i] > risk[j]) + (risk[i] == risk[j]) / 2))
