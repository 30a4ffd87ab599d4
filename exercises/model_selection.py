r"""Model selection

With independent normal errors of constant variance, **maximum likelihood** is least squares, and

$$\ell = -\frac{n}{2} \left( \ln \frac{2 \pi \, SSE}{n} + 1 \right)$$

**Information criteria** charge for each of the $k$ parameters. The *lowest* value wins:

$$AIC = 2k - 2\ell, \quad AICc = AIC + \frac{2k(k + 1)}{n - k - 1}, \quad BIC = k \ln n - 2\ell$$

A model whose AIC is $\Delta$ above the best has a **relative likelihood** of $e^{-\Delta/2}$.

**Stepwise** search goes **forward** from no features, or **backward** from all. It makes the best
single change, and searches again until none helps.

**Ridge** minimises $SSE + \lambda \sum b_j^2$ over the slopes $b$. With $X$ and $y$ centred,
$b = (X^T X + \lambda I)^{-1} X^T y$, and the fit passes through the point of means. The **lasso**
penalises $\sum \lvert b_j \rvert$, which sets some slopes to exactly 0. The **elastic net** mixes
the two. With `alpha` as $\alpha$ and `l1_ratio` as $\rho$, scikit-learn minimises

$$\frac{SSE}{2n} + \alpha \rho \sum \lvert b_j \rvert + \frac{\alpha (1 - \rho)}{2} \sum b_j^2$$

The usual trap is to penalise unscaled features. A slope's size depends on its units, so standardise
first.

Replace each `raise NotImplementedError` or `...` with your code, and keep the names. Return results
unrounded, and leave the arguments unchanged. Numbers must agree to about 8 digits unless a task
says otherwise. To see how you are doing, run `grader check`.
"""

import numpy as np
import pandas as pd
from sklearn.linear_model import ElasticNet


# 1 point
def gaussian_loglik(resid: np.ndarray) -> float:
    """The highest log-likelihood of a fit with these residuals, under normal errors of mean 0.

    resid is a 1-D array, not all 0. The error variance is SSE / n, and the residuals are used as
    they are, without centring. Keep all the constants.

    >>> gaussian_loglik(np.array([1.0, -1.0, 2.0]))
    -5.2965
    """
    raise NotImplementedError


# 1 point
def information_criteria(loglik: float, k: int, n: int) -> tuple[float, float, float]:
    """(AIC, AICc, BIC) of a model with this log-likelihood and k parameters, on n > k + 1 rows.

    >>> information_criteria(-20.0, 3, 10)
    (46.0, 50.0, 46.9078)
    """
    raise NotImplementedError


# 3 points
def stepwise(df: pd.DataFrame, target: str, direction: str) -> set[str]:
    """The set of the names of the features that stepwise search by AIC chooses. It may be empty.

    The features are all the columns of df but target, and are numeric. Every model is least squares
    with an intercept, and k is its number of features plus 1. "forward" starts with no features and
    only adds; "backward" starts with all and only removes. Each step makes the single change that
    gives the lowest AIC (there are no ties). Stop when no change makes the AIC strictly lower.

    >>> df = pd.DataFrame({"a": [0, 0, 1, 1, 2, 2], "b": [0, 1] * 3, "y": [9, 8, 14, 15, 20, 20]})
    >>> stepwise(df, "y", "forward"), stepwise(df, "y", "backward")
    ({'a'}, {'a'})
    """
    raise NotImplementedError


# 3 points
def ridge_fit(X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    """The p + 1 coefficients, intercept first, that minimise SSE + lam * (sum of squared slopes).

    X is an n by p array with no column of ones; do not rescale it. The intercept is not penalised.
    lam >= 0, and is 0 only when least squares has a unique solution. Return a 1-D array.

    >>> ridge_fit(np.array([[0.0], [1.0], [2.0]]), np.array([1.0, 6.0, 5.0]), 2.0)
    array([3.0, 1.0])

    Work it out yourself: do not call sklearn.linear_model.Ridge,
    sklearn.linear_model.ridge_regression.
    """
    raise NotImplementedError


# 2 points
def lasso_support(X: np.ndarray, y: np.ndarray, alpha: float, l1_ratio: float = 1) -> np.ndarray:
    """The indices, in increasing order, of the columns that the lasso or elastic net keeps.

    First standardise each column of the n by p array X, none of which is constant, with an SD that
    divides by n (ddof=0). Leave y as it is. Fit with an intercept, by scikit-learn's objective in
    the lesson; you may use its ElasticNet. A column is kept if its slope exceeds 1e-8 in absolute
    value, and there may be none. alpha > 0 and 0 < l1_ratio <= 1.

    >>> X = np.array([[0.0, 0.0], [0.0, 0.1], [90.0, 0.0], [90.0, 0.1]])
    >>> lasso_support(X, np.array([8.0, 2.0, 9.0, 3.0]), 1.0)
    array([1])
    """
    raise NotImplementedError
