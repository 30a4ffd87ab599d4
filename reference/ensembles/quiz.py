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
def out_of_bag_share(rng: Generator) -> Question:
    n = pick(rng, [3, 4, 5, 6, 8, 10, 200, 1000, 5000])
    share = 100 * (1 - 1 / n) ** n
    return Numeric(
        f"A bootstrap sample is drawn from {n} rows. On average, what percentage of the rows is out of bag?",
        answer=share,
        within=0.2,
        unit="%",
        wrong={
            100 - share: "That is the share drawn at least once.",
            0: "With replacement, some rows are missed.",
        },
        explanation=f"A row escapes all {n} draws with chance $(1 - 1/{n})^{{{n}}}$, which nears 36.8% as $n$ grows.",
    )


@question(tests="a forest tries 1 + log n features, n being the sample size")
def features_at_a_split(rng: Generator) -> Question:
    n, p = 1000 * int(rng.integers(2, 60)), int(rng.integers(9, 120))
    return Numeric(
        f"""
        A forest is grown on {n:,} rows and {p} features. Its rule for the size of a feature subset is "1 plus a
        base-2 logarithm, rounded down". How many features does each split consider?
        """,
        answer=p.bit_length(),
        wrong={n.bit_length(): "The logarithm is of the number of features, not of rows."},
        explanation=rf"$1 + \log_2 {p} = {num(1 + np.log2(p), 2)}$. The subset is drawn again at every split.",
    )


@question
def combine_the_trees(rng: Generator) -> Question:
    preds, task = rng.choice([1, 2, 4, 7], (5, 1)), pick(rng, ["regression", "classification"])
    counts = np.sort(np.bincount(preds[:, 0]))
    mean, mode = (solution.aggregate(preds, kind)[0] for kind in ("regression", "classification"))
    require(counts[-1] > counts[-2] and mean != mode)
    what = "the hours that a repair takes" if task == "regression" else "the code of the part that has failed"
    return Numeric(
        f"A forest of five trees predicts {what}. Its trees say {num(preds[:, 0])}. What does the forest predict?",
        answer=float(mean if task == "regression" else mode),
        wrong={mode: "Quantities are averaged."}
        if task == "regression"
        else {mean: mistakes.labels_averaged},
        explanation=f"For a quantity a forest takes the mean, here {num(mean)}. For a label it takes a vote: {mode}.",
    )


@question(points=2)
def one_boosting_step(rng: Generator) -> Question:
    y = np.concatenate([rng.integers(2, 7, 2), rng.integers(14, 20, 2)])
    x, rate = np.arange(1, 5), pick(rng, [0.1, 0.2, 0.5])
    predicted = solve(
        lambda s: s.boost_predict(x[:, None], y, np.array([[4]]), 1, rate)[0],
        mistakes.rate_forgotten,
        mistakes.every_round_fits_y,
    )
    return Numeric(
        f"""
        Boosting with squared loss starts from the mean, and has the rate {rate}. Its first stump splits at
        $x = 2.5$. After that round, what is the prediction at $x = 4$? {table({"x": x, "y": y}, across=True)}
        """,
        answer=predicted,
        explanation=rf"""
        The mean is {num(y.mean())}, and the residuals on the right average {num(y[2:].mean() - y.mean())}.
        So the prediction is ${num(y.mean())} + {rate} \times {num(y[2:].mean() - y.mean())} = {predicted}$.
        """,
    )


@question(tests="boosting always fits the previous errors")
def next_target(rng: Generator) -> Question:
    loss = pick(rng, ["absolute", "logistic"])
    y, f = rng.integers(0, 2, 1), rng.integers(-25, 26, 1) / 10
    require(y != f)
    target = solve(lambda s: s.pseudo_residuals(y, f, loss)[0], mistakes.gradient_not_negated)
    rule = "the sign of $y - f$" if loss == "absolute" else "$y - 1 / (1 + e^{-f})$"
    return Numeric(
        f"""
        In gradient boosting with {loss} loss, a row has $y = {num(y)}$ and the current score $f = {num(f)}$.
        What is that row's target for the next tree?
        """,
        answer=target,
        wrong={(y - f)[0]: "The plain error is the target only under squared loss."},
        explanation=f"The target is the negative gradient of the loss. Here that is {rule}, or {target}.",
    )


@question(tests="a forest tries 1 + log n features, n being the sample size")
def how_a_forest_grows() -> Question:
    return Multiple(
        "Which are true of a standard random forest?",
        answer=[
            "Each tree gets rows drawn with replacement",
            "A new subset of features is drawn at every split",
        ],
        wrong={
            "Each tree keeps one subset of features throughout": "The subset is redrawn at every split.",
            "Each tree is pruned on its out-of-bag rows": "The trees stay deep. Averaging deals with their noise.",
            "More rows mean more features at each split": "The size of the subset depends on the number of features.",
        },
        explanation="Both kinds of randomness make the trees err differently, so that their errors partly cancel.",
    )


@question
def parallel_or_sequential() -> Question:
    return Match(
        "Which method does each statement describe?",
        answer={
            "Its trees can all be grown at the same time": "Random forest",
            "Each tree depends on the ones before it": "Boosting",
            "Its trees are deep, and each overfits alone": "Random forest",
            "Adding ever more trees makes it overfit": "Boosting",
        },
        explanation="A forest averages independent deep trees. Boosting adds small ones that correct the sum.",
    )


@question
def when_it_must_be_explained() -> Question:
    return Choice(
        "Nurses need a triage rule that they can follow on paper and justify step by step. Which model suits?",
        answer="One small tree, pruned back",
        wrong={
            "A forest of 500 deep trees": "Nobody can trace 500 trees by hand.",
            "One tree picked from a forest": "It is deep and overfitted, and good only as part of the average.",
            "A thousand boosted stumps": "Each stump is simple, but their sum is not.",
        },
        explanation="An ensemble usually predicts better, but gives up the readable rules of a single tree.",
    )
