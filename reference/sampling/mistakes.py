from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from grader import mistake

from . import solution

Rounding = Callable[[np.ndarray], np.ndarray]


def _has_repeats(sample: Any, *arguments: Any) -> bool:
    return not _is_mask(sample) and len(set(sample)) < len(sample)


def _counts(sample: Any, labels: np.ndarray) -> np.ndarray:
    """How many units the sample holds of each group, in sorted order."""
    return np.array([np.sum(labels[list(sample)] == label) for label in np.unique(labels)])


def _shares(strata: np.ndarray, n: int) -> np.ndarray:
    return n * np.unique(strata, return_counts=True)[1] / len(strata)


def _draw(strata: np.ndarray, places: np.ndarray, rng: Generator, replace: bool = False) -> np.ndarray:
    members = [np.flatnonzero(strata == label) for label in np.unique(strata)]
    return np.concatenate(
        [rng.choice(units, int(count), replace) for units, count in zip(members, places, strict=True)]
    )


def _right_places(strata: np.ndarray, n: int, rng: Generator) -> np.ndarray:
    return _counts(solution.stratified_sample(strata, n, rng), strata)


def _misses_n_by(rounding: Rounding) -> Callable[..., bool]:
    return lambda sample, strata, n, rng: (
        len(sample) != n and np.array_equal(_counts(sample, strata), rounding(_shares(strata, n)))
    )


def _float_places(strata: np.ndarray, n: int) -> np.ndarray:
    fractions, places = np.modf(_shares(strata, n))
    places[np.argsort(-fractions, kind="stable")[: n - int(places.sum())]] += 1
    return places


def _is_misallocated(sample: Any, strata: np.ndarray, n: int, rng: Generator) -> bool:
    return not np.array_equal(_counts(sample, strata), _right_places(strata, n, rng))


def _is_mask(sample: Any, *arguments: Any) -> bool:
    return bool(np.asarray(sample).dtype == bool)


def _splits_a_cluster(sample: Any, clusters: np.ndarray, *others: Any) -> bool:
    return not _is_mask(sample) and len(set(sample)) < np.isin(clusters, clusters[list(sample)]).sum()


@mistake(
    "simple_random_sample",
    says="A unit can appear twice in your sample. Draw without replacement.",
    when=_has_repeats,
)
def with_replacement(N: int, n: int, rng: Generator) -> np.ndarray:
    return rng.choice(N, n)


@mistake(
    "simple_random_sample",
    says="Your sample can hold the index N. Indices run from 0 to N - 1.",
    when=lambda sample, N, n, rng: max(sample) == N,
)
def counted_from_one(N: int, n: int, rng: Generator) -> np.ndarray:
    return rng.choice(np.arange(1, N + 1), n, replace=False)


@mistake(
    "stratified_sample",
    says="Each stratum gets its share rounded, and those need not add up to n. Use the largest remainders.",
    when=_misses_n_by(np.round),
)
def rounded_allocation(strata: np.ndarray, n: int, rng: Generator) -> np.ndarray:
    return _draw(strata, np.round(_shares(strata, n)), rng)


@mistake(
    "stratified_sample",
    says="Each stratum gets only the whole part of its share. Hand out the places that are left over.",
    when=_misses_n_by(np.floor),
)
def spare_places_lost(strata: np.ndarray, n: int, rng: Generator) -> np.ndarray:
    return _draw(strata, np.floor(_shares(strata, n)), rng)


def _places_by_size(strata: np.ndarray, n: int) -> np.ndarray:
    places = np.floor(_shares(strata, n))
    places[np.argsort(places, kind="stable")[: n - int(places.sum())]] += 1
    return places


@mistake(
    "stratified_sample",
    says="The spare places go to the smallest strata. They belong to the largest remainders.",
    when=lambda sample, strata, n, rng: (
        _is_misallocated(sample, strata, n, rng)
        and np.array_equal(_counts(sample, strata), _places_by_size(strata, n))
    ),
)
def spare_places_by_size(strata: np.ndarray, n: int, rng: Generator) -> np.ndarray:
    return _draw(strata, _places_by_size(strata, n), rng)


@mistake(
    "stratified_sample",
    says="The strata get the right numbers, but a unit can appear twice. Draw without replacement.",
    when=lambda sample, strata, n, rng: _has_repeats(sample) and not _is_misallocated(sample, strata, n, rng),
)
def replacement_within_strata(strata: np.ndarray, n: int, rng: Generator) -> np.ndarray:
    return _draw(strata, _right_places(strata, n, rng), rng, replace=True)


