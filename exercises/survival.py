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

Replace each `raise NotImplementedError` or `...` with your code, and keep the names. Return results
unrounded, and leave the arguments unchanged. Numbers must agree to about 8 digits unless a task
says otherwise. To see how you are doing, run `grader check`.
"""

import numpy as np
import pandas as pd


# 3 points
def kaplan_meier(time: np.ndarray, event: np.ndarray) -> pd.Series:
    """The survival just after each distinct event time, as a Series indexed by time in increasing order.

    time and event are 1-D arrays, in no particular order. event is the integer 1 for an event and 0 for
    a censored row, and there is at least one event. A row censored at t is still at risk at t. Times
    with no event are left out.

    >>> kaplan_meier(np.array([5, 2, 2, 8, 9]), np.array([1, 1, 0, 1, 0])).to_dict()
    {2: 0.8, 5: 0.5333, 8: 0.2667}

    Work it out yourself: do not call scipy.stats.ecdf.
    """
    raise NotImplementedError


# 1 point
def hazard_ratio(beta: np.ndarray, x1: np.ndarray, x2: np.ndarray) -> float:
    """The hazard of a subject with features x1 over that of one with x2. All three are 1-D arrays.

    >>> hazard_ratio(np.array([0.5, -1.0]), np.array([3.0, 1.0]), np.array([1.0, 1.0]))
    2.7183
    """
    raise NotImplementedError


# 1 point
def cox_survival(s0: np.ndarray, beta: np.ndarray, x: np.ndarray) -> np.ndarray:
    """The survival curve of one subject, whose features are the 1-D array x.

    s0 is an array: the baseline survival, that of a subject with x = 0, at several times.

    >>> cox_survival(np.array([0.9, 0.5]), np.array([np.log(2)]), np.array([1.0]))
    array([0.81, 0.25])
    """
    raise NotImplementedError


# 3 points
def cox_partial_loglik(beta: np.ndarray, X: np.ndarray, time: np.ndarray, event: np.ndarray) -> float:
    """Cox's partial log-likelihood. X has a row per subject; time and event are as in kaplan_meier.

    The risk set of an event at t is every row whose time is t or later. Events that share a time each
    use that whole set (Breslow's rule).

    >>> X = np.array([[1.0], [0.0], [0.0]])
    >>> cox_partial_loglik(np.array([np.log(2)]), X, np.array([3, 5, 5]), np.array([1, 1, 0]))
    -1.3863
    """
    raise NotImplementedError


# 2 points
def concordance(time: np.ndarray, event: np.ndarray, risk: np.ndarray) -> float:
    """Harrell's C: the share of comparable pairs in which the row that fails first has the higher risk.

    Row i is known to fail before row j if i has an event, and either j's time is later, or it is the
    same and j is censored. Only such pairs count, and there is at least one. Equal risks earn a half.

    >>> concordance(np.array([2, 4, 6, 7]), np.array([1, 0, 1, 1]), np.array([3.0, 1.0, 3.0, 4.0]))
    0.375
    """
    raise NotImplementedError
