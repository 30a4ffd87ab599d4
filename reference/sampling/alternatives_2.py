"""Right solutions in pandas, which are slow: the checks must leave time for them."""

import numpy as np
import pandas as pd


def simple_random_sample(N: int, n: int, rng: np.random.Generator) -> pd.Series:
    return pd.Series(range(N)).sample(n, random_state=rng)


def stratified_sample(strata: np.ndarray, n: int, rng: np.random.Generator) -> np.ndarray:
    df = pd.DataFrame({"stratum": strata})
    places, remainders = divmod(df["stratum"].value_counts().sort_index() * n, len(df))
    by_remainder = remainders.sort_values(ascending=False, kind="stable")
    places[by_remainder.index[: n - places.sum()]] += 1
    parts = [df[df["stratum"] == label].sample(count, random_state=rng) for label, count in places.items()]
    return pd.concat(parts).index.to_numpy()


def cluster_sample(clusters: np.ndarray, m: int, rng: np.random.Generator) -> pd.Index:
    labels = pd.Series(clusters)
    return labels[labels.isin(labels.drop_duplicates().sample(m, random_state=rng))].index