@mistake(
    "stratified_sample",
    says="Your indices stay below the largest stratum's size, like positions within a stratum. Index all N units.",
    when=lambda sample, strata, n, rng: (
        len(sample) == n
        and not _is_mask(sample)
        and max(sample) < np.unique(strata, return_counts=True)[1].max()
        and (_has_repeats(sample) or _is_misallocated(sample, strata, n, rng))
    ),
)
def positions_within_strata(strata: np.ndarray, n: int, rng: Generator) -> np.ndarray:
    sizes, places = np.unique(strata, return_counts=True)[1], _right_places(strata, n, rng)
    return np.concatenate([rng.choice(size, count, False) for size, count in zip(sizes, places, strict=True)])


@mistake(
    "stratified_sample",
    says="An exact tie goes to the later label, as when floats split it. Compare the remainders n * size % N.",
    when=lambda sample, strata, n, rng: (
        _is_misallocated(sample, strata, n, rng)
        and np.array_equal(_counts(sample, strata), _float_places(strata, n))
    ),
)
def tie_split_by_floats(strata: np.ndarray, n: int, rng: Generator) -> np.ndarray:
    return _draw(strata, _float_places(strata, n), rng)


@mistake(
    "cluster_sample",
    says="You return True or False for each unit. np.flatnonzero turns such a mask into indices.",
    when=_is_mask,
)
def mask_for_indices(clusters: np.ndarray, m: int, rng: Generator) -> np.ndarray:
    return np.isin(np.arange(len(clusters)), solution.cluster_sample(clusters, m, rng))


@mistake(
    "cluster_sample",
    says="Your sample holds only part of a cluster. A cluster sample takes all of a few groups.",
    when=_splits_a_cluster,
)
def some_of_every_cluster(clusters: np.ndarray, m: int, rng: Generator) -> np.ndarray:
    return _draw(clusters, np.ones(len(np.unique(clusters))), rng)


@mistake(
    "cluster_sample",
    says="Your sample can hold fewer than m clusters. Draw from the distinct labels, without replacement.",
    when=lambda sample, clusters, m, rng: (
        not _is_mask(sample)
        and 0 < len(set(clusters[list(sample)])) < m
        and not _splits_a_cluster(sample, clusters)
    ),
)
def cluster_drawn_twice(clusters: np.ndarray, m: int, rng: Generator) -> np.ndarray:
    return np.flatnonzero(np.isin(clusters, rng.choice(np.unique(clusters), m)))


@mistake("quota_sample", says="You pick the right people, but list them group by group. Sort the indices.")
def listed_by_group(groups: np.ndarray, quotas: dict[str, int]) -> list[int]:
    return [i for group, quota in quotas.items() for i in np.flatnonzero(groups == group)[:quota]]


@mistake("quota_sample", says="You take one person too many from each group. Is a <= meant to be a <?")
def one_over_quota(groups: np.ndarray, quotas: dict[str, int]) -> list[int]:
    return solution.quota_sample(groups, {group: quota + 1 for group, quota in quotas.items()})


@mistake("stratified_mean", says="You weight the strata equally. Weight each by its share of the population.")
def unweighted_strata(values: np.ndarray, strata: np.ndarray, pop_sizes: dict[str, int]) -> float:
    return float(np.mean([values[strata == label].mean() for label in pop_sizes]))


@mistake(
    "stratified_mean",
    says="That is the plain mean, which weights each stratum by its share of the sample, not the population.",
)
def sample_shares(values: np.ndarray, strata: np.ndarray, pop_sizes: dict[str, int]) -> float:
    return values.mean()


@mistake("sample_rmse", says="You divide the squared bias by n too. More responses do not shrink the bias.")
def bias_shrinks(bias: float, sd: float, n: int) -> float:
    return np.sqrt((bias**2 + sd**2) / n)


@mistake("sample_rmse", says="You add the bias to the standard error. Add their squares, then take the root.")
def errors_added(bias: float, sd: float, n: int) -> float:
    return bias + sd / np.sqrt(n)


@mistake("sample_rmse", says="That is the mean squared error. Take its square root.")
def root_forgotten(bias: float, sd: float, n: int) -> float:
    return bias**2 + sd**2 / n
