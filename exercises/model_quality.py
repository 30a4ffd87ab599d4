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

Replace each `raise NotImplementedError` or `...` with your code, and keep the names. Return results
unrounded, and leave the arguments unchanged. Numbers must agree to about 8 digits unless a task
says otherwise. To see how you are doing, run `grader check`.
"""

import numpy as np
import pandas as pd


# 2 points
def r_squared(y: np.ndarray, pred: np.ndarray) -> float:
    """1 - SSE/SST for any predictions of y. It is negative if they do worse than the mean of y.

    y and pred are 1-D arrays of equal length, and y is not constant.

    >>> r_squared(np.array([1.0, 2.0, 3.0]), np.array([2.0, 3.0, 4.0]))
    -0.5

    Work it out yourself: do not call sklearn.metrics.r2_score.
    """
    raise NotImplementedError


# 1 point
def adjusted_r_squared(r2: float, n: int, p: int) -> float:
    """Adjusted R squared for n rows and p features. p leaves out the intercept, and n > p + 1.

    >>> adjusted_r_squared(0.8, 11, 2)
    0.75
    """
    raise NotImplementedError


# 2 points
def nested_rmse(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The training RMSE of least squares on the first 0, 1, ..., p columns of X: p + 1 values.

    X is an n by p array with no column of ones. Every model has an intercept, and the mean of the
    squared residuals divides by n.

    >>> nested_rmse(np.array([[0.0], [0.0], [1.0], [1.0]]), np.array([0.0, 6.0, 8.0, 14.0]))
    array([5.0, 3.0])
    """
    raise NotImplementedError


# 3 points
def drop_one_importance(df: pd.DataFrame, target: str) -> pd.Series:
    """For each feature, the training R squared of the full model less that of a refit without it.

    The features are all the columns of df but target; they are numeric, and there are at least two.
    Every fit is least squares with an intercept. Return a Series indexed by feature, in any order.

    >>> df = pd.DataFrame({"a": [0, 0, 1, 1], "y": [0, 2, 1, 3], "b": [0, 1, 0, 1]})
    >>> drop_one_importance(df, "y").to_dict()
    {'a': 0.2, 'b': 0.8}
    """
    raise NotImplementedError


# 2 points
def residual_profile(fitted: np.ndarray, resid: np.ndarray, bins: int) -> tuple[np.ndarray, np.ndarray]:
    """A residual plot in numbers: (means, SDs) of the residuals in each bin, as two 1-D arrays.

    Order the n points by fitted value, lowest first; no two are equal. Cut them into `bins` groups
    of equal count, where the first n % bins groups take one point more. The SD divides by the
    group's count (ddof=0). fitted and resid are 1-D arrays, and bins <= n.

    >>> residual_profile(np.array([9.0, 1.0, 2.0]), np.array([-4.0, 1.0, 3.0]), 2)
    (array([2.0, -4.0]), array([1.0, 0.0]))
    """
    raise NotImplementedError
