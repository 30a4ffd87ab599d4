r"""Experiments and bandits

An **A/B test** assigns units at random, and fixes its sample size in advance. With rates $p_A$ and
$p_B$, and $p$ for both groups pooled,

$$z = \frac{p_B - p_A}{\sqrt{p (1 - p)(1 / n_A + 1 / n_B)}}$$

is about standard normal if the two do not differ. For several groups, **ANOVA** asks whether their
means differ by more than noise. With $k$ groups and $N$ values in all,

$$F = \frac{\sum_g n_g (\bar{y}_g - \bar{y})^2 / (k - 1)}{\sum (y - \bar{y}_g)^2 / (N - k)}$$

A **full factorial** design runs all $2^k$ combinations of $k$ factors, each coded -1 (low) or +1
(high). A **fractional** design keeps every factor but has fewer *runs*, at the price of
**aliasing**: some effects can no longer be told apart. It is **balanced** if each level of a
factor, and each pair of levels of two factors, appears equally often. A **main effect** is the
change from low to high, which is *twice* the factor's slope in a regression on the coded columns.

A **bandit** trades **exploring** against **exploiting**. **Epsilon-greedy** plays a random arm with
probability $\epsilon$, and else the best so far. **UCB1** plays the arm with the highest
$\bar{y}_i + \sqrt{2 \ln N / n_i}$, after $n_i$ plays of it and $N$ in all.

The usual trap is to stop an A/B test as soon as it looks significant: that multiplies false alarms.
"""

from itertools import product

import numpy as np
from scipy import stats

from grader import task


@task(
    points=2,
    hints=[
        "The pooled rate is all the successes over all the trials.",
        "The two-sided p is twice the normal tail beyond abs(z): see scipy.stats.norm.sf.",
        "In the example the pooled rate is 100 / 200 = 0.5, so the standard error is sqrt(0.5 * 0.5 * 0.02) "
        "= 0.0707. Then z = (0.6 - 0.4) / 0.0707 = 2.83. The tail beyond it is 0.00234, and p is twice "
        "that.",
    ],
)
def ab_test(x_a: int, n_a: int, x_b: int, n_b: int) -> tuple[float, float]:
    """Compare x_a successes in n_a trials with x_b in n_b. Return (z, two-sided p-value).

    z is for B's rate less A's, with the pooled standard error and no continuity correction.

    >>> ab_test(40, 100, 60, 100)
    (2.8284, 0.0047)
    """
    pooled = (x_a + x_b) / (n_a + n_b)
    z = (x_b / n_b - x_a / n_a) / np.sqrt(pooled * (1 - pooled) * (1 / n_a + 1 / n_b))
    return z, 2 * stats.norm.sf(abs(z))


@task(
    points=2,
    hints=[
        "itertools.product lists every combination.",
        "Filter the rows by the product of their entries.",
        "In the example the full design has 8 rows. The product is +1 when the number of -1s is even: one "
        "row has none, and three rows have two.",
    ],
)
def factorial_design(k: int, half: bool = False) -> np.ndarray:
    """A two-level design for k >= 2 factors: an array of -1 and 1, with a row per run, in any order.

    The full design has each combination once. The half fraction keeps the rows whose product is +1.

    >>> sorted(np.array(factorial_design(3, half=True)).tolist())
    [[-1, -1, 1], [-1, 1, -1], [1, -1, -1], [1, 1, 1]]
    """
    runs = np.array(list(product([-1, 1], repeat=k)))
    return runs[runs.prod(axis=1) == 1] if half else runs


