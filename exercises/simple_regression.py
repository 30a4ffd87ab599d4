r"""Simple linear regression

Regression predicts the **response** $y$ from the **feature** $x$.

**Standard units** are $z = (x - \bar{x}) / s_x$, where the SD $s_x$ divides by $n$. The
**correlation** $r$ is the mean of the products $z_x z_y$, which is the **covariance** divided by
$s_x s_y$. It has no units, lies between -1 and 1, and measures only how tightly the points follow
*some* straight line.

The **graph of averages** shows the mean of $y$ at each $x$. A **residual** is the observed $y$ less
the predicted one. The **least-squares line** $a + bx$ has the least mean squared residual (MSE):

$$b = r \frac{s_y}{s_x}, \qquad a = \bar{y} - b \bar{x}$$

The slope is in units of $y$ per unit of $x$. Over all pairs $(a, b)$ the MSE is a bowl, the **loss
surface**, with one lowest point provided that $x$ varies.

Beyond the range of the data you **extrapolate**, and nothing says that the pattern holds. A slope
shows association, not **causation**.

The usual trap is to trust the summary without the plot. **Anscombe's quartet** is four very
different data sets with the same means, variances, $r$ and line.

Replace each `raise NotImplementedError` or `...` with your code, and keep the names. Return results
unrounded, and leave the arguments unchanged. Numbers must agree to about 8 digits unless a task
says otherwise. To see how you are doing, run `grader check`.
"""

import numpy as np
import pandas as pd


# 1 point
def standard_units(x: np.ndarray) -> np.ndarray:
    """How many standard deviations each value lies above the mean.

    The standard deviation divides by n (ddof=0). x is a 1-D array whose values are not all equal.

    >>> standard_units(np.array([1.0, 2.0, 6.0]))
    array([-0.9258, -0.4629, 1.3887])

    Work it out yourself: do not call scipy.stats.zscore, sklearn.preprocessing.scale,
    sklearn.preprocessing.StandardScaler.
    """
    raise NotImplementedError


# 2 points
def correlation(x: np.ndarray, y: np.ndarray) -> float:
    """The correlation r: the mean product of x and y in standard units.

    x and y are 1-D arrays of equal length, and neither is constant.

    >>> correlation(np.array([1.0, 2.0, 3.0]), np.array([2.0, 6.0, 4.0]))
    0.5

    Work it out yourself: do not call numpy.corrcoef, scipy.stats.pearsonr, pandas.Series.corr,
    pandas.DataFrame.corr, pandas.DataFrame.corrwith.
    """
    raise NotImplementedError


# 2 points
def fit_line(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """The least-squares line for predicting y from x, as (intercept, slope).

    Raise ValueError if all the values of x are equal. (Rounding can make the computed SD of such
    values a little more than 0.) y is never constant.

    >>> fit_line(np.array([1.0, 2.0, 3.0]), np.array([2.0, 6.0, 4.0]))
    (2.0, 1.0)

    Work it out yourself: do not call numpy.polyfit, numpy.polynomial.polynomial.polyfit,
    scipy.stats.linregress, sklearn.linear_model.LinearRegression.
    """
    raise NotImplementedError


# 1 point
def graph_of_averages(x: np.ndarray, y: np.ndarray) -> pd.Series:
    """The mean of y at each distinct value of x, as a Series indexed by x in increasing order.

    >>> graph_of_averages(np.array([2, 1, 2]), np.array([5.0, 3.0, 8.0])).to_dict()
    {1: 3.0, 2: 6.5}
    """
    raise NotImplementedError


# 2 points
def loss_surface(x: np.ndarray, y: np.ndarray, intercepts: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """The mean squared error of every line on a grid: one row per intercept, one column per slope.

    >>> loss_surface(np.array([0.0, 1.0]), np.array([1.0, 3.0]), np.array([0.0, 1.0]), np.array([2.0]))
    array([[1.0], [0.0]])
    """
    raise NotImplementedError


# 2 points
def quartet_summary(df: pd.DataFrame) -> pd.DataFrame:
    """Summarise several data sets, as Anscombe did his four.

    df has the columns "set", "x" and "y". Return one row per set, indexed by its label in sorted
    order, with the columns mean_x, mean_y, var_x, var_y (variances divide by n - 1), r, intercept,
    slope and max_residual (the largest absolute residual from that set's least-squares line).

    >>> df = pd.DataFrame({"set": "A", "x": [1.0, 2.0, 3.0], "y": [2.0, 6.0, 4.0]})
    >>> quartet_summary(df).loc["A", ["var_y", "r", "slope", "max_residual"]].tolist()
    [4.0, 0.5, 1.0, 2.0]
    """
    raise NotImplementedError
