r"""Nonparametric tests

Tests on **ranks** replace each value by its place in order. Tied values share the average of their
places (**midranks**).

Choose a test by the number of samples, whether they are **paired**, and what is compared:

| Samples | Means | Ranks | Binary outcomes |
|---|---|---|---|
| One | one-sample t | signed-rank | binomial |
| Two, paired | paired t | signed-rank | McNemar |
| Two, independent | two-sample t | Mann-Whitney | chi-squared |
| More, independent | ANOVA | Kruskal-Wallis | chi-squared |

**McNemar's test** looks only at the pairs that disagree. If neither treatment is better, each such
pair is a toss of a fair coin, so the count that favours one of them is binomial with $p = 1/2$.

**Wilcoxon's signed-rank test** asks whether differences centre on 0; for one sample, take the
differences from a supposed **median** $m$. Drop the zeros, rank the *absolute* differences, and
total the ranks of the positive ones, $W_+$, and of the negative ones, $W_-$. A small
$\min(W_+, W_-)$ is evidence against. The data need not be normal, but the differences must be
**symmetric**.

The **Mann-Whitney** $U$ counts the pairs, one value from each sample, in which $x > y$. It asks
whether one sample tends to be larger. That is a comparison of medians only if the two distributions
have one shape, shifted.

The usual trap is to think that these tests assume nothing. They need independent observations or
pairs.

Replace each `raise NotImplementedError` or `...` with your code, and keep the names. Return results
unrounded, and leave the arguments unchanged. Numbers must agree to about 8 digits unless a task
says otherwise. To see how you are doing, run `grader check`.
"""

import numpy as np


# 2 points
def midranks(x: np.ndarray) -> np.ndarray:
    """The rank of each value of the 1-D array x, from 1 for the smallest. Ties share their average rank.

    >>> midranks(np.array([30.0, 10.0, 30.0, 20.0]))
    array([3.5, 1.0, 3.5, 2.0])

    Work it out yourself: do not call scipy.stats.rankdata, pandas.Series.rank,
    pandas.DataFrame.rank.
    """
    raise NotImplementedError


# 2 points
def mcnemar_p(a: np.ndarray, b: np.ndarray) -> float:
    """McNemar's exact two-sided p-value for paired outcomes: two integer arrays of 0 and 1.

    It is twice the smaller binomial tail, but at most 1. If no pair disagrees, it is 1.

    >>> mcnemar_p(np.array([1, 1, 1, 1, 0, 1, 0]), np.array([0, 0, 0, 0, 1, 1, 0]))
    0.375
    """
    raise NotImplementedError


# 2 points
def signed_rank(x: np.ndarray, y: np.ndarray | None = None, m: float = 0) -> float:
    """The signed-rank statistic min(W+, W-) of the differences x - m, or of x - y - m if y is given.

    Zero differences are dropped, and at least one is not zero. Tied absolute differences get midranks.

    >>> signed_rank(np.array([5.0, 8.0, 3.0, 7.0, 11.0]), m=5)
    1.5

    Work it out yourself: do not call scipy.stats.wilcoxon.
    """
    raise NotImplementedError


# 2 points
def mann_whitney_u(x: np.ndarray, y: np.ndarray) -> float:
    """U for x: the number of pairs, one value from each array, with x > y. A tie counts a half.

    >>> mann_whitney_u(np.array([3.0, 7.0, 9.0]), np.array([1.0, 7.0]))
    4.5

    Work it out yourself: do not call scipy.stats.mannwhitneyu.
    """
    raise NotImplementedError


# 2 points
def choose_test(n_samples: int, paired: bool, measure: str) -> str:
    """The test that the lesson's table gives. measure is "means", "ranks" or "binary".

    n_samples is 1 or more, and paired is True only with 2 samples. Return one of "one-sample t",
    "paired t", "two-sample t", "ANOVA", "signed-rank", "Mann-Whitney", "Kruskal-Wallis", "binomial",
    "McNemar" and "chi-squared".

    >>> choose_test(2, True, "binary")
    'McNemar'
    """
    raise NotImplementedError
