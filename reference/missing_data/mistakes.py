from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from grader import mistake

from . import solution


@mistake(
    "missing_report", says="You find no gaps at all. NaN is not equal to NaN, so use .isna(), not == np.nan."
)
def equals_nan(df: pd.DataFrame, limit: float = 0.05) -> pd.DataFrame:
    share = (df == np.nan).mean()
    return pd.DataFrame({"share": share, "over_limit": share > limit})


@mistake("missing_report", says="You flag a share that equals the limit. It must be strictly above it.")
def limit_included(df: pd.DataFrame, limit: float = 0.05) -> pd.DataFrame:
    return solution.missing_report(df, np.nextafter(limit, 0))


@mistake("complete_cases", says="You drop rows for gaps in any column. Only those in cols count.")
def every_column_counts(df: pd.DataFrame, cols: list[str]) -> pd.DataFrame:
    return df.dropna()


@mistake("complete_cases", says="You renumber the rows. Keep their index labels.")
def index_reset(df: pd.DataFrame, cols: list[str]) -> pd.DataFrame:
    return df.dropna(subset=cols).reset_index(drop=True)


@mistake(
    "impute_simple", says="s.mode() is a Series, which fillna matches by index. Pass its first item instead."
)
def mode_as_series(s: pd.Series, how: str) -> pd.Series:
    return s.fillna(s.mode()) if how == "mode" else solution.impute_simple(s, how)


@mistake("impute_simple", says="Your mean counts the gaps as zeros. Divide by the number of observed values.")
def gaps_counted_in_mean(s: pd.Series, how: str) -> pd.Series:
    return s.fillna(s.sum() / len(s)) if how == "mean" else solution.impute_simple(s, how)


@mistake("add_indicators", says="Your indicators are all 0: you look for the gaps after filling them.")
def indicator_after_filling(df: pd.DataFrame, interact: bool = False) -> pd.DataFrame:
    result = solution.add_indicators(df, interact)
    result[result.columns.difference(df.columns)] = 0
    return result


def _overwritten(
    filled: Any, df: pd.DataFrame, col: str, predictors: list[str], rng: Generator | None = None
) -> bool:
    return bool(((filled - df[col]).dropna().abs() > 1e-8).any())


@mistake(
    "impute_regression", says="You change values that were observed. Fill only the gaps.", when=_overwritten
)
def observed_overwritten(
    df: pd.DataFrame, col: str, predictors: list[str], rng: Generator | None = None
) -> pd.Series:
    blank = df.assign(**{col: np.nan})
    return solution.impute_regression(pd.concat([df, blank]), col, predictors, rng).iloc[len(df) :]


def _same_noise(
    filled: Any, df: pd.DataFrame, col: str, predictors: list[str], rng: Generator | None = None
) -> bool:
    noise = (filled - solution.impute_regression(df, col, predictors))[df[col].isna()]
    return bool(rng is not None and np.ptp(noise) < 1e-8 < abs(noise.iloc[0]))


@mistake(
    "impute_regression",
    says="All your filled values get the same noise. Draw one value for each gap, with size=.",
    when=_same_noise,
)
def one_shared_draw(
    df: pd.DataFrame, col: str, predictors: list[str], rng: Generator | None = None
) -> pd.Series:
    plain = solution.impute_regression(df, col, predictors)
    noise = (solution.impute_regression(df, col, predictors, rng) - plain)[df[col].isna()].iloc[0]
    return plain + noise * df[col].isna()


@mistake("missing_report", says="You always compare with 0.05. Use the limit that is passed in.")
def limit_ignored(df: pd.DataFrame, limit: float = 0.05) -> pd.DataFrame:
    return solution.missing_report(df)


@mistake("complete_cases", says="You return only the columns in cols. Keep them all.")
def other_columns_dropped(df: pd.DataFrame, cols: list[str]) -> pd.DataFrame:
    return df[cols].dropna()


@mistake("impute_simple", says="Of several modes you take the one met first. Take the smallest.")
def first_of_the_modes(s: pd.Series, how: str) -> pd.Series:
    return s.fillna(s[s.isin(s.mode())].iloc[0]) if how == "mode" else solution.impute_simple(s, how)


@mistake("add_indicators", says="You add the products even when interact is False.")
def always_interacts(df: pd.DataFrame, interact: bool = False) -> pd.DataFrame:
    return solution.add_indicators(df, True)
