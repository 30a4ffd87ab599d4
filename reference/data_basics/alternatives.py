"""Right solutions by other routes, as students write them."""

import csv
import statistics
from contextlib import suppress
from itertools import cycle

import numpy as np
import pandas as pd


def read_table(text: str, id_col: str) -> pd.DataFrame:
    df = pd.DataFrame(csv.DictReader(text.splitlines()))
    for name in df.columns:
        with suppress(ValueError):
            df[name] = pd.to_numeric(df[name])
    return df.set_index(id_col)


def column_kinds(df: pd.DataFrame) -> dict[str, str]:
    kinds = dict.fromkeys(df.columns, "categorical")
    kinds |= dict.fromkeys(df.select_dtypes("number").columns, "quantitative")
    kinds |= {name: "binary" for name in df.columns if len(set(df[name].dropna())) == 2}
    return kinds | dict.fromkeys(df.select_dtypes("datetime").columns, "time")


def r_matrix(values: np.ndarray, nrow: int, ncol: int) -> list[list[float]]:
    rows: list[list[float]] = [[] for _ in range(nrow)]
    supply = cycle(values)
    for _ in range(ncol):
        for row in rows:
            row.append(next(supply))
    return rows


def r_index(v: np.ndarray, positions: np.ndarray) -> list[float]:
    if min(positions) < 0 < max(positions):
        raise ValueError
    if positions[0] > 0:
        return [v[position - 1] for position in positions]
    return [value for position, value in enumerate(v, 1) if -position not in positions]


def group_summary(df: pd.DataFrame, by: str, col: str) -> pd.DataFrame:
    rows = {}
    for group in sorted(set(df[by])):
        values = df[df[by] == group][col].dropna().tolist()
        sd = statistics.stdev(values) if len(values) > 1 else float("nan")
        rows[group] = {"mean": statistics.mean(values), "sd": sd, "count": len(values)}
    return pd.DataFrame(rows).T


def is_regular(times: pd.Series) -> np.bool_:
    gaps = np.diff(np.sort(times.to_numpy()))
    return np.all(gaps == gaps[0])
