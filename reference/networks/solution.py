r"""Networks

A network is **nodes** joined by **arcs**.

- **Shortest path** sends one unit from $s$ to $t$ at least cost. Dijkstra's method settles the
  nearest unsettled node, sees whether going through it shortens the way to the others, and repeats.
- **Maximum flow** sends as much as the arcs' capacities allow. Find a path with room to spare, push
  flow along it, and repeat. Each push adds room on the *reverse* arcs, so a later path can undo it.
- **Assignment** matches workers to jobs, one to one, at least total cost.

A **community** is a tightly knit subgroup. Let $a_{ij}$ be the weight between two nodes, $w_i$ a
node's total and $2W$ the sum of the whole matrix. **Modularity** compares the weight inside
communities with what chance would put there:

$$Q = \frac{1}{2W} \sum_{i, j} \left(a_{ij} - \frac{w_i w_j}{2W}\right)$$

The sum covers the whole bracket, over all *ordered* pairs in the same community, $i = j$ included.

The **Louvain** method starts with each node alone. It moves single nodes to a neighbour's community
while that raises $Q$. Then it merges each community into a **super-node**, whose inner weight
becomes a loop, and begins again on the smaller network, until nothing moves.

The usual trap is greed. The cheapest next arc or the cheapest free job can force a dear one later.
"""

from itertools import permutations

import numpy as np

from grader import task


@task(
    points=2,
    forbid=[
        "scipy.sparse.csgraph.dijkstra",
        "scipy.sparse.csgraph.shortest_path",
        "scipy.sparse.csgraph.bellman_ford",
        "scipy.sparse.csgraph.floyd_warshall",
        "scipy.sparse.csgraph.johnson",
    ],
    hints=[
        "Keep the best length found so far to each node, and the path that gave it.",
        "Take the unsettled node with the least length, and try each of its arcs.",
        "In the example, settling node 0 puts node 1 at 2 and node 2 at 9. Node 1 is nearer, and through it "
        "node 2 is at 2 + 3 = 5, by the path 0, 1, 2. Node 2 is settled next, so that is final.",
    ],
)
def shortest_path(W: np.ndarray, s: int, t: int) -> tuple[float, list[int]]:
    """A shortest path from node s to node t, as (length, list of its nodes from s to t). Any one passes.

    W[i, j] is the positive length of the one-way arc from i to j, or inf if there is none, as on the
    diagonal. Give (inf, []) if t cannot be reached, and (0, [s]) if t is s.

    >>> shortest_path(np.array([[np.inf, 2, 9], [np.inf, np.inf, 3], [1, np.inf, np.inf]]), 0, 2)
    (5.0, [0, 1, 2])
    """
    best = {s: (0.0, [s])}
    unsettled = {s}
    while unsettled:
        node = min(unsettled, key=best.__getitem__)
        if node == t:
            return best[t]
        unsettled.remove(node)
        length, path = best[node]
        for other, arc in enumerate(W[node]):
            if length + arc < best.get(other, (np.inf, []))[0]:
                best[other] = length + arc, [*path, other]
                unsettled.add(other)
    return np.inf, []


@task(
    points=3,
    uses=["shortest_path"],
    forbid=["scipy.sparse.csgraph.maximum_flow"],
    hints=[
        "Work on a copy of capacity that holds the room left on each arc.",
        "shortest_path finds a path with room, if you give such arcs length 1 and the rest inf.",
        "Push the least room on the path: take it off each arc, and add it to the reverse arc.",
        "In the example the path 0, 2 takes 1. The path 0, 1, 2 has room for 5 and 3, so it takes 3, and "
        "its reverse arcs gain 3 each. No arc into node 2 has room left, so the flow is 1 + 3.",
    ],
)
def max_flow(capacity: np.ndarray, s: int, t: int) -> float:
    """The greatest flow from node s to a different node t. It is checked to 1e-6.

    capacity[i, j] is the integer capacity of the one-way arc from i to j, or 0 if there is none.

    >>> max_flow(np.array([[0, 5, 1], [0, 0, 3], [0, 0, 0]]), 0, 2)
    4.0
    """
    room, total = capacity.copy(), 0
    while path := shortest_path(np.where(room > 0, 1, np.inf), s, t)[1]:
        tails, heads = path[:-1], path[1:]
        push = room[tails, heads].min()
        room[tails, heads] -= push
        room[heads, tails] += push
        total += push
    return total


