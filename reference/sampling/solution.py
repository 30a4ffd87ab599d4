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
"""

import numpy as np

from grader import task


@task(
    points=1,
    hints=[
        "No unit may be drawn twice, and np.random's own functions ignore rng.",
        "Look at the options of rng.choice, or shuffle all N indices and keep some.",
        "In the second example the units are 0 to 3, and two are wanted. If a shuffle gives 2, 0, 3, 1, the "
        "sample is 2 and 0. Another shuffle gives another pair, and each of the six pairs has the chance "
        "1/6. A unit never comes twice, so there are always two different indices.",
    ],
)
def simple_random_sample(N: int, n: int, rng: np.random.Generator) -> np.ndarray:
    """n different indices from 0 to N - 1, in any order. Every such subset is equally likely.

    0 <= n <= N. Take all randomness from rng.

    >>> sorted(simple_random_sample(3, 3, np.random.default_rng(0)))
    [0, 1, 2]
    >>> len(set(simple_random_sample(4, 2, np.random.default_rng(0))))
    2
    """
    return rng.choice(N, n, replace=False)


@task(
    points=3,
    uses=["simple_random_sample"],
    hints=[
        "Settle how many units each stratum gets before you draw any.",
        "np.unique(strata, return_counts=True) gives the sorted labels and their sizes.",
        'divmod(n * sizes, N) gives whole parts and remainders; argsort with kind="stable" keeps ties in order.',
        "In the example the sizes are 5, 3 and 2, and n * size is 20, 12 and 8. Dividing by N = 10 gives "
        "the whole parts 2, 1, 0 and the remainders 0, 2, 8. That fills 3 of the 4 places, and the last "
        "goes to c. So draw two of the indices 0 to 4, one of 5 to 7, and one of 8 and 9.",
    ],
)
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
    labels, sizes = np.unique(strata, return_counts=True)
    places, remainders = np.divmod(n * sizes, len(strata))
    places[np.argsort(-remainders, kind="stable")[: n - places.sum()]] += 1
    samples = [
        rng.choice(np.flatnonzero(strata == label), places[h], replace=False)
        for h, label in enumerate(labels)
    ]
    return np.concatenate(samples)


@task(
    points=2,
    uses=["simple_random_sample"],
    hints=[
        "Draw from the distinct labels, or large clusters will be favoured.",
        "np.isin marks the units whose label was drawn, and np.flatnonzero turns marks into indices.",
        "In the example the distinct labels are 4 and 7, and each has the chance 1/2, although 4 has more "
        "units. If 7 is drawn, the marks are True, False, True, False, False, so the indices are 0 and 2. "
        "If 4 is drawn, they are 1, 3 and 4.",
    ],
)
def cluster_sample(clusters: np.ndarray, m: int, rng: np.random.Generator) -> np.ndarray:
    """The indices of all the units in m different clusters, in any order.

    clusters is an array with a label (number or text) for each unit. Every set of m clusters is
    equally likely, whatever their sizes; m is from 1 to the number of clusters. Take all randomness
    from rng.

    >>> sample = cluster_sample(np.array([7, 4, 7, 4, 4]), 1, np.random.default_rng(0))
    >>> sorted(sample) in ([0, 2], [1, 3, 4])
    True
    """
    chosen = rng.choice(np.unique(clusters), m, replace=False)
    return np.flatnonzero(np.isin(clusters, chosen))


@task(
    points=2,
    hints=[
        "Go through the arrivals in order, keeping count of the places that each group has left.",
        "Count in a copy of quotas, and remember that a group may not be in it.",
        "In the example arrival 0 takes the one place for old, and arrival 1 takes one of the three for "
        "young. Arrival 2 finds old full, and arrival 3 is a child, who has no quota. Arrival 4 takes a "
        "second place for young, and the third stays empty. That gives 0, 1, 4.",
    ],
)
def quota_sample(groups: np.ndarray, quotas: dict[str, int]) -> list[int]:
    """The indices, in increasing order, of the earliest arrivals that fill each group's quota.

    groups is an array of each person's group, in order of arrival. A group with too few arrivals
    gives all that it has. Nobody is taken from a group that is not in quotas.

    >>> quota_sample(np.array(["old", "young", "old", "child", "young"]), {"young": 3, "old": 1})
    [0, 1, 4]
    """
    earliest = (np.flatnonzero(groups == group)[:quota] for group, quota in quotas.items())
    return sorted(int(index) for indices in earliest for index in indices)


@task(
    points=1,
    hints=[
        "Find the mean of the values in each stratum first.",
        "A stratum's weight is its size in the population over the size of the whole population.",
        "In the example stratum a has the mean (2 + 4) / 2 = 3, and b has 13. The population is 100, so "
        "their weights are 0.1 and 0.9. The estimate is 0.1 * 3 + 0.9 * 13 = 12.",
    ],
)
def stratified_mean(values: np.ndarray, strata: np.ndarray, pop_sizes: dict[str, int]) -> float:
    """Estimate the population mean: the strata's sample means, weighted by population share.

    The arrays values and strata describe the sampled units. pop_sizes gives each stratum's size in
    the population, in no particular order. Every stratum has at least one sampled unit.

    >>> stratified_mean(np.array([2.0, 4.0, 13.0]), np.array(["a", "a", "b"]), {"b": 90, "a": 10})
    12.0
    """
    total = sum(size * values[strata == label].mean() for label, size in pop_sizes.items())
    return total / sum(pop_sizes.values())


@task(
    points=1,
    hints=[
        "Mean squared error is squared bias plus variance.",
        "Only the variance is divided by n.",
        "In the example the squared bias is 9. One response has the variance 400, so the mean of 25 has "
        "400 / 25 = 16. The root of 9 + 16 is 5.",
    ],
)
def sample_rmse(bias: float, sd: float, n: int) -> float:
    """The root mean squared error of the mean of n independent responses.

    Each response has this bias, which may be negative, and this standard deviation.

    >>> sample_rmse(-3.0, 20.0, 25)
    5.0
    """
    return np.sqrt(bias**2 + sd**2 / n)
