from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.linear_model import ElasticNet

from grader import mistake

from . import solution
from .solution import _aic

Criteria = tuple[float, float, float]


def _search(df: pd.DataFrame, target: str, direction: str, cost: Callable[[set[str]], float]) -> set[str]:
    """A right stepwise search, by another measure than AIC."""
    unchanged = sorted(set(df.columns) - {target})
    chosen = set() if direction == "forward" else set(unchanged)
    while unchanged:
        costs = {name: cost(chosen ^ {name}) for name in unchanged}
        name = min(costs, key=costs.__getitem__)
        if costs[name] >= cost(chosen):
            break
        chosen ^= {name}
        unchanged.remove(name)
    return chosen


@mistake("gaussian_loglik", says="You use a base-10 log. Likelihoods use the natural log, np.log.")
def base_ten_loglik(resid: np.ndarray) -> float:
    return -len(resid) / 2 * (np.log10(2 * np.pi * np.mean(resid**2)) + 1)


@mistake("gaussian_loglik", says="You put the SSE in the log. The error variance is SSE / n.")
def sse_as_variance(resid: np.ndarray) -> float:
    return -len(resid) / 2 * (np.log(2 * np.pi * np.sum(resid**2)) + 1)


@mistake("gaussian_loglik", says="You centre the residuals, as np.var does. The error variance is SSE / n.")
def residuals_centred(resid: np.ndarray) -> float:
    return solution.gaussian_loglik(resid - resid.mean())


@mistake("information_criteria", says="Your BIC uses a base-10 log of n. Use the natural log.")
def base_ten_bic(loglik: float, k: int, n: int) -> Criteria:
    aic, aicc, _ = solution.information_criteria(loglik, k, n)
    return aic, aicc, k * np.log10(n) - 2 * loglik


@mistake(
    "information_criteria", says="You add twice the log-likelihood. Subtract it: a better fit scores lower."
)
def loglik_added(loglik: float, k: int, n: int) -> Criteria:
    return solution.information_criteria(-loglik, k, n)


@mistake("stepwise", says="You move towards the largest AIC. The lowest AIC is the best.")
def largest_aic_wins(df: pd.DataFrame, target: str, direction: str) -> set[str]:
    return _search(df, target, direction, lambda names: -_aic(df, target, names))


@mistake(
    "stepwise", says="You refuse a feature that lowers the AIC only slightly. AIC charges just 2 for each."
)
def charge_too_high(df: pd.DataFrame, target: str, direction: str) -> set[str]:
    return _search(df, target, direction, lambda names: _aic(df, target, names) + len(names) / 2)


@mistake(
    "stepwise",
    says="You do not rank the features afresh after each step. Their worth changes with the model.",
)
def ranked_once(df: pd.DataFrame, target: str, direction: str) -> set[str]:
    features = sorted(set(df.columns) - {target})
    chosen = set() if direction == "forward" else set(features)
    for name in sorted(features, key=lambda name: _aic(df, target, chosen ^ {name})):
        if _aic(df, target, chosen ^ {name}) < _aic(df, target, chosen):
            chosen ^= {name}
    return chosen


@mistake(
    "ridge_fit", says="You penalise the intercept too. Centre the data, or put a 0 first on the diagonal."
)
def intercept_penalised(X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    design = np.column_stack([np.ones(len(y)), X])
    return np.linalg.solve(design.T @ design + lam * np.eye(design.shape[1]), design.T @ y)


@mistake("ridge_fit", says="Your penalty is n times too strong: lam is added to the SSE, not to the MSE.")
def penalty_on_mse(X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    return solution.ridge_fit(X, y, len(y) * lam)


@mistake(
    "ridge_fit",
    says="Your slopes are right, but the intercept is the mean of y. Subtract X's means @ slopes.",
)
def intercept_of_centred_data(X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    return solution.ridge_fit(X - X.mean(axis=0), y, lam)


@mistake(
    "lasso_support", says="You fit the raw columns, so their units decide which are kept. Standardise first."
)
def not_standardised(X: np.ndarray, y: np.ndarray, alpha: float, l1_ratio: float = 1) -> np.ndarray:
    return np.flatnonzero(ElasticNet(alpha=alpha, l1_ratio=l1_ratio).fit(X, y).coef_)


@mistake(
    "lasso_support", says="You lose the columns with negative slopes. Compare the absolute value with 1e-8."
)
def negative_slopes_lost(X: np.ndarray, y: np.ndarray, alpha: float, l1_ratio: float = 1) -> np.ndarray:
    return np.flatnonzero(ElasticNet(alpha=alpha, l1_ratio=l1_ratio).fit(X / X.std(axis=0), y).coef_ > 1e-8)


@mistake(
    "lasso_support", says="You lose a column that only just gets in, as an SD with ddof=1 does. Use ddof=0."
)
def sample_sd(X: np.ndarray, y: np.ndarray, alpha: float, l1_ratio: float = 1) -> np.ndarray:
    return np.flatnonzero(ElasticNet(alpha=alpha, l1_ratio=l1_ratio).fit(X / X.std(axis=0, ddof=1), y).coef_)


@mistake("lasso_support", says="You fit the lasso whatever l1_ratio is. Pass it on to ElasticNet.")
def ratio_ignored(X: np.ndarray, y: np.ndarray, alpha: float, l1_ratio: float = 1) -> np.ndarray:
    return solution.lasso_support(X, y, alpha)
