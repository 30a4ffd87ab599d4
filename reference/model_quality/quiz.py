import numpy as np
from numpy.random import Generator

from grader.quiz import (
    Chart,
    Choice,
    Layer,
    Match,
    Numeric,
    Question,
    Solver,
    code,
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
def held_out_r_squared(rng: Generator) -> Question:
    y = 2 * rng.choice(np.arange(3, 12), 4, replace=False)
    pred = y + rng.integers(-3, 5, 4)
    r2 = solve(lambda s: s.r_squared(y, pred))
    return Numeric(
        f"Find $R^2 = 1 - SSE/SST$ on these held-out rows. {table({'y': y, 'Predicted': pred}, across=True)}",
        answer=r2,
        explanation=f"""SSE is {np.sum((y - pred) ** 2)}. The mean of y is {num(y.mean())}, so SST is
            {num(4 * y.var())}, and $R^2$ is {r2}.""",
    )


@question
def r_squared_from_rmse(rng: Generator) -> Question:
    sd, rmse = int(rng.integers(10, 21)), int(rng.integers(3, 9))
    r2 = 1 - (rmse / sd) ** 2
    return Numeric(
        f"Always predicting the mean gives an RMSE of {sd}. On the same rows a model's RMSE is {rmse}. Find its $R^2$.",
        answer=r2,
        wrong={1 - rmse / sd: "$R^2$ compares *squared* errors.", 1 - r2: "That is the unexplained share."},
        explanation=f"SSE/SST is the ratio of the squared RMSEs, so $R^2 = 1 - {rmse}^2 / {sd}^2 = {num(r2)}$.",
    )


@question
def adjusted_by_hand(rng: Generator) -> Question:
    r2, n, p = int(rng.integers(50, 80)) / 100, int(rng.integers(12, 22)), int(rng.integers(3, 7))
    adjusted = solve(lambda s: s.adjusted_r_squared(r2, n, p))
    return Numeric(
        f"A regression on {n} rows, with an intercept and {p} features, has $R^2 = {r2}$. Find its adjusted $R^2$.",
        answer=adjusted,
        within=0.005,
        explanation=rf"$1 - {num(1 - r2)} \times {n - 1} / {n - p - 1} = {adjusted}$.",
    )


@question
def read_a_residual_plot(rng: Generator) -> Question:
    fitted, noise = np.linspace(10, 50, 60), rng.uniform(-1, 1, 60)
    plots = {
        "Nothing is amiss": 4 * noise,
        "The relation is curved": pick(rng, [-1, 1]) * ((fitted - 30) ** 2 - 138) / 25 + 2 * noise,
        "The spread keeps growing": (fitted - 9) / 4 * noise,
    }
    answer = pick(rng, plots)
    residuals = plots[answer] - np.polyval(np.polyfit(fitted, plots[answer], 1), fitted)
    means, sds = solution.residual_profile(fitted, residuals, 3)
    # Noise must not mimic a pattern that is not there.
    require(sds[2] > 2.5 * sds[0] if answer == "The spread keeps growing" else 0.8 < sds[2] / sds[0] < 1.25)
    require(answer == "The relation is curved" or np.abs(means).max() < 0.5)
    thirds = {"Fitted value": ["Low", "Middle", "High"], "Mean": means, "SD": sds}
    return Choice(
        f"What do these residuals show? The table summarises each third of them. {table(thirds, decimals=1)}",
        answer=answer,
        among=plots,
        chart=Chart("A residual plot", [Layer.of("points", fitted, residuals)], "fitted value", "residual"),
        explanation="""Means that swing from one sign to the other and back show a curve. SDs that grow show a funnel.
            A curve also raises the SD of both outer thirds, so compare the first SD with the last.
            A level band of even width is what a sound model leaves.""",
    )


@question
def first_feature_to_go(rng: Generator) -> Question:
    names = pick_some(rng, ["area", "age", "rooms", "garden", "floor", "parking"], 4)
    full = int(rng.integers(70, 90)) / 100
    without = (
        full - rng.permutation([rng.integers(1, 3), *rng.choice(np.arange(5, 30), 3, replace=False)]) / 100
    )
    least, most = names[without.argmax()], names[without.argmin()]
    return Choice(
        f"""A model with four features has $R^2 = {full}$. It is refitted without each in turn. Which feature is
        the best one to remove? {table({"Left out": names, "R²": without}, across=True)}""",
        answer=least,
        among=names,
        wrong={most: "The lowest $R^2$ marks the feature that is missed most."},
        explanation=f"Leaving out {least} loses the least: {num(full - without.max())}.",
    )


@question(tests="All features with low drop-one scores can go together")
def two_low_scores() -> Question:
    # Fitted to the data of Longley (1967), as distributed with statsmodels. Public domain.
    return Choice(
        """Longley's six economic series predict US employment with $R^2 = 0.995$. Yet no series has a drop-one
        score above 0.02. You want a simpler model. What should you do?""",
        answer="Remove the lowest scorer, then recompute the scores",
        wrong={
            "Remove all six, which together explain under 0.12": "Drop-one scores do not add up.",
            "Remove the highest scorer, then recompute the scores": "A higher score means that it is missed more.",
            "Keep every series that has a score above zero": "Even noise scores above zero on training rows.",
        },
        explanation="""The series move together, so each covers for the others. Without all six, $R^2$ would be 0. As
            some go, the scores of the rest rise.""",
    )


@question(points=2, tests="Extra features cannot lower RMSE on the same data")
def adding_a_noise_column() -> Question:
    return Match(
        "A column of random noise is added to a least-squares model, which is refitted. How can each score move?",
        answer={
            "Training RMSE": "Down or level, never up",
            "Training $R^2$": "Up or level, never down",
            "Adjusted $R^2$": "Either up or down",
            "Held-out RMSE": "Either up or down",
        },
        wrong=["Up every time, never level"],
        explanation="""The fit can always give the new column a weight of 0, so on the training rows it does at least
            as well, and usually a little better. Nothing guarantees that for new rows, or after the adjustment.""",
    )


@question(tests="score reports training R²")
def what_score_returns() -> Question:
    program = "model = LinearRegression().fit(X_train, y_train)\nmodel.score(X_test, y_test)"
    return Choice(
        f"What does the second line return? {code(program)}",
        answer="$R^2$ on the test rows, which may be negative",
        wrong={
            "$R^2$ on the training rows, saved by the fit": "It scores the rows that it is handed.",
            "$R^2$ on the test rows, always from 0 to 1": "On new rows a model can do worse than their mean.",
            "The mean squared error on the test rows": "A regressor's `score` is $R^2$.",
        },
        explanation="It predicts for the rows that it is given, and returns 1 − SSE/SST on those.",
    )


@question(tests="Explained over total variation always equals 1 - SSE/SST")
def when_the_forms_agree() -> Question:
    return Choice(
        "When is explained variation over total variation sure to equal 1 − SSE/SST?",
        answer="Least squares with an intercept, on its training rows",
        wrong={
            "Least squares with an intercept, on any rows at all": "New residuals are not orthogonal to the fit.",
            "Least squares, intercept or not, on its training rows": "The residuals must add up to 0.",
            "Any model with an intercept, on its own training rows": "Orthogonality comes from least squares.",
        },
        explanation="""SST splits into explained variation plus SSE when the residuals are orthogonal both to the
            fitted values and to the column of ones.""",
    )


@question(tests="Uneven residual spread makes the predictions inaccurate")
def what_a_funnel_costs() -> Question:
    return Choice(
        "The residuals are centred on 0 everywhere, but fan out as the fitted value grows. What follows?",
        answer="The fitted mean can be unbiased, but the usual standard errors fail",
        wrong={
            "The fitted mean is too low for large values, and too high for small": "Then they would not centre on 0.",
            "The slopes are biased towards 0, but the usual standard errors hold": "It is the other way round.",
            "Nothing is affected, so long as the residuals add up to zero": "They always do, with an intercept.",
        },
        explanation="Predictions are right on average but less precise at one end, and one SD cannot describe both.",
    )
