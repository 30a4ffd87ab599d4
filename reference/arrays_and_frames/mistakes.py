import numpy as np
import pandas as pd

from grader import mistake

from . import solution


@mistake(
    "column_ranges", says="You give one range for each row. axis=0 removes the rows, and leaves the columns."
)
def ranges_of_rows(table: np.ndarray) -> np.ndarray:
    return solution.column_ranges(table.T)


@mistake("column_ranges", says="You give the range of the whole table. Pass an axis to max and min.")
def range_of_everything(table: np.ndarray) -> float:
    return table.max() - table.min()


@mistake(
    "row_shares", says="The row totals are 1-D, so they are broadcast as a row. Make them a column first."
)
def totals_as_a_row(counts: np.ndarray) -> np.ndarray:
    return counts / counts.sum(axis=1)


@mistake("row_shares", says="You divide by the totals of the columns. A row's total is a sum along axis 1.")
def shares_of_columns(counts: np.ndarray) -> np.ndarray:
    return counts / counts.sum(axis=0)


@mistake("row_shares", says="You divide by the total of the whole table. Each row has its own total.")
def shares_of_everything(counts: np.ndarray) -> np.ndarray:
    return counts / counts.sum()


@mistake(
    "mark_missing", says="You also blank the readings below the code. Only those equal to it are missing."
)
def lower_readings_too(readings: np.ndarray, code: float) -> np.ndarray:
    return np.where(readings <= code, np.nan, readings)


@mistake("mark_missing", says="You drop the failed readings. Keep their places, and put NaN in them.")
def readings_dropped(readings: np.ndarray, code: float) -> np.ndarray:
    return readings[readings != code]


@mistake("rows_between", says="You leave out the values that equal a limit. Both limits are included.")
def limits_excluded(df: pd.DataFrame, col: str, low: float, high: float) -> pd.DataFrame:
    return df[(df[col] > low) & (df[col] < high)]


@mistake("rows_between", says="You keep every row, as | does here. Both conditions must hold, so use &.")
def either_limit(df: pd.DataFrame, col: str, low: float, high: float) -> pd.DataFrame:
    return df[(df[col] >= low) | (df[col] <= high)]


@mistake("rows_between", says="The rows are right, but you number them afresh. Keep their index labels.")
def rows_renumbered(df: pd.DataFrame, col: str, low: float, high: float) -> pd.DataFrame:
    return solution.rows_between(df, col, low, high).reset_index(drop=True)


@mistake(
    "gaps_from_group_mean", says="You subtract the mean of all the rows. Use that of each row's own group."
)
def overall_mean(df: pd.DataFrame, by: str, col: str) -> pd.Series:
    return df[col] - df[col].mean()


@mistake(
    "gaps_from_group_mean", says="You give each row its group's mean. Subtract that from the row's value."
)
def mean_not_subtracted(df: pd.DataFrame, by: str, col: str) -> pd.Series:
    return df.groupby(by)[col].transform("mean")


@mistake("basket_costs", says="You multiply cell by cell, as * does. The matrix product, @, also adds up.")
def cell_by_cell(baskets: np.ndarray, prices: np.ndarray) -> np.ndarray:
    return baskets * prices


@mistake(
    "basket_costs", says="You pair a basket with a column of prices, but a shop is a row. Transpose prices."
)
def prices_not_transposed(baskets: np.ndarray, prices: np.ndarray) -> np.ndarray:
    return baskets @ prices
