import numpy as np
from numpy.random import Generator

from grader.quiz import Choice, Multiple, Numeric, Question, Solver, num, question, require, table

from . import mistakes, solution

solve = Solver(solution, mistakes)

ROWS, COLUMNS = ["Top", "Bottom"], ["Left", "Right"]


def game_table(A: np.ndarray, B: np.ndarray) -> str:
    cells = {name: [f"{A[i, j]}, {B[i, j]}" for i in range(2)] for j, name in enumerate(COLUMNS)}
    return table({"Row": ROWS, **cells})


@question
def find_the_equilibria(rng: Generator) -> Question:
    A, B = (rng.permutation(9)[:4].reshape(2, 2) for _ in range(2))
    stable = solution.pure_nash(A, B)
    require(stable)
    names = {(i, j): f"{ROWS[i]} and {COLUMNS[j]}" for i in range(2) for j in range(2)}
    return Multiple(
        "Each cell shows the row player's payoff, then the column player's. "
        f"Which are Nash equilibria? {game_table(A, B)}",
        answer=[name for cell, name in names.items() if cell in stable],
        wrong=[name for cell, name in names.items() if cell not in stable],
        explanation=f"The best replies to Left and Right are {num([ROWS[i] for i in A.argmax(axis=0)])}. Those to "
        f"Top and Bottom are {num([COLUMNS[j] for j in B.argmax(axis=1)])}. "
        "In an equilibrium each is the best reply to the other.",
    )


@question
def best_mix(rng: Generator) -> Question:
    A = rng.integers([[5, 0], [0, 5]], [[10, 5], [5, 10]])
    (a, b), (c, d) = A
    return Numeric(
        "The table shows what the row player wins in a zero-sum game. With what probability should she play "
        f"Top? {table({'Row': ROWS, 'Left': A[:, 0], 'Right': A[:, 1]})}",
        answer=solve(lambda s: s.solve_zero_sum_2x2(A)[0][0], mistakes.column_players_mix),
        explanation=f"There is no saddle point, so make the columns pay alike: "
        f"${a}p + {c}(1 - p) = {b}p + {d}(1 - p)$.",
    )


@question
def value_at_a_saddle(rng: Generator) -> Question:
    saddle = int(rng.integers(5, 12))
    A = rng.permutation(rng.permutation(saddle + rng.integers([[0, 1], [-5, 4]], [[1, 4], [-1, 9]])), axis=1)
    return Numeric(
        "The table shows what the row player wins in a zero-sum game. What is its value? "
        + table({"Row": ROWS, "Left": A[:, 0], "Right": A[:, 1]}),
        answer=solve(lambda s: s.solve_zero_sum_2x2(A)[1], mistakes.mixed_at_a_saddle),
        explanation=f"The largest row minimum and the smallest column maximum are both {saddle}: a saddle point.",
    )


@question
def moving_first(rng: Generator) -> Question:
    A, B = (rng.permutation(9)[:4].reshape(2, 2) for _ in range(2))
    outcomes = A[range(2), B.argmax(axis=1)]
    return Numeric(
        "Each cell shows the row player's payoff, then the column player's. The row player moves first, and "
        f"the other sees the move. With best play by both, what does the row player get? {game_table(A, B)}",
        answer=outcomes.max(),
        wrong={A.max(): "The column player would not go along with that."},
        explanation=f"Work backwards. After the best reply, Top pays her {outcomes[0]} and Bottom {outcomes[1]}.",
    )


@question
def winners_gain(rng: Generator) -> Question:
    bids = 5 * rng.choice(np.arange(8, 30), 4, replace=False)
    return Numeric(
        f"Four people bid their true values in a second-price auction: {num(bids)}. What does the winner "
        "gain, as value less price?",
        answer=solve(lambda s: bids.max() - s.second_price_auction(bids)[1], mistakes.pays_own_bid),
        explanation=f"The winner values it at {bids.max()}, and pays the next bid, {np.sort(bids)[-2]}.",
    )


@question
def last_offer(rng: Generator) -> Question:
    pie, mine, theirs = 10 * int(rng.integers(10, 20)), int(rng.integers(10, 30)), int(rng.integers(31, 45))
    return Numeric(
        f"A deal would yield {pie} to share. Without it you get {mine} and your partner {theirs}. You make "
        "one final offer, which she takes unless it leaves her worse off. What is the most that you can keep?",
        answer=pie - theirs,
        wrong={
            pie / 2: "Nothing makes the split equal.",
            pie - mine: "It is her outside option that limits you.",
        },
        explanation=f"She accepts {theirs}, her outside option, and no less. The rest beats your own {mine}.",
    )


@question
def prisoners_dilemma() -> Question:
    return Choice(
        "Two firms set prices once, without talking. Each earns 6 if both price high, and 3 if both price "
        "low. If only one prices low, it earns 8 and the other 1. What happens in equilibrium?",
        answer="Both price low",
        wrong={
            "Both price high": "That is better for both, but each gains by undercutting.",
            "Just one prices low": "The other would rather have 3 than 1.",
            "Each tosses a coin": "Pricing high is dominated, so it has no place in a mix.",
        },
        explanation="Low pays more whatever the rival does: 8 against 6, and 3 against 1. It is a prisoner's dilemma.",
    )


@question
def truthful_bidding() -> Question:
    return Choice(
        "A lamp is worth 80 to you. In a second-price auction, what can bidding 70 instead of 80 do?",
        answer="Lose you a purchase that was worth making",
        wrong={
            "Lower the price that you pay when you win": "The price is someone else's bid.",
            "Save you from paying more than it is worth": "A bid of 80 never pays more than 80.",
            "Lead the other bidders to bid less for it": "The bids are sealed.",
        },
        explanation="It matters only if the best other bid is between 70 and 80, and then you forgo a gain.",
    )


@question
def when_it_is_a_game() -> Question:
    return Choice(
        "Which decision most needs game theory, rather than plain optimisation?",
        answer="Which trains to check for fare dodgers",
        wrong={
            "How much salt to stock for the winter": "The weather is uncertain, but it does not react.",
            "Which route is the shortest to a depot": "Distances do not respond to your choice.",
            "When to replace a pump that is wearing": "Wear is random, not strategic.",
        },
        explanation="Dodgers learn any fixed plan and avoid it, so the inspectors need a mixed strategy.",
    )
