import numpy as np

from grader import mistake

from . import solution

Pair = tuple[float, float]


@mistake("is_pmf", says="You test only the total. Each entry must also lie between 0 and 1.")
def total_only(p: np.ndarray) -> bool:
    return abs(p.sum() - 1) <= 1e-9


@mistake(
    "is_pmf", says="You want a total of exactly 1, which rounding often prevents. Allow 1e-9 either way."
)
def exact_total(p: np.ndarray) -> bool:
    return p.min() >= 0 and p.max() <= 1 and p.sum() == 1


@mistake(
    "is_pmf", says="You accept a total that is too far from 1. np.isclose adds 1e-5 unless you pass rtol=0."
)
def default_tolerance(p: np.ndarray) -> bool:
    return p.min() >= 0 and p.max() <= 1 and bool(np.isclose(p.sum(), 1))


@mistake("mean_var", says="You treat the values as equally likely. Weight each by its probability.")
def probabilities_ignored(values: np.ndarray, probs: np.ndarray) -> Pair:
    return values.mean(), values.var()


@mistake("mean_var", says="Your variance is the mean of the squares. Subtract the square of the mean.")
def mean_not_subtracted(values: np.ndarray, probs: np.ndarray) -> Pair:
    return probs @ values, probs @ values**2


@mistake("mean_var", says="You give the SD. The variance is its square.")
def sd_for_variance(values: np.ndarray, probs: np.ndarray) -> Pair:
    mean, variance = solution.mean_var(values, probs)
    return mean, np.sqrt(variance)


@mistake("mean_var", says="Your mean is right, but your variance weights the squared deviations equally.")
def deviations_unweighted(values: np.ndarray, probs: np.ndarray) -> Pair:
    return probs @ values, np.mean((values - probs @ values) ** 2)


@mistake("mean_var", says="You subtract the mean from the mean of the squares. Square the mean first.")
def mean_not_squared(values: np.ndarray, probs: np.ndarray) -> Pair:
    return probs @ values, probs @ values**2 - probs @ values


@mistake("marginals", says="Your axes are swapped. X has the rows, so its PMF is sum(axis=1).")
def axes_swapped(joint: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return joint.sum(axis=0), joint.sum(axis=1)


@mistake(
    "is_independent",
    says="You accept a dependent table whose covariance is 0. Compare every cell with its marginals' product.",
)
def zero_covariance_as_test(joint: np.ndarray) -> bool:
    rows, columns = joint.shape
    return abs(solution.covariance(np.arange(rows), np.arange(columns), joint)) <= 1e-9


@mistake(
    "is_independent",
    says="You accept cells that are out by more than 1e-9. np.allclose does, unless you pass rtol=0, atol=1e-9.",
)
def loose_comparison(joint: np.ndarray) -> bool:
    return np.allclose(joint, np.outer(*solution.marginals(joint)))


@mistake("covariance", says="That is E[XY]. Subtract E[X] times E[Y].")
def means_not_subtracted(xs: np.ndarray, ys: np.ndarray, joint: np.ndarray) -> float:
    return xs @ joint @ ys


@mistake("covariance", says="Your E[X] and E[Y] are plain means of the values. Weight them by the marginals.")
def unweighted_means(xs: np.ndarray, ys: np.ndarray, joint: np.ndarray) -> float:
    return xs @ joint @ ys - xs.mean() * ys.mean()


@mistake(
    "linear_combo", says="You leave out the covariances. Each pair adds 2 a[i] a[j] times its covariance."
)
def cross_terms_dropped(a: np.ndarray, c: float, means: np.ndarray, cov: np.ndarray) -> Pair:
    return a @ means + c, a**2 @ np.diag(cov)


@mistake("linear_combo", says="You scale each variance by its weight. Variances scale by the weight squared.")
def weights_not_squared(a: np.ndarray, c: float, means: np.ndarray, cov: np.ndarray) -> Pair:
    return a @ means + c, a @ cov @ a + (a - a**2) @ np.diag(cov)


@mistake("linear_combo", says="You add the constant to the variance. A shift moves the mean, not the spread.")
def constant_in_variance(a: np.ndarray, c: float, means: np.ndarray, cov: np.ndarray) -> Pair:
    return a @ means + c, a @ cov @ a + c


@mistake("linear_combo", says="You count each pair's covariance once. It counts twice: as (i, j) and (j, i).")
def pairs_counted_once(a: np.ndarray, c: float, means: np.ndarray, cov: np.ndarray) -> Pair:
    return a @ means + c, a @ np.triu(cov) @ a
