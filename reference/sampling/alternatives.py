"""Right solutions by other routes, as students write them."""

import math
from collections import Counter
from fractions import Fraction

import numpy as np
import pandas as pd


def simple_random_sample(N: int, n: int, rng: np.random.Generator) -> list[int]:
    remaining = list(range(N))
    return [remaining.pop(rng.integers(len(remaining))) for _ in range(n)]


def stratified_sample(strata: np.ndarray, n: int, rng: np.random.Generator) -> list[int]:
    shares = {label: Fraction(size * n, len(strata)) for label, size in Counter(strata).items()}
    places = {label: math.floor(share) for label, share in shares.items()}
    by_remainder = sorted(shares, key=lambda label: (places[label] - shares[label], label))
    for label in by_remainder[: n - sum(places.values())]:
        places[label] += 1
    sample = []
    for unit in rng.permutation(len(strata)):
        if places[strata[unit]]:
            places[strata[unit]] -= 1
            sample.append(unit)
    return sample


def cluster_sample(clusters: np.ndarray, m: int, rng: np.random.Generator) -> list[int]:
    labels = sorted(set(clusters))
    rng.shuffle(labels)
    return [unit for label in labels[:m] for unit, own in enumerate(clusters) if own == label]


def quota_sample(groups: np.ndarray, quotas: dict[str, int]) -> np.ndarray:
    left, sample = dict(quotas), []
    for person, group in enumerate(groups):
        if left.get(group, 0) > 0:
            left[group] -= 1
            sample.append(person)
    return np.array(sample)


def stratified_mean(values: np.ndarray, strata: np.ndarray, pop_sizes: dict[str, int]) -> float:
    sizes = pd.Series(pop_sizes)
    return (pd.Series(values).groupby(strata).mean() * sizes / sizes.sum()).sum()


def sample_rmse(bias: float, sd: float, n: int) -> float:
    return math.hypot(bias, sd / math.sqrt(n))
