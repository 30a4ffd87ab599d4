from collections.abc import Callable
from itertools import combinations

import numpy as np

from grader import Chart, Layer, mistake, picture

from . import solution

Derivative = Callable[[np.ndarray], np.ndarray]


@mistake("solve_lp_2d", says="You find the vertex with the least objective. The task is to maximise.")
def minimised(c: np.ndarray, A: np.ndarray, b: np.ndarray) -> np.ndarray | None:
    return solution.solve_lp_2d(-c, A, b)


@mistake("solve_lp_2d", says="You miss the vertices on the axes. x = 0 and y = 0 are boundaries too.")
def axes_forgotten(c: np.ndarray, A: np.ndarray, b: np.ndarray) -> np.ndarray | None:
    pairs = [list(pair) for pair in combinations(range(len(b)), 2)]
    corners = [np.linalg.solve(A[pair], b[pair]) for pair in pairs if abs(np.linalg.det(A[pair])) > 1e-9]
    feasible = [x for x in corners if np.all(A @ x <= b + 1e-9) and np.all(x >= -1e-9)]
    return max(feasible, key=lambda x: c @ x, default=None)


@mistake("solve_binary", says="You take items greedily, by value for weight. That can miss the best set.")
def greedy_ratio(c: np.ndarray, A: np.ndarray, b: np.ndarray) -> np.ndarray:
    x = np.zeros(len(c), int)
    for item in np.argsort(-c / A.sum(axis=0)):
        x[item] = c[item] > 0 and np.all(A @ x + A[:, item] <= b)
    return x


@mistake("solve_binary", says="You round the linear relaxation. That can be infeasible, or not the best.")
def rounded_relaxation(c: np.ndarray, A: np.ndarray, b: np.ndarray) -> np.ndarray:
    from scipy.optimize import linprog

    return linprog(-c, A, b, bounds=(0, 1)).x.round()


@mistake(
    "solve_binary",
    says="You return all zeros when no feasible vector has an objective above 0. That may be infeasible.",
)
def zeros_as_first_best(c: np.ndarray, A: np.ndarray, b: np.ndarray) -> np.ndarray:
    x = solution.solve_binary(c, A, b)
    return x if c @ x > 0 else 0 * x


@mistake("solve_binary", says="You reject vectors that meet a limit exactly. The constraints are <=, not <.")
def limits_never_reached(c: np.ndarray, A: np.ndarray, b: np.ndarray) -> np.ndarray:
    return solution.solve_binary(c, A, b - 1)


@mistake(
    "solve_qp", says="You lose the half: your point minimises x @ Q @ x + c @ x. The gradient is Qx + c."
)
def half_lost(Q: np.ndarray, c: np.ndarray, A: np.ndarray, b: np.ndarray) -> np.ndarray:
    return solution.solve_qp(2 * Q, c, A, b)


@mistake("solve_qp", says="c has the wrong sign. Setting the gradient to 0 puts -c on the right-hand side.")
def sign_of_c(Q: np.ndarray, c: np.ndarray, A: np.ndarray, b: np.ndarray) -> np.ndarray:
    return solution.solve_qp(Q, -c, A, b)


@mistake("newton_minimize", says="You step by the gradient alone. Newton's step also divides by the Hessian.")
def hessian_ignored(grad: Derivative, hess: Derivative, x0: np.ndarray, steps: int) -> np.ndarray:
    return solution.newton_minimize(grad, lambda x: np.eye(len(x)), x0, steps)


@mistake("newton_minimize", says="You leave out the start. x0 is the first row.")
def start_left_out(grad: Derivative, hess: Derivative, x0: np.ndarray, steps: int) -> np.ndarray:
    return solution.newton_minimize(grad, hess, x0, steps)[1:]


@mistake(
    "newton_minimize",
    says="Every row is your last iterate. x -= step alters the array already stored: write x = x - step.",
)
def one_array_repeated(grad: Derivative, hess: Derivative, x0: np.ndarray, steps: int) -> np.ndarray:
    return solution.newton_minimize(grad, hess, x0, steps)[[-1] * (steps + 1)]


@mistake(
    "newton_minimize", says="You use the Hessian at x0 for every step. Evaluate it anew at each iterate."
)
def first_hessian_kept(grad: Derivative, hess: Derivative, x0: np.ndarray, steps: int) -> np.ndarray:
    return solution.newton_minimize(grad, lambda x: hess(x0), x0, steps)


@mistake(
    "choose_plan", says="You treat the scenarios as equally likely. Weight each cost by its probability."
)
def scenarios_unweighted(costs: np.ndarray, probs: np.ndarray, rule: str) -> int:
    return solution.choose_plan(costs, np.ones(len(probs)), rule)


@picture("solve_lp_2d")
def both_points(got: np.ndarray, expected: np.ndarray, c: np.ndarray, A: np.ndarray, b: np.ndarray) -> Chart:
    turn = np.linspace(0, 2 * np.pi, 73)
    outline = np.array(
        [solution.solve_lp_2d(way, A, b) for way in np.column_stack([np.cos(turn), np.sin(turn)])]
    )
    layers = [
        Layer.of("line", [*outline[:, 0], outline[0, 0]], [*outline[:, 1], outline[0, 1]], "feasible region"),
        Layer.of("points", expected[:1], expected[1:], "best"),
        Layer.of("crosses", got[:1], got[1:], "yours"),
    ]
    return Chart("The feasible region, with your point and the best one", layers, "x[0]", "x[1]")