@task(
    points=1,
    forbid=["scipy.optimize.linear_sum_assignment"],
    hints=[
        "There are few enough assignments to try them all.",
        "itertools.permutations(range(n)) lists them.",
        "In the example the jobs (0, 1, 2), (0, 2, 1), (1, 0, 2), (1, 2, 0), (2, 0, 1) and (2, 1, 0) cost "
        "19, 13, 20, 7, 27 and 20. The least is 2 + 3 + 2 = 7.",
    ],
)
def best_assignment(cost: np.ndarray) -> list[int]:
    """The job of each worker, in an assignment with the least total cost. Any such assignment passes.

    cost[i, j] is the cost of giving worker i job j. It is square, with at most 7 rows.

    >>> best_assignment(np.array([[1, 2, 9], [9, 9, 3], [2, 9, 9]]))
    [1, 2, 0]
    """
    workers, rows = range(len(cost)), cost.tolist()
    return list(min(permutations(workers), key=lambda jobs: sum(rows[i][jobs[i]] for i in workers)))


@task(
    points=2,
    hints=[
        "2W is A.sum(), and w is A.sum(axis=1).",
        "labels[:, None] == labels marks the pairs to add up.",
        "In the example w is (1, 2, 1) and 2W = 4. The pairs (0, 0), (0, 1), (1, 0), (1, 1) and (2, 2) give "
        "-0.25, 0.5, 0.5, -1 and -0.25. They total -0.5, and -0.5 / 4 = -0.125.",
    ],
)
def modularity(A: np.ndarray, labels: np.ndarray) -> float:
    """The modularity Q of a partition, by the lesson's formula.

    A is a symmetric array of weights, whose diagonal may hold loops; use it as it stands. labels is an
    array with each node's community, as any integers.

    >>> modularity(np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]]), np.array([4, 4, 7]))
    -0.125
    """
    w, total = A.sum(axis=1), A.sum()
    return np.sum((A - np.outer(w, w) / total)[labels[:, None] == labels]) / total


@task(
    points=3,
    uses=["modularity"],
    hints=[
        "For each node, try the label of each neighbour on a copy, and keep it if modularity rises.",
        "One move can open up another, so sweep over the nodes until a whole sweep moves none.",
        "In the example Q starts at -0.252. Node 0 joins node 1, which makes it 0.079. Node 1 would lose by "
        "moving. Node 2 joins node 3, which makes it 0.409. A second sweep finds no move that helps.",
    ],
)
def louvain_pass(A: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Louvain's first phase: the labels after moving single nodes for as long as that raises modularity.

    Start from the given labels. A move puts one node in the community of a neighbour, a node to which
    its weight is above 0. Make moves in any order, but only ones that raise Q, until none raises it by
    more than 1e-9. Communities may have any integer labels. There are at most 15 nodes.

    >>> A = np.array([[0, 5, 0, 0], [5, 0, 1, 0], [0, 1, 0, 5], [0, 0, 5, 0]])
    >>> a, b, c, d = louvain_pass(A, np.arange(4))
    >>> [a == b, b == c, c == d]
    [True, False, True]
    """
    best, improved = modularity(A, labels), True
    while improved:
        improved = False
        for node in range(len(A)):
            for community in np.unique(labels[A[node].nonzero()]):
                moved = labels.copy()
                moved[node] = community
                if (score := modularity(A, moved)) > best:
                    labels, best, improved = moved, score, True
    return labels


@task(
    points=1,
    hints=[
        "Each entry is the sum of one block of A.",
        "With M a 0/1 matrix of node by community, it is M.T @ A @ M.",
        "In the example label 4 comes first, and holds node 2 alone, whose block sums to 0. Label 7 holds "
        "nodes 0 and 1, whose block sums to 3 + 3 = 6. Between the two there is 0 + 1 = 1.",
    ],
)
def aggregate_graph(A: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The weights between super-nodes: a row and a column per community, in increasing order of label.

    Each entry is the sum of A over the rows of one community and the columns of the other. So the
    diagonal counts each inner link twice, and modularity is unchanged.

    >>> aggregate_graph(np.array([[0, 3, 0], [3, 0, 1], [0, 1, 0]]), np.array([7, 7, 4]))
    array([[0, 1], [1, 6]])
    """
    members = (labels[:, None] == np.unique(labels)).astype(int)
    return members.T @ A @ members
