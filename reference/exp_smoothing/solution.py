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
"""

import numpy as np

from grader import task


@task(
    points=1,
    hints=[
        "Start a list with x[0], and loop over the rest.",
        "alpha is the weight of the new observation.",
        "In the example the level starts at 8. Then it is 0.25 * 12 + 0.75 * 8 = 9, and then 0.25 * 5 + "
        "0.75 * 9 = 8.",
    ],
)
def ses(x: np.ndarray, alpha: float) -> np.ndarray:
    """The level S after each observation in the 1-D float array x, by simple smoothing. S[0] is x[0].

    >>> ses(np.array([8.0, 12.0, 5.0]), 0.25)
    array([8.0, 9.0, 8.0])
    """
    levels = [x[0]]
    for value in x[1:]:
        levels.append(alpha * value + (1 - alpha) * levels[-1])
    return np.array(levels)


@task(
    points=2,
    hints=[
        "At each step update the level first: the trend needs the new level and the old one.",
        "The level blends the observation with the last level plus the last trend.",
        "In the example S[1] = 0.5 * 14 + 0.5 * (10 + 0) = 12 and T[1] = 0.25 * (12 - 10) + 0.75 * 0 = 0.5. "
        "Then S[2] = 0.5 * 18 + 0.5 * 12.5 = 15.25 and T[2] = 0.25 * 3.25 + 0.75 * 0.5 = 1.1875.",
    ],
)
def holt(x: np.ndarray, alpha: float, beta: float) -> tuple[np.ndarray, np.ndarray]:
    """Holt's method, as (levels, trends), each as long as x. Start from S[0] = x[0] and T[0] = 0.

    >>> holt(np.array([10.0, 14.0, 18.0]), 0.5, 0.25)
    (array([10.0, 12.0, 15.25]), array([0.0, 0.5, 1.1875]))
    """
    S, T = [x[0]], [0.0]
    for value in x[1:]:
        S.append(alpha * value + (1 - alpha) * (S[-1] + T[-1]))
        T.append(beta * (S[-1] - S[-2]) + (1 - beta) * T[-1])
    return np.array(S), np.array(T)


@task(
    points=3,
    uses=["holt"],
    hints=[
        "During the first cycle the factors change nothing, so it is just Holt's method.",
        "From t = L on, update the level, then the trend, then the factor, using C[t - L].",
        "The two kinds differ only in how one number is taken out of another: divide, or subtract.",
        "In the example the first cycle ends with level 12, trend 0.5 and factors 0 and 0. At t = 2 the "
        "level is 0.5 * (18 - 0) + 0.5 * 12.5 = 15.25, the trend 0.25 * 3.25 + 0.75 * 0.5 = 1.1875, and the "
        "factor 0.2 * (18 - 15.25) + 0.8 * 0 = 0.55.",
    ],
)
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
    without, neutral = (np.subtract, 0.0) if kind == "additive" else (np.divide, 1.0)
    S, T = map(list, holt(x[:L], alpha, beta))
    C = [neutral] * L
    for value in x[L:]:
        S.append(alpha * without(value, C[-L]) + (1 - alpha) * (S[-1] + T[-1]))
        T.append(beta * (S[-1] - S[-2]) + (1 - beta) * T[-1])
        C.append(gamma * without(value, S[-1]) + (1 - gamma) * C[-L])
    return np.array(S), np.array(T), np.array(C)


@task(
    points=2,
    hints=[
        "Work out level + k * trend for k = 1 to h first.",
        "Step k takes the factor at (k - 1) % L.",
        "In the example the line gives 110, 120 and 130. The factors are those at 0, 1 and 0 again: 0.5, "
        "1.5 and 0.5. The products are 55, 180 and 65.",
    ],
)
def hw_forecast(level: float, trend: float, last_cycle: np.ndarray, h: int, kind: str) -> np.ndarray:
    """The forecasts 1, 2, ..., h steps ahead. kind is "multiplicative" or "additive".

    last_cycle holds the latest L factors, oldest first, so last_cycle[0] is the one for the next step.
    h may be more than L.

    >>> hw_forecast(100.0, 10.0, np.array([0.5, 1.5]), 3, "multiplicative")
    array([55.0, 180.0, 65.0])
    """
    k = np.arange(1, h + 1)
    line, season = level + k * trend, last_cycle[(k - 1) % len(last_cycle)]
    return line + season if kind == "additive" else line * season


@task(
    points=2,
    uses=["ses"],
    hints=[
        "The forecast of x[t] is the level at t - 1.",
        "Compare x[1:] with all the levels but the last.",
        "In the example 14 is always forecast as 10, an error of 4. The three alphas then forecast 12 as "
        "10.4, 12 and 13.6. The sums of squares are 18.56, 16 and 18.56, so 0.5 wins.",
    ],
)
def best_alpha(x: np.ndarray, grid: np.ndarray) -> float:
    """The value in the array grid with which ses has the least sum of squared one-step errors.

    There is an error for each observation but the first. No two values in grid tie.

    >>> best_alpha(np.array([10.0, 14.0, 12.0]), np.array([0.1, 0.5, 0.9]))
    0.5
    """
    return min(grid, key=lambda alpha: np.linalg.norm(x[1:] - ses(x, alpha)[:-1]))
