import numpy as np

from grader import Chart, Layer, equality, mistake, picture

from . import solution

Cells = set[tuple[int, int]]


def _cells(marked: np.ndarray) -> Cells:
    return {(row, column) for row, column in np.argwhere(marked).tolist()}


@mistake(
    "pure_nash", says="You compare the column player's payoffs down a column. That player moves along a row."
)
def wrong_axis(A: np.ndarray, B: np.ndarray) -> Cells:
    return _cells(np.equal(A, A.max(axis=0)) & np.equal(B, B.max(axis=0)))


@mistake(
    "pure_nash",
    says="Your axes are exchanged. The row player compares within a column, the other within a row.",
)
def axes_exchanged(A: np.ndarray, B: np.ndarray) -> Cells:
    return solution.pure_nash(B, A)


@mistake(
    "pure_nash", says="You keep only the first of tied best responses, as argmax does. All of them count."
)
def ties_missed(A: np.ndarray, B: np.ndarray) -> Cells:
    return {
        (row, column) for row, column in enumerate(B.argmax(axis=1).tolist()) if A[:, column].argmax() == row
    }


@mistake(
    "dominated_rows", says="You include rows that tie in some column. Strict dominance needs > in every one."
)
def weakly_dominated(A: np.ndarray) -> list[int]:
    return [i for i, row in enumerate(A) if any(np.all(row <= other) and np.any(row < other) for other in A)]


@mistake("dominated_rows", says="You let a different row win in each column. One row must win in them all.")
def never_the_best(A: np.ndarray) -> list[int]:
    return [index for index, row in enumerate(A) if np.all(row < A.max(axis=0))]


@mistake("dominated_rows", says="You list the rows that beat another. List the ones that are beaten.")
def dominating_rows(A: np.ndarray) -> list[int]:
    return solution.dominated_rows(-A)


@equality("dominated_rows")
def same_rows(one: list[int], other: list[int]) -> bool:
    return sorted(one) == sorted(other)


@mistake("solve_zero_sum_2x2", says="You use the mixing formula at a saddle point. Test for one first.")
def mixed_at_a_saddle(A: np.ndarray) -> tuple[np.ndarray, float]:
    (a, b), (c, d) = A
    p = (d - c) / (a - b - c + d)
    return np.array([p, 1 - p]), p * a + (1 - p) * c


@mistake(
    "solve_zero_sum_2x2", says="Your mix is the column player's. For the rows, make both columns pay alike."
)
def column_players_mix(A: np.ndarray) -> tuple[np.ndarray, float]:
    mix, value = solution.solve_zero_sum_2x2(A)
    return (mix if 0 in mix else mixed_at_a_saddle(A.T)[0]), value


@mistake(
    "solve_zero_sum_2x2",
    says="At a saddle point you go by its column. Play its row: the one with the largest minimum.",
)
def column_of_the_saddle(A: np.ndarray) -> tuple[np.ndarray, float]:
    mix, value = solution.solve_zero_sum_2x2(A)
    return (np.eye(2)[A.max(axis=0).argmin()] if 0 in mix else mix), value


@mistake("second_price_auction", says="Your winner pays the winning bid. The price is the highest other bid.")
def pays_own_bid(bids: np.ndarray) -> tuple[int, float]:
    return int(bids.argmax()), bids.max()


@mistake("second_price_auction", says="You drop duplicate bids. When the top two tie, that bid is the price.")
def duplicates_dropped(bids: np.ndarray) -> tuple[int, float]:
    return int(bids.argmax()), np.unique(bids)[-2]


@mistake(
    "second_price_auction", says="You give a tie to the last of the top bidders. The first of them wins."
)
def last_of_a_tie(bids: np.ndarray) -> tuple[int, float]:
    winner, price = solution.second_price_auction(bids[::-1])
    return len(bids) - 1 - winner, price


@picture("solve_zero_sum_2x2")
def payoff_lines(got: tuple[np.ndarray, float], expected: tuple[np.ndarray, float], A: np.ndarray) -> Chart:
    layers = [
        *(Layer.of("line", [0, 1], A[::-1, column], f"against column {column}") for column in range(2)),
        Layer.of("points", expected[0][:1], [expected[1]], "best"),
        Layer.of("crosses", got[0][:1], [got[1]], "yours"),
    ]
    return Chart(
        "What each mix earns. The best makes the lower line highest", layers, "chance of row 0", "payoff"
    )
