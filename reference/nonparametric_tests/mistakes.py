import numpy as np
from scipy import stats

from grader import mistake

from . import solution


def _differences(x: np.ndarray, y: np.ndarray | None, m: float) -> np.ndarray:
    return (x if y is None else x - y) - m


@mistake("midranks", says="argsort gives the positions that would sort x. A rank is each value's own place.")
def argsort_as_ranks(x: np.ndarray) -> np.ndarray:
    return np.argsort(x) + 1


@mistake("midranks", says="You give tied values different ranks. They share the average of their places.")
def ties_broken(x: np.ndarray) -> np.ndarray:
    return np.argsort(np.argsort(x)) + 1


@mistake("midranks", says="You give tied values the lowest of their places. Give them the average.")
def ties_lowest(x: np.ndarray) -> np.ndarray:
    return np.searchsorted(np.sort(x), x) + 1


@mistake("mcnemar_p", says="Your binomial counts every pair. Only those that disagree are trials.")
def agreeing_pairs_counted(a: np.ndarray, b: np.ndarray) -> float:
    return min(1, 2 * stats.binom.cdf(min(np.sum(a > b), np.sum(a < b)), len(a), 0.5))


@mistake("mcnemar_p", says="Your p-value can exceed 1: with even counts the two tails overlap. Cap it.")
def not_capped(a: np.ndarray, b: np.ndarray) -> float:
    return 2 * stats.binom.cdf(min(np.sum(a > b), np.sum(a < b)), np.sum(a != b), 0.5)


@mistake("mcnemar_p", says="Your tail stops one short. It includes the count that was seen.")
def count_left_out(a: np.ndarray, b: np.ndarray) -> float:
    n = np.sum(a != b)
    return min(1, 2 * stats.binom.cdf(min(np.sum(a > b), np.sum(a < b)) - 1, n, 0.5)) if n else 1


@mistake("signed_rank", says="You rank the signed differences. Rank their absolute values.")
def signed_values_ranked(x: np.ndarray, y: np.ndarray | None = None, m: float = 0) -> float:
    d = _differences(x, y, m)
    d = d[d != 0]
    ranks = solution.midranks(d)
    return min(ranks[d > 0].sum(), ranks[d < 0].sum())


@mistake("signed_rank", says="Your zero differences take up ranks. Drop them before ranking.")
def zeros_ranked(x: np.ndarray, y: np.ndarray | None = None, m: float = 0) -> float:
    d = _differences(x, y, m)
    ranks = solution.midranks(np.abs(d))
    return min(ranks[d > 0].sum(), ranks[d < 0].sum())


@mistake("signed_rank", says="You always return W-. The statistic is the smaller of W+ and W-.")
def always_negative_ranks(x: np.ndarray, y: np.ndarray | None = None, m: float = 0) -> float:
    d = _differences(x, y, m)
    d = d[d != 0]
    return solution.midranks(np.abs(d))[d < 0].sum()


@mistake("signed_rank", says="You always return W+. The statistic is the smaller of W+ and W-.")
def always_positive_ranks(x: np.ndarray, y: np.ndarray | None = None, m: float = 0) -> float:
    return always_negative_ranks(-_differences(x, y, m))


@mistake("signed_rank", says="You leave m out when y is given. The differences are then x - y - m.")
def m_ignored_for_pairs(x: np.ndarray, y: np.ndarray | None = None, m: float = 0) -> float:
    return solution.signed_rank(x, y, m if y is None else 0)


@mistake(
    "mann_whitney_u", says="That is the sum of x's ranks. For U, take off n(n + 1)/2, with n the size of x."
)
def rank_sum(x: np.ndarray, y: np.ndarray) -> float:
    return solution.midranks(np.append(x, y))[: len(x)].sum()


@mistake(
    "mann_whitney_u", says="You get y's U, or the smaller of the two. Count the pairs in which x is larger."
)
def smaller_u(x: np.ndarray, y: np.ndarray) -> float:
    return min(solution.mann_whitney_u(x, y), solution.mann_whitney_u(y, x))


@mistake("mann_whitney_u", says="You give nothing for a tie. It counts a half.")
def ties_lost(x: np.ndarray, y: np.ndarray) -> float:
    return float(np.sum(x[:, None] > y))


@mistake("choose_test", says="You treat paired samples as independent. They have tests of their own.")
def pairing_ignored(n_samples: int, paired: bool, measure: str) -> str:
    return solution.choose_test(n_samples, False, measure)
