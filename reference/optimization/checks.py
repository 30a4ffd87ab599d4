import numpy as np
import pytest

from grader import close_to

from ..inputs import knapsack_trap, redrawn


def point(answer, size):
    assert answer is not None, "There is a feasible point, so the answer should not be None."
    assert np.shape(answer) == (size,), "Return the point itself: a 1-D array with a value for each variable."
    return np.asarray(answer, float)


def polygon(rng):
    """Two limits that cross in the first quadrant, one parallel to the first, and a floor under x + y."""
    A = np.array([[1, rng.uniform(2, 4)], [rng.uniform(2, 4), 1]])
    b = A @ rng.uniform(3, 6, 2)
    A, b = np.array([*A, 2 * A[0], [-1, -1]]), np.array([*b, 2 * b[0] + 3, -rng.uniform(0.3, 0.9)])
    order = rng.permutation(4)
    return A[order], b[order]


def assert_best_vertex(student, reference, c, A, b):
    x = point(student.solve_lp_2d(c, A, b), 2)
    assert np.all(x >= -1e-6), "Neither variable may be negative."
    assert np.all(A @ x <= b + 1e-6), "The point breaks a constraint."
    assert c @ x >= c @ reference.solve_lp_2d(c, A, b) - 1e-6, "It is feasible, but another point is better."


def assert_best_binary(student, reference, c, A, b):
    x = point(student.solve_binary(c, A, b), len(c))
    assert np.all(np.minimum(abs(x), abs(x - 1)) < 1e-6), "Every entry must be 0 or 1."
    assert np.all(A @ x.round() <= b), "The vector breaks a constraint."
    assert c @ x.round() == c @ reference.solve_binary(c, A, b), (
        "It is feasible, but another vector is better."
    )


def positive_definite(rng, n):
    root = rng.integers(-2, 3, (n, n))
    return root @ root.T + np.diag(rng.uniform(1, 3, n))


@pytest.mark.weight(4)
@pytest.mark.parametrize("signs", [(1, 1), (1, -1), (-1, 1), (-1, -1)])
def test_solve_lp_2d_in_each_direction(student, reference, rng, signs):
    """Finds the best vertex, on an axis or off them"""
    assert_best_vertex(student, reference, rng.uniform(2, 3.5, 2) * signs, *polygon(rng))


def test_solve_lp_2d_despite_rounding(student, reference, rng):
    """Keeps a best vertex that rounding puts just outside its own boundaries"""
    # Which vertices round outwards depends on how they are computed, so it takes many to meet one.
    for _ in range(30):
        assert_best_vertex(student, reference, rng.uniform(2, 3.5, 2), *polygon(rng))


def test_solve_lp_2d_with_no_feasible_point(student, rng):
    """Gives None when the constraints contradict each other"""
    A, b = polygon(rng)
    A, b = np.array([*A, [-1, -2]]), np.append(b, -rng.uniform(40, 60))
    assert student.solve_lp_2d(rng.uniform(1, 5, 2), A, b) is None, "No point is feasible, so return None."


def test_solve_binary_where_greed_fails(student, reference, rng):
    """Beats greedy picks and the rounded relaxation"""
    values, weights, capacity = knapsack_trap(rng)
    assert_best_binary(student, reference, values, weights[None], np.array([capacity]))


def test_solve_binary_with_logical_constraints(student, reference, rng):
    """Meets a budget, an "at most one" and an "at least one" together"""
    n = rng.size(4, 9)
    c, A = rng.integers(2, 20, n), np.zeros((3, n), int)
    c[:2] += 30
    c[2:4] *= -1
    A[0], A[1, :2], A[2, 2:4] = rng.integers(3, 7, n), 1, -1
    order = rng.permutation(n)
    assert_best_binary(student, reference, c[order], A[:, order], np.array([4 * n + 2, 1, -1]))


def test_solve_binary_when_every_choice_costs(student, reference, rng):
    """Finds the best vector when its objective is negative, and all zeros is not feasible"""
    n = rng.size(3, 8)
    c, A = -rng.integers(2, 20, n), -rng.integers(3, 7, (1, n))
    assert_best_binary(student, reference, c, A, np.array([-7]))


@pytest.mark.weight(0.5)
def test_solve_binary_at_the_extremes(student, reference, rng):
    """Takes everything when all of it fits and pays, and nothing when nothing pays"""
    c, A = rng.integers(2, 20, n := rng.size(3, 8)), rng.integers(3, 7, (1, n))
    assert_best_binary(student, reference, c, A, A.sum(axis=1))
    assert_best_binary(student, reference, -c, A, A.sum(axis=1))


