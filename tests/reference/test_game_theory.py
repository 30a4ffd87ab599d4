from itertools import product

import numpy as np
import pytest
from scipy.optimize import linprog

from reference.game_theory import solution

GAMES = np.random.default_rng(0).integers(0, 5, (40, 2, 4, 3))


def test_equilibria_are_the_cells_with_no_profitable_deviation():
    for A, B in GAMES:
        tempted = {
            (i, j)
            for i, j, k, m in product(*map(range, A.shape * 2))
            if A[k, j] > A[i, j] or B[i, m] > B[i, j]
        }
        assert solution.pure_nash(A, B) == set(np.ndindex(A.shape)) - tempted


def test_dominated_rows_match_a_comparison_of_all_pairs():
    for A, _ in GAMES:
        beaten = {i for i, k in product(range(4), repeat=2) if min(A[k] - A[i]) > 0}
        assert solution.dominated_rows(A) == sorted(beaten)


def test_zero_sum_values_match_the_linear_program():
    for A in GAMES[:, 0, :2, :2]:
        oracle = linprog([0, 0, -1], np.column_stack([-A.T, [1, 1]]), [0, 0], [[1, 1, 0]], [1])
        mix, value = solution.solve_zero_sum_2x2(A)
        assert (value, min(mix @ A), sum(abs(mix))) == pytest.approx((-oracle.fun, -oracle.fun, 1))


def test_no_bid_beats_the_true_value_in_the_auction():
    def gain(bid, others):
        winner, price = solution.second_price_auction(np.array([bid, *others]))
        return (3 - price) * (winner == 0)

    for others in product(range(6), repeat=2):
        assert gain(3, others) == max(gain(bid, others) for bid in range(7)) == max(0, 3 - max(others))
