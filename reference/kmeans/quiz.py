import numpy as np
from numpy.random import Generator

from grader.quiz import (
    Chart,
    Choice,
    Layer,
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

from ..datasets import irises
from . import mistakes, solution

solve = Solver(solution, mistakes)


@question
def one_step_by_hand(rng: Generator) -> Question:
    x = np.sort(rng.choice(20, 6, replace=False))
    start = np.sort(rng.choice(x, 2, replace=False))
    require(start.mean() not in x)
    labels = solution.assign(x[:, None], start[:, None])
    moved = solution.update_centers(x[:, None], labels, start[:, None])[1, 0]
    return Numeric(
        f"""
        k-means is run on the values {num(x)}, from centres at {start[0]} and {start[1]}. After one
        assignment and one update, where is the centre that started at {start[1]}?
        """,
        answer=moved,
        wrong={start[1]: "That is where it started. The update moves it to the mean of its points."},
        explanation=f"The values above {num(start.mean())} go to it: {num(x[labels == 1])}. The mean is {num(moved)}.",
    )


@question(tests="the elbow plot shows absolute distance")
def within_sum_by_hand(rng: Generator) -> Question:
    low, high = np.sort(rng.choice(10, 2, replace=False)), np.sort(12 + rng.choice(10, 3, replace=False))
    require(high.sum() % 3 == 0)
    X, labels = np.concatenate([low, high])[:, None], np.array([0, 0, 1, 1, 1])
    within = solve(lambda s: s.sums_of_squares(X, labels)[0], mistakes.unsquared_distances)
    return Numeric(
        f"One cluster holds the values {num(low)}, and another {num(high)}. Find the total that k-means minimises.",
        answer=within,
        explanation=f"""
        It minimises the sum of *squared* distances to the cluster means, here {num(low.mean())} and
        {num(high.mean())}. That sum is {within}, and is also what an elbow plot shows.
        """,
    )


@question
def find_the_elbow(rng: Generator) -> Question:
    elbow, ks = int(rng.integers(2, 7)), np.arange(1, 10)
    drops = np.where(ks[1:] <= elbow, rng.uniform(150, 220, 8), rng.uniform(5, 14, 8))
    within = 60 + drops.sum() - np.concatenate([[0], np.sort(drops)[::-1].cumsum()])
    layers = [Layer.of(style, ks, within.round()) for style in ("line", "points")]
    return Numeric(
        "Which $k$ does this elbow plot suggest?",
        answer=elbow,
        wrong={9: "The sum falls whenever $k$ grows, so its lowest value says nothing."},
        chart=Chart(
            f"For k = 1 to 9 the within sums are {num(within, 0)}", layers, "k", "within sum of squares"
        ),
        explanation=f"Up to $k = {elbow}$ each new cluster removes much of the sum. Beyond that, each gains little.",
    )


@question
def share_between_on_iris(rng: Generator) -> Question:
    X, k = irises()[0], int(rng.integers(2, 6))
    X = rng.choice(X, int(rng.integers(6, 13)) * 10, replace=False)
    total, within = solution.elbow_curve(X, [1, k], 2, rng).round(1)
    return Numeric(
        f"""
        For {len(X)} of Fisher's irises, k-means gives a within sum of squares of {num(total)} with $k = 1$,
        and {num(within)} with $k = {k}$. What percentage of the total sum of squares lies between the {k} clusters?
        """,
        answer=100 * (1 - within / total),
        within=0.1,
        unit="%",
        wrong={100 * within / total: "That is the share left within the clusters."},
        explanation=f"With one cluster, within is the total. So between is {num(total - within)} of {num(total)}.",
    )


@question
def unscaled_columns(rng: Generator) -> Question:
    age, income = int(rng.integers(20, 35)), 1000 * int(rng.integers(30, 80))
    centres = np.array(
        [[age + 1, income + 100 * rng.integers(8, 20)], [age + 40, income + 100 * rng.integers(1, 6)]]
    )
    centres, names = rng.permutation(centres), ["Centre 1", "Centre 2"]
    scaled = bool(rng.integers(2))
    sds = np.array([12, 20000] if scaled else [1, 1])
    customer = np.array([[age, income]])
    return Choice(
        f"""
        Customers' ages have an SD of 12 and their incomes an SD of 20,000. k-means is run on the
        {"standardised" if scaled else "raw"} columns. To which centre, shown here in raw units, does it assign a
        customer aged {age} with an income of {income}?
        {table({"": names, "Age": centres[:, 0], "Income": centres[:, 1]})}
        """,
        answer=names[solution.assign(customer / sds, centres / sds)[0]],
        among=names,
        explanation=f"""
        The distances are {num(np.linalg.norm((centres - customer) / sds, axis=1), 2)}. On raw columns a few
        hundred of income outweigh 40 years of age. After standardising, the age gap decides.
        """,
    )


@question
def pull_of_an_outlier(rng: Generator) -> Question:
    size, centre = pick(rng, [4, 9, 19]), int(rng.integers(5, 30))
    outlier = centre + 10 * int(rng.integers(5, 20))
    moved = (size * centre + outlier) / (size + 1)
    return Numeric(
        f"""
        A cluster of {size} values has its centre at {centre}. A mistyped value, {outlier}, is assigned to it
        as well. Where does the next update put the centre?
        """,
        answer=moved,
        wrong={(centre + outlier) / 2: f"The old centre stands for {size} values, not one."},
        explanation=rf"One outlier drags a mean: $({size} \times {centre} + {outlier}) / {size + 1}$.",
    )


@question
def why_two_runs_differ() -> Question:
    return Choice(
        "Two runs of k-means, on the same data with the same $k$, end with different within sums. Why?",
        answer="They started from different centres, and reached different local optima",
        wrong={
            "They numbered the same clusters differently, which changes the within sum": "Names change no distance.",
            "One stopped too soon: every start leads to the same optimum in the end": "A run can be stuck for good.",
            "Each round assigns the points at random, with the nearest centre likeliest": "Only the start is random.",
        },
        explanation="Each step only improves on the last, so the end depends on the start. Restart, and keep the best.",
    )


@question(tests="k-means is EM, and its elbow plots absolute distance")
def k_means_and_em() -> Question:
    return Multiple(
        "Which are true of k-means?",
        answer=[
            "It alternates two steps, much as EM does",
            "It gives each point wholly to one cluster",
            "No round can raise the sum of squared distances",
            "It may stop at a clustering that is not the best one",
        ],
        wrong={"It minimises the sum of unsquared distances": "A mean minimises squared distance."},
        explanation="k-means is a hard-assignment relative of EM. It finds a local minimum of squared distance.",
    )


@question
def clustering_or_classification() -> Question:
    return Match(
        "Which kind of model does each job call for?",
        answer={
            "Find kinds of shopper in till records that nobody has labelled": "Clustering",
            "Flag new emails, given thousands already marked as spam or not": "Classification",
            "Divide delivery addresses among five depots that are yet to be sited": "Clustering",
            "Predict a house's price from past sales": "Regression",
        },
        explanation="Classification learns known labels, and regression known numbers. Clustering has no response.",
    )
