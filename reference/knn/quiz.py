import numpy as np
from numpy.random import Generator

from grader.quiz import (
    Choice,
    Match,
    Numeric,
    Question,
    Solver,
    num,
    pick,
    pick_some,
    question,
    require,
    table,
)

from ..datasets import wines
from . import mistakes, solution

solve = Solver(solution, mistakes)


@question
def three_norms(rng: Generator) -> Question:
    a, b = rng.integers(0, 10, (2, 3))
    norms = {1: "1-norm", 2: "2-norm", np.inf: "infinity-norm"}
    p = pick(rng, norms)
    distance = solve(lambda s: s.minkowski(a, b, p))
    method = {1: "their sum", 2: "the root of the sum of their squares", np.inf: "the largest"}[p]
    return Numeric(
        f"Find the {norms[p]} distance between ({num(a)}) and ({num(b)}).",
        answer=distance,
        within=0.01,
        wrong={
            solution.minkowski(a, b, q): f"That is the {name} distance."
            for q, name in norms.items()
            if q != p
        },
        explanation=f"The absolute gaps are {num(np.abs(a - b))}. The {norms[p]} is {method}: {distance}.",
    )


@question
def weighted_distance(rng: Generator) -> Question:
    (a, b), weights = rng.integers(0, 9, (2, 3)), rng.permutation([0, 1, int(rng.integers(2, 6))])
    require((a != b).all())
    distance = solve(lambda s: s.minkowski(a, b, 2, weights))
    return Numeric(
        rf"""
        Find the weighted Euclidean distance $\sqrt{{\sum_j w_j (a_j - b_j)^2}}$.
        {table({"Attribute": [1, 2, 3], "a": a, "b": b, "Weight": weights}, across=True)}
        """,
        answer=distance,
        explanation=f"""
        The weighted squares are {num(weights * (a - b) ** 2)}: a weight of 0 discards its attribute.
        The root of their sum is {distance}.
        """,
    )


@question(points=2)
def classify_on_a_grid(rng: Generator) -> Question:
    query, *points = np.column_stack(np.divmod(rng.choice(49, 8, replace=False), 7))
    X, y, colours = (
        np.array(points),
        rng.permutation([0, 0, 1, 1, 2, 2, int(rng.integers(3))]),
        ["Blue", "Green", "Red"],
    )
    distances = np.abs(X - query).sum(axis=1)
    order = distances.argsort(kind="stable")
    winner = solution.knn_predict(X, y, query[None], 3, 1)[0]
    require(distances[order[2]] < distances[order[3]] and np.sum(y[order[:3]] == winner) >= 2)
    return Choice(
        f"""
        Classify the point ({num(query)}) by its 3 nearest neighbours, using Manhattan (1-norm) distance.
        {table({"x": X[:, 0], "y": X[:, 1], "Class": [colours[label] for label in y]}, across=True)}
        """,
        answer=colours[winner],
        among=colours,
        explanation=f"""
        The distances are {num(distances)}. The three nearest rows vote
        {", ".join(colours[label].lower() for label in y[order[:3]])}.
        """,
    )


@question
def leave_one_out_by_hand(rng: Generator) -> Question:
    x, y = np.cumsum(rng.choice(np.arange(1, 8), 6, replace=False)), rng.integers(0, 2, 6)
    right = solve(lambda s: round(6 * s.loo_accuracy(x[:, None], y, 1)), mistakes.row_votes_for_itself)
    votes = [
        solution.knn_predict(np.delete(x, i)[:, None], np.delete(y, i), x[[i], None], 1)[0] for i in range(6)
    ]
    return Numeric(
        f"""
        With $k = 1$, how many of these six rows does leave-one-out validation classify correctly?
        {table({"x": x, "Label": y}, across=True)}
        """,
        answer=right,
        explanation=f"The nearest *other* rows have the labels {num(votes)}. That makes {right} right.",
    )


@question
def every_row_votes(rng: Generator) -> Question:
    counts = rng.choice(np.arange(10, 60), 3, replace=False)
    accuracy = 100 * counts.max() / counts.sum()
    return Numeric(
        f"""
        Three classes have {num(counts)} training rows. With $k = {counts.sum()}$, what percentage of
        those same rows does k-nearest neighbours classify correctly?
        """,
        answer=accuracy,
        within=0.1,
        unit="%",
        wrong={100: "That happens at $k = 1$, when each row is its own neighbour."},
        explanation=f"Every row votes, so the largest class always wins: {counts.max()} of {counts.sum()} are right.",
    )


@question
def two_wines(rng: Generator) -> Question:
    columns = {"Alcohol": 0, "Ash alkalinity": 3, "Magnesium": 4, "Colour": 9, "Proline": 12}
    names = pick_some(rng, list(columns), 3)
    X = rng.choice(wines()[0], 2, replace=False)[:, [columns[name] for name in names]]
    squares = (X[0] - X[1]) ** 2
    require(squares.max() > 0.9 * squares.sum())
    return Choice(
        f"""
        These are two Italian wines from a real data set. On the raw columns, what decides the Euclidean
        distance between them? {table({"Wine": [1, 2], **dict(zip(names, X.T, strict=True))})}
        """,
        answer=names[squares.argmax()],
        wrong={name: "Compare the gaps, not the ratios." for name in names if name != names[squares.argmax()]}
        | {"All three equally": "Equal weights treat a unit of each alike."},
        explanation=f"""The squared gaps are {num(squares, 4)}. Standardise first, or the column with the largest
            numbers picks the neighbours.""",
    )


@question
def raising_k() -> Question:
    return Choice(
        "On a few thousand noisy rows, $k$ is raised from 1 to 25. What happens to the boundary between the classes?",
        answer="It gets smoother, and depends less on any one row",
        wrong={
            "It gets more jagged, as the model has more parameters": "$k$ counts votes. More votes average noise away.",
            "It stays the same, but takes longer to work out": "The 25 nearest rows often outvote the nearest one.",
            "It bends to classify every training row correctly": "That describes $k = 1$.",
        },
        explanation="A small $k$ overfits and a very large one underfits. Choose it on rows that do not vote.",
    )


@question
def parametric_or_not() -> Question:
    return Match(
        "Which kind of model fits each description?",
        answer={
            "k-nearest neighbours": "Non-parametric",
            "A least-squares line": "Parametric",
            "Its size stays the same however many training rows there are": "Parametric",
            "The better choice for a winding boundary of unknown form, given many rows": "Non-parametric",
        },
        explanation="""
        A parametric model assumes a form with a fixed number of coefficients. A non-parametric one lets the
        data set the form, and grows with it. Having a setting such as $k$ does not make a model parametric.
        """,
    )
