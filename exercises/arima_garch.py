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

Replace each `raise NotImplementedError` or `...` with your code, and keep the names. Return results
unrounded, and leave the arguments unchanged. Numbers must agree to about 8 digits unless a task
says otherwise. To see how you are doing, run `grader check`.
"""

import numpy as np


# 1 point
def difference(x: np.ndarray, d: int) -> np.ndarray:
    """The 1-D float array x differenced d times: an array that is d shorter. d may be 0.

    >>> difference(np.array([1.0, 4.0, 9.0, 17.0]), 2)
    array([2.0, 3.0])
    """
    raise NotImplementedError


# 2 points
def acf(x: np.ndarray, nlags: int) -> np.ndarray:
    """The autocorrelations at lags 0, 1, ..., nlags, where nlags < len(x).

    Every lag uses the mean of the whole series, and the same denominator: its sum of squared deviations.

    >>> acf(np.array([1.0, 2.0, 3.0, 4.0]), 2)
    array([1.0, 0.25, -0.3])
    """
    raise NotImplementedError


# 2 points
def fit_ar(x: np.ndarray, p: int) -> np.ndarray:
    """Fit an AR(p) model, with p >= 1, by least squares. Return the array (c, phi_1, ..., phi_p).

    Regress x[t] on a constant and x[t - 1], ..., x[t - p], over every t from p on.

    >>> fit_ar(np.array([20.0, 12.0, 8.0, 6.0, 5.0]), 1)
    array([2.0, 0.5])
    """
    raise NotImplementedError


# 3 points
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
    raise NotImplementedError


# 2 points
def garch_variance(e: np.ndarray, omega: float, alpha: float, beta: float, s0: float) -> np.ndarray:
    """The GARCH(1,1) variance v of each shock in e: an array as long as e. v[0] is the variance s0.

    >>> garch_variance(np.array([-3.0, 1.0, 5.0]), 0.5, 0.1, 0.8, 2.0)
    array([2.0, 3.0, 3.0])
    """
    raise NotImplementedError


# 1 point
def garch_forecast(v_next: float, omega: float, alpha: float, beta: float, h: int) -> np.ndarray:
    """The expected variances of the next h >= 1 shocks. The first is v_next, and alpha + beta < 1.

    >>> garch_forecast(10.0, 0.5, 0.1, 0.8, 3)
    array([10.0, 9.5, 9.05])
    """
    raise NotImplementedError
