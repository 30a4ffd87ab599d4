from typing import Any

import numpy as np
from numpy.random import Generator
from sklearn.base import clone

from grader import mistake

from . import solution
from .solution import _mse

Split = tuple[np.ndarray, np.ndarray, np.ndarray]
Pair = tuple[np.ndarray, np.ndarray]


def _all_for_none(split: Split, n: int, f_val: float, f_test: float, rng: Generator) -> bool:
    return (f_val == 0 and len(split[1]) == n) or (f_test == 0 and len(split[2]) == n)


@mistake(
    "random_split",
    says="Your held-out sizes are rounded to the nearest row. Round them down.",
    when=lambda split, n, f_val, f_test, rng: (
        [len(rows) for rows in split[1:]] == [round(n * f_val), round(n * f_test)]
        and len(split[1]) + len(split[2]) > n * (f_val + f_test)
    ),
)
def sizes_rounded(n: int, f_val: float, f_test: float, rng: Generator) -> Split:
    n_val, n_test = round(n * f_val), round(n * f_test)
    val, test, train = np.split(rng.permutation(n), [n_val, n_val + n_test])
    return train, val, test


@mistake(
    "random_split",
    says="Some rows are in none of your sets. Start each piece where the one before it ends.",
    when=lambda split, n, *others: len(split) == 3 and sum(map(len, split)) < n,
)
def rows_lost_in_rounding(n: int, f_val: float, f_test: float, rng: Generator) -> Split:
    train, val, test = solution.random_split(n, f_val, f_test, rng)
    return train[: int(n * (1 - f_val - f_test))], val, test


@mistake(
    "random_split",
    says="A row can be in two of your sets. They must be pieces of one shuffled array that do not overlap.",
    when=lambda split, *arguments: (
        any(set(split[i]) & set(split[i - 1]) for i in range(3)) and not _all_for_none(split, *arguments)
    ),
)
def sets_overlap(n: int, f_val: float, f_test: float, rng: Generator) -> Split:
    train, val, test = (
        rng.permutation(n)[: len(rows)] for rows in solution.random_split(n, f_val, f_test, rng)
    )
    return train, val, test


@mistake(
    "random_split",
    says="A set with a share of 0 gets every row. Beware that rows[-0:] is the whole array.",
    when=_all_for_none,
)
def sliced_from_minus_zero(n: int, f_val: float, f_test: float, rng: Generator) -> Split:
    train, val, test = solution.random_split(n, f_val, f_test, rng)
    return train, val, np.concatenate([train, val, test])[-len(test) :]


@mistake(
    "rotation_split", says="A label that repeats in the pattern keeps only its last place. Gather them all."
)
def repeated_label_overwritten(n: int, pattern: list[str]) -> dict[str, np.ndarray]:
    return {label: np.arange(place, n, len(pattern)) for place, label in enumerate(pattern)}


@mistake("rotation_split", says="You lose the rows of the last, incomplete round of the pattern.")
def last_round_lost(n: int, pattern: list[str]) -> dict[str, np.ndarray]:
    return solution.rotation_split(n - n % len(pattern), pattern)


@mistake("kfold_indices", says="The last n % k rows are never held out. Give one each to the first folds.")
def leftover_rows_lost(n: int, k: int) -> list[Pair]:
    return [(np.delete(np.arange(n), fold), fold) for fold in np.split(np.arange(n - n % k), k)]


@mistake("kfold_indices", says="Your last fold takes all the spare rows. Give one each to the first folds.")
def last_fold_takes_the_rest(n: int, k: int) -> list[Pair]:
    rows = np.arange(n)
    return [(np.delete(rows, fold), fold) for fold in np.split(rows, n // k * np.arange(1, k))]


@mistake("kfold_indices", says="Your pairs are (validation, train). The training rows come first.")
def validation_first(n: int, k: int) -> list[Pair]:
    return [(val, train) for train, val in solution.kfold_indices(n, k)]


@mistake(
    "cross_val_mse", says="You score each model on the rows that it was fitted to. Score the held-out fold."
)
def scored_on_training_rows(model: Any, X: np.ndarray, y: np.ndarray, k: int) -> float:
    sets = [(X[train], y[train]) for train, _ in solution.kfold_indices(len(y), k)]
    return float(np.mean([_mse(clone(model).fit(*rows), *rows) for rows in sets]))


@mistake(
    "cross_val_mse", says="You fit to all the rows, so the model has seen each fold. Leave the fold out."
)
def fitted_to_every_row(model: Any, X: np.ndarray, y: np.ndarray, k: int) -> float:
    fitted = clone(model).fit(X, y)
    return float(np.mean([_mse(fitted, X[val], y[val]) for _, val in solution.kfold_indices(len(y), k)]))


@mistake(
    "cross_val_mse",
    says="You pool the squared errors, so larger folds count for more. Average the folds' MSEs.",
)
def errors_pooled(model: Any, X: np.ndarray, y: np.ndarray, k: int) -> float:
    folds = solution.kfold_indices(len(y), k)
    predictions = [clone(model).fit(X[train], y[train]).predict(X[val]) for train, val in folds]
    return float(np.mean((y - np.concatenate(predictions)) ** 2))


@mistake(
    "cross_val_mse", says="You refit one model, which can remember earlier folds. Clone it for each fold."
)
def model_reused(model: Any, X: np.ndarray, y: np.ndarray, k: int) -> float:
    folds = solution.kfold_indices(len(y), k)
    return float(np.mean([_mse(model.fit(X[train], y[train]), X[val], y[val]) for train, val in folds]))


@mistake(
    "select_then_test", says="You choose on the test set, which makes its score flattering. Choose on val."
)
def chosen_on_test(models: dict[str, Any], train: Pair, val: Pair, test: Pair) -> tuple[str, float]:
    return solution.select_then_test(models, train, test, test)


@mistake("select_then_test", says="You choose on the training set, which rewards overfitting. Choose on val.")
def chosen_on_training(models: dict[str, Any], train: Pair, val: Pair, test: Pair) -> tuple[str, float]:
    return solution.select_then_test(models, train, train, test)


@mistake("select_then_test", says="You report the winner's validation MSE. Report its MSE on the test set.")
def validation_score_reported(
    models: dict[str, Any], train: Pair, val: Pair, test: Pair
) -> tuple[str, float]:
    return solution.select_then_test(models, train, val, val)
