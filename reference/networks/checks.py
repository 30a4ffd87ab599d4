from itertools import pairwise

import numpy as np
import pytest

from grader import close_to, same_partition

from ..inputs import redrawn
from . import mistakes, solution


def roads(rng):
    """(W, s, t). The best way visits many nodes. A direct arc is longer, and the way back is shorter."""
    n = rng.size(5, 12)
    W = np.where(rng.random((n, n)) < 0.3, rng.uniform(9, 30, (n, n)), np.inf)
    way = rng.permutation(n)
    way[1:3] = np.sort(way[1:3])[::-1]  # So that settling the nodes in order of index fails.
    W[way[:-2], way[1:-1]] = rng.uniform(1, 3, n - 2)
    s, t, dead_end = int(way[0]), int(way[-2]), way[-1]
    W[s, t], W[t, s], W[s, dead_end], W[dead_end, t] = 40, 0.5, 0.5, 50
    np.fill_diagonal(W, np.inf)
    return W, s, t


def clusters(rng, count, between=0.0):
    """(A, labels): full clusters in a chain of weak links, and some links at random between them."""
    # Neither first appearance nor a Python set puts these labels in increasing order.
    labels = np.resize([9, 2, 5][:count], count * rng.size(3, 4))
    inside, n = labels[:, None] == labels, len(labels)
    A = rng.uniform(2, 4, (n, n)) * (inside | (rng.random((n, n)) < between))
    A[range(count - 1), range(1, count)] = rng.uniform(0.2, 0.6, count - 1)
    return np.triu(A, 1) + np.triu(A, 1).T, labels


def best_gain(A, labels):
    """The most that moving one node to a neighbour's community adds to modularity."""
    surplus = A - np.outer(A.sum(axis=1), A.sum(axis=1)) / A.sum()
    np.fill_diagonal(surplus, 0)
    pull = surplus @ (labels[:, None] == labels)
    return 2 * (pull - np.diag(pull)[:, None])[A > 0].max() / A.sum()


def assert_settles(student, A, start):
    labels = np.asarray(student.louvain_pass(A, start))
    assert labels.shape == start.shape, "Return one label for each node."
    assert best_gain(A, labels) < 2e-9, "Moving one more node would still raise modularity."
    gained = solution.modularity(A, labels) - solution.modularity(A, start)
    assert gained > 0, "Modularity has not risen. Make only moves that raise it."
    return labels


@pytest.mark.weight(3)
@pytest.mark.parametrize("draw", [0, 1])
def test_shortest_path_through_one_way_arcs(student, reference, rng, draw):
    """Finds a shortest path, and its length"""
    W, s, t = roads(rng)
    length, path = student.shortest_path(W, s, t)
    assert length == close_to(reference.shortest_path(W, s, t)[0])
    assert len(path) and set(path) <= set(range(len(W))), "The path must list the indices of its nodes."
    assert (path[0], path[-1]) == (s, t), "The path must start at s and end at t."
    walked = sum(W[int(tail), int(head)] for tail, head in pairwise(path))
    assert abs(walked - length) < 1e-6, "The length is right, but the arcs of the path do not add up to it."


def test_shortest_path_to_nowhere(student, rng):
    """Handles a node that cannot be reached, and a path from a node to itself"""
    W, s, t = roads(rng)
    W[:, t] = np.inf
    assert student.shortest_path(W, s, t) == close_to((np.inf, []))
    assert student.shortest_path(W, s, s) == close_to((0.0, [s]))


@pytest.mark.weight(2)
def test_max_flow_in_random_networks(student, reference, rng):
    """Finds the greatest flow, and 0 when there is no path"""
    n = rng.size(4, 9)
    capacity = rng.integers(1, 10, (n, n)) * (rng.random((n, n)) < 0.6) * (1 - np.eye(n, dtype=int))
    s, t, via = rng.permutation(n)[:3].tolist()
    capacity[s, t], capacity[s, via] = 1, 9
    assert student.max_flow(capacity, s, t) == close_to(reference.max_flow(capacity, s, t), atol=1e-6)
    capacity[:, t] = 0
    assert student.max_flow(capacity, s, t) == close_to(0, atol=1e-6)


