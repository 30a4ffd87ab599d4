r"""Feature engineering

A weight is the change in the prediction for one more unit of its column, **with the other columns
held fixed**.

**Powers** fit curves, and an **interaction** $ab$ lets the effect of $a$ depend on $b$. The
degree-2 expansion of $a, b$ has the columns $1, a, b, a^2, ab, b^2$.

A category with $k$ levels becomes $k - 1$ **dummy** columns of 0s and 1s. The level without one is
the **base**, and each dummy's weight is a difference from it. With no other features, that is the
level's mean less the base's. Fix the list of levels on the training rows, and reuse it for new rows.

| Model with weight $\beta$ | When $x$ | Then $y$ |
|---|---|---|
| **Level-log**: $y$ on $\ln x$ | rises by $c$% | changes by $\beta \ln(1 + c/100)$ units |
| **Log-level**: $\ln y$ on $x$ | rises by $d$ units | changes by $100 (e^{\beta d} - 1)$% |
| **Log-log**: $\ln y$ on $\ln x$ | rises by 1% | changes by about $\beta$%, the **elasticity** |

The usual trap is to read a weight in a log model as it stands. In a log-level model, 0.5 means
64.9%, not 50%.
"""

from itertools import combinations_with_replacement

import numpy as np
import pandas as pd

from grader import task


@task(
    points=2,
    forbid=["sklearn.preprocessing.PolynomialFeatures"],
    hints=[
        "Collect the columns in a list, and join them with np.column_stack.",
        "For the products, loop i over the columns and, inside, j from i onwards.",
        "In the example a is 2 and b is 3, so the row starts 1, 2, 3. With i at a, the products are 2 * 2 "
        "= 4 and 2 * 3 = 6. With i at b, only 3 * 3 = 9 is left.",
    ],
)
def poly2(X: np.ndarray) -> np.ndarray:
    """The degree-2 expansion of an n by p array, as a 2-D array.

    Its columns are: ones; the p inputs; then column i times column j for every i <= j, in order of
    i and then of j. For inputs a, b, c that is 1, a, b, c, aa, ab, ac, bb, bc, cc.

    >>> poly2(np.array([[2.0, 3.0]]))
    array([[1.0, 2.0, 3.0, 4.0, 6.0, 9.0]])
    """
    products = [a * b for a, b in combinations_with_replacement(X.T, 2)]
    return np.column_stack([np.ones(len(X)), X, *products])


@task(
    points=3,
    hints=[
        "The columns come from categories, never from the values that happen to be present.",
        "Compare the values with each category after the first. Test for unknown values before that.",
        "In the example every value is known, and low is the base, so the columns are mid and high. "
        "Nothing equals mid, so its column is 0, 0, 0. That of high is 1, 0, 1. Side by side they make the "
        "rows (0, 1), (0, 0) and (0, 1).",
    ],
)
def one_hot(values: np.ndarray, categories: list[str]) -> np.ndarray:
    """Dummies for a 1-D array of labels: a 2-D array of 0s and 1s with a row for each value.

    The first of the two or more categories is the base, and gets no column. Each other category
    gets one, in the order listed, even if no value has it. Raise ValueError if a value is not among
    the categories.

    >>> one_hot(np.array(["high", "low", "high"]), ["low", "mid", "high"])
    array([[0, 1], [0, 0], [0, 1]])
    """
    if unknown := set(values.tolist()) - set(categories):
        raise ValueError(f"unknown categories: {sorted(unknown)}")
    return np.column_stack([values == category for category in categories[1:]]).astype(int)


@task(
    points=2,
    uses=["one_hot"],
    hints=[
        "Find the mean of y in each group.",
        "Subtract the base group's mean from all of them.",
        "In the example group a has the mean 2, and b has (4 + 6) / 2 = 5. The base is b, so take 5 from "
        "both, which leaves -3 and 0.",
    ],
)
def category_effects(groups: np.ndarray, y: np.ndarray, base: str) -> pd.Series:
    """Each group's mean of y less the base group's: the weights of a regression on dummies.

    groups and y are 1-D arrays, and base is one of the groups. Return a Series indexed by group,
    in any order, that includes the base with its effect of 0.

    >>> category_effects(np.array(["b", "a", "b"]), np.array([4.0, 2.0, 6.0]), "b").to_dict()
    {'a': -3.0, 'b': 0.0}
    """
    means = pd.Series(y).groupby(groups).mean()
    return means - means[base]


@task(
    points=1,
    hints=[
        "A rise of pct percent multiplies x by 1 + pct / 100.",
        "Multiplying x by a factor adds the log of that factor to ln x.",
        "In the example x is multiplied by 1.1, which adds ln 1.1 = 0.09531 to its log. Times the weight "
        "of 50, that is 4.7655.",
    ],
)
def log_feature_effect(beta: float, pct: float) -> float:
    """The exact change in y when x rises by pct percent, where y = a + beta * ln(x).

    pct is 10 for a rise of 10%, and negative, but above -100, for a fall.

    >>> log_feature_effect(50.0, 10.0)
    4.7655
    """
    return beta * np.log(1 + pct / 100)


@task(
    points=1,
    hints=[
        "Adding beta * dx to ln y multiplies y by the exponential of that.",
        "A factor of 1.2 is a change of 20 percent.",
        "In the example ln y rises by 0.25 * 2 = 0.5, so y is multiplied by exp(0.5) = 1.64872. The rise "
        "is 0.64872 of y, or 64.872 percent.",
    ],
)
def log_response_effect(beta: float, dx: float) -> float:
    """The exact percent change in y when x rises by dx, where ln(y) = a + beta * x.

    Return 10 for a rise of 10%. beta, dx and the result may be negative.

    >>> log_response_effect(0.25, 2.0)
    64.872
    """
    return 100 * (np.exp(beta * dx) - 1)
