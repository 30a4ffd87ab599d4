"""A beginner's right solutions."""

import numpy as np
import pandas as pd


def standard_units(x: np.ndarray) -> np.ndarray:
    return (x - np.mean(x)) / np.std(x)


def correlation(x: np.ndarray, y: np.ndarray) -> float:
    return float(np.mean(standard_units(x) * standard_units(y)))


def fit_line(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    if len(set(x)) == 1:
        raise ValueError("x is constant")
    slope = correlation(x, y) * np.std(y) / np.std(x)
    intercept = np.mean(y) - slope * np.mean(x)
    return intercept, slope


def graph_of_averages(x: np.ndarray, y: np.ndarray) -> pd.Series:
    frame = pd.DataFrame({"x": x, "y": y})
    return frame.groupby("x")["y"].mean()


def loss_surface(x: np.ndarray, y: np.ndarray, intercepts: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    losses = np.zeros((len(intercepts), len(slopes)))
    for i, intercept in enumerate(intercepts):
        for j, slope in enumerate(slopes):
            errors = y - (intercept + slope * x)
            losses[i, j] = np.mean(errors**2)
    return losses


def quartet_summary(df: pd.DataFrame) -> pd.DataFrame:
    names = ["mean_x", "mean_y", "var_x", "var_y", "r", "intercept", "slope", "max_residual"]
    labels = sorted(set(df["set"]))
    rows = []
    for label in labels:
        x = df.loc[df["set"] == label, "x"].to_numpy()
        y = df.loc[df["set"] == label, "y"].to_numpy()
        a, b = fit_line(x, y)
        worst = max(abs(y - a - b * x))
        rows.append([x.mean(), y.mean(), x.var(ddof=1), y.var(ddof=1), correlation(x, y), a, b, worst])
    return pd.DataFrame(rows, index=labels, columns=names)
