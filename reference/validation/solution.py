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
"""

import numpy as np
from sklearn.base import BaseEstimator, clone

from grader import task


@task(
    points=2,
    forbid=["sklearn.model_selection.train_test_split"],
    hints=[
        "Shuffle all the row numbers once, then cut them into three pieces.",
        "Work out the two held-out sizes; training takes all the rest. Beware: rows[-0:] is every row.",
        "In the example 10 * 0.29 rounds down to 2, and 10 * 0.15 to 1, which leaves 7 for training. If "
        "the shuffle is 4, 6, 2, 7, 3, 5, 9, 0, 8, 1, then validation can take 4 and 6, test the 2, and "
        "training the other seven.",
    ],
)
def random_split(
    n: int, f_val: float, f_test: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Split the rows 0 to n - 1 at random into three index arrays: (train, validation, test).

    Validation gets n * f_val rows and test gets n * f_test, each rounded down; either may be 0.
    Training gets the rest, so each row is in exactly one set. Every such split is equally likely,
    and the order within a set is free. Take all randomness from rng.

    >>> [len(rows) for rows in random_split(10, 0.29, 0.15, np.random.default_rng(0))]
    [7, 2, 1]
    """
    n_val, n_test = int(n * f_val), int(n * f_test)
    val, test, train = np.split(rng.permutation(n), [n_val, n_val + n_test])
    return train, val, test


@task(
    points=1,
    hints=[
        "A label may stand at several places in the pattern.",
        "Start with an empty list for each label, then deal out the rows one by one.",
        "In the example the rows 0 to 6 fall at the places 0, 1, 2, 0, 1, 2, 0 of the pattern. Place 1 is "
        "test, which gets rows 1 and 4. Places 0 and 2 are both train, which gets 0, 2, 3, 5 and 6.",
    ],
)
def rotation_split(n: int, pattern: list[str]) -> dict[str, np.ndarray]:
    """Deal the rows 0 to n - 1 out in turn: row i gets the label pattern[i % len(pattern)].

    Return a dict from each label to its rows in increasing order. n is at least len(pattern).

    >>> rotation_split(7, ["train", "test", "train"])
    {'train': array([0, 2, 3, 5, 6]), 'test': array([1, 4])}
    """
    labels = np.resize(pattern, n)
    return {label: np.flatnonzero(labels == label) for label in pattern}


@task(
    points=2,
    forbid=["sklearn.model_selection.KFold"],
    hints=[
        "Every fold has n // k rows, and the first n % k folds have one more.",
        "np.array_split cuts in just this way. A fold's training rows are all the others.",
        "In the example 5 // 2 is 2 with 1 left over, so the folds have 3 rows and 2. The first is 0, 1, "
        "2, and trains on 3, 4. The second is 3, 4, and trains on 0, 1, 2. In each pair the training rows "
        "come first.",
    ],
)
def kfold_indices(n: int, k: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """A list of k pairs of index arrays, (train, validation), one pair for each fold in turn.

    The folds are consecutive runs of the rows 0 to n - 1, not shuffled. The first n % k folds are
    one row larger than the rest. Each array is in increasing order, and 2 <= k <= n.

    >>> kfold_indices(5, 2)
    [(array([3, 4]), array([0, 1, 2])), (array([0, 1, 2]), array([3, 4]))]
    """
    rows = np.arange(n)
    return [(np.delete(rows, fold), fold) for fold in np.array_split(rows, k)]


def _mse(fitted: BaseEstimator, X: np.ndarray, y: np.ndarray) -> float:
    return float(np.mean((y - fitted.predict(X)) ** 2))


@task(
    points=3,
    uses=["kfold_indices"],
    forbid=["sklearn.model_selection.cross_val_score", "sklearn.model_selection.cross_validate"],
    hints=[
        "For each fold: clone, fit to the training rows, predict the validation rows.",
        "Keep one MSE for each fold and average those. Pooling the errors gives larger folds more weight.",
        "In the example each fold is one row. Without row 0 the line is y = 2, which misses it by 2. "
        "Without row 1 it is y = x, which misses by 1. Without row 2 it is y = 2x, which misses by 2. The "
        "MSEs 4, 1 and 4 average 3.",
    ],
)
def cross_val_mse(model: BaseEstimator, X: np.ndarray, y: np.ndarray, k: int) -> float:
    """The plain average of the k validation MSEs, over the folds of kfold_indices(len(y), k).

    model is an unfitted scikit-learn regressor, X an n by p array and y a 1-D array. Fit a fresh
    clone for each fold, to its training rows in order: some models remember an earlier fit.

    >>> from sklearn.linear_model import LinearRegression
    >>> X, y = np.array([[0.0], [1.0], [2.0]]), np.array([0.0, 2.0, 2.0])
    >>> cross_val_mse(LinearRegression(), X, y, 3)
    3.0
    """
    errors = [
        _mse(clone(model).fit(X[train], y[train]), X[val], y[val]) for train, val in kfold_indices(len(y), k)
    ]
    return float(np.mean(errors))


@task(
    points=2,
    hints=[
        "Each set has one job: train fits, val chooses, and test scores the one that was chosen.",
        "Keep the fitted models in a dict. min(names, key=...) returns the first name on a tie.",
        "In the example origin is fitted as 3x, and predicts 0 and 3; line is 1 + 2x, and predicts 1 and "
        "3. Against the validation responses, 2 and 4, their MSEs are 2.5 and 1, so line wins. It misses "
        "both test responses, -1 and 1, by 2, so its test MSE is 4.",
    ],
)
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
    fitted = {name: clone(model).fit(*train) for name, model in models.items()}
    winner = min(fitted, key=lambda name: _mse(fitted[name], *val))
    return winner, _mse(fitted[winner], *test)
