from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from reference.trees import solution

rng = np.random.default_rng(0)
X, X_val = rng.normal(size=(2, 40, 3))
y, y_val = (3 * (rows[:, 1] > 0) + rng.normal(size=40) for rows in (X, X_val))


def test_impurity_and_best_split_match_scikit_learn():
    stump = DecisionTreeRegressor(max_depth=1, min_samples_leaf=4).fit(X, y).tree_
    drop = stump.impurity * stump.n_node_samples @ [1, -1, -1]
    assert solution.impurity(y, "variance") == pytest.approx(stump.impurity[0])
    assert solution.best_split(X, y, 4) == pytest.approx(
        (stump.feature[0], stump.threshold[0], drop), abs=1e-6
    )
    labels = y.round()
    assert solution.impurity(labels, "gini") == pytest.approx(
        DecisionTreeClassifier().fit(X, labels).tree_.impurity[0]
    )


@pytest.mark.parametrize(("depth", "leaf", "gain"), [(2, 1, 0), (9, 5, 0), (9, 1, 2)])
def test_training_predictions_match_scikit_learn(depth, leaf, gain):
    model = DecisionTreeRegressor(max_depth=depth, min_samples_leaf=leaf, min_impurity_decrease=gain / len(y))
    assert_allclose(
        solution.tree_predict(solution.grow_tree(X, y, depth, leaf, gain), X), model.fit(X, y).predict(X)
    )


def prunings(tree):
    yield {"value": tree["value"]}
    if "left" in tree:
        for left, right in product(prunings(tree["left"]), prunings(tree["right"])):
            yield tree | {"left": left, "right": right}


def test_prune_finds_the_smallest_of_the_best_prunings():
    def merit(tree):
        return np.sum((y_val - solution.tree_predict(tree, X_val)) ** 2), str(tree).count("value")

    tree = solution.grow_tree(X, y, 4, 2, 0)
    assert tree != solution.prune(tree, X_val, y_val) == min(prunings(tree), key=merit)
