import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize

from reference.optimization import solution


def test_the_textbook_lp_has_its_known_optimum():
    assert_allclose(solution.solve_lp_2d(np.array([5, 8]), np.array([[1, 1], [5, 9]]), [6, 45]), [2.25, 3.75])


def test_lps_match_linprog_feasible_or_not():
    rng, seen = np.random.default_rng(0), set()
    for _ in range(25):
        c, A, b = rng.normal(size=2), np.array([[1, 1], *rng.normal(size=(3, 2))]), rng.normal(0.5, 1, 4)
        x, oracle = solution.solve_lp_2d(c, A, b), optimize.linprog(-c, A, b)
        seen.add(oracle.success)
        assert c @ x == pytest.approx(-oracle.fun) if oracle.success else x is None
    assert seen == {True, False}


def test_binary_programs_match_milp():
    rng = np.random.default_rng(0)
    for _ in range(4):
        c, A, b = rng.integers(-5, 20, 10), rng.integers(-2, 9, (3, 10)), rng.integers(5, 20, 3)
        oracle = optimize.milp(-c, integrality=1, bounds=(0, 1), constraints=(A, -np.inf, b))
        assert c @ solution.solve_binary(c, A, b) == pytest.approx(-oracle.fun)


def test_qp_matches_slsqp():
    root, (c, *A) = np.random.default_rng(0).normal(size=(2, 4, 4))
    Q, A, b = root @ root.T + np.eye(4), np.array(A[:2]), np.array([1.0, 2.0])
    equalities = optimize.LinearConstraint(A, b, b)
    oracle = optimize.minimize(
        lambda x: x @ Q @ x / 2 + c @ x, c, method="SLSQP", constraints=equalities, tol=1e-12
    )
    assert_allclose(solution.solve_qp(Q, c, A, b), oracle.x, atol=1e-5)


def test_newton_solves_rosenbrock_and_diverges_on_a_convex_function():
    path = solution.newton_minimize(optimize.rosen_der, optimize.rosen_hess, np.array([-1.2, 1.0]), 7)
    assert_allclose(path[-1], [1, 1])
    path = solution.newton_minimize(
        lambda x: x / np.sqrt(1 + x**2), lambda x: np.diag((1 + x**2) ** -1.5), np.array([1.5]), 3
    )
    assert_allclose(path.ravel(), [1.5, -(1.5**3), 1.5**9, -(1.5**27)])


def test_plans_match_a_table_worked_by_hand():
    # Expected costs: inf, 2.7 and 5.1. Worst costs: inf, 9 and 6.
    costs, probs = np.array([[1, np.inf], [2, 9], [5, 6]]), np.array([0.9, 0.1])
    assert [solution.choose_plan(costs, probs, rule) for rule in ("expected", "worst")] == [1, 2]
