"""Right solutions by other routes, as students write them."""

import statistics

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression


def missing_report(df: pd.DataFrame, limit: float = 0.05) -> pd.DataFrame:
    shares = [1 - df[name].count() / len(df) for name in df.columns]
    return pd.DataFrame(
        {"over_limit": [share > limit for share in shares], "share": shares}, index=df.columns
    )


def complete_cases(df: pd.DataFrame, cols: list[str]) -> pd.DataFrame:
    return df[df[cols].notna().all(axis=1)]


def impute_simple(s: pd.Series, how: str) -> pd.Series:
    seen = [value for value in s if not pd.isna(value)]
    fill = min(statistics.multimode(seen)) if how == "mode" else getattr(statistics, how)(seen)
    return pd.Series([fill if pd.isna(value) else value for value in s], index=s.index)


def add_indicators(df: pd.DataFrame, interact: bool = False) -> pd.DataFrame:
    complete = df.dropna(axis=1)
    marks = df.drop(columns=complete.columns).isna().add_suffix("_missing")
    products = [complete.mul(marks[name], axis=0).add_prefix(f"{name}_x_") for name in marks if interact]
    return pd.concat([marks, *products, df.fillna(0)], axis=1)


def impute_regression(
    df: pd.DataFrame, col: str, predictors: list[str], rng: np.random.Generator | None = None
) -> pd.Series:
    known, gaps, filled = df.dropna(subset=[col]), df[col].isna(), df[col].copy()
    model = LinearRegression().fit(known[predictors], known[col])
    filled[gaps] = model.predict(df.loc[gaps, predictors])
    if rng:
        residuals = known[col] - model.predict(known[predictors])
        filled[gaps] += residuals.std(ddof=len(predictors) + 1) * rng.standard_normal(gaps.sum())
    return filled
