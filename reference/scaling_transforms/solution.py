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
"""

import numpy as np

from grader import task


@task(
    points=2,
    forbid=["sklearn.preprocessing.MinMaxScaler", "sklearn.preprocessing.minmax_scale"],
    hints=[
        "Map each column to [0, 1] first, with axis=0. Then stretch and shift it.",
        "Replace a range of 0 by 1 before you divide.",
        "In the example, the first column has the minimum 10 and the range 20, so its values lie 0, 0.25 "
        "and 1 of the way up. The new range is 2 wide and starts at -1, which gives -1, -0.5 and 1. The "
        "second column is constant: each value lies 0 of the way up, and becomes -1.",
    ],
)
def minmax_scale(X: np.ndarray, low: float, high: float) -> np.ndarray:
    """Map each column of the 2-D array X linearly, so that its minimum is low and its maximum high.

    low is less than high. Every entry of a constant column becomes low.

    >>> minmax_scale(np.array([[10.0, 7.0], [15.0, 7.0], [30.0, 7.0]]), -1.0, 1.0)
    array([[-1.0, -1.0], [-0.5, -1.0], [1.0, -1.0]])
    """
    ranges = np.ptp(X, axis=0)
    shares = np.divide(X - X.min(axis=0), ranges, out=np.zeros(X.shape), where=ranges > 0)
    return low + (high - low) * shares


@task(
    points=2,
    forbid=["sklearn.preprocessing.StandardScaler"],
    hints=[
        "Work out one mean and one SD for each column, from train alone.",
        "np.where(sds == 0, 1, sds) makes the division safe.",
        "In the example, the training means are 3 and 5, and the SDs are 2 and 0. The 0 is replaced by 1. "
        "The test row uses those same numbers: (9 - 3) / 2 = 3 and (7 - 5) / 1 = 2.",
    ],
)
def standardize(train: np.ndarray, test: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Both 2-D arrays, as (train, test), less each training column's mean and over its SD.

    The SD divides by n (ddof=0). Where it is 0, divide by 1 instead.

    >>> standardize(np.array([[1.0, 5.0], [5.0, 5.0]]), np.array([[9.0, 7.0]]))
    (array([[-1.0, 0.0], [1.0, 0.0]]), array([[3.0, 2.0]]))
    """
    means, sds = train.mean(axis=0), train.std(axis=0)
    sds[np.ptp(train, axis=0) == 0] = 1  # Rounding can leave a constant column's SD just above 0.
    return (train - means) / sds, (test - means) / sds


@task(
    points=2,
    hints=[
        "np.percentile(x, [25, 75]) gives both quartiles.",
        "Join the two comparisons with |, each in brackets.",
        "In the example, the sorted values are 1, 4, 5, 6 and 20, so the quartiles are 4 and 6 and the "
        "IQR is 2. The fences lie 1.5 × 2 = 3 beyond them, at 1 and 9. The 20 is outside. The 1 is on a "
        "fence, so it is not flagged. The mask keeps the original order.",
    ],
)
def iqr_outliers(x: np.ndarray, k: float = 1.5) -> np.ndarray:
    """A mask as long as x: True where a value is strictly below Q1 - k IQR or above Q3 + k IQR.

    The quartiles are linearly interpolated, as numpy's are by default. A value on a fence is not an
    outlier.

    >>> iqr_outliers(np.array([4.0, 20.0, 5.0, 1.0, 6.0]))  # The fences are 1 and 9.
    array([False, True, False, False, False])
    """
    q1, q3 = np.quantile(x, [1 / 4, 3 / 4])
    reach = k * (q3 - q1)
    return (x < q1 - reach) | (x > q3 + reach)


@task(
    points=1,
    forbid=["scipy.stats.boxcox", "scipy.special.boxcox"],
    hints=[
        "Check the values first, with np.any.",
        "lam = 0 needs a branch of its own.",
        "In the example, both values are positive. With lam = 0.5 their powers are 1 and 3. Less 1 they "
        "are 0 and 2, and over 0.5 they are 0 and 4. With lam = 0, take natural logs: 0 and 2.1972.",
    ],
)
def box_cox(y: np.ndarray, lam: float) -> np.ndarray:
    """The Box-Cox transform of a 1-D array: (y^lam - 1) / lam, or ln y when lam is 0.

    Raise ValueError if any value is 0 or negative, whatever lam is.

    >>> box_cox(np.array([1.0, 9.0]), 0.5), box_cox(np.array([1.0, 9.0]), 0.0)
    (array([0.0, 4.0]), array([0.0, 2.1972]))
    """
    if np.any(y <= 0):
        raise ValueError("Box-Cox needs positive values")
    return np.log(y) if lam == 0 else (y**lam - 1) / lam


@task(
    points=2,
    uses=["box_cox"],
    forbid=["scipy.stats.boxcox_llf"],
    hints=[
        "Write the lesson's log-likelihood as a function of lam, and try it on each value in the grid.",
        "Its first term uses the original y, and its second the transformed values.",
        "In the example, n is 4 and the logs add up to 13.82. For lam = 0 the transformed values have the "
        "variance 6.627, so the total is -13.82 - 2 ln 6.627 = -17.60. The four totals are -24.15, "
        "-17.60, -19.66 and -24.15. Return the lam of the highest, not its position.",
    ],
)
def best_lambda(y: np.ndarray, grid: np.ndarray) -> float:
    """The value in grid that maximises (lam - 1) * sum(ln y) - n / 2 * ln var(box_cox(y, lam)).

    y and grid are 1-D arrays, which may be unsorted. y is positive and not constant. The variance
    divides by n.

    >>> best_lambda(np.array([1.0, 10.0, 100.0, 1000.0]), np.array([-1.0, 0.0, 0.5, 1.0]))
    0.0
    """
    # The term -sum(ln y) is the same for every lam, so it is left out.
    return max(grid, key=lambda lam: lam * np.log(y).sum() - len(y) / 2 * np.log(box_cox(y, lam).var()))


@task(
    points=2,
    hints=[
        "np.polyfit(t, y, 1) gives a slope and an intercept. Subtract the whole line.",
        "Test for the index with `is None`. When prices have doubled, a later value should be halved.",
        "In the example, the line is 11 + 2t. It predicts 11, 13 and 15, which leaves -1, 2 and -1. With "
        "the index, the values are multiplied by 80/80, 80/100 and 80/160, which gives 10, 12 and 7.",
    ],
)
def detrend(t: np.ndarray, y: np.ndarray, index: np.ndarray | None = None) -> np.ndarray:
    """y without its trend, as a 1-D array.

    With no index, return y minus its least-squares line (with an intercept) in the times t, which
    increase but may be unevenly spaced. Given a price index for each time, fit no line: return y in
    the prices of the first time, y * index[0] / index.

    >>> t, y = np.array([0.0, 1.0, 2.0]), np.array([10.0, 15.0, 14.0])
    >>> detrend(t, y), detrend(t, y, np.array([80.0, 100.0, 160.0]))
    (array([-1.0, 2.0, -1.0]), array([10.0, 12.0, 7.0]))
    """
    if index is not None:
        return y * index[0] / index
    slope, intercept = np.polyfit(t, y, 1)
    return y - (intercept + slope * t)
