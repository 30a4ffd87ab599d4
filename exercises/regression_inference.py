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

Replace each `raise NotImplementedError` or `...` with your code, and keep the names. Return results
unrounded, and leave the arguments unchanged. Numbers must agree to about 8 digits unless a task
says otherwise. To see how you are doing, run `grader check`.
"""

import numpy as np
import pandas as pd


# 3 points
def standard_errors(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The standard errors of the p + 1 least-squares coefficients, as a 1-D array, intercept first.

    X is an n by p array with no column of ones. The design has full rank, and n > p + 1. Estimate
    the error variance by SSE / (n - p - 1).

    >>> standard_errors(np.array([[0.0], [0.0], [1.0], [1.0]]), np.array([0.0, 6.0, 8.0, 16.0]))
    array([3.5355, 5.0])
    """
    raise NotImplementedError


# 2 points
def confidence_intervals(coef: np.ndarray, se: np.ndarray, df: int, level: float) -> np.ndarray:
    """Two-sided t intervals, as a 2-D array with a row (low, high) for each coefficient.

    coef and se are 1-D arrays, df is the degrees of freedom, and level is a fraction such as 0.95.

    >>> confidence_intervals(np.array([10.0]), np.array([2.0]), 4, 0.95)
    array([[4.447, 15.553]])
    """
    raise NotImplementedError


# 2 points
def p_values(coef: np.ndarray, se: np.ndarray, df: int) -> np.ndarray:
    """The two-sided p-value of each coefficient against a true value of 0, as a 1-D array.

    coef and se are 1-D arrays. Use the t distribution with df degrees of freedom.

    >>> p_values(np.array([-6.0, 0.0]), np.array([2.0, 2.0]), 4)
    array([0.0399, 1.0])
    """
    raise NotImplementedError


# 2 points
def significant_features(df: pd.DataFrame, target: str, alpha: float) -> set[str]:
    """The set of the names of the features whose two-sided p-value is below alpha. It may be empty.

    Here df is a data frame of numbers. Fit one least-squares model, with an intercept, that
    predicts target from all the other columns. The intercept is not a feature.

    >>> df = pd.DataFrame({"a": [0, 0, 1, 1, 2, 2], "b": [0, 1] * 3, "y": [9, 8, 14, 15, 20, 19]})
    >>> significant_features(df, "y", 0.05)
    {'a'}
    """
    raise NotImplementedError


# 1 point
def coverage(intervals: np.ndarray, truth: float) -> float:
    """The share of intervals, from 0 to 1, that contain the true value. An end counts as inside.

    intervals is a 2-D array with a row (low, high) for each simulated sample.

    >>> coverage(np.array([[1.0, 4.0], [3.0, 5.0], [3.5, 6.0], [0.0, 9.0]]), 3.0)
    0.75
    """
    raise NotImplementedError