@pytest.mark.weight(3)
@pytest.mark.parametrize("rows", [1, 2])
def test_solve_qp_with_equalities(student, reference, rng, rows):
    """Finds the lowest point that meets the constraints"""
    n = rng.size(rows + 1, 5)
    Q = positive_definite(rng, n) / 4
    A = np.hstack([np.eye(rows), rng.integers(1, 3, (rows, n - rows))])
    # A pull along a direction that the constraints leave free, so that c always matters.
    c = rng.uniform(-1, 1, n) + rng.integers(3, 6) * np.append(-A[:, -1], np.eye(n - rows)[-1])
    b = rng.uniform(1, 5, rows)
    x, best = point(student.solve_qp(Q, c, A, b), n), reference.solve_qp(Q, c, A, b)
    assert np.all(abs(A @ x - b) <= 1e-4), "The point does not meet A @ x = b."
    excess = (x @ Q @ x - best @ Q @ best) / 2 + c @ (x - best)
    assert excess <= 1e-4, "It is feasible, but another point has a lower objective."


def test_solve_qp_without_positive_definite_q(student, rng):
    """Raises ValueError when an eigenvalue is negative or 0"""
    saddle = rng.integers(4, 9) - rng.integers(1, 4) * np.eye(3)  # Its entries and determinant are positive.
    for Q in (saddle, np.diag([*rng.uniform(1, 5, 2), 0])):
        with pytest.raises(ValueError):
            student.solve_qp(Q, rng.uniform(-3, 3, 3), np.ones((1, 3)), rng.uniform(1, 5, 1))


def test_newton_minimize_in_several_variables(student, reference, rng):
    """Follows a convex function whose variables interact"""
    n, pull = rng.size(2, 4), int(rng.integers(1, 6))

    def grad(x):
        return np.power(x, 3) + pull * np.sum(x)

    def hess(x):
        return np.diag(3 * np.square(x)) + pull

    grad.__doc__, hess.__doc__ = f"lambda x: x**3 + {pull} * x.sum()", f"lambda x: np.diag(3 * x**2) + {pull}"
    arguments = grad, hess, rng.uniform(2, 6, n), rng.size(2, 4)
    assert student.newton_minimize(*arguments) == close_to(reference.newton_minimize(*arguments))


def test_newton_minimize_when_it_diverges(student, rng):
    """Takes full steps on sqrt(1 + x**2), even though they overshoot"""

    def grad(x):
        """lambda x: x / np.sqrt(1 + x**2)"""
        return x / np.sqrt(1 + np.square(x))

    def hess(x):
        """lambda x: np.diag((1 + x**2) ** -1.5)"""
        return np.diag((1 + np.square(x)) ** -1.5)

    x0 = rng.uniform(1.1, 1.6, 1)
    assert student.newton_minimize(grad, hess, x0, 2) == close_to(np.array([x0, -(x0**3), x0**9]))


def test_newton_minimize_after_it_converges(student, rng):
    """Takes all of the steps, though the first lands on the minimum of a quadratic"""
    lowest = int(rng.integers(1, 9))

    def grad(x):
        return 2 * np.subtract(x, lowest)

    def hess(x):
        """lambda x: 2 * np.eye(2)"""
        return 2 * np.eye(2)

    grad.__doc__ = f"lambda x: 2 * (x - {lowest})"
    x0, steps = rng.uniform(10, 20, 2), rng.size(4, 6)
    expected = np.vstack([x0, np.full((steps, 2), float(lowest))])
    assert student.newton_minimize(grad, hess, x0, steps) == close_to(expected)


@pytest.mark.parametrize("rule", ["expected", "worst"])
def test_choose_plan_by_each_rule(student, reference, rng, rule):
    """Picks the best feasible plan, where the rules disagree"""
    probs = rng.permutation([0.1, 0.2, 0.7])

    def is_telling(costs):
        scores = costs @ probs, costs.max(axis=1), costs.mean(axis=1)
        winners = [score.argmin() for score in scores]
        is_clear = all(np.diff(np.sort(score))[0] > 0.01 for score in scores)
        return is_clear and winners[0] not in winners[1:] and winners[1] != costs.min(axis=1).argmin()

    (costs,) = redrawn(lambda: (rng.uniform(10, 90, (rng.size(3, 7), 3)),), is_telling)
    costs = np.vstack([np.where(probs == 0.1, np.inf, rng.uniform(1, 9, 3)), costs])
    # The winner stands in row 1 for one rule and row 2 for the other, so that no one index always passes.
    order = np.argsort(costs @ probs if rule == "expected" else costs.max(axis=1))
    decoy = costs.mean(axis=1).argmin() if rule == "expected" else order[1]
    # Worst first: in row 1, the infeasible plan makes an index among the feasible ones wrong.
    others = [row for row in order[:0:-1] if row != decoy]
    costs = costs[np.insert([decoy, *others], 1 if rule == "expected" else 2, order[0])]
    assert student.choose_plan(costs, probs, rule) == close_to(reference.choose_plan(costs, probs, rule))
