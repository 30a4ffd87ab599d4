import numpy as np
import pytest

from grader import close_to


def steps(rng):
    """y steps up with the last column, which has repeated values. One row, at an end of column 0, is far out."""
    n = rng.size(8, 36)
    X = np.column_stack(
        [rng.permutation(n), rng.normal(0, 3, n), rng.permutation(np.resize([1, 2, 5, 6], n))]
    )
    y = rng.normal(10, 1, n) + 6 * (X[:, 2] > 3)
    y[X[:, 0] == rng.choice([0, n - 1])] += 60
    return X, y


def node(value, feature, threshold, left, right):
    children = [child if isinstance(child, dict) else {"value": child} for child in (left, right)]
    return {
        "value": value,
        "feature": feature,
        "threshold": threshold,
        "left": children[0],
        "right": children[1],
    }


def random_tree(rng, depth):
    """Whole thresholds from 2 to 7, on two features. The left side is the deeper."""
    value = rng.normal(20, 5)
    if depth == 0:
        return {"value": value}
    children = random_tree(rng, depth - 1), random_tree(rng, int(rng.integers(depth)))
    return node(value, depth % 2, float(rng.integers(2, 8)), *children)


def values_on_the_way(tree, row, levels):
    """The values of the nodes that a row passes. That of its leaf is repeated."""
    values = []
    for _ in range(levels):
        values.append(tree["value"])
        if tree.get("left"):
            tree = tree["left" if row[int(tree["feature"])] <= tree["threshold"] else "right"]
    return values


def assert_grows_alike(student, reference, X, y, max_depth, min_leaf, min_gain, rows):
    trees = (who.grow_tree(X, y, max_depth, min_leaf, min_gain) for who in (student, reference))
    mine, right = ([values_on_the_way(tree, row, max_depth + 2) for row in rows] for tree in trees)
    assert mine == close_to(right), "These are the values that [row, depth] meets on its way down the tree."


def test_impurity_of_numbers(student, reference, rng):
    """Gives the variance of numbers"""
    y = rng.normal(10, 4, rng.size(3, 30))
    assert student.impurity(y, "variance") == close_to(reference.impurity(y, "variance"))


@pytest.mark.parametrize("classes", [[0, 1], [4, 1, 9], ["oak", "ash", "elm"], [3]])
def test_impurity_of_labels(student, reference, rng, classes):
    """Gives the Gini index of one, two or three classes"""
    y = rng.permutation([*classes, classes[0], *rng.choice(classes, rng.size(2, 30))])
    assert student.impurity(y, "gini") == close_to(reference.impurity(y, "gini"))


@pytest.mark.weight(4)
@pytest.mark.parametrize("min_leaf", [1, 3, "half"])
def test_best_split_among_those_allowed(student, reference, rng, min_leaf):
    """Finds the largest drop in SSE that leaves enough rows on each side"""
    X, y = steps(rng)
    min_leaf = len(y) // 2 if min_leaf == "half" else min_leaf
    feature, threshold, drop = student.best_split(X, y, min_leaf)
    best = reference.best_split(X, y, min_leaf)[2]
    assert feature in range(3), "The feature comes first, as a column index."
    column = X[:, int(feature)]
    left = column <= threshold
    assert min(left.sum(), (~left).sum()) >= min_leaf, "Each side must get at least min_leaf rows."
    middle = (column[left].max() + column[~left].min()) / 2
    assert threshold == close_to(middle), (
        "The threshold lies midway between two neighbouring distinct values."
    )
    achieved = len(y) * y.var() - sum(side.sum() * y[side].var() for side in (left, ~left))
    assert achieved == close_to(best), "Another split lowers the SSE more."
    assert drop == close_to(best), "The split is right, but its drop in SSE is not."


def test_best_split_with_repeated_values(student, reference, rng):
    """Never parts rows that have the same value"""
    X, y = steps(rng)
    X[:, 0], X[:, 1] = rng.integers(1, 9), np.where(X[:, 2] > 3, X[:, 2], 1)
    y = rng.normal(10, 1, len(y)) + 20 * (X[:, 2] > 3)
    assert student.best_split(X[:, :2], y, 1) == close_to(reference.best_split(X[:, :2], y, 1))


def test_best_split_that_gains_nothing(student, rng):
    """Returns an allowed split even when its drop in SSE is 0"""
    low = float(rng.integers(1, 30))
    X, y = low + np.array([[0], [0], [2], [2]]), rng.integers(1, 30) + np.array([0.0, 4, 0, 4])
    assert student.best_split(X, y, 1) == close_to((0, low + 1, 0.0)), (
        "None is only for when no split is allowed."
    )


