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

Replace each `raise NotImplementedError` or `...` with your code, and keep the names. Return results
unrounded, and leave the arguments unchanged. Numbers must agree to about 8 digits unless a task
says otherwise. To see how you are doing, run `grader check`.
"""

from collections.abc import Callable

import numpy as np


# 3 points
def solve_lp_2d(c: np.ndarray, A: np.ndarray, b: np.ndarray) -> np.ndarray | None:
    """A point x, of two variables, that maximises c @ x with A @ x <= b and x >= 0. None if there is none.

    The feasible region is bounded, but need not hold the origin, and boundaries may be parallel. Any
    optimal point passes; constraints and objective are checked to 1e-6. Rounding can put a vertex just
    outside its own boundaries, so allow a little slack when you test one.

    >>> solve_lp_2d(np.array([5.0, 8.0]), np.array([[1.0, 1.0], [5.0, 9.0]]), np.array([6.0, 45.0]))
    array([2.25, 3.75])

    Work it out yourself: do not call scipy.optimize.linprog, scipy.optimize.milp.
    """
    raise NotImplementedError


# 2 points
def solve_binary(c: np.ndarray, A: np.ndarray, b: np.ndarray) -> np.ndarray:
    """A vector x of 0s and 1s that maximises c @ x with A @ x <= b. Any optimal vector passes.

    The arrays hold integers, some of which may be negative. There are at most 15 variables, and at
    least one vector is feasible.

    >>> solve_binary(np.array([7, 5, 5]), np.array([[4, 3, 3]]), np.array([6]))
    array([0, 1, 1])
    """
    raise NotImplementedError


# 2 points
def solve_qp(Q: np.ndarray, c: np.ndarray, A: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The x that minimises x @ Q @ x / 2 + c @ x with A @ x = b. A has one or more independent rows.

    Q is symmetric. Raise ValueError unless it is positive definite: all of its eigenvalues above 0.
    Constraints and objective are checked to 1e-4.

    >>> np.round(solve_qp(np.eye(2), np.array([0.0, 2.0]), np.array([[1.0, 1.0]]), np.array([4.0])), 2)
    array([3.0, 1.0])
    """
    raise NotImplementedError


# 2 points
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
    raise NotImplementedError


# 1 point
def choose_plan(costs: np.ndarray, probs: np.ndarray, rule: str) -> int:
    """The index of the plan with the least expected cost (rule "expected") or worst cost (rule "worst").

    costs has a row per plan and a column per scenario, and probs gives each scenario's probability,
    which is above 0. A cost of inf means that the plan is infeasible there, which rules it out. At least
    one plan is feasible everywhere, and no two such plans tie.

    >>> choose_plan(np.array([[1.0, np.inf], [2.0, 9.0], [5.0, 6.0]]), np.array([0.9, 0.1]), "expected")
    1
    """
    raise NotImplementedError
