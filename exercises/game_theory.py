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

Replace each `raise NotImplementedError` or `...` with your code, and keep the names. Return results
unrounded, and leave the arguments unchanged. Numbers must agree to about 8 digits unless a task
says otherwise. To see how you are doing, run `grader check`.
"""

import numpy as np


# 3 points
def pure_nash(A: np.ndarray, B: np.ndarray) -> set[tuple[int, int]]:
    """The set of pure Nash equilibria, each as (row, column). It may be empty.

    A holds the row player's payoffs and B the column player's, both indexed [row, column]. Higher is
    better, and a choice that ties for the best is a best response too.

    >>> pure_nash(np.array([[3, 0], [5, 1]]), np.array([[3, 5], [0, 1]]))
    {(1, 1)}
    """
    raise NotImplementedError


# 2 points
def dominated_rows(A: np.ndarray) -> list[int]:
    """The indices, in any order, of the rows that some one other row beats strictly in every column.

    A holds the row player's payoffs. List each such row once. Do not remove rows and look again.

    >>> sorted(dominated_rows(np.array([[3, 0], [5, 1], [5, 0]])))
    [0]
    """
    raise NotImplementedError


# 3 points
def solve_zero_sum_2x2(A: np.ndarray) -> tuple[np.ndarray, float]:
    """(mix, value) for the 2 by 2 zero-sum game in which the row player wins A[row, column].

    mix holds the probabilities of the two rows. Any mix that guarantees the value passes, and both are
    checked to 1e-6. The game may have a saddle point, and equal entries.

    >>> solve_zero_sum_2x2(np.array([[4, 1], [2, 3]]))
    (array([0.25, 0.75]), 2.5)
    """
    raise NotImplementedError


# 1 point
def second_price_auction(bids: np.ndarray) -> tuple[int, float]:
    """(index of the winner, price), from an array of two or more sealed bids.

    The price is the highest of the other bids. If the top bids tie, the first of them wins.

    >>> second_price_auction(np.array([40.0, 75.0, 60.0]))
    (1, 60.0)
    """
    raise NotImplementedError
