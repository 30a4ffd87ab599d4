import numpy as np

from grader import mistake

from . import solution

Pair = tuple[np.ndarray, np.ndarray]


@mistake(
    "minmax_scale",
    says="You use the minimum and maximum of the whole array. Take each column's, with axis=0.",
)
def whole_matrix(X: np.ndarray, low: float, high: float) -> np.ndarray:
    return low + (high - low) * (X - X.min()) / np.ptp(X)


@mistake("minmax_scale", says="A constant column gives you 0 / 0, which is NaN. It should become low.")
def constant_column_is_nan(X: np.ndarray, low: float, high: float) -> np.ndarray:
    return np.where(np.ptp(X, axis=0) == 0, np.nan, solution.minmax_scale(X, low, high))


@mistake(
    "minmax_scale", says="You always scale to the range 0 to 1. Stretch that by high - low, and add low."
)
def bounds_ignored(X: np.ndarray, low: float, high: float) -> np.ndarray:
    return solution.minmax_scale(X, 0, 1)


@mistake(
    "standardize", says="You scale the test rows by their own mean and SD. Use those of the training rows."
)
def scaled_by_itself(train: np.ndarray, test: np.ndarray) -> Pair:
    return solution.standardize(train, train)[0], solution.standardize(test, test)[0]


@mistake("standardize", says="Your means and SDs include the test rows, which leaks them. Use train alone.")
def sets_pooled(train: np.ndarray, test: np.ndarray) -> Pair:
    both = np.vstack([train, test])
    return solution.standardize(both, train)[1], solution.standardize(both, test)[1]


@mistake("standardize", says="Your SD divides by n - 1. Here it divides by n.")
def sample_sd(train: np.ndarray, test: np.ndarray) -> Pair:
    means, sds = train.mean(axis=0), train.std(axis=0, ddof=1)
    sds[sds == 0] = 1
    return (train - means) / sds, (test - means) / sds


@mistake("iqr_outliers", says="You flag a value that lies on a fence. Compare with < and >.")
def fences_included(x: np.ndarray, k: float = 1.5) -> np.ndarray:
    q1, q3 = np.percentile(x, [25, 75])
    return (x <= q1 - k * (q3 - q1)) | (x >= q3 + k * (q3 - q1))


@mistake("iqr_outliers", says="You flag only high values. Those below the lower fence are outliers too.")
def upper_fence_only(x: np.ndarray, k: float = 1.5) -> np.ndarray:
    return solution.iqr_outliers(x, k) & (x > np.median(x))


@mistake("box_cox", says="At lam = 0 you take the base-10 log. Use the natural log, np.log.")
def base_ten(y: np.ndarray, lam: float) -> np.ndarray:
    return solution.box_cox(y, lam) / (np.log(10) if lam == 0 else 1)


@mistake("box_cox", says="You return the plain power. Subtract 1 from it, and divide by lam.")
def plain_power(y: np.ndarray, lam: float) -> np.ndarray:
    z = solution.box_cox(y, lam)
    return z if lam == 0 else lam * z + 1


@mistake(
    "best_lambda",
    says="You pick the lam with the least variance, as if the term (lam - 1) * sum(ln y) were missing or too small.",
)
def jacobian_omitted(y: np.ndarray, grid: np.ndarray) -> float:
    return min(grid, key=lambda lam: solution.box_cox(y, lam).var())


@mistake("detrend", says="You subtract the slope times t but leave the intercept in. Residuals average 0.")
def intercept_left_in(t: np.ndarray, y: np.ndarray, index: np.ndarray | None = None) -> np.ndarray:
    return y - np.polyfit(t, y, 1)[0] * t if index is None else solution.detrend(t, y, index)


@mistake("detrend", says="You fit the line to the positions 0, 1, 2 and so on. Use t, which may be uneven.")
def even_spacing_assumed(t: np.ndarray, y: np.ndarray, index: np.ndarray | None = None) -> np.ndarray:
    return solution.detrend(np.arange(len(y)), y, index)


@mistake("detrend", says="You multiply by the rise in prices, which adds inflation again. Divide by it.")
def index_upside_down(t: np.ndarray, y: np.ndarray, index: np.ndarray | None = None) -> np.ndarray:
    return solution.detrend(t, y, None if index is None else 1 / index)


@mistake("minmax_scale", says="Your columns run from low to low + high. Stretch by the width, high - low.")
def stretched_by_high(X: np.ndarray, low: float, high: float) -> np.ndarray:
    return solution.minmax_scale(X, low, low + high)


@mistake("minmax_scale", says="You turn a constant column into 0. It should become low.")
def constant_column_is_zero(X: np.ndarray, low: float, high: float) -> np.ndarray:
    return np.where(np.ptp(X, axis=0) == 0, 0, solution.minmax_scale(X, low, high))


@mistake("iqr_outliers", says="Your fences always lie 1.5 IQR out. Use the k that is passed in.")
def k_ignored(x: np.ndarray, k: float = 1.5) -> np.ndarray:
    return solution.iqr_outliers(x)


@mistake("detrend", says="You take the index to start at 100. Multiply by index[0], whatever it is.")
def base_of_a_hundred(t: np.ndarray, y: np.ndarray, index: np.ndarray | None = None) -> np.ndarray:
    return solution.detrend(t, y) if index is None else 100 * y / index
