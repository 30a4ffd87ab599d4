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
"""

import numpy as np
import pandas as pd

from grader import task


@task(
    points=1,
    forbid=["scipy.stats.zscore", "sklearn.preprocessing.scale", "sklearn.preprocessing.StandardScaler"],
    hints=[
        "First centre the values, then rescale them.",
        "An array's .std() divides by n, as wanted here.",
        "In the example the mean is 3, so the deviations are -2, -1 and 3. Their squares add up to 14, so "
        "the SD is the root of 14 / 3, or 2.1602. Dividing the deviations by it gives -0.9258, -0.4629 and "
        "1.3887.",
    ],
)
def standard_units(x: np.ndarray) -> np.ndarray:
    """How many standard deviations each value lies above the mean.

    The standard deviation divides by n (ddof=0). x is a 1-D array whose values are not all equal.

    >>> standard_units(np.array([1.0, 2.0, 6.0]))
    array([-0.9258, -0.4629, 1.3887])
    """
    return (x - x.mean()) / x.std()


@task(
    points=2,
    uses=["standard_units"],
    forbid=[
        "numpy.corrcoef",
        "scipy.stats.pearsonr",
        "pandas.Series.corr",
        "pandas.DataFrame.corr",
        "pandas.DataFrame.corrwith",
    ],
    hints=[
        "Put both variables in standard units first.",
        "Multiply them pair by pair, then take the mean.",
        "In the example x in standard units is -1.2247, 0, 1.2247, and y is -1.2247, 1.2247, 0. The "
        "products are 1.5, 0 and 0, and their mean is 0.5.",
    ],
)
def correlation(x: np.ndarray, y: np.ndarray) -> float:
    """The correlation r: the mean product of x and y in standard units.

    x and y are 1-D arrays of equal length, and neither is constant.

    >>> correlation(np.array([1.0, 2.0, 3.0]), np.array([2.0, 6.0, 4.0]))
    0.5
    """
    return float(np.mean(standard_units(x) * standard_units(y)))


@task(
    points=2,
    uses=["correlation"],
    forbid=[
        "numpy.polyfit",
        "numpy.polynomial.polynomial.polyfit",
        "scipy.stats.linregress",
        "sklearn.linear_model.LinearRegression",
    ],
    hints=[
        "Find the slope first. Its units must be those of y over those of x.",
        "The line passes through the point of means, which fixes the intercept.",
        "Test for a constant x with x.min() == x.max(): a computed SD may not be exactly 0.",
        "In the example r is 0.5, the SD of y is 1.633 and that of x is 0.8165. So the slope is 0.5 * "
        "1.633 / 0.8165 = 1. The means of x and y are 2 and 4, so the intercept is 4 - 1 * 2 = 2.",
    ],
)
def fit_line(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """The least-squares line for predicting y from x, as (intercept, slope).

    Raise ValueError if all the values of x are equal. (Rounding can make the computed SD of such
    values a little more than 0.) y is never constant.

    >>> fit_line(np.array([1.0, 2.0, 3.0]), np.array([2.0, 6.0, 4.0]))
    (2.0, 1.0)
    """
    if x.min() == x.max():
        raise ValueError("x is constant, so no one line fits best")
    slope = correlation(x, y) * y.std() / x.std()
    return y.mean() - slope * x.mean(), slope


@task(
    points=1,
    hints=[
        "Gather the values of y that share an x.",
        "A Series can be grouped by an array.",
        "In the example x = 1 occurs once, with y = 3. x = 2 occurs twice, with y = 5 and 8, whose mean is "
        "6.5. The index is 1, 2, although the 2 came first.",
    ],
)
def graph_of_averages(x: np.ndarray, y: np.ndarray) -> pd.Series:
    """The mean of y at each distinct value of x, as a Series indexed by x in increasing order.

    >>> graph_of_averages(np.array([2, 1, 2]), np.array([5.0, 3.0, 8.0])).to_dict()
    {1: 3.0, 2: 6.5}
    """
    return pd.Series(y).groupby(x).mean()


@task(
    points=2,
    hints=[
        "Write the MSE of one line first; then loop over the intercepts and, inside, the slopes.",
        "Without loops: give intercepts, slopes and x an axis each, and average over that of x.",
        "The example has two intercepts and one slope, so the grid is 2 by 1. The line 0 + 2x predicts 0 "
        "and 2, and misses by 1 and 1, so its MSE is 1. The line 1 + 2x predicts 1 and 3 exactly, so its "
        "MSE is 0.",
    ],
)
def loss_surface(x: np.ndarray, y: np.ndarray, intercepts: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """The mean squared error of every line on a grid: one row per intercept, one column per slope.

    >>> loss_surface(np.array([0.0, 1.0]), np.array([1.0, 3.0]), np.array([0.0, 1.0]), np.array([2.0]))
    array([[1.0], [0.0]])
    """
    predictions = intercepts[:, None, None] + slopes[None, :, None] * x
    return np.mean((y - predictions) ** 2, axis=2)


@task(
    points=2,
    uses=["correlation", "fit_line"],
    hints=[
        'Loop over df.groupby("set"), and build one dict of numbers for each set.',
        "Take the columns out with .to_numpy(): pandas and numpy divide variances differently.",
        "In the example y has the mean 4, and its squared deviations add up to 8, so var_y is 8 / 2 = 4. "
        "As in fit_line's example, r is 0.5 and the line is 2 + x. It predicts 3, 4, 5, so the residuals "
        "are -1, 2, -1, and the largest in size is 2.",
    ],
)
def quartet_summary(df: pd.DataFrame) -> pd.DataFrame:
    """Summarise several data sets, as Anscombe did his four.

    df has the columns "set", "x" and "y". Return one row per set, indexed by its label in sorted
    order, with the columns mean_x, mean_y, var_x, var_y (variances divide by n - 1), r, intercept,
    slope and max_residual (the largest absolute residual from that set's least-squares line).

    >>> df = pd.DataFrame({"set": "A", "x": [1.0, 2.0, 3.0], "y": [2.0, 6.0, 4.0]})
    >>> quartet_summary(df).loc["A", ["var_y", "r", "slope", "max_residual"]].tolist()
    [4.0, 0.5, 1.0, 2.0]
    """
    rows = {}
    for label, points in df.groupby("set"):
        x, y = points["x"].to_numpy(), points["y"].to_numpy()
        intercept, slope = fit_line(x, y)
        rows[label] = {
            "mean_x": x.mean(),
            "mean_y": y.mean(),
            "var_x": x.var(ddof=1),
            "var_y": y.var(ddof=1),
            "r": correlation(x, y),
            "intercept": intercept,
            "slope": slope,
            "max_residual": np.abs(y - intercept - slope * x).max(),
        }
    return pd.DataFrame.from_dict(rows, orient="index")
