import numpy as np
from numpy.random import Generator

from grader.quiz import (
    Chart,
    Choice,
    Layer,
    Multiple,
    Numeric,
    Order,
    Question,
    Solver,
    TrueFalse,
    num,
    pick,
    question,
    require,
    table,
)

from ..datasets import irises
from . import mistakes, solution

solve = Solver(solution, mistakes)


@question(tests="prcomp's sdev are the eigenvalues")
def share_explained(rng: Generator) -> Question:
    X, k = rng.choice(irises()[0], 10 * int(rng.integers(3, 10)), replace=False), int(rng.integers(1, 3))
    sdev = np.sqrt(solution.pca_fit(X)[0]).round(2)
    share = 100 * np.sum(sdev[:k] ** 2) / np.sum(sdev**2)
    return Numeric(
        f"""
        On four standardised measurements of {len(X)} of Fisher's irises, R's `prcomp` reports the `sdev` values
        {num(sdev)}. What percentage of the variance is in the first {"component" if k == 1 else "two components"}?
        """,
        answer=share,
        within=0.5,
        unit="%",
        wrong={100 * sdev[:k].sum() / sdev.sum(): mistakes.sdev_not_squared},
        explanation=f"The eigenvalues are the squares, {num(sdev**2)}. The share of their total is {share:.1f}%.",
    )


@question
def how_many_components(rng: Generator) -> Question:
    sdev, percent = (
        np.sort(rng.choice(np.arange(2, 30), 6, replace=False))[::-1] / 10,
        pick(rng, [80, 85, 90, 95]),
    )
    shares = 100 * np.cumsum(sdev**2) / np.sum(sdev**2)
    require(np.abs(shares - percent).min() > 0.5)
    return Numeric(
        f"Six components have the SDs {num(sdev)}. How many must you keep to hold at least {percent}% of the variance?",
        answer=solve(lambda s: s.components_needed(sdev, percent / 100), mistakes.sdev_not_squared),
        explanation=f"Square the SDs. Their running share of the total, in per cent, is {num(shares, 1)}.",
    )


@question(tests="uncorrelated components are parallel")
def axes_of_a_cloud(rng: Generator) -> Question:
    sign, which = pick(rng, [1, -1]), pick(rng, ["first", "second"])
    x = rng.normal(size=50)
    X = np.column_stack([x, sign * x + rng.normal(0, 0.4, 50)])
    Z = ((X - X.mean(axis=0)) / X.std(axis=0)).round(2)
    across, up = solution.pca_fit(Z)[1][:, int(which == "second")]
    directions = ["Along (1, 1)", "Along (1, -1)", "Along (1, 0)", "Along (0, 1)"]
    description = f"A long, thin cloud that {'rises' if sign > 0 else 'falls'} from left to right"
    return Choice(
        f"Both variables in this cloud are standardised. Which way does the {which} principal axis run?",
        answer=directions[int(across * up < 0)],
        among=directions,
        chart=Chart(description, [Layer.of("points", Z[:, 0], Z[:, 1])], "x", "y", equal_scales=True),
        explanation=f"""
        The first axis follows the greatest spread, along (1, {sign}). The second is perpendicular to it,
        along (1, {-sign}). Parallel axes would give perfectly correlated scores.
        """,
    )


@question(points=2)
def back_to_raw_units(rng: Generator) -> Question:
    a0, a = int(rng.integers(40, 90)), rng.choice([-6, -4, 3, 8, 10], 2, replace=False)
    means, sds = rng.integers(3, 20, 2), rng.choice([2, 4, 5], 2, replace=False)
    intercept = solve(lambda s: s.unscale(a0, a, means, sds)[0])
    return Numeric(
        f"""
        A model on two standardised columns has the intercept {a0}. What is its intercept in raw units?
        {table({"Column": [1, 2], "Slope": a, "Mean": means, "SD": sds})}
        """,
        answer=intercept,
        explanation=f"""
        Dividing by the SDs gives the raw slopes {num(a / sds)}. Times the means, these are
        {num(a / sds * means)}. Subtracting both from {a0} leaves {intercept}.
        """,
    )


@question(tests="the leading component is the best predictor")
def leading_component_and_response(rng: Generator) -> Question:
    r, response = int(rng.integers(70, 97)) / 100, pick(rng, ["z_1 - z_2", "z_2 - z_1", "z_1 + z_2"])
    return Numeric(
        f"""
        Two standardised columns have the correlation {r}, so the first component holds {num(50 * (1 + r))}% of their
        variance. The response is exactly $y = {response}$. What percentage of the variance of $y$ does a
        regression on the first component alone explain?
        """,
        answer=100 if "+" in response else 0,
        unit="%",
        wrong={
            50 * (1 + r): "That is its share of the variance of the columns. PCA never sees the response."
        },
        explanation="""
        The first component is a multiple of $z_1 + z_2$, and the second of $z_1 - z_2$. They are uncorrelated,
        so this response is explained wholly by one and not at all by the other, whatever their eigenvalues.
        """,
    )


@question
def steps_of_the_regression() -> Question:
    return Order(
        "Put the steps of regression on principal components in order.",
        answer=[
            "Standardise the columns",
            "Project the rows on the first $k$ eigenvectors",
            "Regress the response on the scores",
            "Multiply the eigenvectors by the fitted slopes",
            "Divide by the SDs, and correct the intercept",
        ],
        explanation="Scale, rotate and fit. Then undo the rotation, and last of all the scaling.",
    )


@question(tests="PCA picks the best subset of predictors")
def extraction_or_selection() -> Question:
    return Choice(
        "A plant has 40 correlated sensors. A model uses their first 3 principal components. Which must keep running?",
        answer="All 40, since each component mixes them all",
        wrong={
            "The 3 sensors that PCA has found to be best": "PCA builds new variables. It does not select old ones.",
            "The 3 sensors whose readings vary the most": "After standardising, all vary alike.",
            "Any 3, since the rest can be worked out from them": "The dropped components are small, not zero.",
        },
        explanation="PCA is feature extraction. To measure fewer things, use a selection method such as the lasso.",
    )


@question(tests="any PCA model converts back to original coefficients")
def kernel_pca_and_the_way_back() -> Question:
    return TrueFalse(
        "A regression on kernel PCA's curved components can be rewritten exactly with one slope per column.",
        answer=False,
        explanation="That works for linear PCA, whose scores are weighted sums of the columns. Kernel scores are not.",
    )


@question
def axes_a_year_later() -> Question:
    return Multiple(
        "You keep the first few components of last year's stock returns, and apply those axes this year. Which hold?",
        answer=["The dropped components may have held some signal"],
        wrong={
            "This year's scores are sure to be uncorrelated": "Correlations drift, and the old axes stop fitting.",
            "Last year's scores are correlated with one another": "On their own rows, scores are uncorrelated.",
            "The dropped components had the largest eigenvalues": "They had the smallest.",
        },
        explanation="The rotation is exact only on its own rows. Small components are often noise, but not always.",
    )
