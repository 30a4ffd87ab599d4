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

Replace each `raise NotImplementedError` or `...` with your code, and keep the names. Return results
unrounded, and leave the arguments unchanged. Numbers must agree to about 8 digits unless a task
says otherwise. To see how you are doing, run `grader check`.
"""

import numpy as np
import pandas as pd


# 2 points
def poly2(X: np.ndarray) -> np.ndarray:
    """The degree-2 expansion of an n by p array, as a 2-D array.

    Its columns are: ones; the p inputs; then column i times column j for every i <= j, in order of
    i and then of j. For inputs a, b, c that is 1, a, b, c, aa, ab, ac, bb, bc, cc.

    >>> poly2(np.array([[2.0, 3.0]]))
    array([[1.0, 2.0, 3.0, 4.0, 6.0, 9.0]])

    Work it out yourself: do not call sklearn.preprocessing.PolynomialFeatures.
    """
    raise NotImplementedError


# 3 points
def one_hot(values: np.ndarray, categories: list[str]) -> np.ndarray:
    """Dummies for a 1-D array of labels: a 2-D array of 0s and 1s with a row for each value.

    The first of the two or more categories is the base, and gets no column. Each other category
    gets one, in the order listed, even if no value has it. Raise ValueError if a value is not among
    the categories.

    >>> one_hot(np.array(["high", "low", "high"]), ["low", "mid", "high"])
    array([[0, 1], [0, 0], [0, 1]])
    """
    raise NotImplementedError


# 2 points
def category_effects(groups: np.ndarray, y: np.ndarray, base: str) -> pd.Series:
    """Each group's mean of y less the base group's: the weights of a regression on dummies.

    groups and y are 1-D arrays, and base is one of the groups. Return a Series indexed by group,
    in any order, that includes the base with its effect of 0.

    >>> category_effects(np.array(["b", "a", "b"]), np.array([4.0, 2.0, 6.0]), "b").to_dict()
    {'a': -3.0, 'b': 0.0}
    """
    raise NotImplementedError


# 1 point
def log_feature_effect(beta: float, pct: float) -> float:
    """The exact change in y when x rises by pct percent, where y = a + beta * ln(x).

    pct is 10 for a rise of 10%, and negative, but above -100, for a fall.

    >>> log_feature_effect(50.0, 10.0)
    4.7655
    """
    raise NotImplementedError


# 1 point
def log_response_effect(beta: float, dx: float) -> float:
    """The exact percent change in y when x rises by dx, where ln(y) = a + beta * x.

    Return 10 for a rise of 10%. beta, dx and the result may be negative.

    >>> log_response_effect(0.25, 2.0)
    64.872
    """
    raise NotImplementedError
