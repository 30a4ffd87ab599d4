import numpy as np
from numpy.random import Generator

from grader.quiz import (
    Choice,
    Match,
    Numeric,
    Question,
    Solver,
    TrueFalse,
    code,
    num,
    question,
    require,
    table,
)

from ..datasets import irises
from . import mistakes, solution

solve = Solver(solution, mistakes)


def _petals() -> tuple[np.ndarray, np.ndarray]:
    """Petal lengths and species."""
    X, species = irises()
    return X[:, 2], species


@question
def trace_a_row(rng: Generator) -> Question:
    area, young, old = 10 * int(rng.integers(6, 12)), int(rng.integers(5, 15)), int(rng.integers(20, 40))
    prices = 10 * np.sort(rng.choice(np.arange(12, 60), 4, replace=False))[[1, 0, 3, 2]]
    leaves = [{"value": price} for price in prices]
    left = {"feature": 1, "threshold": young, "left": leaves[0], "right": leaves[1]}
    right = {"feature": 1, "threshold": old, "left": leaves[2], "right": leaves[3]}
    tree = {"feature": 0, "threshold": area, "left": left, "right": right}
    row = np.array([area + rng.choice([-20, 0, 15]), rng.choice([young, young + 3, old, old + 5])])
    rules = f"""
        if area <= {area}:
            price = {prices[0]} if age <= {young} else {prices[1]}
        else:
            price = {prices[2]} if age <= {old} else {prices[3]}
    """
    return Numeric(
        f"What does this tree predict for a flat with area {row[0]} and age {row[1]}? {code(rules)}",
        answer=solution.tree_predict(tree, row[None])[0],
        explanation=f"""
        The area is {"at most" if row[0] <= area else "above"} {area}, so the age is compared with
        {young if row[0] <= area else old}. A value equal to a threshold passes the test.
        """,
    )


@question(points=2)
def gain_of_a_split(rng: Generator) -> Question:
    low, gap, (a, b, c) = rng.integers(4, 12), 5 * rng.integers(1, 3), rng.integers(1, 4, 3)
    left, right = low + np.array([-a, a]), low + gap + np.array([-b, b - c, c])
    y = np.concatenate([left, right])
    X = np.array([[0], [0], [1], [1], [1]])
    drop = solve(lambda s: s.best_split(X, y, 1)[2], mistakes.sides_not_weighted, mistakes.drop_in_variance)
    return Numeric(
        f"A split sends the responses {num(left)} left, and {num(right)} right. By how much does it lower the SSE?",
        answer=drop,
        explanation=f"""
        About the overall mean, {num(y.mean())}, the SSE is {num(5 * y.var())}. About their own means the sides
        have {num(2 * left.var())} and {num(3 * right.var())}, so the drop is {drop}.
        """,
    )


@question
def gini_of_a_leaf(rng: Generator) -> Question:
    lengths, species = _petals()
    threshold = int(rng.integers(35, 60)) / 10
    leaf = species[lengths <= threshold]
    counts, gini = np.bincount(leaf, minlength=3), solve(lambda s: s.impurity(leaf, "gini"))
    return Numeric(
        f"""
        Of Fisher's irises, these have petals at most {num(threshold)} cm long. Find the Gini index of that leaf.
        {table({"Species": ["setosa", "versicolor", "virginica"], "Flowers": counts}, across=True)}
        """,
        answer=gini,
        explanation=f"The shares are {num(counts / len(leaf))}. One minus the sum of their squares is {gini}.",
    )


@question
def keep_or_prune(rng: Generator) -> Question:
    mean, step = int(rng.integers(10, 30)), int(rng.integers(2, 5))
    sides = np.array([-1, -1, 1, 1])
    y = mean + sides * rng.integers(-2, step + 3, 4)
    as_leaf, as_split = np.sum((y - mean) ** 2), np.sum((y - mean - step * sides) ** 2)
    require(as_leaf != as_split)
    return Choice(
        f"""
        A node has the training mean {mean}, and its two leaves predict {mean - step} (left) and {mean + step}
        (right). Validation rows with responses {num(y[:2])} go left, and {num(y[2:])} go right. By validation
        SSE, what should happen to the split?
        """,
        answer="Keep it" if as_split < as_leaf else "Prune it",
        among=["Keep it", "Prune it"],
        explanation=f"The SSE is {as_split} with the split, and {as_leaf} if the node predicts {mean} for all four.",
    )


@question
def which_tree_overfits(rng: Generator) -> Question:
    leaves = [2, int(rng.integers(6, 12)), int(rng.integers(25, 40)), int(rng.integers(150, 200))]
    training = rng.integers([80, 40, 25, 1], [95, 50, 33, 5])
    validation = training + rng.integers([1, 3, 12, 65], [6, 14, 28, 80])
    require(validation[1] != validation[2])
    return Numeric(
        f"""
        Four trees are grown on 200 rows. How many leaves has the one that you should use?
        {table({"Leaves": leaves, "Training MSE": training, "Validation MSE": validation})}
        """,
        answer=leaves[validation.argmin()],
        wrong={leaves[3]: "With about one row to a leaf it has memorised the noise: it overfits."},
        explanation="A finer partition never fits the training rows worse. Take the least validation error.",
    )


@question(tests="5% of the rows in each leaf is a requirement")
def five_percent_per_leaf() -> Question:
    return TrueFalse(
        "A tree grown on a million rows can be sound although one of its leaves holds only 1% of them.",
        answer=True,
        explanation="""
        Five per cent is a rule of thumb against overfitting. This leaf has 10,000 rows, which is plenty
        for a mean. Held-out error decides whether it earns its place.
        """,
    )


@question
def unused_feature() -> Question:
    return Choice(
        "A tree for house prices splits several times on floor area, and never on the number of rooms. What follows?",
        answer="At each split, another feature did at least as well",
        wrong={
            "The number of rooms is unrelated to the price of a house": "It may just repeat what floor area says.",
            "The rooms column should have been standardised first": "Splits depend only on the order of the values.",
            "A tree cannot split on a feature that holds whole numbers": "It can: 3.5 parts 3 rooms from 4.",
        },
        explanation="Growth is greedy. Drop floor area, and the number of rooms may well take its place.",
    )


@question
def what_a_leaf_holds() -> Question:
    return Match(
        "What should each leaf of the tree hold?",
        answer={
            "Predict which of three plans a customer picks": "The commonest label of its rows",
            "Predict rent, which is about level within each kind of flat": "The mean response of its rows",
            "Predict spending, which rises with income at another rate in each age group": "A regression on its rows",
        },
        wrong=["The threshold of its last split"],
        explanation="CART serves classes and numbers. Where a trend remains in the leaves, give each a model.",
    )
