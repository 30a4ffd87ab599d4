r"""Exponential smoothing

In **simple smoothing** the **level** is $S_t = \alpha x_t + (1 - \alpha) S_{t-1}$, so old
observations fade exponentially. Noisy data want a small $\alpha$; a level that really moves wants a
large one.

**Holt's method** adds a **trend** $T$, the change in level per step. Level plus trend is the next
*forecast*, and the new level blends that forecast with the observation:

$$S_t = \alpha x_t + (1 - \alpha)(S_{t-1} + T_{t-1})$$

$$T_t = \beta (S_t - S_{t-1}) + (1 - \beta) T_{t-1}$$

**Holt-Winters** adds a **season**: a factor $C$ for each of the $L$ positions in a cycle ($L = 12$
for monthly data with a yearly pattern). The trend is updated as before, and

$$S_t = \alpha \frac{x_t}{C_{t-L}} + (1 - \alpha)(S_{t-1} + T_{t-1})$$

$$C_t = \gamma \frac{x_t}{S_t} + (1 - \gamma) C_{t-L}$$

These **multiplicative** seasons scale with the *level*: a factor of 0.8 means 20% below it. When
the swings keep one size whatever the level, use **additive** seasons, which replace the two ratios
with $x_t - C_{t-L}$ and $x_t - S_t$.

The **forecast** $k$ steps ahead is $S_t + k T_t$, times (or plus) the latest factor for that
position in the cycle. Only the last $L$ factors are current, so beyond one cycle they repeat.

**Tune** by minimising the *sum* of squared one-step errors, each forecast made before
its observation. The usual trap is to compare $x_t$ with $S_t$, which has already seen $x_t$: then
the largest $\alpha$ always wins.

Replace each `raise NotImplementedError` or `...` with your code, and keep the names. Return results
unrounded, and leave the arguments unchanged. Numbers must agree to about 8 digits unless a task
says otherwise. To see how you are doing, run `grader check`.
"""

import numpy as np


# 1 point
def ses(x: np.ndarray, alpha: float) -> np.ndarray:
    """The level S after each observation in the 1-D float array x, by simple smoothing. S[0] is x[0].

    >>> ses(np.array([8.0, 12.0, 5.0]), 0.25)
    array([8.0, 9.0, 8.0])
    """
    raise NotImplementedError


# 2 points
def holt(x: np.ndarray, alpha: float, beta: float) -> tuple[np.ndarray, np.ndarray]:
    """Holt's method, as (levels, trends), each as long as x. Start from S[0] = x[0] and T[0] = 0.

    >>> holt(np.array([10.0, 14.0, 18.0]), 0.5, 0.25)
    (array([10.0, 12.0, 15.25]), array([0.0, 0.5, 1.1875]))
    """
    raise NotImplementedError


# 3 points
def holt_winters(
    x: np.ndarray, L: int, alpha: float, beta: float, gamma: float, kind: str
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Holt-Winters, as (S, T, C): levels, trends and seasonal factors, each as long as x.

    kind is "multiplicative" or "additive", and x is positive and longer than the cycle L. Start from
    S[0] = x[0] and T[0] = 0. The first L factors are 1 (additive: 0). They are not updated, and that
    value also stands in for C[t - L] while t < L. From t = L on, C[t] uses the new level S[t].

    >>> holt_winters(np.array([10.0, 14.0, 18.0]), 2, 0.5, 0.25, 0.2, "additive")
    (array([10.0, 12.0, 15.25]), array([0.0, 0.5, 1.1875]), array([0.0, 0.0, 0.55]))
    """
    raise NotImplementedError


# 2 points
def hw_forecast(level: float, trend: float, last_cycle: np.ndarray, h: int, kind: str) -> np.ndarray:
    """The forecasts 1, 2, ..., h steps ahead. kind is "multiplicative" or "additive".

    last_cycle holds the latest L factors, oldest first, so last_cycle[0] is the one for the next step.
    h may be more than L.

    >>> hw_forecast(100.0, 10.0, np.array([0.5, 1.5]), 3, "multiplicative")
    array([55.0, 180.0, 65.0])
    """
    raise NotImplementedError


# 2 points
def best_alpha(x: np.ndarray, grid: np.ndarray) -> float:
    """The value in the array grid with which ses has the least sum of squared one-step errors.

    There is an error for each observation but the first. No two values in grid tie.

    >>> best_alpha(np.array([10.0, 14.0, 12.0]), np.array([0.1, 0.5, 0.9]))
    0.5
    """
    raise NotImplementedError
