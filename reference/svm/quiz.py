import numpy as np
from numpy.random import Generator

from grader.quiz import (
    Choice,
    Match,
    Multiple,
    Numeric,
    Question,
    Solver,
    num,
    pick,
    question,
    require,
    table,
)

from . import mistakes, solution

solve = Solver(solution, mistakes)


@question
def width_from_weights(rng: Generator) -> Question:
    w = rng.integers(1, 16, 2) * rng.choice([-0.1, 0.1], 2)
    width = solve(lambda s: s.margin_width(w))
    return Numeric(
        f"A linear SVM has $w = ({num(w)})$ and $b = {rng.integers(1, 9)}$. How wide is its margin, edge to edge?",
        answer=width,
        explanation=rf"The width is $2 / \|w\| = 2 / \sqrt{{{num(w @ w)}}} = {width}$. The intercept only shifts it.",
    )


@question(points=2)
def objective_by_hand(rng: Generator) -> Question:
    x, y = rng.choice(np.arange(-2, 6), 4, replace=False), rng.permutation([1, 1, -1, -1])
    w, b, C = np.array([pick(rng, [0.5, 2.0])]), -int(rng.integers(1, 4)), int(rng.integers(2, 6))
    hinge = np.maximum(0, 1 - y * (w * x + b))
    value = solve(lambda s: s.svm_objective(x[:, None], y, w, b, C))
    return Numeric(
        rf"""
        With one feature, $w = {num(w)}$, $b = {b}$ and $C = {C}$, find the soft-margin objective:
        $w^2 / 2$ plus $C$ times the total hinge loss. {table({"x": x, "y": y}, across=True)}
        """,
        answer=value,
        explanation=rf"""
        The hinge losses $\max(0, 1 - y(wx + b))$ are {num(hinge)}. So the objective is
        ${num(w @ w / 2)} + {C} \times {num(hinge.sum())} = {value}$.
        """,
    )


@question(tests="a support vector is a line")
def which_are_support_vectors(rng: Generator) -> Question:
    safety = rng.permutation(
        [1, rng.integers(1, 9) / 10, -rng.integers(12, 30) / 10, *rng.integers(12, 40, 2) / 10]
    )
    y = rng.choice([-1, 1], 5)
    names = [f"Point {number}" for number in range(1, 6)]
    support = solution.support_indices((y * safety)[:, None], y, np.ones(1), 0, 0)
    return Multiple(
        f"""
        These are five training points of a soft-margin SVM, with their scores $w \\cdot x + b$.
        Which are support vectors? {table({"Point": range(1, 6), "Label": y, "Score": y * safety}, across=True)}
        """,
        answer=[names[i] for i in support],
        wrong={name: "It lies safely beyond the margin." for i, name in enumerate(names) if i not in support},
        explanation=f"""
        Label times score is {num(safety)}. A support vector is a point, not a line: one for which this
        is at most 1, so that it lies on the edge of the margin, inside it or on the wrong side.
        """,
    )


@question(tests="a support vector is a line")
def what_a_support_vector_is() -> Question:
    return Choice(
        "In a soft-margin SVM, what is a support vector?",
        answer="A training point that lies on or inside the margin, or is misclassified",
        wrong={
            "One of the two parallel lines that form the edges of the margin": "Those lines rest on support vectors.",
            "The vector of weights, which is at right angles to the plane": "That is $w$.",
            "A training point that lies farthest from the separating plane": "Safe points have no say in the fit.",
        },
        explanation="Support vectors are the rows that hold the plane in place. Remove any other row and it stays put.",
    )


@question(tests="an SVM simply minimises the squared weights")
def why_weights_are_not_zero() -> Question:
    return Choice(
        "A hard-margin SVM minimises the sum of its squared weights. Why is the answer not $w = 0$?",
        answer=r"Every row must also satisfy $y(w \cdot x + b) \ge 1$",
        wrong={
            "The weights are constrained to add up to 1": "They are not: their size sets the width of the margin.",
            "The intercept is squared and minimised along with them": "The intercept is not penalised.",
            "The solver stops early, before the weights reach 0": "The solver does reach the constrained optimum.",
        },
        explanation="""
        Small weights mean a wide margin, and the constraints keep every point out of it. A soft margin
        replaces the constraints by the hinge penalty, which does the same job.
        """,
    )


