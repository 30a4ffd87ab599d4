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

Replace each `raise NotImplementedError` or `...` with your code, and keep the names. Return results
unrounded, and leave the arguments unchanged. Numbers must agree to about 8 digits unless a task
says otherwise. To see how you are doing, run `grader check`.
"""

from itertools import product

import numpy as np
from scipy import stats


# 2 points
def ab_test(x_a: int, n_a: int, x_b: int, n_b: int) -> tuple[float, float]:
    """Compare x_a successes in n_a trials with x_b in n_b. Return (z, two-sided p-value).

    z is for B's rate less A's, with the pooled standard error and no continuity correction.

    >>> ab_test(40, 100, 60, 100)
    (2.8284, 0.0047)
    """
    raise NotImplementedError


# 2 points
def factorial_design(k: int, half: bool = False) -> np.ndarray:
    """A two-level design for k >= 2 factors: an array of -1 and 1, with a row per run, in any order.

    The full design has each combination once. The half fraction keeps the rows whose product is +1.

    >>> sorted(np.array(factorial_design(3, half=True)).tolist())
    [[-1, -1, 1], [-1, 1, -1], [1, -1, -1], [1, 1, 1]]
    """
    raise NotImplementedError


# 2 points
def main_effects(design: np.ndarray, y: np.ndarray, blocks: np.ndarray | None = None) -> np.ndarray:
    """Each factor's effect from low to high: twice its slope in one least-squares fit of y on them all.

    design is a balanced array of -1 and 1, with a row per run. The fit has an intercept or, if the array
    blocks gives each run an integer label, a separate intercept for each block. Blocks need not be balanced.

    >>> main_effects(np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]]), np.array([10.0, 12.0, 16.0, 18.0]))
    array([6.0, 2.0])
    """
    raise NotImplementedError


# 2 points
def anova_f(groups: list[np.ndarray]) -> tuple[float, int, int]:
    """One-way ANOVA of a list of 1-D arrays, whose sizes may differ: (F, df between, df within).

    >>> anova_f([np.array([1.0, 3.0]), np.array([4.0, 6.0]), np.array([7.0, 9.0])])
    (9.0, 2, 3)

    Work it out yourself: do not call scipy.stats.f_oneway, sklearn.feature_selection.f_classif.
    """
    raise NotImplementedError


# 1 point
def ucb1_choice(counts: np.ndarray, means: np.ndarray) -> int:
    """The index of the arm that UCB1 plays next, given each arm's number of plays and mean reward.

    That is the first arm with a count of 0, if there is one. Otherwise it is the arm with the highest
    mean + sqrt(2 ln N / count), the first of them if several tie.

    >>> ucb1_choice(np.array([90, 10]), np.array([0.6, 0.3]))
    1
    """
    raise NotImplementedError


# 1 point
def epsilon_greedy(means: np.ndarray, eps: float, rng: np.random.Generator) -> int:
    """The index of the arm to play, drawn with rng alone. No two means are equal.

    With probability eps, explore: pick uniformly among all the arms, the best included. Otherwise
    pick the arm with the highest mean.

    >>> epsilon_greedy(np.array([0.2, 0.7, 0.4]), 0.0, np.random.default_rng(1))
    1
    """
    raise NotImplementedError
