r"""Arrays and frames

A numpy **array** holds values of one type. Its **shape** gives its length along each **axis**: in a
table, axis 0 runs down the rows and axis 1 along the columns. Positions count from 0, and the slice
`a:b` stops before `b`. A summary removes the axis that you name, so `A.sum(axis=0)` gives one total
for each column.

Arithmetic works cell by cell. **Broadcasting** lines two shapes up from the right, and stretches
any length that is 1 or absent. So a 1-D array acts as a row; `v[:, None]` makes it a column.

A comparison gives a **mask** of True and False. Combine masks with `&`, `|` and `~`, with brackets
round each comparison. `x[mask]` selects, and `x[mask] = 0` changes `x` itself. A slice shares its
array's values, but `x.copy()` does not.

A pandas **frame** has named columns, each a **Series**, and an **index** of row labels. After
`df.groupby(by)[col]`, a summary such as `.mean()` gives one value for each group, and
`.transform("mean")` gives one for each row.

The **matrix product** `A @ B` of shapes $(n, k)$ and $(k, m)$ has shape $(n, m)$. Its cell $i, j$
is the **dot product** of row $i$ of $A$ with column $j$ of $B$: $\sum_h A_{ih} B_{hj}$. The
**transpose** `A.T` turns rows into columns.

The usual trap is a square table, on which the wrong axis raises no error.

Replace each `raise NotImplementedError` or `...` with your code, and keep the names. Return results
unrounded, and leave the arguments unchanged. Numbers must agree to about 8 digits unless a task
says otherwise. To see how you are doing, run `grader check`.
"""

import numpy as np
import pandas as pd


# 1 point
def column_ranges(table: np.ndarray) -> np.ndarray:
    """Each column's largest value less its smallest, as a 1-D array.

    table is a 2-D array of numbers, with at least one row and none missing.

    >>> column_ranges(np.array([[1, 9, 5], [4, 2, 5]]))
    array([3, 7, 0])
    """
    raise NotImplementedError


# 2 points
def row_shares(counts: np.ndarray) -> np.ndarray:
    """Each cell as a share of its row's total, so that every row of the result adds up to 1.

    counts is a 2-D array of numbers, none negative. Every row has a positive total.

    >>> row_shares(np.array([[1, 3], [8, 2]]))
    array([[0.25, 0.75], [0.8, 0.2]])
    """
    raise NotImplementedError


# 1 point
def mark_missing(readings: np.ndarray, code: float) -> np.ndarray:
    """A new array like readings, with NaN wherever a reading equals code.

    readings is a 1-D or 2-D array of floats, from an instrument that writes code when it fails.

    >>> mark_missing(np.array([4.0, -99.0, -3.0, 0.0]), -99.0)
    array([4.0, nan, -3.0, 0.0])
    """
    raise NotImplementedError


# 2 points
def rows_between(df: pd.DataFrame, col: str, low: float, high: float) -> pd.DataFrame:
    """The rows of df whose value in the column col is from low to high, both included.

    Keep all the columns, and the rows' order and index labels. col has no missing values, and
    low <= high. The result may have no rows.

    >>> rows_between(pd.DataFrame({"age": [65, 9, 70, 18]}), "age", 18, 65).to_dict()
    {'age': {0: 65, 3: 18}}
    """
    raise NotImplementedError


# 2 points
def gaps_from_group_mean(df: pd.DataFrame, by: str, col: str) -> pd.Series:
    """Each row's value of col, less the mean of col over the rows with the same value of by.

    Return a Series with the index of df, in the same order. col is numeric, no value is missing,
    and no index label is repeated.

    >>> df = pd.DataFrame({"shop": ["b", "a", "b"], "sales": [10.0, 5.0, 4.0]})
    >>> gaps_from_group_mean(df, "shop", "sales").to_dict()
    {0: 3.0, 1: 0.0, 2: -3.0}
    """
    raise NotImplementedError


# 2 points
def basket_costs(baskets: np.ndarray, prices: np.ndarray) -> np.ndarray:
    """What each basket costs in each shop: a row for each basket, and a column for each shop.

    baskets[i, g] is the quantity of good g in basket i, and prices[s, g] is its price in shop s.
    So both are 2-D arrays with a column for each good.

    >>> basket_costs(np.array([[2, 1], [0, 3]]), np.array([[3, 5], [4, 2]]))
    array([[11, 10], [15, 6]])
    """
    raise NotImplementedError