@question
def dearer_error(rng: Generator) -> Question:
    thing, bad, good = pick(
        rng,
        [
            ("mushroom", "poisonous", "edible"),
            ("weld", "cracked", "sound"),
            ("payment", "fraudulent", "honest"),
        ],
    )
    bad_is_positive = bool(rng.integers(2))
    positive, negative = (bad, good) if bad_is_positive else (good, bad)
    return Choice(
        rf"""
        An SVM calls a {thing} {positive} if $w \cdot x + b \ge 0$, and otherwise {negative}. It was fitted
        with equal costs, but to pass a {bad} {thing} as {good} costs {rng.integers(5, 50)} times as much as
        the opposite error. Which change reflects that?
        """,
        answer="Raise $b$" if bad_is_positive else "Lower $b$",
        among=["Raise $b$", "Lower $b$", "Double both $w$ and $b$", "Halve both $w$ and $b$"],
        explanation=f"""
        Doubtful cases should be called {bad}, so their scores must go {"up" if bad_is_positive else "down"}.
        The plane moves away from the {bad} class. Rescaling both $w$ and $b$ changes no label.
        """,
    )


@question
def effect_of_c(rng: Generator) -> Question:
    before, after = rng.choice([0.01, 0.1, 1, 10, 100], 2, replace=False)
    options = [
        f"A {width} margin and {loss} hinge loss"
        for width in ("wider", "narrower")
        for loss in ("more", "less")
    ]
    return Choice(
        f"""
        A linear SVM is refitted to the same overlapping classes, with $C$ changed from {num(before)} to
        {num(after)}, and the plane moves. What do you expect on the training rows?
        """,
        answer=options[3] if after > before else options[0],
        among=options,
        explanation="""
        $C$ is the price of hinge loss. When it is high, the fit accepts large weights, and so a narrow
        margin, to cut that loss. When it is low, the fit accepts more loss for a wide margin.
        """,
    )


@question(tests="a tiny weight marks an irrelevant feature")
def tiny_weight(rng: Generator) -> Question:
    sds = np.array([rng.integers(10, 30) * 1000, rng.integers(8, 15), rng.integers(1, 3)])
    w = np.array([rng.integers(1, 3) / 10000, rng.integers(2, 9) / 100, rng.integers(1, 4) / 10])
    names, swings = ["Income", "Age", "Children"], w * sds
    require(swings[0] > 1.5 * swings[1:].max() and abs(swings[1] - swings[2]) > 0.05)
    return Choice(
        f"""
        A linear SVM was fitted to unscaled data. For which feature does a change of one SD move the score least?
        {table({"Feature": names, "SD": sds, "Weight": w}, decimals=4)}
        """,
        answer=names[swings.argmin()],
        among=names,
        wrong={"Income": "Its weight is tiny only because its numbers are large."},
        explanation=f"Weight times SD is {num(swings)}. Weights can be compared only on comparable scales.",
    )


@question
def kernel_value(rng: Generator) -> Question:
    a, b = rng.integers(0, 5, (2, 1, 2))
    gamma = pick(rng, [0.05, 0.1, 0.2])
    value = solve(lambda s: s.rbf_kernel(a, b, gamma)[0, 0])
    return Numeric(
        rf"Find the RBF kernel of the points {num(a)} and {num(b)}, with $\gamma = {gamma}$.",
        answer=value,
        explanation=rf"It is $\exp(-\gamma \|a - b\|^2) = \exp(-{gamma} \times {np.sum((a - b) ** 2)}) = {value}$.",
    )


@question
def choose_the_classifier() -> Question:
    return Match(
        "Match each need with the model that suits it best.",
        answer={
            "A flat boundary that stays as far as it can from both classes": "Linear SVM",
            "A boundary around one class, which the other surrounds in a ring": "SVM with an RBF kernel",
            "The probability that each borrower defaults": "Logistic regression",
        },
        wrong=["A least-squares line"],
        explanation="""
        A linear SVM avoids near misses by maximising the margin, and a kernel lets the boundary curve.
        Both give labels and scores, not probabilities. A least-squares line predicts a quantity.
        """,
    )
