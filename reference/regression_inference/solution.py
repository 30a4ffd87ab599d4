r"""Inference for regression

A coefficient's **standard error** (SE) estimates its SD over repeated samples. Suppose that the
model is linear, with independent normal errors of constant variance. With $n$ rows and the design
matrix $D$ (a column of ones, then $p$ features),

$$s^2 = \frac{SSE}{n - p - 1}, \qquad SE_j = \sqrt{s^2 \, [(D^T D)^{-1}]_{jj}}$$

A coefficient's error over its SE follows the **t distribution** with $n - p - 1$ **degrees of
freedom**. In scipy, `stats.t.ppf(q, df)` gives its quantiles and `stats.t.sf(t, df)` its upper tail.

A **confidence interval** is $\hat{\theta}_j \pm t^* SE_j$, where $t^*$ is the 0.975 quantile for a
level of 95%. The level describes the *method*: in 95% of samples it **covers** the true value.

The two-sided **p-value** is the chance, if the true coefficient is 0 and the model holds, of a
statistic *at least as far from 0* as $t = \hat{\theta}_j / SE_j$. A coefficient is **significant**
at level $\alpha$ if its p-value is below $\alpha$, which is just when the $1 - \alpha$ interval
excludes 0.

The usual trap is to read significance as importance. Enough rows make a trivial effect significant,
and a near-copy of a feature can hide a large one.
"""

import numpy as np
import pandas as pd
from scipy import stats

from grader import task


def _fit(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
    """The coefficients, their standard errors and the degrees of freedom."""
    design = np.column_stack([np.ones(len(y)), X])
    solver = np.linalg.pinv(design)
    coef, df = solver @ y, len(y) - design.shape[1]
    variance = np.sum((y - design @ coef) ** 2) / df
    # solver @ solver.T is the inverse of design.T @ design, without the digits lost in forming that.
    return coef, np.sqrt(variance * np.diag(solver @ solver.T)), df


@task(
    points=3,
    hints=[
        "Add the column of ones, fit, and find the residuals.",
        "Divide the sum of squared residuals by the number of rows less the number of coefficients.",
        "Multiply np.diag of the inverse of D.T @ D by that, and take square roots.",
        "In the example the fit is 3 + 9x, and the residuals are -3, 3, -4 and 4. SSE is 50 on 4 - 2 = 2 "
        "degrees of freedom, so s squared is 25. D.T @ D has the rows (4, 2) and (2, 2), and its inverse "
        "has the diagonal 0.5, 1. The roots of 12.5 and 25 are 3.5355 and 5.",
    ],
)
def standard_errors(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The standard errors of the p + 1 least-squares coefficients, as a 1-D array, intercept first.

    X is an n by p array with no column of ones. The design has full rank, and n > p + 1. Estimate
    the error variance by SSE / (n - p - 1).

    >>> standard_errors(np.array([[0.0], [0.0], [1.0], [1.0]]), np.array([0.0, 6.0, 8.0, 16.0]))
    array([3.5355, 5.0])
    """
    _, se, _ = _fit(X, y)
    return se


@task(
    points=2,
    hints=[
        "The probability 1 - level is shared between the two tails.",
        "The multiplier is scipy.stats.t.ppf((1 + level) / 2, df).",
        "In the example each tail gets 0.025, and the 0.975 quantile on 4 degrees of freedom is 2.7764. "
        "Times the SE of 2, that is a margin of 5.553 on either side of 10.",
    ],
)
def confidence_intervals(coef: np.ndarray, se: np.ndarray, df: int, level: float) -> np.ndarray:
    """Two-sided t intervals, as a 2-D array with a row (low, high) for each coefficient.

    coef and se are 1-D arrays, df is the degrees of freedom, and level is a fraction such as 0.95.

    >>> confidence_intervals(np.array([10.0]), np.array([2.0]), 4, 0.95)
    array([[4.447, 15.553]])
    """
    margin = stats.t.ppf((1 + level) / 2, df) * se
    return np.column_stack([coef - margin, coef + margin])


@task(
    points=2,
    hints=[
        "Only the size of coef / se matters, not its sign.",
        "scipy.stats.t.sf gives the area of one tail, and you need both.",
        "In the example the statistics are -3 and 0. On 4 degrees of freedom the tail above 3 holds "
        "0.01997, and twice that is 0.0399. The tail above 0 holds 0.5, and twice that is 1.",
    ],
)
def p_values(coef: np.ndarray, se: np.ndarray, df: int) -> np.ndarray:
    """The two-sided p-value of each coefficient against a true value of 0, as a 1-D array.

    coef and se are 1-D arrays. Use the t distribution with df degrees of freedom.

    >>> p_values(np.array([-6.0, 0.0]), np.array([2.0, 2.0]), 4)
    array([0.0399, 1.0])
    """
    return 2 * stats.t.sf(np.abs(coef / se), df)


@task(
    points=2,
    uses=["standard_errors", "p_values"],
    hints=[
        "Fit one model to all the features together, then find its standard errors and p-values.",
        "The degrees of freedom are n - p - 1. Skip the first p-value, which is the intercept's.",
        "In the example the fit is 8.833 + 5.5a - 0.333b, on 6 - 2 - 1 = 3 degrees of freedom. The slopes' "
        "SEs are 0.3727 and 0.6086, so their statistics are 14.8 and -0.55. The p-values are 0.0007 and "
        "0.62, and only that of a is below 0.05.",
    ],
)
def significant_features(df: pd.DataFrame, target: str, alpha: float) -> set[str]:
    """The set of the names of the features whose two-sided p-value is below alpha. It may be empty.

    Here df is a data frame of numbers. Fit one least-squares model, with an intercept, that
    predicts target from all the other columns. The intercept is not a feature.

    >>> df = pd.DataFrame({"a": [0, 0, 1, 1, 2, 2], "b": [0, 1] * 3, "y": [9, 8, 14, 15, 20, 19]})
    >>> significant_features(df, "y", 0.05)
    {'a'}
    """
    features = df.drop(columns=target)
    p = p_values(*_fit(features.to_numpy(), df[target].to_numpy()))
    return set(features.columns[p[1:] < alpha])


@task(
    points=1,
    hints=[
        "An interval covers the truth only if both of its ends are on the right side of it.",
        "Combine two arrays of booleans with &. Their mean is the share that are True.",
        "In the example (1, 4) contains 3, and so does (3, 5), since an end counts. (3.5, 6) lies above "
        "it, and (0, 9) contains it. That is 3 of 4, or 0.75.",
    ],
)
def coverage(intervals: np.ndarray, truth: float) -> float:
    """The share of intervals, from 0 to 1, that contain the true value. An end counts as inside.

    intervals is a 2-D array with a row (low, high) for each simulated sample.

    >>> coverage(np.array([[1.0, 4.0], [3.0, 5.0], [3.5, 6.0], [0.0, 9.0]]), 3.0)
    0.75
    """
    low, high = intervals.T
    return float(np.mean((low <= truth) & (truth <= high)))
