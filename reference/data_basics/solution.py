r"""Data and models

Analytics asks what happened (**descriptive**), what will happen (**predictive**) and what to do
(**prescriptive**). To **model** is to abstract a situation into mathematics, analyse that, and
translate the result back. "Model" may mean a **family** (linear regression), a **specification**
(price from area and age) or a **fitted equation** ($\text{price} = 40 + 2.1 \times \text{area}$).

**Structured** data fits a table; free text, sound and images are **unstructured**. A column is
**quantitative** if arithmetic on it makes sense and **categorical** if it only names groups, as a
postcode does even when it is all digits. A **binary** column has two values. Rows may be
**unrelated**, or form a **time series**: one thing measured again and again, often at equal steps.
Learning is **supervised** when the data holds the response to predict, and otherwise
**unsupervised**.

Much of this work is written in R. It carries over to Python like this:

| | R | Python |
|---|---|---|
| Vector | `v <- c(4, 5, 6)` | `v = np.array([4, 5, 6])` |
| First element; all but the first | `v[1]`; `v[-1]` | `v[0]`; `v[1:]` |
| Nested list | `s <- list(a = list(b = 2))`; `s$a$b` | `s = {"a": {"b": 2}}`; `s["a"]["b"]` |
| Matrix | `matrix(1:6, nrow = 2)` | `np.arange(1, 7).reshape(3, 2).T` |
| Frame from a file | `read.csv("a.csv")` | `pd.read_csv("a.csv")` |
| Function | `f <- function(x) x^2` | `def f(x): return x**2` |
| Package | `library(ggplot2)`; `ggplot2::ggplot` | `import numpy as np`; `np.mean` |

A vector or matrix holds one type, so in both languages mixing numbers with text turns all to text.
Lists, and the columns of a frame, may differ in type. In both, two statements on one line need a
semicolon between them.

The usual trap is a translation that runs but means something else. R counts from 1, and a negative
position *leaves out*. It fills a matrix down the columns and **recycles** input that is too short,
warning only if the lengths do not divide; numpy fills along the rows.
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
