r"""Game theory

In a **simultaneous** game one player picks a row and the other a column, and two matrices give
their payoffs. A **Nash equilibrium** is a pair of **best responses**: neither gains by changing
alone. A strategy is **strictly dominated** if another pays more whatever the opponent does. In the
**prisoner's dilemma** cooperating is dominated, so both defect, and both do worse than they could.

A **pure** strategy is one choice, and a **mixed** one draws it at random. In a **zero-sum** game
the column player loses what the row player wins. If the largest row minimum equals the smallest
column maximum, that entry is a **saddle point**, and its row is optimal. Otherwise, with rows
$(a, b)$ and $(c, d)$, mix so that both columns pay the same: play the first row with probability

$$p = \frac{d - c}{a - b - c + d}$$

The payoff that the best mix guarantees is the **value** of the game.

In a **sequential** game, work backwards from the last mover's best reply.

In a **second-price auction** the highest sealed bid wins, and pays the second-highest. Your bid
decides whether you win but not what you pay, so bidding your true value is never worse than any
other bid. In a first-price auction you pay your bid, and should bid less.

The usual trap is to take an equilibrium for the best joint outcome. It is only a stable one, and a
game may have several, or none in pure strategies.
"""

import numpy as np

from grader import task


@task(
    points=3,
    hints=[
        "The row player can only move up or down, and the column player only left or right.",
        "Mark the maxima of each column of A and of each row of B. argmax would miss ties.",
        "In the example the columns of A are highest at (1, 0) and (1, 1). The rows of B are highest at (0, "
        "1) and (1, 1). Only (1, 1) is in both lists.",
    ],
)
def pure_nash(A: np.ndarray, B: np.ndarray) -> set[tuple[int, int]]:
    """The set of pure Nash equilibria, each as (row, column). It may be empty.

    A holds the row player's payoffs and B the column player's, both indexed [row, column]. Higher is
    better, and a choice that ties for the best is a best response too.

    >>> pure_nash(np.array([[3, 0], [5, 1]]), np.array([[3, 5], [0, 1]]))
    {(1, 1)}
    """
    row_is_best, column_is_best = np.equal(A, A.max(axis=0)), np.equal(B, B.max(axis=1, keepdims=True))
    return {(row, column) for row, column in np.argwhere(row_is_best & column_is_best).tolist()}


@task(
    points=2,
    hints=[
        "Compare each row with every other.",
        "One single row must be higher in all the columns.",
        "In the example row 1 beats row 0, as 5 > 3 and 1 > 0. It does not beat row 2 strictly, since they "
        "tie at 5. No row beats row 1.",
    ],
)
def dominated_rows(A: np.ndarray) -> list[int]:
    """The indices, in any order, of the rows that some one other row beats strictly in every column.

    A holds the row player's payoffs. List each such row once. Do not remove rows and look again.

    >>> sorted(dominated_rows(np.array([[3, 0], [5, 1], [5, 0]])))
    [0]
    """
    return [index for index, row in enumerate(A) if np.any(np.all(row < A, axis=1))]


@task(
    points=3,
    hints=[
        "Look for a saddle point first: the formula holds only when there is none.",
        "The value is what your mix earns against the column that is worse for you.",
        "In the example the largest row minimum is 2 and the smallest column maximum 3, so there is no "
        "saddle. Then p = (3 - 2) / (4 - 1 - 2 + 3) = 0.25, and the first column pays 0.25 * 4 + 0.75 * 2 = "
        "2.5.",
    ],
)
def solve_zero_sum_2x2(A: np.ndarray) -> tuple[np.ndarray, float]:
    """(mix, value) for the 2 by 2 zero-sum game in which the row player wins A[row, column].

    mix holds the probabilities of the two rows. Any mix that guarantees the value passes, and both are
    checked to 1e-6. The game may have a saddle point, and equal entries.

    >>> solve_zero_sum_2x2(np.array([[4, 1], [2, 3]]))
    (array([0.25, 0.75]), 2.5)
    """
    floors = A.min(axis=1)
    if floors.max() == A.max(axis=0).min():
        return np.eye(2)[floors.argmax()], floors.max()
    (a, b), (c, d) = A
    p = (d - c) / (a - b - c + d)
    return np.array([p, 1 - p]), p * a + (1 - p) * c


@task(
    points=1,
    hints=[
        "The winner and the price come from different bids.",
        "Sort the bids, keeping any duplicates.",
        "In the example the highest bid is 75, at index 1. The others are 40 and 60, so the price is 60.",
    ],
)
def second_price_auction(bids: np.ndarray) -> tuple[int, float]:
    """(index of the winner, price), from an array of two or more sealed bids.

    The price is the highest of the other bids. If the top bids tie, the first of them wins.

    >>> second_price_auction(np.array([40.0, 75.0, 60.0]))
    (1, 60.0)
    """
    return int(bids.argmax()), np.sort(bids)[-2]
