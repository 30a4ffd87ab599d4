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
"""

import io

import numpy as np
import pandas as pd

from grader import task


@task(
    points=1,
    hints=[
        "pd.read_csv takes a string for a file name. io.StringIO makes text look like an open file.",
        "Use the option index_col, or call .set_index afterwards.",
        "In the example the header names the columns age and name, and the rows are (31, Bo) and (27, Al). "
        "The names become the row labels, Bo and then Al. That leaves one column, age, with the numbers 31 "
        "and 27.",
    ],
)
def read_table(text: str, id_col: str) -> pd.DataFrame:
    r"""Read CSV text, whose first line is a header, into a frame indexed by the column id_col.

    id_col does not stay among the columns, and the rows keep their order. As with pd.read_csv,
    columns of numbers become numeric, an empty cell becomes NaN, and quotes protect a comma.

    >>> read_table("age,name\n31,Bo\n27,Al\n", "name").to_dict()
    {'age': {'Bo': 31, 'Al': 27}}
    """
    return pd.read_csv(io.StringIO(text), index_col=id_col)


@task(
    points=2,
    hints=[
        "Test the rules in the order given, and stop at the first that fits.",
        "pd.api.types has is_datetime64_any_dtype and is_numeric_dtype. nunique() skips missing values.",
        "In the example no column has a datetime dtype. Without its missing value, a holds just 3 and 7, "
        "so it is binary. b has three values and is numeric, so it is quantitative. c has three values "
        "too, but they are text, so it is categorical.",
    ],
)
def column_kinds(df: pd.DataFrame) -> dict[str, str]:
    """A dict from each column's name to its kind, by the first of these rules that fits.

    1. "time": it has a datetime dtype.
    2. "binary": it has exactly two distinct values, not counting missing ones.
    3. "quantitative": it has a numeric dtype.
    4. "categorical": anything else, including text that looks like numbers or dates.

    >>> column_kinds(pd.DataFrame({"a": [3, 7, None], "b": [1, 2, 3], "c": ["1", "2", "3"]}))
    {'a': 'binary', 'b': 'quantitative', 'c': 'categorical'}
    """

    def kind(column: pd.Series) -> str:
        if pd.api.types.is_datetime64_any_dtype(column):
            return "time"
        if column.nunique() == 2:
            return "binary"
        return "quantitative" if pd.api.types.is_numeric_dtype(column) else "categorical"

    return {name: kind(df[name]) for name in df.columns}


@task(
    points=2,
    hints=[
        "First repeat the values until there are nrow * ncol of them; np.resize does that.",
        'reshape fills along the rows unless you pass order="F".',
        "The example has 2 * 3 = 6 cells, so the values are recycled to 1, 2, 3, 4, 1, 2. Taken two at a "
        "time, they make the columns (1, 2), (3, 4) and (1, 2). Read across, the rows are 1, 3, 1 and 2, "
        "4, 2.",
    ],
)
def r_matrix(values: np.ndarray, nrow: int, ncol: int) -> np.ndarray:
    """R's matrix(values, nrow, ncol): an nrow by ncol array, filled down the columns.

    values is a 1-D array of 1 to nrow * ncol numbers. When they run out, start again from the
    first, even if the last round is then incomplete.

    >>> r_matrix(np.array([1, 2, 3, 4]), 2, 3)
    array([[1, 3, 1], [2, 4, 2]])
    """
    return np.resize(values, (ncol, nrow)).T


@task(
    points=2,
    hints=[
        "R's position k is Python's index k - 1.",
        "Treat the all-positive and all-negative cases apart. np.delete leaves elements out.",
        "In the first example the positions 3, 1, 3 are the indices 2, 0, 2, which hold 30, 10, 30. In the "
        'second, -1 means "without position 1". That is index 0, so the 10 goes, and 20 and 30 stay.',
    ],
)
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
    indices = np.abs(positions) - 1
    if np.all(positions >= 1):
        return v[indices]
    if np.all(positions <= -1):
        return np.delete(v, indices)
    raise ValueError("positive and negative positions cannot be mixed")


@task(
    points=2,
    hints=[
        "Group by one column, pick out the other, and aggregate it in three ways.",
        'In .agg, "count" skips missing values and "size" does not. Rename "std" to "sd".',
        "In the example shop a has 1, a gap and 3, so its count is 2 and its mean is 2. The squared "
        "deviations add up to 1 + 1 = 2. Dividing by 2 - 1 and taking the root gives 1.4142. Shop b has "
        "only the 5, so its count is 1, its mean 5 and its sd NaN.",
    ],
)
def group_summary(df: pd.DataFrame, by: str, col: str) -> pd.DataFrame:
    """Summarise the numeric column col for each value of the column by, which is never missing.

    Return a frame indexed by group in sorted order, with the columns count, mean and sd. All three
    skip missing values of col. sd divides by count - 1, and is NaN when count is 1. Every group has
    at least one value. Other columns of df play no part.

    >>> df = pd.DataFrame({"shop": ["b", "a", "a", "a"], "sales": [5.0, 1.0, None, 3.0]})
    >>> group_summary(df, "shop", "sales").to_dict("list")
    {'count': [2, 1], 'mean': [2.0, 5.0], 'sd': [1.4142, nan]}
    """
    return df.groupby(by).agg(count=(col, "count"), mean=(col, "mean"), sd=(col, "std"))


@task(
    points=1,
    hints=[
        "Sort the times, then take the gaps between neighbours.",
        "A Series' .diff() starts with a missing value. Do the other gaps have just one distinct value?",
        "Sorted, the first example is 1, 8 and 15 March. The gaps are 7 days and 7 days, so it is regular. "
        "In the second, January lasts 31 days and February 29, so the gaps differ.",
    ],
)
def is_regular(times: pd.Series) -> bool:
    """Whether the timestamps, once sorted, are all exactly the same length of time apart.

    times is a Series of two or more different timestamps, in any order.

    >>> is_regular(pd.Series(pd.to_datetime(["2024-03-15", "2024-03-01", "2024-03-08"])))
    True
    >>> is_regular(pd.Series(pd.to_datetime(["2024-01-01", "2024-02-01", "2024-03-01"])))
    False
    """
    return times.sort_values().diff().nunique() == 1
