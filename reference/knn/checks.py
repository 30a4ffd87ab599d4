import numpy as np
import pytest

from grader import close_to

from ..inputs import overlapping_classes, redrawn
from . import mistakes, solution


def two_points(rng):
    """The first gap is negative and the largest. The second is positive."""
    a = rng.normal(10, 3, rng.size(3, 8))
    gaps = np.array([-rng.uniform(6, 9), rng.uniform(2, 5), *rng.uniform(-1.5, 1.5, len(a) - 2)])
    return a, a - gaps


@pytest.mark.parametrize("p", [1, 2, 3, 1.5, np.inf])
def test_minkowski_without_weights(student, reference, rng, p):
    """Measures distance for even, odd, fractional and infinite p"""
    a, b = two_points(rng)
    assert student.minkowski(a, b, p) == close_to(reference.minkowski(a, b, p))


@pytest.mark.parametrize("p", [2, 3, np.inf])
def test_minkowski_with_weights(student, reference, rng, p):
    """Weights the attributes, and discards one of weight 0"""
    a, b = two_points(rng)
    weights = np.array([0, rng.uniform(0.2, 0.8), *rng.uniform(1, 3, len(a) - 2)])
    assert student.minkowski(a, b, p, weights) == close_to(reference.minkowski(a, b, p, weights))


@pytest.mark.weight(3)
@pytest.mark.parametrize(("k", "p"), [(1, ()), (5, ()), (3, (1,)), (3, (np.inf,))])
def test_knn_predict_by_majority(student, reference, rng, k, p):
    """Lets the k nearest rows vote, under each norm and by default under p = 2"""

    # With random labels, any change of neighbours soon changes a vote.
    def draw():
        X = rng.normal(0, 1, (rng.size(6, 30), 4))
        y = rng.permutation(np.resize([3, 8], len(X)))
        return X, y, rng.normal(0, 1, (rng.size(4, 200), 4)), k, *p

    def shows_the_norm(*arguments):
        return not p or (solution.knn_predict(*arguments) != mistakes.p_ignored(*arguments)).any()

    arguments = redrawn(draw, shows_the_norm)
    assert student.knn_predict(*arguments) == close_to(reference.knn_predict(*arguments))


def test_knn_predict_with_tied_votes(student, rng):
    """Gives a tied vote to the smallest of the tied labels"""
    X = (np.arange(5) + rng.uniform(0, 0.5, 5))[:, None]
    y = rng.integers(0, 5) + np.array([8, 3, 3, 8, 0])
    assert student.knn_predict(X, y, X[:1] - 1, 5) == close_to([y[1]])


@pytest.mark.parametrize("k", [1, 3])
def test_knn_predict_with_tied_distances(student, reference, rng, k):
    """Takes equally distant rows in row order"""
    X = rng.integers(0, 4, (rng.size(8, 50), 2)).astype(float)
    y = rng.permutation(np.resize([0, 1], len(X)))
    queries = rng.integers(0, 8, (rng.size(4, 80), 2)) / 2
    assert student.knn_predict(X, y, queries, k) == close_to(reference.knn_predict(X, y, queries, k))


@pytest.mark.parametrize("k", [1, 2, 3, 5])
def test_loo_accuracy_on_overlapping_classes(student, reference, rng, k):
    """Classifies each row by the others"""
    X, y = overlapping_classes(rng, 7, 40)
    assert student.loo_accuracy(X, y, k) == close_to(reference.loo_accuracy(X, y, k))


def test_loo_accuracy_with_twin_rows(student, rng):
    """Counts an identical row as a neighbour"""
    # Each row's neighbour is its twin, which has the same label in the first pair alone.
    pairs = rng.size(3, 12)
    X = np.repeat(rng.normal(0, 5, (pairs, 2)), 2, axis=0)
    y = np.resize([0, 1], 2 * pairs)
    y[0] = 1
    assert student.loo_accuracy(X, y, 1) == close_to(1 / pairs)


def test_loo_accuracy_with_tied_distances(student, rng):
    """Takes equally distant rows in row order"""
    # All rows at one place are equally near. Its first two share a label that the rest lack, so in row
    # order only those two are classified correctly.
    places, copies = rng.size(2, 4), rng.size(3, 12)
    place = rng.permutation(np.repeat(np.arange(places), copies))
    y = np.array([int(np.sum(place[:row] == place[row]) < 2) for row in range(len(place))])
    X = rng.normal(0, 5, (places, 2))[place]
    assert student.loo_accuracy(X, y, 1) == close_to(2 / copies)


def groups_with_a_stray(rng, size):
    """Two groups far apart. One holds a row with the other's label, which only k = 1 is misled by."""
    x = np.concatenate([np.arange(size + 1), 100 + np.arange(size)]) + rng.uniform(0, 0.2, 2 * size + 1)
    x[0] += 0.5  # The stray is now the nearest neighbour of the next row.
    y = np.array([1] + [0] * size + [1] * size)
    order = rng.permutation(len(y))
    return x[order, None], y[order]


@pytest.mark.weight(2)
def test_best_k_between_two_extremes(student, rng):
    """Prefers a k that is neither too small nor too large"""
    size = rng.size(4, 9)
    assert student.best_k(*groups_with_a_stray(rng, size), [1, 2 * size, 3, 2 * size - 1]) == close_to(3)


def test_best_k_with_a_tie(student, rng):
    """Takes the smallest of equally accurate values"""
    assert student.best_k(*groups_with_a_stray(rng, rng.size(6, 9)), [7, 5, 1, 9]) == close_to(5)


@pytest.mark.parametrize("ks", [[1, 3, 5, 7], [2, 4, 9]])
def test_best_k_on_overlapping_classes(student, reference, rng, ks):
    """Picks the most accurate k when the classes overlap"""
    X, y = overlapping_classes(rng, 10, 24)
    assert student.best_k(X, y, ks) == close_to(reference.best_k(X, y, ks))


@pytest.mark.weight(0.25)
def test_best_k_leaves_its_arguments_alone(student, rng):
    """Leaves its arguments unchanged"""
    assert not student.best_k.changes_arguments(*groups_with_a_stray(rng, rng.size(4, 9)), [5, 1, 3])
