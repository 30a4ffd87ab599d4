import numpy as np
import pytest

from grader import close_to, same_partition

from ..inputs import blobs


def scattered(rng):
    """Points and centres in general position. Every centre has a point beside it."""
    centers = rng.normal(0, 5, (rng.size(2, 5), rng.size(2, 4)))
    others = rng.normal(0, 5, (rng.size(3, 50), centers.shape[1]))
    return rng.permutation(np.vstack([centers + rng.normal(0, 0.2, centers.shape), others])), centers


def rectangle(rng):
    """Four corners, and the within sums of splitting them across the long side and along it.

    For k = 2, a third of all starts lead to the worse split.
    """
    height = rng.integers(2, 30)
    width = 2 * height + rng.integers(0, 2)
    corners = np.array([[0, 0], [0, height], [width, 0], [width, height]]) + rng.integers(0, 50, 2)
    return rng.permutation(corners).astype(float), float(height**2), float(width**2)


def assert_clusters_alike(student, reference, X, init):
    centers, labels = student.kmeans(X, init)
    right_centers, right_labels = reference.kmeans(X, init)
    assert centers == close_to(right_centers, ordered=False)
    assert labels == same_partition(right_labels)
    own_centers = np.asarray(centers)[np.asarray(labels).astype(int)]
    assert own_centers == close_to(right_centers[right_labels]), (
        "Each label must be the row of its own centre."
    )


@pytest.mark.weight(2)
def test_assign_scattered_points(student, reference, rng):
    """Finds the nearest centre by straight-line distance"""
    X, centers = scattered(rng)
    assert student.assign(X, centers) == close_to(reference.assign(X, centers))


def test_assign_along_a_diagonal(student, rng):
    """Compares a centre on a diagonal with one straight ahead"""
    point, step = rng.integers(-20, 20, 2).astype(float), rng.integers(1, 5)
    # From the point they are 7.07 and 8 steps away; along the axes, 10 and 8.
    centers = point + step * np.array([[8, 0], [-5, 5]])
    assert student.assign(np.array([point, centers[0] + 0.5]), centers) == close_to([1, 0])


def test_assign_with_a_tie(student, rng):
    """Gives a point midway between two centres to the lower index"""
    point, step = rng.integers(-20, 20, 2).astype(float), rng.integers(1, 5, 2)
    centers = point + np.outer([9, 1, -1], step)
    assert student.assign(np.array([point, *centers]), centers) == close_to([1, 0, 1, 2])


@pytest.mark.weight(2)
def test_update_centers_to_the_means(student, reference, rng):
    """Moves each centre to the mean of its points"""
    X, labels = blobs(rng, 3)
    centers = rng.normal(15, 5, (3, 2))
    assert student.update_centers(X, labels, centers) == close_to(
        reference.update_centers(X, labels, centers)
    )


@pytest.mark.parametrize("used", [[0, 2], [0, 1]])
def test_update_centers_with_an_empty_cluster(student, reference, rng, used):
    """Leaves the centre of an empty cluster where it was"""
    X, groups = blobs(rng, 2)
    arguments = X, np.array(used)[groups], rng.normal(15, 5, (3, 2))
    assert student.update_centers(*arguments) == close_to(reference.update_centers(*arguments))


@pytest.mark.weight(0.5)
def test_update_centers_leaves_its_arguments_alone(student, rng):
    """Returns new centres without changing the old ones"""
    assert not student.update_centers.changes_arguments(*blobs(rng, 2), rng.normal(15, 5, (2, 2)))


def test_kmeans_on_scattered_points(student, reference, rng):
    """Reaches the clustering that its start leads to"""
    assert_clusters_alike(student, reference, *scattered(rng))


@pytest.mark.weight(2)
def test_kmeans_from_a_poor_start(student, reference, rng):
    """Goes on for as many rounds as it takes"""
    # The centres start at one end of a long strip, and creep along it.
    # That takes over 50 rounds, and fewer than the 100 at which code may well stop as a safeguard.
    n = 8 if rng.small else 200
    X = np.column_stack([np.arange(n) + rng.uniform(0, 0.5, n), rng.uniform(0, 0.5, n)])
    assert_clusters_alike(student, reference, rng.permutation(X), X[: 2 if rng.small else 8])


