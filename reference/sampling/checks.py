from collections import Counter
from itertools import combinations, product

import numpy as np
import pytest

from grader import close_to, frequencies

from ..randomness import assert_follows_rng

TRIALS = 300  # Enough to notice a sample that never comes up, and few enough for a solution in pandas.
REGIONS = ["centre", "coast", "east", "hills", "north", "south", "west"]
# Sizes and n for which the first two strata tie for the one spare place. In floats the second wins,
# in whatever order the share is multiplied and divided.
SPLIT_TIES = [([2, 9, 3], 10), ([2, 13, 7], 16), ([4, 11, 6], 18), ([3, 14, 5], 18)]


def population(rng, sizes, *, text=True):
    """Shuffled labels, whose groups have these sizes in sorted order. The last label comes first."""
    names = np.sort(rng.choice(REGIONS if text else np.arange(40, 90), len(sizes), replace=False))
    labels = np.repeat(names, sizes)
    return np.concatenate([labels[-1:], rng.permutation(labels[:-1])])


def units(sample, N):
    """The sample as a sorted tuple, once it is known to be one."""
    indices = sorted(sample)
    assert np.asarray(indices).dtype != bool, "A sample holds indices, not True and False."
    assert set(indices) <= set(range(N)), "A sample holds indices: whole numbers from 0 to N - 1."
    assert len(set(indices)) == len(indices), "The same index is in the sample twice."
    return tuple(map(int, indices))


def assert_equally_likely(samples, possible, N, rule):
    counts = Counter(units(sample, N) for sample in samples)
    possible = [tuple(sorted(sample)) for sample in possible]
    assert set(counts) <= set(possible), rule
    chances = np.full(len(possible), 1 / len(possible))
    names = [f"the sample {list(map(int, sample))}" for sample in possible]
    assert [counts[sample] for sample in possible] == frequencies(
        chances, trials=len(samples), names=names
    ), "Every possible sample must be equally likely."


