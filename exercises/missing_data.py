r"""Missing data

First ask *why* values are missing, which matters more than how many are. If high earners skip the
income question, the rows that remain are a biased sample. Then choose a remedy.

- **Deletion** keeps the complete rows. It biases the result when the incomplete rows differ from
  the rest.
- An **indicator** column records where a value was missing, and the gap is filled with 0. Its
  products with the other columns let every slope differ too, which amounts to **separate models**
  for the complete and the incomplete rows.
- **Simple imputation** fills in the mean, the median or the mode. The variance shrinks, and
  relations with other columns weaken.
- **Model-based imputation** predicts each gap from the row's other columns. It is closer on
  average, but the filled values still vary too little.
- **Perturbed imputation** adds an independent normal draw to each prediction. That is less accurate
  cell by cell, but restores the spread. With $n$ observed rows and $p$ predictors, its SD is

$$s = \sqrt{\frac{\text{SSE}}{n - p - 1}}$$

The usual trap is to treat imputed values as measured. **Error accumulates**: that of the imputation
passes into the next model, whose standard errors know nothing of it. In pandas, find gaps with
`.isna()`: NaN is not equal to anything, even itself.

Replace each `raise NotImplementedError` or `...` with your code, and keep the names. Return results
unrounded, and leave the arguments unchanged. Numbers must agree to about 8 digits unless a task
says otherwise. To see how you are doing, run `grader check`.
"""

import numpy as np
import pandas as pd


# 1 point
def missing_report(df: pd.DataFrame, limit: float = 0.05) -> pd.DataFrame:
    """A frame with one row for each column of df, indexed by its name and in df's order.

    Its column "share" is the share of values that are missing, from 0 to 1. Its column "over_limit"
    is True where that share is strictly above limit. df may hold numbers and text.

    >>> df = pd.DataFrame({"b": [1.0, np.nan], "a": ["x", "y"]})
    >>> missing_report(df).to_dict()
    {'share': {'b': 0.5, 'a': 0.0}, 'over_limit': {'b': True, 'a': False}}
    """
    raise NotImplementedError


# 1 point
def complete_cases(df: pd.DataFrame, cols: list[str]) -> pd.DataFrame:
    """The rows of df that have a value in every one of cols.

    Keep all the columns, and the rows' order and index labels.

    >>> df = pd.DataFrame({"a": [np.nan, 2.0, 3.0], "b": [4.0, np.nan, 6.0]})
    >>> complete_cases(df, ["a"]).to_dict()
    {'a': {1: 2.0, 2: 3.0}, 'b': {1: nan, 2: 6.0}}
    """
    raise NotImplementedError


# 2 points
def impute_simple(s: pd.Series, how: str) -> pd.Series:
    """A new Series, with s's index, whose gaps hold the "mean", "median" or "mode" of the rest.

    The median of an even number of values is midway between the middle two. Of several modes, take
    the smallest. For "mode", s may hold text. At least one value is observed.

    >>> s = pd.Series([9.0, np.nan, 1.0, 2.0])
    >>> [impute_simple(s, how)[1] for how in ("mean", "median", "mode")]
    [4.0, 2.0, 1.0]
    """
    raise NotImplementedError


# 2 points
def add_indicators(df: pd.DataFrame, interact: bool = False) -> pd.DataFrame:
    """A copy of the numeric frame df with its gaps set to 0, and with columns that mark them.

    For each column c that has a gap, add "c_missing": 1 where c was missing, and otherwise 0. With
    interact, also add the product "c_missing_x_d" of each such indicator with each column d of df
    that has no gaps. Keep the index. The columns may be in any order.

    >>> df = pd.DataFrame({"pay": [np.nan, 5.0], "age": [30, 40]})
    >>> add_indicators(df, interact=True).to_dict("list")
    {'pay': [0.0, 5.0], 'age': [30, 40], 'pay_missing': [1, 0], 'pay_missing_x_age': [30, 0]}
    """
    raise NotImplementedError


# 3 points
def impute_regression(
    df: pd.DataFrame, col: str, predictors: list[str], rng: np.random.Generator | None = None
) -> pd.Series:
    """The column col as a new Series, with df's index and with its gaps filled by regression.

    Fit least squares, with an intercept, on the n rows where col is observed. The p predictors have
    no gaps, though other columns may, and n is above p + 1. col has at least one gap. Its observed
    values stay as they are.

    Given rng, use it to add an independent normal draw to each filled value, with mean 0 and
    SD sqrt(SSE / (n - p - 1)).

    >>> df = pd.DataFrame({"x": [0.0, 1.0, 2.0, 5.0], "y": [1.0, 6.0, 5.0, np.nan]})
    >>> impute_regression(df, "y", ["x"]).tolist()
    [1.0, 6.0, 5.0, 12.0]
    """
    raise NotImplementedError
