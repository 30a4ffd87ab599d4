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
"""

import numpy as np

from grader import task


@task(
    points=2,
    forbid=[
        "sklearn.metrics.mean_squared_error",
        "sklearn.metrics.root_mean_squared_error",
        "sklearn.metrics.mean_absolute_error",
    ],
    hints=[
        "All three start from the misses y - pred.",
        "For the RMSE, take the root last, after the mean.",
        "In the example the misses are -1 and 7. Their squares, 1 and 49, average 25, and the root of that "
        "is 5. Their sizes, 1 and 7, average 4.",
    ],
)
def average_loss(y: np.ndarray, pred: np.ndarray, kind: str) -> float:
    """The MSE, RMSE or MAE of the predictions, as kind is "mse", "rmse" or "mae".

    y and pred are 1-D arrays of equal length.

    >>> y, pred = np.array([3.0, 9.0]), np.array([4.0, 2.0])
    >>> [average_loss(y, pred, kind) for kind in ("mse", "rmse", "mae")]
    [25.0, 5.0, 4.0]
    """
    misses = y - pred
    mse = np.mean(misses**2)
    return {"mse": mse, "rmse": np.sqrt(mse), "mae": np.mean(np.abs(misses))}[kind]


@task(
    points=2,
    hints=[
        "Decide between the two formulas for each miss separately, by its absolute size.",
        "np.where(condition, one, other) chooses element by element. Average last.",
        "In the example the misses are -1 and 7, and delta is 2. The first is within delta, so it costs 1 "
        "/ 2 = 0.5. The second is beyond, so it costs 2 * (7 - 1) = 12. The mean of 0.5 and 12 is 6.25.",
    ],
)
def huber_loss(y: np.ndarray, pred: np.ndarray, delta: float) -> float:
    """The mean Huber loss of the predictions. y and pred are 1-D arrays of equal length.

    A miss r costs r**2 / 2 if |r| <= delta, and otherwise delta * (|r| - delta / 2). delta > 0.

    >>> huber_loss(np.array([3.0, 9.0]), np.array([4.0, 2.0]), 2.0)
    6.25
    """
    size = np.abs(y - pred)
    within = np.minimum(size, delta)  # This much of a miss is squared, and the rest is charged linearly.
    return float(np.mean(within**2 / 2 + delta * (size - within)))


@task(
    points=1,
    hints=[
        "No search is needed: each loss has a familiar summary as its minimiser.",
        "Squared loss balances the distances on either side; absolute loss balances the counts.",
        "In the example the mean is (9 + 1 + 2) / 3 = 4, where the misses 5, -3 and -2 add up to 0. "
        "Sorted, the values are 1, 2, 9, so the median is 2, with one value on each side.",
    ],
)
def best_constant(y: np.ndarray, kind: str) -> float:
    """A constant prediction with the least average loss on the 1-D array y.

    kind is "mse", "rmse" or "mae". If several constants are equally good, return any one of them.

    >>> [best_constant(np.array([9.0, 1.0, 2.0]), kind) for kind in ("mse", "mae")]
    [4.0, 2.0]
    """
    return float(np.median(y) if kind == "mae" else np.mean(y))


@task(
    points=3,
    uses=["huber_loss"],
    forbid=["scipy.optimize.minimize", "scipy.optimize.minimize_scalar"],
    hints=[
        "Start from the median or the mean, and repeat one small update.",
        "A miss pulls on theta by its own size, but never by more than delta: np.clip.",
        "Add the mean of the clipped misses to theta, a few hundred times.",
        "In the example, start at the median, 3. The misses -2, -1, 0, 1, 37 clip to -2, -1, 0, 1, 10, "
        "whose mean is 1.6, so theta becomes 4.6. The next steps add 0.32 and 0.064. At 5 the clipped "
        "misses are -4, -3, -2, -1, 10, which add up to 0, so theta stays.",
    ],
)
def fit_huber_constant(y: np.ndarray, delta: float) -> float:
    """A constant prediction with the least mean Huber loss on y, found by gradient descent.

    Any constant whose loss is within 0.0001 of the least is right. y is a 1-D array of at most 50
    values between -50 and 50, and delta is at least 1. With a step size of 1, 500 steps are plenty.

    >>> round(fit_huber_constant(np.array([1.0, 2.0, 3.0, 4.0, 40.0]), 10.0), 1)
    5.0
    """
    theta = np.median(y)
    for _ in range(500):
        theta += np.clip(y - theta, -delta, delta).mean()
    return float(theta)


@task(
    points=2,
    hints=[
        "Find E[X] first, weighting each value by its probability.",
        "The bias is measured from theta to E[X], and the variance around E[X], not around theta.",
        "In the example E[X] = 0.8 * 0 + 0.2 * 10 = 2, so the squared bias is (2 - 5) squared, or 9. "
        "Around the mean of 2, the variance is 0.8 * 4 + 0.2 * 64 = 16. The risk is 9 + 16 = 25.",
    ],
)
def risk_parts(values: np.ndarray, probs: np.ndarray, theta: float) -> tuple[float, float, float]:
    """(squared bias, variance, risk) of predicting X by the constant theta, under squared loss.

    X takes values[i] with probability probs[i]. Both are 1-D arrays.

    >>> risk_parts(np.array([0.0, 10.0]), np.array([0.8, 0.2]), 5.0)
    (9.0, 16.0, 25.0)
    """
    mean = probs @ values
    squared_bias, variance = (mean - theta) ** 2, probs @ (values - mean) ** 2
    return squared_bias, variance, squared_bias + variance


@task(
    points=1,
    uses=["average_loss"],
    hints=[
        "Each candidate is compared with the whole sample.",
        "Loop over thetas, or subtract thetas[:, None] and average along axis 1.",
        "In the example, 0 misses the sample by 1 and 3, whose squares average 5. The constant 2 misses by "
        "-1 and 1, which gives 1. The constant 3 misses by -2 and 0, which gives 2.",
    ],
)
def empirical_risk(sample: np.ndarray, thetas: np.ndarray) -> np.ndarray:
    """The mean squared loss on the sample of each constant in thetas, in the order given.

    Both are 1-D arrays, and so is the result.

    >>> empirical_risk(np.array([1.0, 3.0]), np.array([0.0, 2.0, 3.0]))
    array([5.0, 1.0, 2.0])
    """
    return np.mean((sample - thetas[:, None]) ** 2, axis=1)
