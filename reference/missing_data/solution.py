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
"""

import numpy as np
import pandas as pd

from grader import task


@task(
    points=1,
    hints=[
        "df.isna() is a frame of True and False.",
        "The mean of a True-or-False column is a share.",
        'In the example, "b" lacks 1 of its 2 values and "a" lacks none, so the shares are 0.5 and 0. '
        'Only 0.5 is above the limit of 0.05. The result has the rows "b" and "a", in that order.',
    ],
)
def missing_report(df: pd.DataFrame, limit: float = 0.05) -> pd.DataFrame:
    """A frame with one row for each column of df, indexed by its name and in df's order.

    Its column "share" is the share of values that are missing, from 0 to 1. Its column "over_limit"
    is True where that share is strictly above limit. df may hold numbers and text.

    >>> df = pd.DataFrame({"b": [1.0, np.nan], "a": ["x", "y"]})
    >>> missing_report(df).to_dict()
    {'share': {'b': 0.5, 'a': 0.0}, 'over_limit': {'b': True, 'a': False}}
    """
    share = df.isna().mean()
    return pd.DataFrame({"share": share, "over_limit": share > limit})


@task(
    points=1,
    hints=[
        "Gaps in the other columns do not matter.",
        "See the subset argument of df.dropna.",
        'In the example, only "a" is looked at. Row 0 has a gap there, and goes. Row 1 stays in spite of '
        'its gap in "b", and so does row 2. They keep the labels 1 and 2.',
    ],
)
def complete_cases(df: pd.DataFrame, cols: list[str]) -> pd.DataFrame:
    """The rows of df that have a value in every one of cols.

    Keep all the columns, and the rows' order and index labels.

    >>> df = pd.DataFrame({"a": [np.nan, 2.0, 3.0], "b": [4.0, np.nan, 6.0]})
    >>> complete_cases(df, ["a"]).to_dict()
    {'a': {1: 2.0, 2: 3.0}, 'b': {1: nan, 2: 6.0}}
    """
    return df.dropna(subset=cols)


@task(
    points=2,
    hints=[
        "A Series' mean, median and mode all skip missing values. Pass one to fillna.",
        "s.mode() is a sorted Series of all the commonest values. You need its first item.",
        "In the example, the observed values are 1, 2 and 9. Their mean is 12 / 3 = 4, and their median "
        "is 2. Each occurs once, so all three are modes, and the smallest is 1.",
    ],
)
def impute_simple(s: pd.Series, how: str) -> pd.Series:
    """A new Series, with s's index, whose gaps hold the "mean", "median" or "mode" of the rest.

    The median of an even number of values is midway between the middle two. Of several modes, take
    the smallest. For "mode", s may hold text. At least one value is observed.

    >>> s = pd.Series([9.0, np.nan, 1.0, 2.0])
    >>> [impute_simple(s, how)[1] for how in ("mean", "median", "mode")]
    [4.0, 2.0, 1.0]
    """
    return s.fillna(s.mode().min() if how == "mode" else s.agg(how))


@task(
    points=2,
    hints=[
        "Record where the gaps are before you fill them.",
        "Make two lists of names from df: the columns with gaps, and those without. Then loop over their pairs.",
        'In the example, "pay" has a gap and "age" has none. So "pay_missing" is 1 and 0, and its '
        'products with the ages 30 and 40 are 30 and 0. The gap in "pay" itself becomes 0.',
    ],
)
def add_indicators(df: pd.DataFrame, interact: bool = False) -> pd.DataFrame:
    """A copy of the numeric frame df with its gaps set to 0, and with columns that mark them.

    For each column c that has a gap, add "c_missing": 1 where c was missing, and otherwise 0. With
    interact, also add the product "c_missing_x_d" of each such indicator with each column d of df
    that has no gaps. Keep the index. The columns may be in any order.

    >>> df = pd.DataFrame({"pay": [np.nan, 5.0], "age": [30, 40]})
    >>> add_indicators(df, interact=True).to_dict("list")
    {'pay': [0.0, 5.0], 'age': [30, 40], 'pay_missing': [1, 0], 'pay_missing_x_age': [30, 0]}
    """
    has_gaps = df.isna().any()
    result = df.fillna(0)
    for name in df.columns[has_gaps]:
        indicator = result[f"{name}_missing"] = df[name].isna().astype(int)
        if interact:
            for other in df.columns[~has_gaps]:
                result[f"{name}_missing_x_{other}"] = indicator * df[other]
    return result


@task(
    points=3,
    hints=[
        "Fit on the rows where col is observed, with np.linalg.lstsq or LinearRegression, and predict the rest.",
        "Copy the column, and assign to its gaps alone.",
        "rng.normal(0, s, size=number of gaps) gives each gap a draw of its own.",
        "In the example, the three complete rows give the line 2 + 2x, so the gap at x = 5 gets 12. Their "
        "residuals are -1, 2 and -1, and the SSE is 6. Given an rng, you would add to the 12 a draw "
        "whose SD is the root of 6 / (3 - 1 - 1), or 2.449.",
    ],
)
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
    y, seen = df[col].to_numpy(), df[col].notna().to_numpy()
    design = np.column_stack([np.ones(len(df)), df[predictors]])
    predicted = design @ np.linalg.lstsq(design[seen], y[seen])[0]
    if rng is not None:
        residuals = (y - predicted)[seen]
        sd = np.sqrt(residuals @ residuals / (len(residuals) - len(predictors) - 1))
        predicted = rng.normal(predicted, sd)
    return df[col].where(seen, predicted)
