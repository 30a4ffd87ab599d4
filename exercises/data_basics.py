r"""Data and models

Analytics asks what happened (**descriptive**), what will happen (**predictive**) and what to do
(**prescriptive**). To **model** is to abstract, analyse, and translate back. "Model" may mean a
**family**, a **specification** or a **fitted equation**. Learning is **supervised** when the data
holds the response to predict.

**Structured** data fits a table. A column is **quantitative** if arithmetic on it makes sense,
**categorical** if it only names groups, and **binary** if it has two values. Rows may be
**unrelated**, or form a **time series**, often at equal steps.

pandas marks a missing value as NaN, and skips it in `count`, `mean`, `std` and `nunique`. Its
standard deviation is $\sqrt{\sum (x - \bar{x})^2 / (n - 1)}$.

| | R | Python |
|---|---|---|
| First element | `v[1]` | `v[0]` |
| All but the first | `v[-1]` | `v[1:]` |
| Matrix | `matrix(1:6, nrow = 2)` | `np.arange(1, 7).reshape(3, 2).T` |
| Frame from a file | `read.csv("a.csv")` | `pd.read_csv("a.csv")` |

The usual trap is a translation that runs but means something else. R counts from 1, and a negative
position *leaves out*. It fills a matrix down the columns and **recycles** input that is too short;
numpy fills along the rows.

Replace each `raise NotImplementedError` or `...` with your code, and keep the names. Return results
unrounded, and leave the arguments unchanged. Numbers must agree to about 8 digits unless a task
says otherwise. To see how you are doing, run `grader check`.
"""

import numpy as np
import pandas as pd


# 1 point
def read_table(text: str, id_col: str) -> pd.DataFrame:
    r"""Read CSV text, whose first line is a header, into a frame indexed by the column id_col.

    id_col does not stay among the columns, and the rows keep their order. As with pd.read_csv,
    columns of numbers become numeric, an empty cell becomes NaN, and quotes protect a comma.

    >>> read_table("age,name\n31,Bo\n27,Al\n", "name").to_dict()
    {'age': {'Bo': 31, 'Al': 27}}
    """
    raise NotImplementedError


# 2 points
def column_kinds(df: pd.DataFrame) -> dict[str, str]:
    """A dict from each column's name to its kind, by the first of these rules that fits.

    1. "time": it has a datetime dtype.
    2. "binary": it has exactly two distinct values, not counting missing ones.
    3. "quantitative": it has a numeric dtype.
    4. "categorical": anything else, including text that looks like numbers or dates.

    >>> column_kinds(pd.DataFrame({"a": [3, 7, None], "b": [1, 2, 3], "c": ["1", "2", "3"]}))
    {'a': 'binary', 'b': 'quantitative', 'c': 'categorical'}
    """
    raise NotImplementedError


# 2 points
def r_matrix(values: np.ndarray, nrow: int, ncol: int) -> np.ndarray:
    """R's matrix(values, nrow, ncol): an nrow by ncol array, filled down the columns.

    values is a 1-D array of 1 to nrow * ncol numbers. When they run out, start again from the
    first, even if the last round is then incomplete.

    >>> r_matrix(np.array([1, 2, 3, 4]), 2, 3)
    array([[1, 3, 1], [2, 4, 2]])
    """
    raise NotImplementedError


# 2 points
def r_index(v: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """R's v[positions], as an array. Positions count from 1.

    positions is a non-empty array of integers, which may repeat; none is 0 or beyond the length of
    v. If all are positive, return those elements, in the order asked for. If all are negative,
    return v without those elements. Raise ValueError for a mixture of signs.

    >>> r_index(np.array([10, 20, 30]), np.array([3, 1, 3]))
    array([30, 10, 30])
    >>> r_index(np.array([10, 20, 30]), np.array([-1]))
    array([20, 30])
    """
    raise NotImplementedError


# 2 points
def group_summary(df: pd.DataFrame, by: str, col: str) -> pd.DataFrame:
    """Summarise the numeric column col for each value of the column by, which is never missing.

    Return a frame indexed by group in sorted order, with the columns count, mean and sd. All three
    skip missing values of col. sd divides by count - 1, and is NaN when count is 1. Every group has
    at least one value. Other columns of df play no part.

    >>> df = pd.DataFrame({"shop": ["b", "a", "a", "a"], "sales": [5.0, 1.0, None, 3.0]})
    >>> group_summary(df, "shop", "sales").to_dict("list")
    {'count': [2, 1], 'mean': [2.0, 5.0], 'sd': [1.4142, nan]}
    """
    raise NotImplementedError


# 1 point
def is_regular(times: pd.Series) -> bool:
    """Whether the timestamps, once sorted, are all exactly the same length of time apart.

    times is a Series of two or more different timestamps, in any order.

    >>> is_regular(pd.Series(pd.to_datetime(["2024-03-15", "2024-03-01", "2024-03-08"])))
    True
    >>> is_regular(pd.Series(pd.to_datetime(["2024-01-01", "2024-02-01", "2024-03-01"])))
    False
    """
    raise NotImplementedError
