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
"""

import numpy as np
import pandas as pd
from sklearn.linear_model import ElasticNet
from sklearn.preprocessing import scale

from grader import task


@task(
    points=1,
    hints=[
        "The best error variance is the mean squared residual.",
        "np.log is the natural log.",
        "In the example SSE is 1 + 1 + 4 = 6 and n is 3, so the variance is 2. The log of 2 * pi * 2 is "
        "2.5310. Adding 1 and multiplying by -3 / 2 gives -5.2965.",
    ],
)
def gaussian_loglik(resid: np.ndarray) -> float:
    """The highest log-likelihood of a fit with these residuals, under normal errors of mean 0.

    resid is a 1-D array, not all 0. The error variance is SSE / n, and the residuals are used as
    they are, without centring. Keep all the constants.

    >>> gaussian_loglik(np.array([1.0, -1.0, 2.0]))
    -5.2965
    """
    return -len(resid) / 2 * (np.log(2 * np.pi * np.mean(resid**2)) + 1)


@task(
    points=1,
    hints=[
        "Each is -2 * loglik plus a charge for the parameters.",
        "AICc adds to AIC; BIC uses a natural log.",
        "In the example -2 * loglik is 40. AIC adds 2 * 3, which makes 46. AICc adds a further 2 * 3 * 4 / "
        "(10 - 3 - 1) = 4. BIC adds 3 * ln 10 = 6.9078 to the 40.",
    ],
)
def information_criteria(loglik: float, k: int, n: int) -> tuple[float, float, float]:
    """(AIC, AICc, BIC) of a model with this log-likelihood and k parameters, on n > k + 1 rows.

    >>> information_criteria(-20.0, 3, 10)
    (46.0, 50.0, 46.9078)
    """
    aic = 2 * k - 2 * loglik
    return aic, aic + 2 * k * (k + 1) / (n - k - 1), k * np.log(n) - 2 * loglik


def _aic(df: pd.DataFrame, target: str, names: set[str]) -> float:
    design, y = (
        np.column_stack([np.ones(len(df)), *(df[name] for name in sorted(names))]),
        df[target].to_numpy(),
    )
    resid = y - design @ np.linalg.lstsq(design, y)[0]
    aic, _, _ = information_criteria(gaussian_loglik(resid), design.shape[1], len(y))
    return aic


@task(
    points=3,
    uses=["gaussian_loglik", "information_criteria"],
    hints=[
        "Write a helper that gives the AIC of a set of features. It must cope with the empty set.",
        "In each round, score every model that is one step away, and compare the best with the current one.",
        "Score them all again after each step: a feature's worth depends on which others are in.",
        "In the example the AIC is 37.63 with no features, 10.76 with a, 39.63 with b, and 12.76 with "
        "both. Forward search adds a, and stops because 12.76 is higher. Backward search starts at 12.76 "
        "and removes b, then stops because 37.63 is higher.",
    ],
)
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
    features, adding = set(df.columns) - {target}, direction == "forward"
    chosen = set() if adding else features
    while True:
        steps = [chosen ^ {name} for name in sorted(features - chosen if adding else chosen)]
        # On a tie min keeps the first, so a step must be strictly better.
        best = min([chosen, *steps], key=lambda names: _aic(df, target, names))
        if best == chosen:
            return chosen
        chosen = best


@task(
    points=3,
    forbid=["sklearn.linear_model.Ridge", "sklearn.linear_model.ridge_regression"],
    hints=[
        "Centring X and y takes the intercept out of the problem.",
        "Solve for the slopes with lam added along the diagonal of the centred X.T @ X.",
        "The fit passes through the point of means, which gives the intercept.",
        "In the example the means are 1 and 4. Centred, x is -1, 0, 1 and y is -3, 2, 1. Their products "
        "add up to 4, and the squares of x to 2, so the slope is 4 / (2 + 2) = 1. The intercept is 4 - 1 * "
        "1 = 3.",
    ],
)
def ridge_fit(X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    """The p + 1 coefficients, intercept first, that minimise SSE + lam * (sum of squared slopes).

    X is an n by p array with no column of ones; do not rescale it. The intercept is not penalised.
    lam >= 0, and is 0 only when least squares has a unique solution. Return a 1-D array.

    >>> ridge_fit(np.array([[0.0], [1.0], [2.0]]), np.array([1.0, 6.0, 5.0]), 2.0)
    array([3.0, 1.0])
    """
    means = X.mean(axis=0)
    centred = X - means
    slopes = np.linalg.solve(centred.T @ centred + lam * np.eye(len(means)), centred.T @ y)
    return np.array([y.mean() - means @ slopes, *slopes])


@task(
    points=2,
    hints=[
        "Standardise each column of X, then let scikit-learn do the fitting.",
        "ElasticNet(alpha=..., l1_ratio=...) is the lasso when l1_ratio is 1. Look at the sizes in its coef_.",
        "In the example the columns standardise to (-1, -1, 1, 1) and (-1, 1, -1, 1), whose least-squares "
        "slopes are 0.5 and -3. These columns are uncorrelated, so the lasso just moves each slope alpha = "
        "1 towards 0, and stops there. That gives 0 and -2, so only column 1 is kept.",
    ],
)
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
    slopes = ElasticNet(alpha=alpha, l1_ratio=l1_ratio).fit(scale(X), y).coef_
    return np.flatnonzero(~np.isclose(slopes, 0, atol=1e-8))
