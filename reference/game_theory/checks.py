import numpy as np
import pytest

from grader import close_to

from ..inputs import redrawn
from . import mistakes, solution


def assert_solved(student, reference, A):
    mix, value = student.solve_zero_sum_2x2(A)
    assert np.shape(mix) == (2,), "The mix comes first, and holds a probability for each of the two rows."
    assert min(mix) > -1e-6 and abs(sum(mix) - 1) < 1e-6, (
        "The probabilities must be from 0 to 1, and total 1."
    )
    best = reference.solve_zero_sum_2x2(A)[1]
    assert value == close_to(best, atol=1e-6)
    assert min(np.asarray(mix) @ A) > best - 1e-6, (
        "Against one of the columns, the mix earns less than the value."
    )


@pytest.mark.weight(3)
@pytest.mark.parametrize("ties", [False, True])
def test_pure_nash_of_random_games(student, reference, rng, ties):
    """Finds every equilibrium, with and without tied payoffs"""
    shape = (rng.size(2, 4), 3)

    def draw():
        return tuple(
            rng.integers(0, 4, shape) if ties else rng.permutation(40)[: 3 * shape[0]].reshape(shape) - 9
            for _ in "AB"
        )

    def is_telling(A, B):
        right = solution.pure_nash(A, B)
        slips = [mistakes.ties_missed] if ties else [mistakes.wrong_axis, mistakes.axes_exchanged]
        # With ties, two equilibria share a row and two share a column, so neither player's first choice will do.
        is_shared = all(len({cell[axis] for cell in right}) < len(right) for axis in (0, 1))
        return right and (is_shared or not ties) and all(slip(A, B) != right for slip in slips)

    A, B = redrawn(draw, is_telling)
    assert student.pure_nash(A, B) == close_to(reference.pure_nash(A, B))


def test_pure_nash_when_there_is_none(student, rng):
    """Gives an empty set when one player wants to match and the other does not"""
    n = rng.size(2, 4)
    A = rng.integers(0, 5, (n, n)) + 9 * np.eye(n, dtype=int)
    assert student.pure_nash(A, 20 - A) == close_to(set())


@pytest.mark.weight(3)
@pytest.mark.parametrize("columns", [2, 3])
def test_dominated_rows_of_games(student, reference, rng, columns):
    """Finds strictly dominated rows, and no others"""
    top = rng.integers(20, 30, columns)
    lean = np.eye(columns, dtype=int)[0]
    # Two rows beat the third. The fourth ties with the top one in a column. No one row beats the last.
    rows = [top, top - 1, top - 3, top - 1 + lean, top - 9 + 20 * lean, top - 5 + 9 * lean]
    A = rng.permutation(np.vstack([*rows, rng.integers(5, 21, (rng.size(0, 3), columns))]))
    assert student.dominated_rows(A) == close_to(set(reference.dominated_rows(A)))


def test_dominated_rows_when_there_are_none(student, rng):
    """Gives an empty list when each row is best somewhere"""
    n = rng.size(2, 5)
    assert student.dominated_rows(rng.integers(0, 5, (n, n)) + 9 * np.eye(n, dtype=int)) == close_to(set())


@pytest.mark.parametrize("flip", [1, -1])
def test_solve_zero_sum_2x2_by_mixing(student, reference, rng, flip):
    """Mixes the rows when there is no saddle point"""
    A = rng.integers([[4, -9], [-3, 10]], [[9, -4], [3, 15]])
    A = redrawn(lambda: (A + rng.integers(-1, 2, (2, 2)),), lambda A: A[0, 1] != A[1, 0])[0]
    assert_solved(student, reference, A[:, ::flip].copy())


@pytest.mark.parametrize("flip", [1, -1])
def test_solve_zero_sum_2x2_at_a_saddle(student, reference, rng, flip):
    """Plays one row when there is a saddle point"""
    saddle = rng.integers(2, 30)
    # The other row holds the largest entry, and the mixing formula gives a number just over 1.
    tempting = saddle + rng.integers([[0, 1], [-9, 5]], [[1, 4], [-4, 12]])
    parallel = saddle + np.array([[0, 2], [-3, -1]])  # Here that formula divides by 0.
    repeated = saddle + np.array([[0, 1], [-2, 0]])  # The value stands in the wrong row too.
    dominated = saddle + np.array([[0, 2], [-1, -5]])  # Here it gives 2/3, though one row always wins.
    for A in (tempting, parallel, repeated, dominated, np.full((2, 2), saddle)):
        # The saddle stands on the diagonal and then off it, where its row and its column differ.
        assert_solved(student, reference, A[::flip, ::flip].copy())
        assert_solved(student, reference, A[::flip, ::-flip].copy())


@pytest.mark.weight(2)
def test_second_price_auction_with_distinct_bids(student, reference, rng):
    """Charges the highest bidder the second-highest bid"""
    bids = np.roll(10 + rng.uniform(1, 9, rng.size(4, 12)).cumsum(), -1)
    bids[:-1] = rng.permutation(bids[:-1])
    assert student.second_price_auction(bids) == close_to(reference.second_price_auction(bids))


def test_second_price_auction_with_a_tie(student, reference, rng):
    """Gives a tie to the first of the top bidders, at the tied price"""
    bids = rng.uniform(10, 50, rng.size(3, 12))
    bids[rng.choice(len(bids), 2, replace=False)] = rng.uniform(60, 90)
    assert student.second_price_auction(bids) == close_to(reference.second_price_auction(bids))


@pytest.mark.weight(0.5)
def test_second_price_auction_leaves_its_arguments(student, rng):
    """Leaves the bids unchanged"""
    bids = np.sort(rng.uniform(10, 90, rng.size(3, 12)))[::-1].copy()
    bids[:2] = bids[1], bids[0]
    assert not student.second_price_auction.changes_arguments(bids)
