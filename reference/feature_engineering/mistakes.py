import numpy as np
import pandas as pd

from grader import close_to, equality, mistake

from . import solution


@mistake("poly2", says="You have the squares, but no interactions. Add the product of each pair of inputs.")
def no_interactions(X: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(X)), X, X**2])


@mistake("poly2", says="You list all the squares before the interactions. The order is aa, ab, bb.")
def squares_first(X: np.ndarray) -> np.ndarray:
    i, j = np.triu_indices(X.shape[1], 1)
    return np.column_stack([no_interactions(X), X[:, i] * X[:, j]])


@mistake("poly2", says="You include both ab and ba, which are the same column. Start j from i.")
def products_twice(X: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(X)), X, *(a * b for a in X.T for b in X.T)])


@mistake("poly2", says="You have the interactions, but no squares. Start j from i, not from i + 1.")
def no_squares(X: np.ndarray) -> np.ndarray:
    i, j = np.triu_indices(X.shape[1], 1)
    return np.column_stack([np.ones(len(X)), X, X[:, i] * X[:, j]])


@mistake("poly2", says="You leave out the column of ones, which comes first.")
def no_ones(X: np.ndarray) -> np.ndarray:
    return solution.poly2(X)[:, 1:]


@mistake("one_hot", says="You keep a column for every category. The first is the base, and gets none.")
def every_dummy_kept(values: np.ndarray, categories: list[str]) -> np.ndarray:
    return np.column_stack([values == categories[0], solution.one_hot(values, categories)])


@mistake(
    "one_hot",
    says="Your columns come from the values present, so new rows would get other columns. Use categories.",
)
def categories_relearned(values: np.ndarray, categories: list[str]) -> np.ndarray:
    return pd.get_dummies(values, drop_first=True).to_numpy()


@mistake(
    "one_hot", says="An unknown value gets a row of zeros, and so passes for the base. Raise ValueError."
)
def unknown_taken_for_base(values: np.ndarray, categories: list[str]) -> np.ndarray:
    return np.column_stack([values == category for category in categories[1:]])


@mistake("one_hot", says="You sort the categories. Keep them as listed: the first is the base.")
def categories_sorted(values: np.ndarray, categories: list[str]) -> np.ndarray:
    return solution.one_hot(values, sorted(categories))


@mistake("one_hot", says="You drop the last category's column. The base is the first.")
def last_as_base(values: np.ndarray, categories: list[str]) -> np.ndarray:
    return solution.one_hot(values, [categories[-1], *categories[:-1]])


@mistake("category_effects", says="You measure from the overall mean. Measure from the base group's mean.")
def from_overall_mean(groups: np.ndarray, y: np.ndarray, base: str) -> pd.Series:
    return pd.Series(y).groupby(groups).mean() - y.mean()


@mistake("category_effects", says="You measure from the group that sorts first. Measure from base.")
def from_first_group(groups: np.ndarray, y: np.ndarray, base: str) -> pd.Series:
    return solution.category_effects(groups, y, min(groups))


@mistake("category_effects", says="Your effects are right, but the base is missing. Include it, with 0.")
def base_left_out(groups: np.ndarray, y: np.ndarray, base: str) -> pd.Series:
    return solution.category_effects(groups, y, base).drop(base)


@mistake("log_feature_effect", says="You take the weight as the effect of each 1%, about 100 times too much.")
def weight_per_percent(beta: float, pct: float) -> float:
    return beta * pct


@mistake(
    "log_feature_effect", says="That shortcut holds only for small changes. Use the log of 1 + pct / 100."
)
def small_change_shortcut(beta: float, pct: float) -> float:
    return beta * pct / 100


@mistake("log_feature_effect", says="You use a base-10 log. ln is the natural log, np.log.")
def base_ten_log(beta: float, pct: float) -> float:
    return beta * np.log10(1 + pct / 100)


@mistake(
    "log_response_effect",
    says="That shortcut holds only for small changes. y is multiplied by exp(beta * dx).",
)
def weight_as_percent(beta: float, dx: float) -> float:
    return 100 * beta * dx


@mistake("log_response_effect", says="That is the change as a fraction. Multiply by 100 for a percentage.")
def fraction_for_percent(beta: float, dx: float) -> float:
    return np.exp(beta * dx) - 1


@mistake("log_response_effect", says="You multiply one unit's percentage by dx, but percentages compound.")
def not_compounded(beta: float, dx: float) -> float:
    return dx * solution.log_response_effect(beta, 1)


@mistake("log_response_effect", says="That is the new y as a percentage of the old. The change is 100 less.")
def level_for_change(beta: float, dx: float) -> float:
    return 100 * np.exp(beta * dx)


@equality("category_effects")
def same_in_any_order(one: pd.Series, other: pd.Series) -> bool:
    return bool(close_to(other, rtol=1e-6, ordered=False) == one)