@pytest.mark.parametrize("reason", ["few rows", "constant columns"])
def test_best_split_when_none_is_allowed(student, rng, reason):
    """Returns None when the rows are too few, or all alike"""
    X, y = steps(rng)
    X, min_leaf = (X, len(y) // 2 + 1) if reason == "few rows" else (X[[0] * len(y)], 1)
    assert student.best_split(X, y, min_leaf) is None, "No split is allowed here, so return None."


@pytest.mark.weight(4)
@pytest.mark.parametrize(
    ("max_depth", "min_leaf", "min_gain"), [(2, 1, 0.0), (4, 3, 0.0), (6, 1, 9.0), (0, 1, 0.0)]
)
def test_grow_tree_until_a_limit(student, reference, rng, max_depth, min_leaf, min_gain):
    """Stops at the depth, the leaf size and the gain, and stores every node's mean"""
    X, y = steps(rng)
    assert_grows_alike(student, reference, X, y, max_depth, min_leaf, min_gain, X)


def test_grow_tree_for_new_rows(student, reference, rng):
    """Puts its thresholds midway between training values"""
    X = 4.0 * rng.permutation(rng.size(4, 12))[:, None]
    assert_grows_alike(student, reference, X, rng.normal(10, 3, len(X)), 2, 1, 0.0, np.vstack([X - 1, X + 1]))


@pytest.mark.parametrize("shortfall", [0.0, 0.5])
def test_grow_tree_at_the_minimum_gain(student, reference, rng, shortfall):
    """Splits only for a drop in SSE that is strictly above min_gain"""
    X, step = np.arange(4.0)[:, None] + rng.uniform(0, 9), 2.0 * rng.integers(1, 9)
    y = rng.integers(1, 30) + np.array([0, 0, step, step])
    assert_grows_alike(student, reference, X, y, 1, 1, step**2 - shortfall, X)


@pytest.mark.weight(2)
@pytest.mark.parametrize("deep", [True, False])
def test_tree_predict_down_to_the_leaves(student, reference, rng, deep):
    """Follows each row to its leaf, also in a tree that is a single leaf"""
    tree, X = random_tree(rng, rng.size(2, 4) if deep else 0), rng.uniform(0, 9, (rng.size(3, 60), 2))
    assert student.tree_predict(tree, X) == close_to(reference.tree_predict(tree, X))


def test_tree_predict_at_a_threshold(student, reference, rng):
    """Sends a row that equals the threshold left"""
    tree = random_tree(rng, 1)
    X = tree["threshold"] + np.array([[1, 0], [-1, 0.5], [1, -0.5]])
    assert student.tree_predict(tree, X) == close_to(reference.tree_predict(tree, X))


@pytest.mark.weight(2)
def test_prune_on_noisy_rows(student, reference, rng):
    """Keeps the splits that help on the validation rows"""
    tree, X = random_tree(rng, rng.size(2, 4)), rng.integers(0, 10, (rng.size(4, 40), 2)).astype(float)
    y = (reference.tree_predict(tree, X) + rng.normal(0, 4, len(X))).round(2)
    assert student.prune(tree, X, y) == close_to(reference.prune(tree, X, y))


@pytest.mark.weight(2)
@pytest.mark.parametrize(
    "offsets",
    [[-2, -2, 2, 2], [-30, 26, -3, 7], [-2, -2, -3, 2], [-2, -2, 2, -1]],
    ids=["good above bad", "good below bad", "one row decides", "one large miss"],
)
def test_prune_from_the_bottom_up(student, reference, rng, offsets):
    """Judges a node by its children as they are after pruning"""
    mean, low = float(rng.integers(40, 90)), float(rng.integers(0, 9))
    left, right = node(mean - 2, 0, low, mean - 30, mean + 26), node(mean + 2, 0, low + 2, mean - 3, mean + 7)
    tree, X, y = node(mean, 0, low + 1, left, right), low + np.arange(4.0)[:, None], mean + np.array(offsets)
    assert student.prune(tree, X, y) == close_to(reference.prune(tree, X, y))


def test_prune_where_no_row_arrives(student, rng):
    """Collapses a split that makes no difference"""
    mean, low = float(rng.integers(40, 90)), float(rng.integers(0, 9))
    tree = node(mean, 0, low, mean - 5, node(mean + 5, 0, low + 2, mean + 1, mean + 9))
    pruned = student.prune(tree, np.array([[low - 1], [low]]), mean - rng.uniform(4, 6, 2))
    assert pruned == close_to(node(mean, 0, low, mean - 5, mean + 5))


def test_prune_at_a_tie(student, rng):
    """Collapses a split whose SSE only equals the node's"""
    mean, low = float(rng.integers(40, 90)), float(rng.integers(0, 9))
    tree, X = node(mean, 0, low, mean - 4, mean + 6), np.array([[low - 1], [low + 1]])
    assert student.prune(tree, X, mean + np.array([-2, 3])) == close_to({"value": mean})


@pytest.mark.weight(0.5)
def test_prune_leaves_the_tree_alone(student, rng):
    """Returns a new tree without changing the old one"""
    # One row cannot reach both branches, so something below the root is always pruned.
    tree = node(rng.normal(20, 5), 0, 4.0, random_tree(rng, 2), random_tree(rng, 1))
    assert not student.prune.changes_arguments(tree, rng.uniform(0, 9, (1, 2)), np.array([tree["value"]]))
