r"""Sampling

A **convenience sample** takes whoever is at hand. A **quota sample** does too, until set numbers of
each group are reached. In a **probability sample**, chance chooses and each unit's chance is known:

| Design | What is drawn | A unit's chance |
|---|---|---|
| **Simple random** | $n$ of the $N$ units | $n / N$ |
| **Cluster** | *all* the units of $m$ of the $M$ groups | $m / M$ |
| **Stratified** | $n_h$ of the $N_h$ units of *every* group $h$ | $n_h / N_h$ |

**Proportional allocation** gives a stratum $n N_h / N$ places. By **largest remainder**, each gets
the whole part of that, and the spare places go to the largest fractions. Under any allocation,
weight each stratum's mean by its share of the *population*:

$$\bar{y} = \sum_h \frac{N_h}{N} \bar{y}_h$$

The mean of $n$ independent responses misses the truth through **bias** and through chance:

$$\text{RMSE} = \sqrt{\text{bias}^2 + \text{SD}^2 / n}$$

The usual trap is to trust a big sample. As $n$ grows, the bias stays put and only the chance error
shrinks.

Replace each `raise NotImplementedError` or `...` with your code, and keep the names. Return results
unrounded, and leave the arguments unchanged. Numbers must agree to about 8 digits unless a task
says otherwise. To see how you are doing, run `grader check`.
"""

import numpy as np


# 1 point
def simple_random_sample(N: int, n: int, rng: np.random.Generator) -> np.ndarray:
    """n different indices from 0 to N - 1, in any order. Every such subset is equally likely.

    0 <= n <= N. Take all randomness from rng.

    >>> sorted(simple_random_sample(3, 3, np.random.default_rng(0)))
    [0, 1, 2]
    >>> len(set(simple_random_sample(4, 2, np.random.default_rng(0))))
    2
    """
    raise NotImplementedError


# 3 points
def stratified_sample(strata: np.ndarray, n: int, rng: np.random.Generator) -> np.ndarray:
    """The indices of n different units, in any order: a simple random sample from each stratum.

    strata is an array with a label (number or text) for each of N units, and 1 <= n <= N. Allocate
    by largest remainder: a stratum first gets the whole part of n * (its size) / N, which may be 0.
    The places left over go, one each, to the strata with the largest fractional parts; ties go to
    the label that sorts first. Floats can split a tie (4/3 - 1 is less than 1/3), so compare the
    whole-number remainders, n * size % N. Take all randomness from rng.

    Here the shares are 2.0, 1.2 and 0.8, so the one place left over goes to "c":

    >>> strata = np.array(["a", "a", "a", "a", "a", "b", "b", "b", "c", "c"])
    >>> sorted(strata[i] for i in stratified_sample(strata, 4, np.random.default_rng(0)))
    ['a', 'a', 'b', 'c']
    """
    raise NotImplementedError


# 2 points
def cluster_sample(clusters: np.ndarray, m: int, rng: np.random.Generator) -> np.ndarray:
    """The indices of all the units in m different clusters, in any order.

    clusters is an array with a label (number or text) for each unit. Every set of m clusters is
    equally likely, whatever their sizes; m is from 1 to the number of clusters. Take all randomness
    from rng.

    >>> sample = cluster_sample(np.array([7, 4, 7, 4, 4]), 1, np.random.default_rng(0))
    >>> sorted(sample) in ([0, 2], [1, 3, 4])
    True
    """
    raise NotImplementedError


# 2 points
def quota_sample(groups: np.ndarray, quotas: dict[str, int]) -> list[int]:
    """The indices, in increasing order, of the earliest arrivals that fill each group's quota.

    groups is an array of each person's group, in order of arrival. A group with too few arrivals
    gives all that it has. Nobody is taken from a group that is not in quotas.

    >>> quota_sample(np.array(["old", "young", "old", "child", "young"]), {"young": 3, "old": 1})
    [0, 1, 4]
    """
    raise NotImplementedError


# 1 point
def stratified_mean(values: np.ndarray, strata: np.ndarray, pop_sizes: dict[str, int]) -> float:
    """Estimate the population mean: the strata's sample means, weighted by population share.

    The arrays values and strata describe the sampled units. pop_sizes gives each stratum's size in
    the population, in no particular order. Every stratum has at least one sampled unit.

    >>> stratified_mean(np.array([2.0, 4.0, 13.0]), np.array(["a", "a", "b"]), {"b": 90, "a": 10})
    12.0
    """
    raise NotImplementedError


# 1 point
def sample_rmse(bias: float, sd: float, n: int) -> float:
    """The root mean squared error of the mean of n independent responses.

    Each response has this bias, which may be negative, and this standard deviation.

    >>> sample_rmse(-3.0, 20.0, 25)
    5.0
    """
    raise NotImplementedError
