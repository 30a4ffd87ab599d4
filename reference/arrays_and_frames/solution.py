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
"""

import numpy as np
import pandas as pd

from grader import task


@task(
    points=1,
    hints=[
        "An array has .max() and .min(), and both take an axis.",
        "Name the axis that should disappear. You want the columns to stay.",
        "In the example the columns are (1, 4), (9, 2) and (5, 5). Their largest values are 4, 9 and 5, and "
        "their smallest 1, 2 and 5. Subtracting gives 3, 7 and 0.",
    ],
)
def column_ranges(table: np.ndarray) -> np.ndarray:
    """Each column's largest value less its smallest, as a 1-D array.

    table is a 2-D array of numbers, with at least one row and none missing.

    >>> column_ranges(np.array([[1, 9, 5], [4, 2, 5]]))
    array([3, 7, 0])
    """
    return table.max(axis=0) - table.min(axis=0)


@task(
    points=2,
    hints=[
        "Find one total for each row, and look at the shape of the result.",
        "A 1-D array is broadcast as a row. Make the totals a column, with keepdims=True or [:, None].",
        "In the example the rows add up to 4 and 10. As a column, of shape (2, 1), the totals stretch to "
        "[[4, 4], [10, 10]]. Dividing cell by cell gives 1/4 and 3/4, then 8/10 and 2/10.",
    ],
)
def row_shares(counts: np.ndarray) -> np.ndarray:
    """Each cell as a share of its row's total, so that every row of the result adds up to 1.

    counts is a 2-D array of numbers, none negative. Every row has a positive total.

    >>> row_shares(np.array([[1, 3], [8, 2]]))
    array([[0.25, 0.75], [0.8, 0.2]])
    """
    return counts / counts.sum(axis=1, keepdims=True)


@task(
    points=1,
    hints=[
        "A comparison marks the cells to change, and np.nan is the missing value.",
        "Assign through the mask in a copy, or let np.where build a new array.",
        "In the example, comparing with -99 gives the mask False, True, False, False. Only the second cell "
        "becomes NaN. The -3 is a real reading, and the caller's array still holds its -99.",
    ],
)
def mark_missing(readings: np.ndarray, code: float) -> np.ndarray:
    """A new array like readings, with NaN wherever a reading equals code.

    readings is a 1-D or 2-D array of floats, from an instrument that writes code when it fails.

    >>> mark_missing(np.array([4.0, -99.0, -3.0, 0.0]), -99.0)
    array([4.0, nan, -3.0, 0.0])
    """
    return np.where(readings == code, np.nan, readings)


@task(
    points=2,
    hints=[
        "Make one mask for each limit, and keep the rows where both hold.",
        "Join masks with &, not with `and`, and put brackets round each comparison.",
        "In the example, at least 18 gives True, False, True, True, and at most 65 gives True, True, False, "
        "True. Both hold in rows 0 and 3, which keep those labels and the ages 65 and 18.",
    ],
)
def rows_between(df: pd.DataFrame, col: str, low: float, high: float) -> pd.DataFrame:
    """The rows of df whose value in the column col is from low to high, both included.

    Keep all the columns, and the rows' order and index labels. col has no missing values, and
    low <= high. The result may have no rows.

    >>> rows_between(pd.DataFrame({"age": [65, 9, 70, 18]}), "age", 18, 65).to_dict()
    {'age': {0: 65, 3: 18}}
    """
    return df[(df[col] >= low) & (df[col] <= high)]


@task(
    points=2,
    hints=[
        "Each row needs the mean of its own group beside it.",
        "After groupby, .mean() gives a value for each group, but .transform gives one for each row.",
        "In the example shop b has the mean (10 + 4) / 2 = 7, and shop a the mean 5. Row by row the means "
        "are 7, 5 and 7. Taking them from 10, 5 and 4 leaves 3, 0 and -3.",
    ],
)
def gaps_from_group_mean(df: pd.DataFrame, by: str, col: str) -> pd.Series:
    """Each row's value of col, less the mean of col over the rows with the same value of by.

    Return a Series with the index of df, in the same order. col is numeric, no value is missing,
    and no index label is repeated.

    >>> df = pd.DataFrame({"shop": ["b", "a", "b"], "sales": [10.0, 5.0, 4.0]})
    >>> gaps_from_group_mean(df, "shop", "sales").to_dict()
    {0: 3.0, 1: 0.0, 2: -3.0}
    """
    return df[col] - df.groupby(by)[col].transform("mean")


@task(
    points=2,
    hints=[
        "One bill is the dot product of a basket with a shop's prices, so all of them are a matrix product.",
        "The goods must run along the columns of the left matrix, and down the rows of the right one.",
        "In the example the first basket is (2, 1), and the shops charge (3, 5) and (4, 2). Its bills are "
        "2*3 + 1*5 = 11 and 2*4 + 1*2 = 10. Those of the basket (0, 3) are 3*5 = 15 and 3*2 = 6.",
    ],
)
def basket_costs(baskets: np.ndarray, prices: np.ndarray) -> np.ndarray:
    """What each basket costs in each shop: a row for each basket, and a column for each shop.

    baskets[i, g] is the quantity of good g in basket i, and prices[s, g] is its price in shop s.
    So both are 2-D arrays with a column for each good.

    >>> basket_costs(np.array([[2, 1], [0, 3]]), np.array([[3, 5], [4, 2]]))
    array([[11, 10], [15, 6]])
    """
    return baskets @ prices.T
