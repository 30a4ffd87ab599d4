import networkx as nx
import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from reference.networks import solution

KARATE = nx.karate_club_graph()
A = nx.to_numpy_array(KARATE, weight=None)
CLUBS = np.array([KARATE.nodes[node]["club"] == "Officer" for node in KARATE], int)


def groups(labels):
    return [set(np.flatnonzero(labels == label).tolist()) for label in np.unique(labels)]


@pytest.mark.parametrize("seed", range(6))
def test_paths_and_flows_match_networkx(seed):
    rng = np.random.default_rng(seed)
    arcs = rng.integers(1, 20, (12, 12)) * (rng.random((12, 12)) < 0.45) * (1 - np.eye(12, dtype=int))
    graph = nx.from_numpy_array(arcs, create_using=nx.DiGraph)
    length, path = solution.shortest_path(np.where(arcs, arcs, np.inf), 0, 11)
    assert length == nx.dijkstra_path_length(graph, 0, 11) == nx.path_weight(graph, path, "weight")
    assert solution.max_flow(arcs, 0, 11) == nx.maximum_flow_value(graph, 0, 11, capacity="weight")


def test_assignment_matches_scipy():
    cost = np.random.default_rng(0).random((7, 7))
    assert solution.best_assignment(cost) == linear_sum_assignment(cost)[1].tolist()


def test_modularity_of_the_karate_clubs():
    assert solution.modularity(A, CLUBS) == pytest.approx(0.358235, abs=1e-6)
    assert solution.modularity(nx.to_numpy_array(KARATE), CLUBS) == pytest.approx(0.391438, abs=1e-6)


def test_louvain_on_the_karate_club_nears_the_published_optimum():
    labels = np.unique(solution.louvain_pass(A, np.arange(34)), return_inverse=True)[1]
    first = nx.community.modularity(KARATE, groups(labels), weight=None)
    for node, neighbour in np.argwhere((A > 0) & (labels[:, None] != labels)):
        moved = np.where(np.arange(34) == node, labels[neighbour], labels)
        assert nx.community.modularity(KARATE, groups(moved), weight=None) <= first + 1e-12
    merged = solution.aggregate_graph(A, labels)
    assert solution.modularity(merged, np.arange(len(merged))) == pytest.approx(first)
    final = solution.louvain_pass(merged, np.arange(len(merged)))[labels]
    assert 0.38 < nx.community.modularity(KARATE, groups(final), weight=None) < 0.4197897
