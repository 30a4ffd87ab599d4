r"""Optimisation

An optimisation model has **variables** to choose, **constraints** that a **feasible** choice meets,
and an **objective**. Fitting is optimisation too: there the data are constants, and the
coefficients are the variables. From easiest to hardest, as a rule:

- **Linear**: maximise $c \cdot x$ with $Ax \le b$. If the region is bounded, an optimum lies at a
  **vertex**, where the boundaries of constraints meet.
- **Convex quadratic**: minimise $x^T Q x / 2 + c \cdot x$, where $Q$ has no negative eigenvalue.
  With equalities $Ax = b$, solve $Qx + A^T \lambda = -c$ and $Ax = b$ together, for $x$ and
  $\lambda$.
- **Convex**: minimise a convex objective over a feasible set that is *also* convex. Then every
  local optimum is global.
- **Integer**: some variables are whole, or 0 and 1; $x_1 + x_2 \le 1$ says "at most one". Bounded
  ones can be solved exactly, but they are NP-hard. **Branch and bound** is the remedy: split the
  problem, and discard each part whose linear **relaxation** cannot beat the best answer so far.
- **General non-convex**: a local optimum may be all that can be found.

Iterative methods repeat two choices: an **improving direction** and a **step size**. **Newton's
method** takes both from the gradient $g$ and the Hessian $H$ of second derivatives:
$x \leftarrow x - H^{-1} g$. It is fast near the optimum, but full steps can diverge even on a
convex function, so solvers shorten them by a line search.

When the data are uncertain, add a **safety margin** to the constraints, or list **scenarios**. A
**robust** plan works in every scenario, and is judged by its worst. **Stochastic** optimisation
weights the scenarios by probability, which is another criterion, often with another winner.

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
    hints=["Evaluate grad and hess anew at each iterate.", "The step is np.linalg.solve(hess(x), grad(x))."],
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
