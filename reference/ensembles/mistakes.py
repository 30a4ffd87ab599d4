from collections import Counter

import numpy as np

from grader import mistake

from . import solution


@mistake(
    "bootstrap_indices",
    says="Your sample holds every row exactly once, so it is a shuffle. A bootstrap draws with replacement.",
    # A right sample of 20 rows is a shuffle once in 43 million times.
    when=lambda sample, n, rng: n >= 20 and sorted(sample[0]) == list(range(n)),
)
def permutation(n: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    return rng.permutation(n), np.array([], dtype=int)


@mistake(
    "feature_subset",
    says="A column comes twice in one of your subsets. Draw with replace=False.",
    when=lambda columns, p, rng: len(set(columns)) < len(columns),
)
def repeated_columns(p: int, rng: np.random.Generator) -> np.ndarray:
    return rng.choice(p, 1 + int(np.log2(p)))


@mistake(
    "feature_subset",
    says="Your subsets have 1 + floor(ln p) columns. np.log is the natural log; use np.log2.",
    when=lambda columns, p, rng: len(columns) == 1 + int(np.log(p)) != p.bit_length(),
)
def natural_log(p: int, rng: np.random.Generator) -> np.ndarray:
    return rng.choice(p, 1 + int(np.log(p)), replace=False)


@mistake(
    "feature_subset",
    says="Some of your subsets are one column short. The size is 1 + floor(log2 p).",
    when=lambda columns, p, rng: len(columns) == p.bit_length() - 1,
)
def one_column_short(p: int, rng: np.random.Generator) -> np.ndarray:
    return rng.choice(p, int(np.log2(p)), replace=False)


@mistake("aggregate", says="You average the labels. They are only names, so take the commonest.")
def labels_averaged(preds: np.ndarray, task: str) -> np.ndarray:
    return preds.mean(axis=0)


@mistake("aggregate", says="You combine along each row. A row is one tree; combine down each column.")
def wrong_axis(preds: np.ndarray, task: str) -> np.ndarray:
    return solution.aggregate(preds.T, task)


@mistake("aggregate", says="You give a tied vote to the label met first. It should go to the smallest label.")
def tie_to_first(preds: np.ndarray, task: str) -> np.ndarray:
    if task == "regression":
        return preds.mean(axis=0)
    return np.array([Counter(votes).most_common(1)[0][0] for votes in preds.T])


@mistake("pseudo_residuals", says="That is the gradient, which points uphill. Boosting follows its negative.")
def gradient_not_negated(y: np.ndarray, f: np.ndarray, loss: str) -> np.ndarray:
    return -solution.pseudo_residuals(y, f, loss)


@mistake(
    "pseudo_residuals",
    says="For logistic loss you subtract the log-odds. Turn them into a probability first.",
)
def log_odds_subtracted(y: np.ndarray, f: np.ndarray, loss: str) -> np.ndarray:
    return np.sign(y - f) if loss == "absolute" else y - f


@mistake(
    "boost_predict", says="Every round fits the same target. Work out the residuals again after each step."
)
def residuals_not_updated(
    X: np.ndarray, y: np.ndarray, X_new: np.ndarray, rounds: int, rate: float
) -> np.ndarray:
    return solution.boost_predict(X, y, X_new, 1, rounds * rate)


@mistake("boost_predict", says="Every stump is fitted to y itself. Fit it to y minus the current prediction.")
def every_round_fits_y(
    X: np.ndarray, y: np.ndarray, X_new: np.ndarray, rounds: int, rate: float
) -> np.ndarray:
    return y.mean() + rounds * rate * solution.boost_predict(X, y, X_new, 1, 1)


@mistake("boost_predict", says="You add each stump in full. Multiply it by the rate first.")
def rate_forgotten(X: np.ndarray, y: np.ndarray, X_new: np.ndarray, rounds: int, rate: float) -> np.ndarray:
    return solution.boost_predict(X, y, X_new, rounds, 1)


@mistake("boost_predict", says="Your predictions start from 0. Start them from the mean of y.")
def starts_from_zero(X: np.ndarray, y: np.ndarray, X_new: np.ndarray, rounds: int, rate: float) -> np.ndarray:
    return solution.boost_predict(X, y, X_new, rounds, rate) - y.mean() * (1 - rate) ** rounds


@mistake(
    "boost_predict", says="Your new predictions leave out the starting value. Add the mean of y to them."
)
def mean_left_out(X: np.ndarray, y: np.ndarray, X_new: np.ndarray, rounds: int, rate: float) -> np.ndarray:
    return solution.boost_predict(X, y, X_new, rounds, rate) - y.mean()


@mistake("aggregate", says="You take the median label. Labels have no order, so take the commonest.")
def median_label(preds: np.ndarray, task: str) -> np.ndarray:
    return preds.mean(axis=0) if task == "regression" else np.median(preds, axis=0)


@mistake(
    "pseudo_residuals",
    says="Your residuals for squared loss are doubled. The loss has a half, which cancels the 2.",
)
def half_forgotten(y: np.ndarray, f: np.ndarray, loss: str) -> np.ndarray:
    return solution.pseudo_residuals(y, f, loss) * (2 if loss == "squared" else 1)


@mistake(
    "bootstrap_indices",
    says="Your out-of-bag rows are not in increasing order. Sort them: a set keeps no order.",
    when=lambda sample, n, rng: list(sample[1]) != sorted(sample[1]),
)
def out_of_bag_unsorted(n: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    drawn, out_of_bag = solution.bootstrap_indices(n, rng)
    return drawn, out_of_bag[::-1]