@pytest.mark.weight(3)
@pytest.mark.parametrize("order", [1, -1])
def test_max_flow_that_must_be_rerouted(student, reference, rng, order):
    """Undoes flow on a first path that blocks two better ones"""
    capacity, narrow = np.zeros((8, 8), int), rng.integers(2, 9)
    capacity[[0, 1, 2], [1, 2, 7]] = narrow
    # The ways round are wide, so the flow is less than either end could take.
    capacity[[0, 3, 4, 1, 5, 6], [3, 4, 2, 5, 6, 7]] = narrow + rng.integers(2, 9, 6)
    capacity[2, 1] = 1  # The room to undo a push comes on top of this arc's own.
    arguments = capacity[::order, ::order].copy(), *(0, 7)[::order]
    assert student.max_flow(*arguments) == close_to(reference.max_flow(*arguments), atol=1e-6)


@pytest.mark.weight(0.5)
def test_max_flow_leaves_its_arguments(student, rng):
    """Leaves the capacities unchanged"""
    n = rng.size(3, 6)
    capacity = np.triu(rng.integers(1, 10, (n, n)), 1)
    assert not student.max_flow.changes_arguments(capacity, 0, n - 1)


@pytest.mark.parametrize("draw", [0, 1])
def test_best_assignment_where_greed_fails(student, rng, draw):
    """Finds the cheapest assignment, which greedy choices miss"""
    n = rng.size(3, 6)
    workers, jobs = rng.permutation(n), np.empty(n, int)
    jobs[workers] = np.roll(workers, 1)  # One long cycle, so it differs from the worker of each job.
    cost = rng.integers(40, 60, (n, n))
    cost[range(n), jobs] = rng.integers(5, 9, n)
    cost[0, jobs[1]] = rng.integers(1, 5)
    answer = student.best_assignment(cost)
    assert np.shape(answer) == (n,) and set(answer) == set(range(n)), (
        "List one job per worker, each job once."
    )
    total = cost[range(n), np.asarray(answer, int)].sum()
    assert total == cost[range(n), jobs].sum(), "Another assignment costs less."


@pytest.mark.parametrize("loops", [False, True])
def test_modularity_of_partitions(student, reference, rng, loops):
    """Scores partitions of weighted networks, with and without loops"""
    A, labels = clusters(rng, rng.size(2, 3), 0.2)
    A += loops * np.diag(rng.uniform(1, 5, len(A)))
    labels[0] = labels[1]
    assert student.modularity(A, labels) == close_to(reference.modularity(A, labels))


def test_louvain_pass_from_single_nodes(student, rng):
    """Gathers nodes that start alone, in two networks that do not touch"""
    A, labels = clusters(rng, 3)
    A[0, 1] = A[1, 0] = 0
    found = assert_settles(student, (A / 10).round(3), np.arange(len(labels)))
    assert found[0] != found[1], "Nodes that no path links share a community. Move only to a neighbour's."


def test_louvain_pass_that_takes_several_sweeps(student, rng):
    """Goes on until no move helps"""

    def draw():
        A, labels = clusters(rng, 2, 0.3)
        return A, np.where(rng.random(len(A)) < 0.6, rng.integers(10, 14, len(A)), labels)

    def is_telling(A, start):
        return solution.modularity(A, start) > 0 and best_gain(A, mistakes.one_sweep(A, start)) > 1e-6

    assert_settles(student, *redrawn(draw, is_telling))


def test_louvain_pass_from_a_settled_start(student, rng):
    """Changes nothing when no single move helps"""
    A, labels = clusters(rng, 3)
    labels[labels == 2] = 9
    assert student.louvain_pass(A, labels) == same_partition(labels)


def test_louvain_pass_with_a_small_gain(student, rng):
    """Moves a weakly linked node, though modularity rises only a little"""
    A, labels = clusters(rng, 2)
    A = np.pad(A, (0, 1))
    A[0, -1] = A[-1, 0] = rng.uniform(0.001, 0.002)
    assert_settles(student, A, np.append(labels, 0) + 20)


def test_louvain_pass_with_a_stray_node(student, rng):
    """Moves one node out of the wrong community, where merging the two would not help"""
    A, labels = clusters(rng, 2)
    labels[0] = labels[1]
    assert_settles(student, A, labels)


@pytest.mark.weight(0.25)
def test_louvain_pass_leaves_its_arguments(student, rng):
    """Leaves the starting labels unchanged"""
    A, _ = clusters(rng, 2)
    assert not student.louvain_pass.changes_arguments(A, np.arange(len(A)) + rng.integers(1, 99))


@pytest.mark.parametrize("loops", [False, True])
def test_aggregate_graph_of_communities(student, reference, rng, loops):
    """Sums each block of weights, in order of label"""
    A, labels = clusters(rng, rng.size(2, 3), 0.3)
    A += loops * np.diag(rng.uniform(1, 5, len(A)))
    assert student.aggregate_graph(A, labels) == close_to(reference.aggregate_graph(A, labels))
