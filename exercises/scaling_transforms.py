r"""Scaling, outliers and transforms

Models that use distances or penalties need columns on comparable scales. **Range scaling** maps
each column's minimum and maximum to chosen bounds. **Standardising** subtracts its mean and divides
by its SD. Neither changes the *shape*: skewed data stay just as skewed.

A **point outlier** is far from all the rest, a **contextual** one is odd only for its time or
place, and a **collective** one is a run that is odd as a whole. A box plot flags values beyond the
**fences** $Q_1 - 1.5 \, \text{IQR}$ and $Q_3 + 1.5 \, \text{IQR}$, where $\text{IQR} = Q_3 - Q_1$.
Investigate before you delete.

When a regression's errors fan out (**unequal variance**), a **Box-Cox** transform of a positive
response can help. Its aim is normal *residuals* of equal variance.

$$z = \frac{y^\lambda - 1}{\lambda}, \qquad z = \ln y \text{ when } \lambda = 0$$

With no predictors, the best $\lambda$ maximises the log-likelihood

$$(\lambda - 1) \sum_i \ln y_i - \frac{n}{2} \ln \text{Var}(z)$$

Any two series that grow over time look related. To **detrend** factor by factor, regress each
variable on time and keep its residuals. Removing **inflation** is a separate method, which divides
by a known price index.

The usual trap is to scale test rows by their own mean and SD. Use those of the training rows.

Replace each `raise NotImplementedError` or `...` with your code, and keep the names. Return results
unrounded, and leave the arguments unchanged. Numbers must agree to about 8 digits unless a task
says otherwise. To see how you are doing, run `grader check`.
"""

import numpy as np


# 2 points
def minmax_scale(X: np.ndarray, low: float, high: float) -> np.ndarray:
    """Map each column of the 2-D array X linearly, so that its minimum is low and its maximum high.

    low is less than high. Every entry of a constant column becomes low.

    >>> minmax_scale(np.array([[10.0, 7.0], [15.0, 7.0], [30.0, 7.0]]), -1.0, 1.0)
    array([[-1.0, -1.0], [-0.5, -1.0], [1.0, -1.0]])

    Work it out yourself: do not call sklearn.preprocessing.MinMaxScaler,
    sklearn.preprocessing.minmax_scale.
    """
    raise NotImplementedError


# 2 points
def standardize(train: np.ndarray, test: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Both 2-D arrays, as (train, test), less each training column's mean and over its SD.

    The SD divides by n (ddof=0). Where it is 0, divide by 1 instead.

    >>> standardize(np.array([[1.0, 5.0], [5.0, 5.0]]), np.array([[9.0, 7.0]]))
    (array([[-1.0, 0.0], [1.0, 0.0]]), array([[3.0, 2.0]]))

    Work it out yourself: do not call sklearn.preprocessing.StandardScaler.
    """
    raise NotImplementedError


# 2 points
def iqr_outliers(x: np.ndarray, k: float = 1.5) -> np.ndarray:
    """A mask as long as x: True where a value is strictly below Q1 - k IQR or above Q3 + k IQR.

    The quartiles are linearly interpolated, as numpy's are by default. A value on a fence is not an
    outlier.

    >>> iqr_outliers(np.array([4.0, 20.0, 5.0, 1.0, 6.0]))  # The fences are 1 and 9.
    array([False, True, False, False, False])
    """
    raise NotImplementedError


# 1 point
def box_cox(y: np.ndarray, lam: float) -> np.ndarray:
    """The Box-Cox transform of a 1-D array: (y^lam - 1) / lam, or ln y when lam is 0.

    Raise ValueError if any value is 0 or negative, whatever lam is.

    >>> box_cox(np.array([1.0, 9.0]), 0.5), box_cox(np.array([1.0, 9.0]), 0.0)
    (array([0.0, 4.0]), array([0.0, 2.1972]))

    Work it out yourself: do not call scipy.stats.boxcox, scipy.special.boxcox.
    """
    raise NotImplementedError


# 2 points
def best_lambda(y: np.ndarray, grid: np.ndarray) -> float:
    """The value in grid that maximises (lam - 1) * sum(ln y) - n / 2 * ln var(box_cox(y, lam)).

    y and grid are 1-D arrays, which may be unsorted. y is positive and not constant. The variance
    divides by n.

    >>> best_lambda(np.array([1.0, 10.0, 100.0, 1000.0]), np.array([-1.0, 0.0, 0.5, 1.0]))
    0.0

    Work it out yourself: do not call scipy.stats.boxcox_llf.
    """
    raise NotImplementedError


# 2 points
def detrend(t: np.ndarray, y: np.ndarray, index: np.ndarray | None = None) -> np.ndarray:
    """y without its trend, as a 1-D array.

    With no index, return y minus its least-squares line (with an intercept) in the times t, which
    increase but may be unevenly spaced. Given a price index for each time, fit no line: return y in
    the prices of the first time, y * index[0] / index.

    >>> t, y = np.array([0.0, 1.0, 2.0]), np.array([10.0, 15.0, 14.0])
    >>> detrend(t, y), detrend(t, y, np.array([80.0, 100.0, 160.0]))
    (array([-1.0, 2.0, -1.0]), array([10.0, 12.0, 7.0]))
    """
    raise NotImplementedError
