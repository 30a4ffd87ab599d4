import numpy as np
import pandas as pd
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
def fill_a_gap(rng: Generator) -> Question:
    seen = rng.permutation([*rng.choice(np.arange(2, 20), 3, replace=False), rng.integers(40, 90)])
    s, how = pd.Series(np.insert(seen.astype(float), [1, 3], np.nan)), pick(rng, ["mean", "median"])
    filled = solve(lambda solved: solved.impute_simple(s, how)[1], mistakes.gaps_counted_in_mean)
    method = "Their total over 4" if how == "mean" else "The midpoint of the middle two"
    return Numeric(
        f"A column reads {num(s).replace('nan', 'missing')}. What does {how} imputation put in each gap?",
        answer=filled if how == "mean" else filled.value,
        explanation=f"Only the observed values count: {num(np.sort(seen))}. {method} is {filled}.",
    )


@question
def variance_after_mean_filling(rng: Generator) -> Question:
    n, percent, variance = (
        100 * int(rng.integers(1, 6)),
        10 * int(rng.integers(1, 5)),
        10 * int(rng.integers(3, 12)),
    )
    gaps = n * percent // 100
    after = variance * (n - gaps) / n
    return Numeric(
        f"""
        A column has {n} rows, and {gaps} are missing. The observed values have the variance {variance} (dividing
        by their number). The gaps are filled with the mean. What is the variance of the whole column?
        """,
        answer=after,
        wrong={variance: "The filled values add rows but no deviation, so the variance shrinks."},
        explanation=rf"The sum of squares stays at ${n - gaps} \times {variance}$, and is now divided by {n}.",
    )


@question
def rows_left_by_deletion(rng: Generator) -> Question:
    columns, percent = int(rng.integers(8, 25)), int(rng.integers(2, 5))
    left = 100 * (1 - percent / 100) ** columns
    return Numeric(
        f"""
        Each of {columns} columns lacks {percent}% of its values, independently of the others. What percentage of
        the rows do you expect to be complete?
        """,
        answer=left,
        within=0.5,
        unit="%",
        wrong={100 - percent: "A gap in any one column loses the row."},
        explanation=f"A row must escape {columns} times: ${1 - percent / 100:.2f}^{{{columns}}} = {num(left / 100)}$.",
    )


@question(points=2)
def fill_by_regression(rng: Generator) -> Question:
    x, y = np.array([1, 2, 3, rng.integers(4, 8)]), np.sort(rng.choice(np.arange(2, 20), 3, replace=False))
    require(y.sum() % 3 == 0)
    df = pd.DataFrame({"x": x, "y": [*y, np.nan]})
    filled, slope = solution.impute_regression(df, "y", ["x"]).iloc[3], (y[2] - y[0]) / 2
    return Numeric(
        f"Impute the gap by regression on x, with no noise. {table({'x': x, 'y': [*y, 'missing']}, across=True)}",
        answer=filled,
        wrong={y.mean(): "That is mean imputation, which ignores x."},
        explanation=f"""
        The line through the three complete rows has the slope {num(slope)} and passes through their means,
        (2, {num(y.mean())}). At $x = {x[3]}$ it gives {num(filled)}.
        """,
    )


@question
def predict_with_an_indicator(rng: Generator) -> Question:
    intercept, pay, age, missing, product = (
        int(value) for value in rng.integers([10, 2, 2, 5, 1], [40, 6, 6, 20, 4])
    )
    years = int(rng.integers(20, 60))
    terms = ["intercept", "`pay`", "`age`", "`pay_missing`", "`pay_missing_x_age`"]
    return Numeric(
        f"""
        Gaps in pay were set to 0 and marked by an indicator. What does this linear model predict for someone
        aged {years} whose pay is missing?
        {table({"Term": terms, "Coefficient": [intercept, pay, age, missing, product]})}
        """,
        answer=intercept + missing + (age + product) * years,
        wrong={intercept + missing + age * years: "The product counts too: it changes the slope of age."},
        explanation=f"""
        Incomplete rows get a model of their own, with the intercept {intercept} + {missing} and the slope
        {age} + {product} on age. The pay term is 0.
        """,
    )


@question
def accuracy_or_spread() -> Question:
    return Match(
        "Weight is often missing, at random, and is strongly related to height. Match each effect to its imputation.",
        answer={
            "Shrinks the variance of weight most": "The mean",
            "Comes closest to the true weights, cell by cell": "Regression",
            "Best preserves the spread of weight": "Regression plus noise",
        },
        explanation="Regression restores the variance that height explains. Noise adds the rest, but costs accuracy.",
    )


@question
def when_deletion_biases() -> Question:
    return Multiple(
        "You estimate mean income from the complete rows alone. In which cases is the estimate biased?",
        answer=[
            "High earners tend to skip the question",
            "Students, who earn less, were often away",
            "The form had no room for a six-figure income",
        ],
        wrong={"A coin toss decided who was asked about income": "Even half can be missing without bias."},
        explanation="Deletion biases the mean if being missing is related to income, even through another trait.",
    )


@question(tests="5% imputation, 5% per leaf and 40 points for ARIMA are requirements")
def five_percent_guideline() -> Question:
    return Choice(
        """
        A scale fails on the heaviest 3% of parcels, so their weights are missing. A random 8% of the lengths were
        lost too. For which column does filling with the mean bias the column's average?
        """,
        answer="Weight, although it is within the 5% guideline",
        wrong={
            "Length, because it is beyond the 5% guideline": "Values lost at random leave the mean unbiased.",
            "Both, because imputed values are never the true ones": "Errors that are random cancel on average.",
            "Neither, because the mean is a neutral value to use": "Every missing weight is far above the mean.",
        },
        explanation="Why values are missing matters more than how many. The 5% is only a rule of thumb.",
    )


@question
def error_across_steps() -> Question:
    return Choice(
        """
        A third of a response's values are imputed by regression, with no noise. The same regression is then
        fitted to all the rows, as if every value had been measured. What is true of that fit?
        """,
        answer="Its standard errors are too small",
        wrong={
            "Its standard errors are too large": "The filled rows look like extra data that fit perfectly.",
            "Its standard errors allow for the imputation": "The fit cannot tell which values were guessed.",
            "Its errors cancel those of the imputation": "The errors of successive steps accumulate.",
        },
        explanation="The imputation's error passes into the model unseen, so the results look surer than they are.",
    )
