r"""ARIMA and GARCH

ARIMA($p$, $d$, $q$) forecasts a series from its own past. **Differencing** $d$ times, each time
taking $x_t - x_{t-1}$, removes a polynomial trend or a random walk, though not a season or a
changing spread. The aim is a **stationary** series $w$: one whose mean, variance and correlations
do not change with time. Then $w$ is explained by $p$ earlier values (**autoregression**) and $q$
earlier forecast errors (a **moving average** of errors):

$$w_t = c + \sum_{i=1}^{p} \phi_i w_{t-i} + \sum_{j=1}^{q} \theta_j e_{t-j} + e_t$$

To forecast, step forward with future errors set to 0, then undo the differencing. The
**autocorrelation** at lag $k$ helps to choose the orders:

$$r_k = \frac{\sum_{t \ge k} (x_t - \bar{x})(x_{t-k} - \bar{x})}{\sum_t (x_t - \bar{x})^2}$$

**GARCH** models the **conditional variance** of the next error, not its value or its sign. Large
shocks come in clusters, so the variance feeds on the last squared shock and on itself:

$$v_t = \omega + \alpha e_{t-1}^2 + \beta v_{t-1}$$

A future $e^2$ is expected to equal its variance, so forecasts follow
$v_{t+1} = \omega + (\alpha + \beta) v_t$ and, if $\alpha + \beta < 1$, tend to the **long-run
variance** $\omega / (1 - \alpha - \beta)$.

The usual trap is to report forecasts of the differences as if they were forecasts of the series.
"""

import numpy as np

from grader import task


@task(
    points=1,
    hints=[
        "One difference is x[1:] - x[:-1].",
        "For d = 2, difference the differences.",
        "In the example the first differences are 3, 5 and 8. Their differences are 5 - 3 = 2 and 8 - 5 = 3.",
    ],
)
def difference(x: np.ndarray, d: int) -> np.ndarray:
    """The 1-D float array x differenced d times: an array that is d shorter. d may be 0.

    >>> difference(np.array([1.0, 4.0, 9.0, 17.0]), 2)
    array([2.0, 3.0])
    """
    for _ in range(d):
        x = x[1:] - x[:-1]
    return x


@task(
    points=2,
    hints=[
        "Centre the whole series once, on its overall mean.",
        "For lag k, multiply the centred series without its first k values by it without its last k.",
        "In the example the deviations from 2.5 are -1.5, -0.5, 0.5 and 1.5, whose squares total 5. The "
        "products at lag 1 are 0.75, -0.25 and 0.75, and 1.25 / 5 = 0.25. At lag 2 they are -0.75 twice, "
        "and -1.5 / 5 = -0.3.",
    ],
)
def acf(x: np.ndarray, nlags: int) -> np.ndarray:
    """The autocorrelations at lags 0, 1, ..., nlags, where nlags < len(x).

    Every lag uses the mean of the whole series, and the same denominator: its sum of squared deviations.

    >>> acf(np.array([1.0, 2.0, 3.0, 4.0]), 2)
    array([1.0, 0.25, -0.3])
    """
    z = x - x.mean()
    return np.array([z[k:] @ z[: len(z) - k] for k in range(nlags + 1)]) / (z @ z)


@task(
    points=2,
    hints=[
        "This is a regression. The response is x[p:].",
        "The column for lag k is x[p - k : len(x) - k]. Put a column of ones first.",
        "In the example the responses are 12, 8, 6 and 5, and their rows are (1, 20), (1, 12), (1, 8) and "
        "(1, 6). Each response is exactly 2 + 0.5 times the value before it.",
    ],
)
def fit_ar(x: np.ndarray, p: int) -> np.ndarray:
    """Fit an AR(p) model, with p >= 1, by least squares. Return the array (c, phi_1, ..., phi_p).

    Regress x[t] on a constant and x[t - 1], ..., x[t - p], over every t from p on.

    >>> fit_ar(np.array([20.0, 12.0, 8.0, 6.0, 5.0]), 1)
    array([2.0, 0.5])
    """
    design = np.array([[1, *x[t - p : t][::-1]] for t in range(p, len(x))])
    return np.linalg.lstsq(design, x[p:])[0]


@task(
    points=3,
    uses=["difference"],
    hints=[
        "Work with lists of the differenced values and of the errors. Lag k is item -k of each.",
        "After each step, append the forecast to the values and 0 to the errors.",
        "If d is 1, the forecasts are changes: add their running total to x[-1].",
        "In the example the differences are 2 and 4, and the last error is 2. The next change is 1 + 0.5 * "
        "4 + 0.5 * 2 = 4, and the one after is 1 + 0.5 * 4 + 0.5 * 0 = 3. From 16, they lead to 20 and 23.",
    ],
)
def arima_forecast(
    x: np.ndarray, errors: np.ndarray, c: float, phi: np.ndarray, theta: np.ndarray, d: int, h: int
) -> np.ndarray:
    """The next h values of x, on its original scale, by the lesson's ARIMA equation. d is 0 or 1.

    errors holds one past error for each value of the differenced series, the latest last. phi and
    theta are arrays that start with lag 1, and either may be empty. The MA terms are added, and
    future errors are 0. The series is long enough for every lag.

    >>> x, errors = np.array([10.0, 12.0, 16.0]), np.array([0.0, 2.0])
    >>> arima_forecast(x, errors, 1.0, np.array([0.5]), np.array([0.5]), 1, 2)
    array([20.0, 23.0])
    """
    w, e = list(difference(x, d)), list(errors)
    for _ in range(h):
        ar = sum(weight * w[-lag] for lag, weight in enumerate(phi, 1))
        ma = sum(weight * e[-lag] for lag, weight in enumerate(theta, 1))
        w.append(c + ar + ma)
        e.append(0.0)
    return x[-1] + np.cumsum(w[-h:]) if d else np.array(w[-h:])


@task(
    points=2,
    hints=[
        "v[t] is known before e[t] is seen.",
        "The last shock in e is never used.",
        "In the example v[0] = 2. The shock of -3 gives v[1] = 0.5 + 0.1 * 9 + 0.8 * 2 = 3, and the shock "
        "of 1 gives v[2] = 0.5 + 0.1 * 1 + 0.8 * 3 = 3.",
    ],
)
def garch_variance(e: np.ndarray, omega: float, alpha: float, beta: float, s0: float) -> np.ndarray:
    """The GARCH(1,1) variance v of each shock in e: an array as long as e. v[0] is the variance s0.

    >>> garch_variance(np.array([-3.0, 1.0, 5.0]), 0.5, 0.1, 0.8, 2.0)
    array([2.0, 3.0, 3.0])
    """
    v = [s0]
    for shock in e[:-1]:
        v.append(omega + alpha * shock**2 + beta * v[-1])
    return np.array(v)


@task(
    points=1,
    hints=[
        "Future shocks are unknown, but their squares are not 0 on average.",
        "Put v in the place of e**2.",
        "In the example alpha + beta = 0.9. After 10 come 0.5 + 0.9 * 10 = 9.5 and 0.5 + 0.9 * 9.5 = 9.05.",
    ],
)
def garch_forecast(v_next: float, omega: float, alpha: float, beta: float, h: int) -> np.ndarray:
    """The expected variances of the next h >= 1 shocks. The first is v_next, and alpha + beta < 1.

    >>> garch_forecast(10.0, 0.5, 0.1, 0.8, 3)
    array([10.0, 9.5, 9.05])
    """
    long_run = omega / (1 - alpha - beta)
    return long_run + (alpha + beta) ** np.arange(h) * (v_next - long_run)
