import numpy as np
import pandas as pd
from scipy import stats

from grader import mistake

from . import solution


def _errors_dividing_by(divisor: int, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return solution.standard_errors(X, y) * np.sqrt((len(y) - X.shape[1] - 1) / divisor)


@mistake(
    "standard_errors",
    says="You divide the SSE by n. Fitting used up p + 1 degrees of freedom: use n - p - 1.",
)
def divided_by_n(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return _errors_dividing_by(len(y), X, y)


@mistake("standard_errors", says="You divide the SSE by n - p. The intercept is fitted too: use n - p - 1.")
def intercept_not_counted(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return _errors_dividing_by(len(y) - X.shape[1], X, y)


@mistake(
    "standard_errors", says="You divide the SSE by n - 2, which is right for one feature. Use n - p - 1."
)
def one_feature_assumed(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return _errors_dividing_by(len(y) - 2, X, y)


@mistake("standard_errors", says="Those are the coefficients' variances. Take their square roots.")
def root_forgotten(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return solution.standard_errors(X, y) ** 2


@mistake(
    "confidence_intervals", says="Your multiplier is the normal's, which is too small when df is. Use t."
)
def normal_quantile(coef: np.ndarray, se: np.ndarray, df: int, level: float) -> np.ndarray:
    return np.column_stack(stats.norm.interval(level, coef, se))


@mistake(
    "confidence_intervals", says="You always use 1.96. The multiplier is a t quantile, set by level and df."
)
def fixed_multiplier(coef: np.ndarray, se: np.ndarray, df: int, level: float) -> np.ndarray:
    return np.column_stack([coef - 1.96 * se, coef + 1.96 * se])


@mistake("confidence_intervals", says="You leave 1 - level in each tail. Use the (1 + level) / 2 quantile.")
def wrong_quantile(coef: np.ndarray, se: np.ndarray, df: int, level: float) -> np.ndarray:
    return solution.confidence_intervals(coef, se, df, 2 * level - 1)


@mistake("confidence_intervals", says="Your intervals are always at 95%. Take the quantile from level.")
def level_ignored(coef: np.ndarray, se: np.ndarray, df: int, level: float) -> np.ndarray:
    return solution.confidence_intervals(coef, se, df, 0.95)


@mistake("confidence_intervals", says="You take 1 off df, which is the degrees of freedom already.")
def df_reduced_again(coef: np.ndarray, se: np.ndarray, df: int, level: float) -> np.ndarray:
    return solution.confidence_intervals(coef, se, df - 1, level)


@mistake("p_values", says="That is the area of one tail. A two-sided p-value is twice as large.")
def one_tail(coef: np.ndarray, se: np.ndarray, df: int) -> np.ndarray:
    return solution.p_values(coef, se, df) / 2


@mistake(
    "p_values", says="A negative coefficient gets a p-value above 1. Take the absolute value of t first."
)
def sign_kept(coef: np.ndarray, se: np.ndarray, df: int) -> np.ndarray:
    return 2 * stats.t.sf(coef / se, df)


@mistake("p_values", says="You use the normal distribution, whose tails are too thin. Use t with df.")
def normal_tails(coef: np.ndarray, se: np.ndarray, df: int) -> np.ndarray:
    return 2 * stats.norm.sf(np.abs(coef / se))


@mistake(
    "significant_features",
    says="You let in features that just miss the limit. Use both tails of t, with n - p - 1 degrees of freedom.",
)
def p_values_too_small(df: pd.DataFrame, target: str, alpha: float) -> set[str]:
    return solution.significant_features(df, target, 2 * alpha)


@mistake(
    "significant_features", says="Your limit is 0.05 whatever alpha is. Compare the p-values with alpha."
)
def alpha_ignored(df: pd.DataFrame, target: str, alpha: float) -> set[str]:
    return solution.significant_features(df, target, 0.05)


@mistake("coverage", says="You count an interval that ends at the truth as a miss. Use <=, not <.")
def ends_excluded(intervals: np.ndarray, truth: float) -> float:
    return ((intervals[:, 0] < truth) & (truth < intervals[:, 1])).sum() / len(intervals)


@mistake("coverage", says="That is the number of intervals that cover the truth. Return their share.")
def count_for_share(intervals: np.ndarray, truth: float) -> float:
    return len(intervals) * solution.coverage(intervals, truth)
