r"""Judging a regression

The **RMSE**, the root of the mean squared residual, is a typical miss in the units of $y$.
**R squared** compares the sum of squared errors with that of always predicting the mean:

$$R^2 = 1 - \frac{SSE}{SST} = 1 - \frac{\sum (y - \hat{y})^2}{\sum (y - \bar{y})^2}$$

For least squares *with an intercept, on its training rows*, this is also the explained share, and
the squared correlation of $y$ with $\hat{y}$. Elsewhere they can differ, and it can be negative.

An extra feature can never raise the training RMSE of least squares, though held-out RMSE may move
either way. **Adjusted** $R^2$ charges for each of the $p$ features, not counting the intercept:

$$R^2_{adj} = 1 - (1 - R^2) \frac{n - 1}{n - p - 1}$$

A **residual plot** shows residuals against fitted values, and should be a level, even band. A
*curve* means the wrong shape, and a *funnel* means uneven spread.

A feature's **drop-one importance** is the $R^2$ lost by *refitting* without it.

The usual trap is to remove every feature with a low score at once. Near-copies cover for each
other, so remove one, then recompute.
"""

import numpy as np
import pandas as pd

from grader import task


@task(
    points=2,
    forbid=["sklearn.metrics.r2_score"],
    hints=[
        "You need two sums of squares: of y around pred, and of y around its own mean.",
        "Do not square a correlation: that forgives predictions that are all too high.",
        "In the example every prediction is 1 too high, so SSE is 3. The mean of y is 2, so SST is 1 + 0 + "
        "1 = 2. That gives 1 - 3 / 2 = -0.5, although the correlation is perfect.",
    ],
)
def r_squared(y: np.ndarray, pred: np.ndarray) -> float:
    """1 - SSE/SST for any predictions of y. It is negative if they do worse than the mean of y.

    y and pred are 1-D arrays of equal length, and y is not constant.

    >>> r_squared(np.array([1.0, 2.0, 3.0]), np.array([2.0, 3.0, 4.0]))
    -0.5
    """
    return 1 - np.sum((y - pred) ** 2) / np.sum((y - y.mean()) ** 2)


@task(
    points=1,
    hints=[
        "The unexplained share, 1 - r2, is scaled up by a ratio of degrees of freedom.",
        "The mean alone leaves n - 1 of them; the intercept and p slopes leave n - p - 1.",
        "In the example the unexplained share is 0.2. The degrees of freedom are 11 - 1 = 10 and 11 - 2 - "
        "1 = 8, so it grows to 0.2 * 10 / 8 = 0.25. That leaves 0.75.",
    ],
)
def adjusted_r_squared(r2: float, n: int, p: int) -> float:
    """Adjusted R squared for n rows and p features. p leaves out the intercept, and n > p + 1.

    >>> adjusted_r_squared(0.8, 11, 2)
    0.75
    """
    return 1 - (1 - r2) * (n - 1) / (n - p - 1)


def _fitted(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    design = np.column_stack([np.ones(len(y)), X])
    return design @ np.linalg.lstsq(design, y)[0]


@task(
    points=2,
    hints=[
        "Fit a new model for each number of columns. With none, the prediction is the mean of y.",
        "np.linalg.lstsq on a column of ones beside X[:, :k] works for k = 0 too.",
        "In the example the mean, 7, misses by -7, -1, 1 and 7. Their squares average 25, so the first "
        "RMSE is 5. With the column, the fit is 3 where it is 0, and 11 where it is 1. Every miss then has "
        "the size 3, so the second RMSE is 3.",
    ],
)
def nested_rmse(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The training RMSE of least squares on the first 0, 1, ..., p columns of X: p + 1 values.

    X is an n by p array with no column of ones. Every model has an intercept, and the mean of the
    squared residuals divides by n.

    >>> nested_rmse(np.array([[0.0], [0.0], [1.0], [1.0]]), np.array([0.0, 6.0, 8.0, 14.0]))
    array([5.0, 3.0])
    """
    return np.sqrt([np.mean((y - _fitted(X[:, :k], y)) ** 2) for k in range(X.shape[1] + 1)])


@task(
    points=3,
    uses=["r_squared"],
    hints=[
        "Write a helper that fits some columns and returns the training R squared.",
        "Call it once with all the features, then once without each. The other weights must be free to change.",
        "In the example y is exactly a + 2b, so the full R squared is 1, and SST is 5. Without a, the fit "
        "is 0.5 + 2b, with an SSE of 1 and an R squared of 0.8, so a is worth 0.2. Without b it is 1 + a, "
        "with an SSE of 4 and an R squared of 0.2, so b is worth 0.8.",
    ],
)
def drop_one_importance(df: pd.DataFrame, target: str) -> pd.Series:
    """For each feature, the training R squared of the full model less that of a refit without it.

    The features are all the columns of df but target; they are numeric, and there are at least two.
    Every fit is least squares with an intercept. Return a Series indexed by feature, in any order.

    >>> df = pd.DataFrame({"a": [0, 0, 1, 1], "y": [0, 2, 1, 3], "b": [0, 1, 0, 1]})
    >>> drop_one_importance(df, "y").to_dict()
    {'a': 0.2, 'b': 0.8}
    """
    features, y = df.drop(columns=target), df[target].to_numpy()

    def score(columns: pd.DataFrame) -> float:
        return r_squared(y, _fitted(columns.to_numpy(), y))

    full = score(features)
    return pd.Series({name: full - score(features.drop(columns=name)) for name in features.columns})


@task(
    points=2,
    hints=[
        "np.argsort(fitted) gives the order in which to take the residuals.",
        "np.array_split cuts an array into nearly equal parts, the larger ones first.",
        "In the example, ordering by fitted value (1, 2, 9) puts the residuals in the order 1, 3, -4. The "
        "first bin takes the spare point, so it holds 1 and 3, with the mean 2 and the SD 1. The second "
        "holds -4 alone, with the SD 0.",
    ],
)
def residual_profile(fitted: np.ndarray, resid: np.ndarray, bins: int) -> tuple[np.ndarray, np.ndarray]:
    """A residual plot in numbers: (means, SDs) of the residuals in each bin, as two 1-D arrays.

    Order the n points by fitted value, lowest first; no two are equal. Cut them into `bins` groups
    of equal count, where the first n % bins groups take one point more. The SD divides by the
    group's count (ddof=0). fitted and resid are 1-D arrays, and bins <= n.

    >>> residual_profile(np.array([9.0, 1.0, 2.0]), np.array([-4.0, 1.0, 3.0]), 2)
    (array([2.0, -4.0]), array([1.0, 0.0]))
    """
    groups = np.array_split(resid[np.argsort(fitted)], bins)
    return np.array([group.mean() for group in groups]), np.array([group.std() for group in groups])
