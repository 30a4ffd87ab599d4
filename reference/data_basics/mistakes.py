import io

import numpy as np
import pandas as pd

from grader import mistake

from . import solution


@mistake("read_table", says="Your rows are just numbered from 0. Make id_col the index.")
def index_not_set(text: str, id_col: str) -> pd.DataFrame:
    return pd.read_csv(io.StringIO(text))


@mistake("read_table", says="You index by the first column. Use the one that id_col names.")
def first_column_as_index(text: str, id_col: str) -> pd.DataFrame:
    return pd.read_csv(io.StringIO(text), index_col=0)


@mistake("read_table", says="The index is right, but id_col is still among the columns. set_index moves it.")
def id_column_kept(text: str, id_col: str) -> pd.DataFrame:
    return pd.read_csv(io.StringIO(text)).set_index(id_col, drop=False)


@mistake(
    "column_kinds", says="You count a missing value as one of a column's distinct values. Drop them first."
)
def missing_as_a_value(df: pd.DataFrame) -> dict[str, str]:
    return solution.column_kinds(df.fillna({name: -1 for name in df.columns if df[name].hasnans}))


@mistake("column_kinds", says="A datetime column with two values is still time. Test for that first.")
def binary_before_time(df: pd.DataFrame) -> dict[str, str]:
    return solution.column_kinds(df) | {name: "binary" for name in df.columns if df[name].nunique() == 2}


@mistake(
    "column_kinds",
    says="A numeric column with two values is binary. Count its values before you test its type.",
)
def numeric_before_binary(df: pd.DataFrame) -> dict[str, str]:
    numeric = {name: "quantitative" for name in df.columns if pd.api.types.is_numeric_dtype(df[name])}
    return solution.column_kinds(df) | numeric


@mistake("column_kinds", says="You call a column with one value binary. It must have exactly two.")
def constant_as_binary(df: pd.DataFrame) -> dict[str, str]:
    return solution.column_kinds(df) | {name: "binary" for name in df.columns if df[name].nunique() == 1}


@mistake("r_matrix", says="You fill along the rows, as numpy does. R fills down the columns.")
def filled_by_row(values: np.ndarray, nrow: int, ncol: int) -> np.ndarray:
    return np.resize(values, (nrow, ncol))


@mistake("r_matrix", says="You pad short input with zeros. R starts again from the first value.")
def padded_with_zeros(values: np.ndarray, nrow: int, ncol: int) -> np.ndarray:
    return solution.r_matrix(np.pad(values, (0, nrow * ncol - len(values))), nrow, ncol)


@mistake("r_index", says="You count positive positions from 0. R's position k is Python's index k - 1.")
def counted_from_zero(v: np.ndarray, positions: np.ndarray) -> np.ndarray:
    return v[positions] if np.all(positions > 0) else solution.r_index(v, positions)


@mistake(
    "r_index", says="You count negative positions from the end, as Python does. In R they leave elements out."
)
def negative_from_the_end(v: np.ndarray, positions: np.ndarray) -> np.ndarray:
    return v[positions] if np.all(positions < 0) else solution.r_index(v, positions)


@mistake(
    "r_index", says="You leave out elements counted from the end. R's -k leaves out the k-th from the front."
)
def left_out_from_the_end(v: np.ndarray, positions: np.ndarray) -> np.ndarray:
    return np.delete(v, positions) if np.all(positions < 0) else solution.r_index(v, positions)


@mistake("group_summary", says='Your count includes missing values. Use "count", not "size" or len.')
def missing_values_counted(df: pd.DataFrame, by: str, col: str) -> pd.DataFrame:
    return solution.group_summary(df, by, col).assign(count=df.groupby(by).size())


@mistake("group_summary", says="Your SD divides by the count, as numpy's does. Divide by count - 1.")
def population_sd(df: pd.DataFrame, by: str, col: str) -> pd.DataFrame:
    return solution.group_summary(df, by, col).assign(sd=df.groupby(by)[col].std(ddof=0))


@mistake("group_summary", says="You give a group with one value an SD of 0. It has none, so give NaN.")
def zero_sd_for_one_value(df: pd.DataFrame, by: str, col: str) -> pd.DataFrame:
    return solution.group_summary(df, by, col).fillna(0)


@mistake("group_summary", says="You drop rows that have a gap in any column. Only gaps in col matter.")
def whole_rows_dropped(df: pd.DataFrame, by: str, col: str) -> pd.DataFrame:
    return solution.group_summary(df.dropna(), by, col)


@mistake("is_regular", says="You miss equally spaced times that are out of order. Sort them first.")
def not_sorted(times: pd.Series) -> bool:
    return times.diff().nunique() == 1


@mistake(
    "is_regular", says="You miss gaps that differ by less than a day. Compare the gaps themselves, not .days."
)
def whole_days_only(times: pd.Series) -> bool:
    return len({gap.days for gap in times.sort_values().diff().dropna()}) == 1
