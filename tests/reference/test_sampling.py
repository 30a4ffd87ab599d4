from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.weightstats import DescrStatsW

from reference.sampling import solution


def test_marked_units_in_a_simple_random_sample_are_hypergeometric():
    rng = np.random.default_rng(0)
    marked = [np.sum(solution.simple_random_sample(10, 4, rng) < 5) for _ in range(2000)]
    expected = 2000 * stats.hypergeom(10, 5, 4).pmf(range(5))
    assert stats.chisquare(np.bincount(marked), expected).pvalue > 0.001


@pytest.mark.parametrize("n", range(1, 11))
def test_allocation_is_the_nearest_of_all_samples_to_the_exact_shares(n):
    strata = np.array([0, 1, 0, 2, 0, 1, 0, 2, 0, 1])

    def distance(sample):
        return np.sum((10 * np.bincount(strata[list(sample)], minlength=3) - n * np.bincount(strata)) ** 2)

    sample = solution.stratified_sample(strata, n, np.random.default_rng(n))
    assert len(set(sample)) == n
    assert distance(sample) == min(map(distance, combinations(range(10), n)))


def test_tied_remainders_favour_the_first_label():
    strata = np.array(list("ccbbaa"))
    assert sorted(strata[solution.stratified_sample(strata, 4, np.random.default_rng(0))]) == list("aabc")


def test_every_pair_of_clusters_is_equally_likely():
    rng, clusters = np.random.default_rng(0), np.array([5, 9, 5, 7, 5])
    counts = Counter(tuple(solution.cluster_sample(clusters, 2, rng)) for _ in range(600))
    assert set(counts) == {(0, 1, 2, 4), (0, 2, 3, 4), (1, 3)}
    assert stats.chisquare(list(counts.values())).pvalue > 0.001


def test_quota_sample_agrees_with_running_counts():
    groups = pd.Series(np.random.default_rng(0).choice(list("abcd"), 30))
    quotas = {"c": 3, "a": 50, "b": 0}
    expected = groups.index[groups.groupby(groups).cumcount() < groups.map(quotas)]
    assert solution.quota_sample(groups.to_numpy(), quotas) == expected.tolist()


def test_stratified_mean_agrees_with_design_weights():
    values, strata = np.array([3.0, 8.0, 4.0, 1.0, 9.0]), np.array(list("abaab"))
    expected = DescrStatsW(values, weights=np.where(strata == "a", 60 / 3, 500 / 2)).mean
    assert solution.stratified_mean(values, strata, {"b": 500, "a": 60}) == pytest.approx(expected)


def test_sample_rmse_agrees_with_the_exact_distribution_of_a_biased_poll():
    squared_error = stats.binom(50, 0.6).expect(lambda yes: (yes / 50 - 0.5) ** 2)
    assert solution.sample_rmse(0.1, np.sqrt(0.24), 50) == pytest.approx(np.sqrt(squared_error))
