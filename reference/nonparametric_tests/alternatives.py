"""Right solutions by other routes, as students write them."""

import numpy as np
from scipy import stats


def midranks(x: np.ndarray) -> list[float]:
    ordered = np.sort(x)
    return [np.flatnonzero(ordered == value).mean() + 1 for value in x]


def mcnemar_p(a: np.ndarray, b: np.ndarray) -> float:
    outcomes = a[a != b]
    return stats.binomtest(int(outcomes.sum()), len(outcomes)).pvalue if len(outcomes) else 1


def signed_rank(x: np.ndarray, y: np.ndarray | None = None, m: float = 0) -> float:
    d = np.array([value for value in x - m - (0 if y is None else y) if value])
    return (len(d) * (len(d) + 1) / 2 - abs(np.sign(d) @ stats.rankdata(abs(d)))) / 2


def mann_whitney_u(x: np.ndarray, y: np.ndarray) -> float:
    return sum(midranks(np.concatenate([x, y]))[: len(x)]) - len(x) * (len(x) + 1) / 2


def choose_test(n_samples: int, paired: bool, measure: str) -> str:
    if measure == "binary":
        return "McNemar" if paired else "binomial" if n_samples == 1 else "chi-squared"
    if measure == "means":
        return "paired t" if paired else {1: "one-sample t", 2: "two-sample t"}.get(n_samples, "ANOVA")
    return "signed-rank" if paired or n_samples < 2 else "Kruskal-Wallis" if n_samples > 2 else "Mann-Whitney"
