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

from . import mistakes, solution

solve = Solver(solution, mistakes)


@question
def scale_to_a_range(rng: Generator) -> Question:
    least, value, most = 10 * np.sort(rng.choice(np.arange(2, 40), 3, replace=False))
    low, high = pick(rng, [(-1, 1), (1, 5), (0, 10)])
    scaled = solve(lambda s: s.minmax_scale(np.array([[least], [value], [most]]), low, high)[1, 0])
    return Numeric(
        f"A column runs from {least} to {most}, and is scaled to run from {low} to {high}. What does {value} become?",
        answer=scaled,
        explanation=f"It lies {value - least}/{most - least} of the way up the old range, and so of the new: {scaled}.",
    )


@question
def standardise_a_test_value(rng: Generator) -> Question:
    means, sds = rng.choice(np.arange(40, 60), 2, replace=False), rng.choice([4, 5, 8, 10], 2, replace=False)
    value = int(rng.integers(30, 75))
    right, own = (value - means) / sds
    return Numeric(
        f"""
        A model was fitted to standardised training rows. What should it be given for a test value of {value}?
        {table({"Rows": ["Training", "Test"], "Mean": means, "SD": sds})}
        """,
        answer=right,
        wrong={own: mistakes.scaled_by_itself},
        explanation=f"The model knows only the training scale: $({value} - {means[0]}) / {sds[0]} = {num(right)}$.",
    )


@question(tests="standardising makes data normal")
def skew_after_standardising(rng: Generator) -> Question:
    mean, sd, skew = int(rng.integers(30, 60)), int(rng.integers(12, 28)), int(rng.integers(15, 35)) / 10
    return Numeric(
        f"""
        Waiting times have the mean {mean}, the SD {sd} and a long right tail, with a skewness of {skew}. (A
        symmetric distribution has skewness 0.) What is their skewness after standardising?
        """,
        answer=skew,
        wrong={
            0: "Standardising does not make data normal.",
            skew / sd: "Skewness has no units to divide away.",
        },
        explanation="Shifting and stretching set the mean to 0 and the SD to 1. The shape stays exactly as it was.",
    )


@question
def upper_fence(rng: Generator) -> Question:
    x = np.sort(rng.choice(np.arange(10, 60), 9, replace=False))
    q1, q3 = x[2], x[6]
    fence = q3 + 1.5 * (q3 - q1)
    return Numeric(
        f"Some data have the quartiles {q1} and {q3}, and the median {x[4]}. Where is the usual upper fence?",
        answer=fence,
        wrong={x[4] + 1.5 * (q3 - q1): "The fence is measured from the upper quartile, not from the median."},
        explanation=rf"The IQR is {q3 - q1}, so the usual fence is ${q3} + 1.5 \times {q3 - q1} = {num(fence)}$.",
    )


@question
def name_the_transform(rng: Generator) -> Question:
    names = {
        "0": "Logarithm",
        "0.5": "Square root",
        "1": "No change of shape",
        "-1": "Reciprocal",
        "2": "Square",
    }
    asked = pick_some(rng, names, 3)
    return Match(
        "Apart from a shift and a constant factor, what does each Box-Cox transform do?",
        answer={rf"$\lambda = {lam}$": names[lam] for lam in asked},
        wrong=[name for lam, name in names.items() if lam not in asked],
        explanation=r"$(y^\lambda - 1) / \lambda$ acts like $y^\lambda$, and tends to $\ln y$ as $\lambda$ nears 0.",
    )


@question(tests="Box-Cox is a rescaling needed whenever y is not normal")
def when_box_cox_helps() -> Question:
    return Choice(
        "In which regression is a Box-Cox transform of the response called for?",
        answer="Prices are positive, and the residuals fan out as they rise",
        wrong={
            "Heights have two peaks, but the residuals are normal and even": "Only the residuals need to be normal.",
            "Costs are in millions, and the predictors lie between 0 and 1": "That is scale. Box-Cox changes shape.",
            "Profits are often negative, and the residuals are skewed": "Box-Cox needs positive values.",
        },
        explanation="Box-Cox bends a positive response, with the aim of normal residuals of equal variance.",
    )


@question
def price_without_inflation(rng: Generator) -> Question:
    index = np.array([rng.integers(80, 120), rng.integers(130, 220)])
    prices = 10 * np.array([rng.integers(8, 15), rng.integers(16, 40)])
    real = solve(lambda s: s.detrend(np.arange(2), prices, index)[1], mistakes.index_upside_down)
    require(index[0] != 100)
    return Numeric(
        f"""
        Express the later rent in the prices of the earlier year.
        {table({"Year": [2000, 2020], "Rent": prices, "Price index": index})}
        """,
        answer=real,
        within=0.5,
        explanation=rf"Divide by the rise in prices: ${prices[1]} \times {index[0]} / {index[1]} = {real:.1f}$.",
    )


@question(tests="factor-by-factor detrending means applying known yearly inflation")
def factor_by_factor() -> Question:
    return Choice(
        "Sales and advertising have both grown for 20 years. How do you detrend them factor by factor?",
        answer="Regress each of them on time, and keep its own residuals",
        wrong={
            "Divide each by every year's known inflation factor": "That is deflating, which leaves real growth in.",
            "Subtract from each its mean, and divide by its SD": "A standardised series still trends.",
            "Regress sales on advertising, and keep the residuals": "That removes the relation that you want to study.",
        },
        explanation="Each variable gets its own line in time, estimated from the data. No price index is involved.",
    )


@question
def kinds_of_outlier() -> Question:
    return Match(
        "What kind of outlier is each?",
        answer={
            "One parcel of 900 kg, among parcels of under 30 kg": "Point",
            "Noon-level traffic on a road at three in the morning": "Contextual",
            "A sensor gives the same ordinary reading 500 times in a row": "Collective",
        },
        explanation="A point outlier is odd anywhere, a contextual one in its setting, a collective one as a group.",
    )


@question
def what_to_do_with_an_outlier() -> Question:
    return Choice(
        "In a year of river levels, one day lies far above the upper fence. What should you do first?",
        answer="Find out whether the gauge failed or the river flooded",
        wrong={
            "Delete it, since values beyond the fence are errors": "Real data go beyond the fences too.",
            "Replace it with the mean, so that no day is missing": "That hides what may be the key event.",
            "Standardise the column, which brings it into line": "It would be just as far out.",
        },
        explanation="Remove an error. A real extreme stays, or gets a model of its own: it may be what matters most.",
    )