def awkward_allocation(rng, excess):
    """Sizes and n, without ties, for which rounding each share gives n + excess places in all.

    Nor does it work to give the spare places to the first, the largest or the smallest strata.
    """
    while True:
        sizes = rng.integers(2, rng.size(8, 25), 4)
        n = int(rng.integers(sizes.sum() // 2, sizes.sum()))
        whole, remainders = np.divmod(n * sizes, sizes.sum())
        left_out = np.argsort(-remainders)[n - whole.sum() :]
        is_clear = len(set(remainders)) == 4 and sizes.sum() not in 2 * remainders
        is_off = np.round(n * sizes / sizes.sum()).sum() == n + excess
        # Where rounding gives too many, small strata seldom allow all three to be passed over.
        passed_over = {0, sizes.argmax(), *[sizes.argmin()] * (excess < 0)}
        if is_clear and is_off and passed_over <= set(left_out):
            return sizes, n


def assert_allocation(student, reference, strata, n, rng, rule):
    expected = sorted(strata[reference.stratified_sample(strata, n, rng)])
    for sample in student.stratified_sample.repeat(30, strata, n, rng):
        chosen = units(sample, len(strata))
        assert len(chosen) == n, "The sample must hold exactly n units."
        assert sorted(strata[list(chosen)]) == expected, rule


@pytest.mark.parametrize("everyone", [False, True])
def test_simple_random_sample_has_n_units(student, rng, everyone):
    """Draws n different units, even when n is N"""
    N = rng.size(6, 60)
    n = N if everyone else N - int(rng.integers(1, 3))
    for sample in student.simple_random_sample.repeat(30, N, n, rng):
        assert len(units(sample, N)) == n, "The sample must hold exactly n units."


@pytest.mark.weight(2)
def test_simple_random_sample_is_fair(student, rng):
    """Gives every subset the same chance"""
    N, n = 5, int(rng.integers(2, 4))
    samples = student.simple_random_sample.repeat(TRIALS, N, n, rng)
    assert_equally_likely(samples, combinations(range(N), n), N, "The sample must hold exactly n units.")


def test_simple_random_sample_follows_rng(student, rng):
    """Takes its randomness from rng"""
    assert_follows_rng(student.simple_random_sample, rng.size(10, 60), 3, rng=rng)


@pytest.mark.weight(3)
@pytest.mark.parametrize("excess", [-1, 1])
def test_stratified_sample_allocation(student, reference, rng, excess):
    """Allocates by largest remainder, where plain rounding would miss n"""
    sizes, n = awkward_allocation(rng, excess)
    rule = "Each stratum gets the whole part of its share, and the largest remainders get one more."
    assert_allocation(student, reference, population(rng, sizes, text=excess > 0), n, rng, rule)


@pytest.mark.parametrize("each", [0, 2])
def test_stratified_sample_with_ties(student, reference, rng, each):
    """Breaks ties by label, and lets a stratum go without"""
    strata = population(rng, [rng.size(3, 9)] * 3)
    rule = "When remainders tie, a spare place goes to the label that sorts first."
    assert_allocation(student, reference, strata, 3 * each + 2, rng, rule)


@pytest.mark.weight(0.5)
def test_stratified_sample_with_a_tie_of_unequal_strata(student, reference, rng):
    """Sees a tie between strata of different sizes"""
    sizes, n = SPLIT_TIES[rng.size(0, len(SPLIT_TIES) - 1)]
    rule = "Two remainders, n * size % N, tie exactly. The spare place goes to the label that sorts first."
    assert_allocation(student, reference, population(rng, sizes), n, rng, rule)


@pytest.mark.weight(2)
def test_stratified_sample_is_fair(student, rng):
    """Draws at random within each stratum"""
    strata = population(rng, [4, 2])
    large, small = (np.flatnonzero(strata == label) for label in np.unique(strata))
    possible = [(*pair, one) for pair, one in product(combinations(large, 2), small)]
    samples = student.stratified_sample.repeat(TRIALS, strata, 3, rng)
    assert_equally_likely(samples, possible, 6, "Each stratum must get its share of the sample.")


def test_stratified_sample_follows_rng(student, rng):
    """Takes its randomness from rng"""
    assert_follows_rng(student.stratified_sample, population(rng, [4, 8]), 3, rng=rng)


@pytest.mark.weight(2)
@pytest.mark.parametrize("left_out", [0, 1])
def test_cluster_sample_takes_whole_clusters(student, rng, left_out):
    """Takes every unit of m different clusters"""
    sizes = rng.integers(2, rng.size(4, 9), rng.size(4, 7))
    clusters, m = population(rng, sizes, text=not left_out), len(sizes) - left_out
    for sample in student.cluster_sample.repeat(40, clusters, m, rng):
        chosen = units(sample, len(clusters))
        labels = set(clusters[list(chosen)])
        assert len(labels) == m, "The sample must come from exactly m clusters."
        assert len(chosen) == sum(label in labels for label in clusters), (
            "Take every unit of a chosen cluster."
        )


@pytest.mark.weight(2)
def test_cluster_sample_is_fair(student, rng):
    """Gives large and small clusters the same chance"""
    clusters = population(rng, rng.permutation([1, 2, 2, 20]))
    possible = [np.flatnonzero(np.isin(clusters, pair)) for pair in combinations(np.unique(clusters), 2)]
    samples = student.cluster_sample.repeat(TRIALS, clusters, 2, rng)
    assert_equally_likely(samples, possible, len(clusters), "Take every unit of exactly m clusters.")


def test_cluster_sample_follows_rng(student, rng):
    """Takes its randomness from rng"""
    assert_follows_rng(student.cluster_sample, population(rng, [2, 3, 2, 3, 2]), 2, rng=rng)


def arrivals(rng):
    """Three groups, and quotas that each can more than fill. The first to arrive has the last quota."""
    sizes = rng.integers(3, rng.size(5, 15), 3)
    groups = population(rng, sizes)
    return groups, dict(zip(np.unique(groups).tolist(), rng.integers(1, sizes).tolist(), strict=True))


@pytest.mark.weight(3)
def test_quota_sample_takes_the_earliest(student, reference, rng):
    """Takes the earliest arrivals of each group"""
    groups, quotas = arrivals(rng)
    assert student.quota_sample(groups, quotas) == close_to(reference.quota_sample(groups, quotas))


@pytest.mark.weight(2)
def test_quota_sample_with_odd_quotas(student, reference, rng):
    """Copes with a quota of 0, one that cannot be filled, and a group without one"""
    groups, quotas = arrivals(rng)
    unwanted, scarce, _ = quotas
    quotas = {unwanted: 0, scarce: len(groups), "islands": 2}
    assert student.quota_sample(groups, quotas) == close_to(reference.quota_sample(groups, quotas))


def test_quota_sample_leaves_quotas_alone(student, rng):
    """Leaves its arguments unchanged"""
    assert not student.quota_sample.changes_arguments(*arrivals(rng)), "Count down in a copy of quotas."


@pytest.mark.parametrize("groups", [2, 4])
def test_stratified_mean_weights_by_population(student, reference, rng, groups):
    """Weights each stratum by its share of the population"""
    strata = population(rng, rng.size(2, 8) + np.arange(groups))
    # The sample's smallest stratum is the population's largest, and the dict is not in sorted order.
    sizes = np.sort(rng.choice(np.arange(100, 1000, 10), groups, replace=False))
    pop_sizes = dict(zip(np.unique(strata)[::-1].tolist(), sizes.tolist(), strict=True))
    sample = rng.normal(50, 10, len(strata)), strata, pop_sizes
    assert student.stratified_mean(*sample) == close_to(reference.stratified_mean(*sample))


@pytest.mark.parametrize("sign", [1, -1, 0])
def test_sample_rmse_of_surveys(student, reference, rng, sign):
    """Combines chance error with a positive, negative or zero bias"""
    survey = sign * rng.uniform(0.2, 0.9), rng.uniform(3, 9), int(rng.integers(100, 900))
    assert student.sample_rmse(*survey) == close_to(reference.sample_rmse(*survey))
