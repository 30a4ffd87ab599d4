r"""Optimisation

An optimisation model has **variables** to choose, **constraints** that a **feasible** choice meets,
and an **objective**. From easiest to hardest, as a rule:

- **Linear**: maximise $c \cdot x$ with $Ax \le b$. If the region is bounded, an optimum lies at a
  **vertex**, where the boundaries of constraints meet.
- **Convex quadratic**: minimise $x^T Q x / 2 + c \cdot x$, where $Q$ has no negative eigenvalue.
  With equalities $Ax = b$, solve $Qx + A^T \lambda = -c$ and $Ax = b$ together, for $x$ and
  $\lambda$.
- **Convex**: minimise a convex objective over a feasible set that is *also* convex. Then every
  local optimum is global.
- **Integer**: some variables are whole, or 0 and 1. **Branch and bound** solves these exactly,
  though perhaps slowly.
- **General non-convex**: a local optimum may be all that can be found.

**Newton's method** repeats $x \leftarrow x - H^{-1} g$, with the gradient $g$ and the Hessian $H$
of second derivatives. Full steps can diverge, even on a convex function.

Among **scenarios**, a **robust** plan is judged by its worst. **Stochastic** optimisation weights
them by probability.

The usual trap is to round the relaxation, or to pick items greedily. The result can be infeasible,
or far from the best.
"""

from collections.abc import Callable
from itertools import combinations, product

import numpy as np

from grader import task


@task(
    points=3,
    forbid=["scipy.optimize.linprog", "scipy.optimize.milp"],
    hints=[
        "Write x >= 0 as two more rows of A and b.",
        "Each pair of boundaries that are not parallel meets at one point: solve a 2 by 2 system.",
        "Keep the points that meet every constraint, allowing 1e-9 for rounding, and take the best.",
        "In the example the boundaries meet at (0, 0), (6, 0), (0, 5), (2.25, 3.75), (9, 0) and (0, 6). The "
        "last two break a constraint. The first four score 0, 30, 40 and 41.25.",
    ],
)
def solve_lp_2d(c: np.ndarray, A: np.ndarray, b: np.ndarray) -> np.ndarray | None:
    """A point x, of two variables, that maximises c @ x with A @ x <= b and x >= 0. None if there is none.

    The feasible region is bounded, but need not hold the origin, and boundaries may be parallel. Any
    optimal point passes; constraints and objective are checked to 1e-6. Rounding can put a vertex just
    outside its own boundaries, so allow a little slack when you test one.

    >>> solve_lp_2d(np.array([5.0, 8.0]), np.array([[1.0, 1.0], [5.0, 9.0]]), np.array([6.0, 45.0]))
    array([2.25, 3.75])
    """
    A, b = np.vstack([A, -np.eye(2)]), np.append(b, [0, 0])
    pairs = map(list, combinations(range(len(b)), 2))
    corners = [np.linalg.solve(A[pair], b[pair]) for pair in pairs if np.linalg.matrix_rank(A[pair]) == 2]
    feasible = [x for x in corners if np.all(A @ x <= b + 1e-9)]
    return max(feasible, key=lambda x: c @ x, default=None)


@task(
    points=2,
    hints=[
        "There are few enough vectors to try them all.",
        "itertools.product([0, 1], repeat=n) lists them.",
        "In the example the vectors within the limit of 6 are (0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1) "
        "and (0, 1, 1). They score 0, 7, 5, 5 and 10.",
    ],
)
def solve_binary(c: np.ndarray, A: np.ndarray, b: np.ndarray) -> np.ndarray:
    """A vector x of 0s and 1s that maximises c @ x with A @ x <= b. Any optimal vector passes.

    The arrays hold integers, some of which may be negative. There are at most 15 variables, and at
    least one vector is feasible.

    >>> solve_binary(np.array([7, 5, 5]), np.array([[4, 3, 3]]), np.array([6]))
    array([0, 1, 1])
    """
    vectors = np.array(list(product([0, 1], repeat=len(c))))
    feasible = vectors[np.all(vectors @ A.T <= b, axis=1)]
    return feasible[np.argmax(feasible @ c)]


@task(
    points=2,
    hints=[
        "np.linalg.eigvalsh gives the eigenvalues of a symmetric matrix.",
        "Stack the lesson's two equations into one system with np.block. x is the first part of its solution.",
        "In the example both eigenvalues are 1. The system has the rows (1, 0, 1), (0, 1, 1) and (1, 1, 0), "
        "and the right side (0, -2, 4). Its solution is (3, 1, -3): x, and then the multiplier.",
    ],
)
def solve_qp(Q: np.ndarray, c: np.ndarray, A: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The x that minimises x @ Q @ x / 2 + c @ x with A @ x = b. A has one or more independent rows.

    Q is symmetric. Raise ValueError unless it is positive definite: all of its eigenvalues above 0.
    Constraints and objective are checked to 1e-4.

    >>> np.round(solve_qp(np.eye(2), np.array([0.0, 2.0]), np.array([[1.0, 1.0]]), np.array([4.0])), 2)
    array([3.0, 1.0])
    """
    if np.linalg.eigvalsh(Q).min() <= 0:
        raise ValueError("Q is not positive definite")
    system = np.block([[Q, A.T], [A, np.zeros((len(b), len(b)))]])
    return np.linalg.solve(system, np.append(-c, b))[: len(c)]


@task(
    points=2,
    hints=[
        "Evaluate grad and hess anew at each iterate.",
        "The step is np.linalg.solve(hess(x), grad(x)).",
        "In the example the gradient at 9 is 2916 and the Hessian 972, so the step takes off 3. At 6 they "
        "are 864 and 432, so it takes off 2.",
    ],
)
def newton_minimize(
    grad: Callable[[np.ndarray], np.ndarray],
    hess: Callable[[np.ndarray], np.ndarray],
    x0: np.ndarray,
    steps: int,
) -> np.ndarray:
    """The iterates of Newton's method: an array with steps + 1 rows, of which x0 is the first.

    x0 is a 1-D float array. At such a point, grad gives the gradient and hess the Hessian matrix. Take
    full steps, and all of them, whether they converge or not.

    >>> newton_minimize(lambda x: 4 * x**3, lambda x: np.diag(12 * x**2), np.array([9.0]), 2)
    array([[9.0], [6.0], [4.0]])
    """
    path = [x0]
    for _ in range(steps):
        x = path[-1]
        path.append(x - np.linalg.solve(hess(x), grad(x)))
    return np.array(path)


@task(
    points=1,
    hints=[
        "Reduce each row to one number, then take the least.",
        "inf carries through both sums and maxima.",
        "In the example the expected costs are inf, 0.9 * 2 + 0.1 * 9 = 2.7 and 0.9 * 5 + 0.1 * 6 = 5.1, so "
        "plan 1 wins. The worst costs are inf, 9 and 6, so the other rule would choose plan 2.",
    ],
)
def choose_plan(costs: np.ndarray, probs: np.ndarray, rule: str) -> int:
    """The index of the plan with the least expected cost (rule "expected") or worst cost (rule "worst").

    costs has a row per plan and a column per scenario, and probs gives each scenario's probability,
    which is above 0. A cost of inf means that the plan is infeasible there, which rules it out. At least
    one plan is feasible everywhere, and no two such plans tie.

    >>> choose_plan(np.array([[1.0, np.inf], [2.0, 9.0], [5.0, 6.0]]), np.array([0.9, 0.1]), "expected")
    1
    """
    return int(np.argmin(costs @ probs if rule == "expected" else costs.max(axis=1)))
