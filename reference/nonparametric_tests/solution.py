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
"""

import math

import numpy as np

from grader import task


@task(
    points=2,
    forbid=["scipy.stats.rankdata", "pandas.Series.rank", "pandas.DataFrame.rank"],
    hints=[
        "For each value, count the values below it and the values equal to it.",
        "With b below and e equal (itself included), it shares the places b + 1 to b + e.",
        "In the example 10 takes place 1 and 20 takes place 2. Each 30 has 2 values below it and 2 equal, "
        "so they share places 3 and 4, and get 3.5. The ranks stay in the order of x.",
    ],
)
def midranks(x: np.ndarray) -> np.ndarray:
    """The rank of each value of the 1-D array x, from 1 for the smallest. Ties share their average rank.

    >>> midranks(np.array([30.0, 10.0, 30.0, 20.0]))
    array([3.5, 1.0, 3.5, 2.0])
    """
    below, equal = np.sum(x < x[:, None], axis=1), np.sum(x == x[:, None], axis=1)
    return below + (equal + 1) / 2


@task(
    points=2,
    hints=[
        "Count the pairs in which only a succeeds, and those in which only b does.",
        "With n disagreeing pairs and the smaller count k, double the binomial P(X <= k).",
        "In the example only a succeeds in 4 pairs, and only b in 1. In 5 fair tosses, the chance of at "
        "most 1 head is (1 + 5) / 32 = 0.1875. Twice that is 0.375.",
    ],
)
def mcnemar_p(a: np.ndarray, b: np.ndarray) -> float:
    """McNemar's exact two-sided p-value for paired outcomes: two integer arrays of 0 and 1.

    It is twice the smaller binomial tail, but at most 1. If no pair disagrees, it is 1.

    >>> mcnemar_p(np.array([1, 1, 1, 1, 0, 1, 0]), np.array([0, 0, 0, 0, 1, 1, 0]))
    0.375
    """
    only_a, only_b = int(np.sum(a > b)), int(np.sum(a < b))
    n = only_a + only_b
    tail = sum(math.comb(n, k) for k in range(min(only_a, only_b) + 1)) / 2**n
    return min(1.0, 2 * tail)


@task(
    points=2,
    uses=["midranks"],
    forbid=["scipy.stats.wilcoxon"],
    hints=[
        "Drop the zero differences before you rank.",
        "Rank the absolute values, then split by sign.",
        "In the example the differences are 0, 3, -2, 2 and 6. Without the 0, their sizes rank 3, 1.5, 1.5 "
        "and 4. So W+ = 3 + 1.5 + 4 = 8.5 and W- = 1.5, which is the smaller.",
    ],
)
def signed_rank(x: np.ndarray, y: np.ndarray | None = None, m: float = 0) -> float:
    """The signed-rank statistic min(W+, W-) of the differences x - m, or of x - y - m if y is given.

    Zero differences are dropped, and at least one is not zero. Tied absolute differences get midranks.

    >>> signed_rank(np.array([5.0, 8.0, 3.0, 7.0, 11.0]), m=5)
    1.5
    """
    d = (x if y is None else x - y) - m
    d = d[d != 0]
    ranks = midranks(np.abs(d))
    positive = ranks[d > 0].sum()
    return min(positive, ranks.sum() - positive)


@task(
    points=2,
    uses=["midranks"],
    forbid=["scipy.stats.mannwhitneyu"],
    hints=[
        "Compare every value of x with every value of y.",
        "x[:, None] > y makes all the comparisons.",
        "In the example 3 beats one value of y, 7 beats one and ties with one, and 9 beats both: 1 + 1.5 + "
        "2 = 4.5.",
    ],
)
def mann_whitney_u(x: np.ndarray, y: np.ndarray) -> float:
    """U for x: the number of pairs, one value from each array, with x > y. A tie counts a half.

    >>> mann_whitney_u(np.array([3.0, 7.0, 9.0]), np.array([1.0, 7.0]))
    4.5
    """
    return np.sum(x[:, None] > y) + np.sum(x[:, None] == y) / 2


@task(
    points=2,
    hints=[
        "First find the row of the lesson's table, then the column.",
        "A dict for each row keeps it short.",
        "In the example two paired samples give the row of paired t, signed-rank and McNemar. Binary "
        "outcomes are its last column.",
    ],
)
def choose_test(n_samples: int, paired: bool, measure: str) -> str:
    """The test that the lesson's table gives. measure is "means", "ranks" or "binary".

    n_samples is 1 or more, and paired is True only with 2 samples. Return one of "one-sample t",
    "paired t", "two-sample t", "ANOVA", "signed-rank", "Mann-Whitney", "Kruskal-Wallis", "binomial",
    "McNemar" and "chi-squared".

    >>> choose_test(2, True, "binary")
    'McNemar'
    """
    if n_samples == 1:
        row = "one-sample t", "signed-rank", "binomial"
    elif paired:
        row = "paired t", "signed-rank", "McNemar"
    elif n_samples == 2:
        row = "two-sample t", "Mann-Whitney", "chi-squared"
    else:
        row = "ANOVA", "Kruskal-Wallis", "chi-squared"
    return row[["means", "ranks", "binary"].index(measure)]
