"""Right solutions by other routes, as students write them."""

import statistics

import numpy as np
import pandas as pd


def standard_units(x: np.ndarray) -> list[float]:
    mean, sd = statistics.fmean(x), statistics.pstdev(x.tolist())
    return [(value - mean) / sd for value in x]


def correlation(x: np.ndarray, y: np.ndarray) -> float:
    covariances = np.cov(x, y)
    return covariances[0, 1] / np.sqrt(covariances[0, 0] * covariances[1, 1])


def fit_line(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    if np.ptp(x) == 0:
        raise ValueError
    return np.linalg.solve([[len(x), x.sum()], [x.sum(), x @ x]], [y.sum(), x @ y])


def graph_of_averages(x: np.ndarray, y: np.ndarray) -> pd.Series:
    return pd.Series({value: y[x == value].mean() for value in np.unique(x)})


def loss_surface(
    x: np.ndarray, y: np.ndarray, intercepts: np.ndarray, slopes: np.ndarray
) -> list[list[float]]:
    return [[sum((y - a - b * x) ** 2) / len(x) for b in slopes] for a in intercepts]


def quartet_summary(df: pd.DataFrame) -> pd.DataFrame:
    sets = df.groupby("set")
    summary = sets.agg(mean_x=("x", "mean"), var_x=("x", "var"), mean_y=("y", "mean"), var_y=("y", "var"))
    for label, points in sets:
        slope, intercept = np.polyfit(points["x"], points["y"], 1)
        largest = (points["y"] - intercept - slope * points["x"]).abs().max()
        r = points["x"].corr(points["y"])
        summary.loc[str(label), ["slope", "intercept", "max_residual", "r"]] = [slope, intercept, largest, r]
    return summary