@task(
    points=2,
    hints=[
        "Regress y on the columns of design, all at once, with an intercept.",
        "With blocks, put one 0/1 column for each block in the place of the intercept.",
        "In the example the fit is 14 + 3 * first + 1 * second, so the effects are 6 and 2. As a check, y "
        "averages 17 where the first factor is high and 11 where it is low.",
    ],
)
def main_effects(design: np.ndarray, y: np.ndarray, blocks: np.ndarray | None = None) -> np.ndarray:
    """Each factor's effect from low to high: twice its slope in one least-squares fit of y on them all.

    design is a balanced array of -1 and 1, with a row per run. The fit has an intercept or, if the array
    blocks gives each run an integer label, a separate intercept for each block. Blocks need not be balanced.

    >>> main_effects(np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]]), np.array([10.0, 12.0, 16.0, 18.0]))
    array([6.0, 2.0])
    """
    intercepts = np.ones(len(y)) if blocks is None else blocks[:, None] == np.unique(blocks)
    fit = np.linalg.lstsq(np.column_stack([design, intercepts]), y)[0]
    return 2 * fit[: design.shape[1]]


@task(
    points=2,
    forbid=["scipy.stats.f_oneway", "sklearn.feature_selection.f_classif"],
    hints=[
        "The grand mean is that of all the values, not the mean of the groups' means.",
        "Divide each sum of squares by its degrees of freedom, k - 1 and N - k, before taking the ratio.",
        "In the example the means are 2, 5 and 8, around 5. Between groups the sum is 2 * (9 + 0 + 9) = 36, "
        "on 2 degrees of freedom. Each value is 1 from its group's mean, so within them it is 6, on 3. F = "
        "18 / 2.",
    ],
)
def anova_f(groups: list[np.ndarray]) -> tuple[float, int, int]:
    """One-way ANOVA of a list of 1-D arrays, whose sizes may differ: (F, df between, df within).

    >>> anova_f([np.array([1.0, 3.0]), np.array([4.0, 6.0]), np.array([7.0, 9.0])])
    (9.0, 2, 3)
    """
    values = np.concatenate(groups)
    between = sum(len(group) * (group.mean() - values.mean()) ** 2 for group in groups)
    within = sum(np.sum((group - group.mean()) ** 2) for group in groups)
    df_between, df_within = len(groups) - 1, len(values) - len(groups)
    return (between / df_between) / (within / df_within), df_between, df_within


@task(
    points=1,
    hints=[
        "Deal with untried arms first, so that you never divide by 0.",
        "N is the total of counts.",
        "In the example N = 100, so 2 ln N = 9.21. Arm 0 scores 0.6 + sqrt(9.21 / 90) = 0.92, and arm 1 "
        "scores 0.3 + sqrt(9.21 / 10) = 1.26.",
    ],
)
def ucb1_choice(counts: np.ndarray, means: np.ndarray) -> int:
    """The index of the arm that UCB1 plays next, given each arm's number of plays and mean reward.

    That is the first arm with a count of 0, if there is one. Otherwise it is the arm with the highest
    mean + sqrt(2 ln N / count), the first of them if several tie.

    >>> ucb1_choice(np.array([90, 10]), np.array([0.6, 0.3]))
    1
    """
    if not counts.all():
        return int(counts.argmin())
    return int(np.argmax(means + np.sqrt(2 * np.log(counts.sum()) / counts)))


@task(
    points=1,
    hints=[
        "rng.random() < eps is true with probability eps.",
        "rng.integers(n) draws from 0 to n - 1.",
        "In the example no draw is below an eps of 0, so you exploit: 0.7 is the highest mean, at index 1. "
        "With an eps of 0.3, the three arms would come up with chances 0.1, 0.8 and 0.1.",
    ],
)
def epsilon_greedy(means: np.ndarray, eps: float, rng: np.random.Generator) -> int:
    """The index of the arm to play, drawn with rng alone. No two means are equal.

    With probability eps, explore: pick uniformly among all the arms, the best included. Otherwise
    pick the arm with the highest mean.

    >>> epsilon_greedy(np.array([0.2, 0.7, 0.4]), 0.0, np.random.default_rng(1))
    1
    """
    return int(rng.integers(len(means)) if rng.random() < eps else means.argmax())
