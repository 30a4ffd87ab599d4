r"""Judging a regression

The **RMSE**, the root of the mean squared residual, is a typical miss in the units of $y$.
**R squared** has no units. It compares the model's sum of squared errors (SSE) with that of always
predicting the mean (SST):

$$R^2 = 1 - \frac{SSE}{SST} = 1 - \frac{\sum (y - \hat{y})^2}{\sum (y - \bar{y})^2}$$

For least squares *with an intercept, on its training rows*, this equals the explained share
$\sum (\hat{y} - \bar{y})^2 / SST$, and the squared correlation of $y$ with $\hat{y}$. Elsewhere the
forms can differ, and $1 - SSE/SST$ can be negative. A scikit-learn regressor's `score(X, y)` gives
that form, on whatever rows you hand it.

An extra feature, even pure noise, can never raise the training RMSE of least squares, or lower its
training $R^2$; at worst they stay level. Held-out RMSE, which is what measures prediction, may move
either way. **Adjusted** $R^2$ charges for each of the $p$ features, not counting the intercept:

$$R^2_{adj} = 1 - (1 - R^2) \frac{n - 1}{n - p - 1}$$

A **residual plot** shows residuals against fitted values, and should be a level, even band. A
*curve* means that the model's shape is wrong. A *funnel* means uneven spread: the fitted mean can
still be unbiased, but its precision varies and the usual standard errors fail.

A feature's **drop-one importance** is the $R^2$ lost by *refitting* without it.

The usual trap is to remove every feature with a low score at once. Two near-copies each score about
0, since either covers for the other, yet together they may matter most. Remove one, then recompute.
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
