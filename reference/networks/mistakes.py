import numpy as np

from grader import mistake

from . import solution


@mistake("shortest_path", says="Your path runs from t back to s. Reverse it.")
def path_backwards(W: np.ndarray, s: int, t: int) -> tuple[float, list[int]]:
    length, path = solution.shortest_path(W, s, t)
    return length, path[::-1]


@mistake("shortest_path", says="You use arcs in both directions. W[i, j] leads from i to j only.")
def two_way_arcs(W: np.ndarray, s: int, t: int) -> tuple[float, list[int]]:
    return solution.shortest_path(np.minimum(W, W.T), s, t)


@mistake("max_flow", says="You never undo flow. After each push, add that much room to the reverse arcs.")
def no_reverse_arcs(capacity: np.ndarray, s: int, t: int) -> float:
    room, total = capacity.copy(), 0
    while path := solution.shortest_path(np.where(room > 0, 1, np.inf), s, t)[1]:
        push = room[path[:-1], path[1:]].min()
        room[path[:-1], path[1:]] -= push
        total += push
    return total


@mistake("max_flow", says="You look only at the arcs out of s and into t. The bottleneck may lie between.")
def ends_only(capacity: np.ndarray, s: int, t: int) -> float:
    return min(capacity[s].sum(), capacity[:, t].sum())


@mistake("best_assignment", says="Each worker in turn takes the cheapest free job. That can leave dear ones.")
def greedy_jobs(cost: np.ndarray) -> list[int]:
    jobs: list[int] = []
    for row in cost:
        jobs.append(min((job for job in range(len(cost)) if job not in jobs), key=row.__getitem__))
    return jobs


@mistake("best_assignment", says="You list the worker of each job. List the job of each worker.")
def workers_of_jobs(cost: np.ndarray) -> list[int]:
    return solution.best_assignment(cost.T)


@mistake("modularity", says="You divide by W. Both divisions are by 2W, the sum of the whole matrix.")
def w_for_2w(A: np.ndarray, labels: np.ndarray) -> float:
    w, total = A.sum(axis=1), A.sum() / 2
    return np.sum((A - np.outer(w, w) / total)[labels[:, None] == labels]) / total


@mistake("modularity", says="You skip the pairs with i = j. They count, even for a node with no loop.")
def diagonal_skipped(A: np.ndarray, labels: np.ndarray) -> float:
    return solution.modularity(A, labels) - solution.modularity(A, np.arange(len(A)))


@mistake("modularity", says="You sum only the weights. Take off what chance would give, for every pair.")
def weights_only(A: np.ndarray, labels: np.ndarray) -> float:
    return A[labels[:, None] == labels].sum() / A.sum()


@mistake("modularity", says="Your w counts each node's links. It should total their weights.")
def links_counted(A: np.ndarray, labels: np.ndarray) -> float:
    w, total = np.count_nonzero(A, axis=1), A.sum()
    return np.sum((A - np.outer(w, w) / total)[labels[:, None] == labels]) / total


@mistake(
    "louvain_pass", says="You stop after one sweep. Later moves can make earlier nodes want to move again."
)
def one_sweep(A: np.ndarray, labels: np.ndarray) -> np.ndarray:
    labels, w = labels.copy(), A.sum(axis=1)
    for node in range(len(A)):
        surplus = A[node] - w[node] * w / A.sum()
        surplus[node] = 0
        options = [labels[node], *labels[A[node] > 0]]
        labels[node] = options[np.argmax((labels == np.array(options)[:, None]) @ surplus)]
    return labels


@mistake("aggregate_graph", says="You lose the weight inside each community. It goes on the diagonal.")
def self_weights_lost(A: np.ndarray, labels: np.ndarray) -> np.ndarray:
    merged = solution.aggregate_graph(A, labels)
    return merged - np.diag(np.diag(merged))


@mistake(
    "aggregate_graph", says="Your diagonal counts each inner link once. Summing the block counts it twice."
)
def inner_links_once(A: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return (solution.aggregate_graph(A, labels) + self_weights_lost(A, labels)) / 2


@mistake(
    "aggregate_graph", says="Your communities are not in increasing order of label. Sort the labels first."
)
def labels_unsorted(A: np.ndarray, labels: np.ndarray) -> np.ndarray:
    _, first, community = np.unique(labels, return_index=True, return_inverse=True)
    return solution.aggregate_graph(A, first[community])
