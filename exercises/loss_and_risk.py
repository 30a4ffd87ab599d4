r"""Loss and risk

Choose a **model**, choose a **loss** that prices each miss $r = y - \hat{y}$, and minimise the
average loss. The simplest model predicts one **constant** $\theta$.

| Loss | Of one miss | Its average | Best constant |
|---|---|---|---|
| **Squared** (L2) | $r^2$ | MSE, whose root is the RMSE | the mean |
| **Absolute** (L1) | $\lvert r \rvert$ | MAE | the median |

For even $n$, anything between the two middle values minimises MAE.

**Huber loss** is $r^2 / 2$ while $\lvert r \rvert \le \delta$, and
$\delta (\lvert r \rvert - \delta / 2)$ beyond. You choose $\delta$, and **gradient descent** finds
$\theta$ by repeating

$$\theta \leftarrow \theta + \text{mean}(\text{clip}(y - \theta, -\delta, \delta))$$

The **risk** is the expected loss over the population, and the **empirical risk** is the average
loss on a sample. For squared loss, risk is *squared* bias plus variance:

$$E[(X - \theta)^2] = (E[X] - \theta)^2 + \text{Var}(X)$$

The usual trap is to take a small variance for a small error. It keeps $X$ near $E[X]$, which may be
far from $\theta$.

Replace each `raise NotImplementedError` or `...` with your code, and keep the names. Return results
unrounded, and leave the arguments unchanged. Numbers must agree to about 8 digits unless a task
says otherwise. To see how you are doing, run `grader check`.
"""

import numpy as np


# 2 points
def average_loss(y: np.ndarray, pred: np.ndarray, kind: str) -> float:
    """The MSE, RMSE or MAE of the predictions, as kind is "mse", "rmse" or "mae".

    y and pred are 1-D arrays of equal length.

    >>> y, pred = np.array([3.0, 9.0]), np.array([4.0, 2.0])
    >>> [average_loss(y, pred, kind) for kind in ("mse", "rmse", "mae")]
    [25.0, 5.0, 4.0]

    Work it out yourself: do not call sklearn.metrics.mean_squared_error,
    sklearn.metrics.root_mean_squared_error, sklearn.metrics.mean_absolute_error.
    """
    raise NotImplementedError


# 2 points
def huber_loss(y: np.ndarray, pred: np.ndarray, delta: float) -> float:
    """The mean Huber loss of the predictions. y and pred are 1-D arrays of equal length.

    A miss r costs r**2 / 2 if |r| <= delta, and otherwise delta * (|r| - delta / 2). delta > 0.

    >>> huber_loss(np.array([3.0, 9.0]), np.array([4.0, 2.0]), 2.0)
    6.25
    """
    raise NotImplementedError


# 1 point
def best_constant(y: np.ndarray, kind: str) -> float:
    """A constant prediction with the least average loss on the 1-D array y.

    kind is "mse", "rmse" or "mae". If several constants are equally good, return any one of them.

    >>> [best_constant(np.array([9.0, 1.0, 2.0]), kind) for kind in ("mse", "mae")]
    [4.0, 2.0]
    """
    raise NotImplementedError


# 3 points
def fit_huber_constant(y: np.ndarray, delta: float) -> float:
    """A constant prediction with the least mean Huber loss on y, found by gradient descent.

    Any constant whose loss is within 0.0001 of the least is right. y is a 1-D array of at most 50
    values between -50 and 50, and delta is at least 1. With a step size of 1, 500 steps are plenty.

    >>> round(fit_huber_constant(np.array([1.0, 2.0, 3.0, 4.0, 40.0]), 10.0), 1)
    5.0

    Work it out yourself: do not call scipy.optimize.minimize, scipy.optimize.minimize_scalar.
    """
    raise NotImplementedError


# 2 points
def risk_parts(values: np.ndarray, probs: np.ndarray, theta: float) -> tuple[float, float, float]:
    """(squared bias, variance, risk) of predicting X by the constant theta, under squared loss.

    X takes values[i] with probability probs[i]. Both are 1-D arrays.

    >>> risk_parts(np.array([0.0, 10.0]), np.array([0.8, 0.2]), 5.0)
    (9.0, 16.0, 25.0)
    """
    raise NotImplementedError


# 1 point
def empirical_risk(sample: np.ndarray, thetas: np.ndarray) -> np.ndarray:
    """The mean squared loss on the sample of each constant in thetas, in the order given.

    Both are 1-D arrays, and so is the result.

    >>> empirical_risk(np.array([1.0, 3.0]), np.array([0.0, 2.0, 3.0]))
    array([5.0, 1.0, 2.0])
    """
    raise NotImplementedError