def test_kmeans_with_an_empty_cluster(student, reference, rng):
    """Keeps a centre that attracts no points"""
    X, groups = blobs(rng, 2)
    init = np.array([X[groups == 0][0], rng.uniform(200, 300, 2), X[groups == 1][0]])
    assert_clusters_alike(student, reference, X, init)


@pytest.mark.weight(0.5)
def test_kmeans_when_one_centre_takes_every_point(student, reference, rng):
    """Moves the centres even if the first round puts all the points in one cluster"""
    X, _ = blobs(rng, 2)
    assert_clusters_alike(student, reference, X, np.array([X[0], rng.uniform(200, 300, 2)]))


@pytest.mark.weight(0.5)
def test_kmeans_with_a_cluster_that_empties(student, reference, rng):
    """Leaves a centre where it last was when it loses all its points"""
    # The middle centre takes the two inner points and moves between them. Then its neighbours take both.
    X = np.column_stack([[0, 2, 18, 20], rng.uniform(0, 0.5, 4)])
    init, origin = np.array([[-7, 0], [9, 0], [29, 0]]), rng.integers(-20, 20, 2).astype(float)
    assert_clusters_alike(student, reference, rng.permutation(X) + origin, init + origin)


@pytest.mark.parametrize("names", [[0, 1, 2], [5, 0, 2]])
def test_sums_of_squares_of_unequal_clusters(student, reference, rng, names):
    """Splits the total for clusters of unequal size, however they are numbered"""
    groups = rng.permutation([0, 0, 0, 1, 1, 2, *rng.integers(0, 2, rng.size(0, 40))])
    X = rng.normal(4 * groups[:, None], 2, (len(groups), rng.size(2, 4)))
    labels = np.array(names)[groups]
    assert student.sums_of_squares(X, labels) == close_to(reference.sums_of_squares(X, labels))


@pytest.mark.weight(3)
def test_elbow_curve_of_three_groups(student, reference, rng):
    """Finds the least within sum for each k, in the order given"""
    groups = rng.permutation(np.resize([0, 1, 2], 3 * rng.size(2, 4)))
    X = np.array([[0, 0], [10, 3], [30, 0]])[groups] + rng.uniform(0, 2, (len(groups), 2))
    best = [reference.sums_of_squares(X, labels)[0] for labels in (groups, 0 * groups, groups // 2)]
    # At least 2 starts in 9 succeed, so all 60 fail less than once in three million times.
    assert student.elbow_curve(X, [3, 1, 2], 60, rng) == close_to(best, rtol=0.01)


@pytest.mark.weight(2)
def test_elbow_curve_keeps_the_best_restart(student, rng):
    """Escapes a local optimum when given enough restarts"""
    X, best, _ = rectangle(rng)
    for curve in student.elbow_curve.repeat(32, X, [2], 17, rng):
        assert curve == close_to([best], rtol=0.01), "Start each run afresh, and keep the best."


def test_elbow_curve_with_single_runs(student, rng):
    """With one run for each k, the result depends on rng and on nothing else"""
    X, best, worse = rectangle(rng)
    seed = rng.integers(10**6)
    one, again = (student.elbow_curve(X, [2] * 50, 1, np.random.default_rng(seed)) for _ in range(2))
    assert one == close_to(again), "The same seed must give the same curve. Draw only from rng."
    assert np.shape(one) == (50,), "Return one value for each entry of ks, even if entries repeat."
    assert set(np.round(one, 6)) == {best, worse}, (
        f"Runs from random rows end at {best:g} or at {worse:g}, and 50 of them should reach both."
    )


def test_elbow_curve_with_a_cluster_for_each_point(student, rng):
    """Starts from different rows, so that k = n leaves nothing within"""
    X = rng.normal(0, 9, (5, 2))
    for curve in student.elbow_curve.repeat(40, X, [5], 1, rng):
        assert curve == close_to([0.0]), "Draw the starting rows without replacement."
