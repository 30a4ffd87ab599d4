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

Replace each `raise NotImplementedError` or `...` with your code, and keep the names. Return results
unrounded, and leave the arguments unchanged. Numbers must agree to about 8 digits unless a task
says otherwise. To see how you are doing, run `grader check`.
"""

import numpy as np


# 2 points
def shortest_path(W: np.ndarray, s: int, t: int) -> tuple[float, list[int]]:
    """A shortest path from node s to node t, as (length, list of its nodes from s to t). Any one passes.

    W[i, j] is the positive length of the one-way arc from i to j, or inf if there is none, as on the
    diagonal. Give (inf, []) if t cannot be reached, and (0, [s]) if t is s.

    >>> shortest_path(np.array([[np.inf, 2, 9], [np.inf, np.inf, 3], [1, np.inf, np.inf]]), 0, 2)
    (5.0, [0, 1, 2])

    Work it out yourself: do not call scipy.sparse.csgraph.dijkstra,
    scipy.sparse.csgraph.shortest_path, scipy.sparse.csgraph.bellman_ford,
    scipy.sparse.csgraph.floyd_warshall, scipy.sparse.csgraph.johnson.
    """
    raise NotImplementedError


# 3 points
def max_flow(capacity: np.ndarray, s: int, t: int) -> float:
    """The greatest flow from node s to a different node t. It is checked to 1e-6.

    capacity[i, j] is the integer capacity of the one-way arc from i to j, or 0 if there is none.

    >>> max_flow(np.array([[0, 5, 1], [0, 0, 3], [0, 0, 0]]), 0, 2)
    4.0

    Work it out yourself: do not call scipy.sparse.csgraph.maximum_flow.
    """
    raise NotImplementedError


# 1 point
def best_assignment(cost: np.ndarray) -> list[int]:
    """The job of each worker, in an assignment with the least total cost. Any such assignment passes.

    cost[i, j] is the cost of giving worker i job j. It is square, with at most 7 rows.

    >>> best_assignment(np.array([[1, 2, 9], [9, 9, 3], [2, 9, 9]]))
    [1, 2, 0]

    Work it out yourself: do not call scipy.optimize.linear_sum_assignment.
    """
    raise NotImplementedError


# 2 points
def modularity(A: np.ndarray, labels: np.ndarray) -> float:
    """The modularity Q of a partition, by the lesson's formula.

    A is a symmetric array of weights, whose diagonal may hold loops; use it as it stands. labels is an
    array with each node's community, as any integers.

    >>> modularity(np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]]), np.array([4, 4, 7]))
    -0.125
    """
    raise NotImplementedError


# 3 points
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
    raise NotImplementedError


# 1 point
def aggregate_graph(A: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The weights between super-nodes: a row and a column per community, in increasing order of label.

    Each entry is the sum of A over the rows of one community and the columns of the other. So the
    diagonal counts each inner link twice, and modularity is unchanged.

    >>> aggregate_graph(np.array([[0, 3, 0], [3, 0, 1], [0, 1, 0]]), np.array([7, 7, 4]))
    array([[0, 1], [1, 6]])
    """
    raise NotImplementedError
