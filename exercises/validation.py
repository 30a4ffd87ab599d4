r"""Validation

A model's error on the rows that it was fitted to is too hopeful. So fit each candidate to the
**training** set, choose among them on the **validation** set, and score the winner once on the
**test** set.

A **random split** shuffles the rows. A **rotation split** deals them out in a repeating pattern,
which covers every period evenly but can fall in step with a cycle.

**k-fold cross-validation** cuts the non-test rows into $k$ folds. For each fold, fit a fresh model
to the others, and find its mean squared error on that fold:

$$\text{CV} = \frac{1}{k} \sum_{j=1}^{k} \text{MSE}_j$$

With $k = n$ this is **leave-one-out**. The $k$ fits only score a candidate; the winner is then
fitted again to all of those rows.

A scikit-learn model learns by `model.fit(X, y)` and answers by `model.predict(X)`.
`sklearn.base.clone(model)` makes an unfitted copy with the same settings.

The usual trap is to report the score that chose the model. The best of many scores is partly luck,
so keep a test set, or nest the whole choice inside outer folds.

Replace each `raise NotImplementedError` or `...` with your code, and keep the names. Return results
unrounded, and leave the arguments unchanged. Numbers must agree to about 8 digits unless a task
says otherwise. To see how you are doing, run `grader check`.
"""

import numpy as np
from sklearn.base import BaseEstimator, clone


# 2 points
def random_split(
    n: int, f_val: float, f_test: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Split the rows 0 to n - 1 at random into three index arrays: (train, validation, test).

    Validation gets n * f_val rows and test gets n * f_test, each rounded down; either may be 0.
    Training gets the rest, so each row is in exactly one set. Every such split is equally likely,
    and the order within a set is free. Take all randomness from rng.

    >>> [len(rows) for rows in random_split(10, 0.29, 0.15, np.random.default_rng(0))]
    [7, 2, 1]

    Work it out yourself: do not call sklearn.model_selection.train_test_split.
    """
    raise NotImplementedError


# 1 point
def rotation_split(n: int, pattern: list[str]) -> dict[str, np.ndarray]:
    """Deal the rows 0 to n - 1 out in turn: row i gets the label pattern[i % len(pattern)].

    Return a dict from each label to its rows in increasing order. n is at least len(pattern).

    >>> rotation_split(7, ["train", "test", "train"])
    {'train': array([0, 2, 3, 5, 6]), 'test': array([1, 4])}
    """
    raise NotImplementedError


# 2 points
def kfold_indices(n: int, k: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """A list of k pairs of index arrays, (train, validation), one pair for each fold in turn.

    The folds are consecutive runs of the rows 0 to n - 1, not shuffled. The first n % k folds are
    one row larger than the rest. Each array is in increasing order, and 2 <= k <= n.

    >>> kfold_indices(5, 2)
    [(array([3, 4]), array([0, 1, 2])), (array([0, 1, 2]), array([3, 4]))]

    Work it out yourself: do not call sklearn.model_selection.KFold.
    """
    raise NotImplementedError


# 3 points
def cross_val_mse(model: BaseEstimator, X: np.ndarray, y: np.ndarray, k: int) -> float:
    """The plain average of the k validation MSEs, over the folds of kfold_indices(len(y), k).

    model is an unfitted scikit-learn regressor, X an n by p array and y a 1-D array. Fit a fresh
    clone for each fold, to its training rows in order: some models remember an earlier fit.

    >>> from sklearn.linear_model import LinearRegression
    >>> X, y = np.array([[0.0], [1.0], [2.0]]), np.array([0.0, 2.0, 2.0])
    >>> cross_val_mse(LinearRegression(), X, y, 3)
    3.0

    Work it out yourself: do not call sklearn.model_selection.cross_val_score,
    sklearn.model_selection.cross_validate.
    """
    raise NotImplementedError


# 2 points
def select_then_test(
    models: dict[str, BaseEstimator],
    train: tuple[np.ndarray, np.ndarray],
    val: tuple[np.ndarray, np.ndarray],
    test: tuple[np.ndarray, np.ndarray],
) -> tuple[str, float]:
    """The name of the model with the least validation MSE, and that model's test MSE.

    models maps names to unfitted scikit-learn regressors, and each set is a pair (X, y). Fit each
    model, or a clone of it, to train alone, and do not refit the winner. On a tie, the model that
    comes first in the dict wins.

    >>> from sklearn.linear_model import LinearRegression as Line
    >>> models = {"origin": Line(fit_intercept=False), "line": Line()}
    >>> X, y = np.array([[0.0], [1.0]]), np.array([1.0, 3.0])
    >>> select_then_test(models, (X, y), (X, y + 1), (X, y - 2))
    ('line', 4.0)
    """
    raise NotImplementedError
