import numpy as np
from numpy.random import Generator

from grader.quiz import (
    Chart,
    Choice,
    Layer,
    Match,
    Multiple,
    Numeric,
    Order,
    Question,
    Solver,
    Text,
    TrueFalse,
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
def names_for_the_variables(rng: Generator) -> Question:
    for_x = ["feature", "covariate", "predictor", "regressor", "explanatory variable", "independent variable"]
    for_y = ["response", "outcome", "dependent variable"]
    count = pick(rng, [2, 3])
    return Multiple(
        "A line predicts a flat's rent from its floor area. Which of these are names for the floor area?",
        answer=pick_some(rng, for_x, count),
        wrong=dict.fromkeys(pick_some(rng, for_y, 5 - count), "That is the rent, which is being predicted."),
        explanation=f"The input $x$ is the {', '.join(for_x[:-1])} or {for_x[-1]}. The rent is $y$.",
    )


@question(tests="Standard units need not subtract the mean")
def value_in_standard_units(rng: Generator) -> Question:
    x = rng.choice(np.arange(1, 13), size=4, replace=False)
    z = solve(lambda s: s.standard_units(x)[0])
    return Numeric(
        f"A variable takes the values {num(x)}. What is {x[0]} in standard units? The SD divides by $n$.",
        answer=z,
        wrong={x[0] / x.std(): "Subtract the mean before you divide by the SD."},
        explanation=f"""The mean is {num(x.mean())}. The squared deviations average {num(x.var())}, so the SD
            is {num(x.std())}, and $z = ({x[0]} - {num(x.mean())}) / {num(x.std())} = {z}$.""",
    )


@question(points=2, tests="The mean product of standard units is r whatever the SD divides by")
def correlation_by_hand(rng: Generator) -> Question:
    x, y = np.arange(1, 6), rng.permutation(5) * 2 + rng.integers(1, 6)
    r = solve(lambda s: s.correlation(x, y))
    products = (x - x.mean()) * (y - y.mean())
    return Numeric(
        f"Find the correlation of $x$ and $y$. {table({'x': x, 'y': y}, across=True)}",
        answer=r,
        explanation=rf"""The products of the deviations from the means are {num(products)}. Their mean is the
            covariance, {num(products.mean())}. With SDs that divide by $n$ too,
            $r = {num(products.mean())} / ({num(x.std())} \times {num(y.std())}) = {r}$.""",
    )


@question(tests="r = 1 means y = x, and r = -1 means y = -x")
def perfect_correlation(rng: Generator) -> Question:
    r, way, line = pick(rng, [(1, "rising", "x"), (-1, "falling", "-x")])
    return Choice(
        f"Two variables have $r = {r}$. What must be true?",
        answer=f"The points lie on some {way} line",
        wrong={
            f"The points lie on the line $y = {line}$": "That holds only in standard units.",
            f"The least-squares line has slope ${r}$": "The slope also depends on the two SDs.",
            "A change in $x$ causes a change in $y$": "No correlation, however strong, shows a cause.",
        },
        explanation=f"""$r$ measures how tightly the points follow a line, not which line:
            $y = {r * rng.integers(2, 9)}x + {rng.integers(2, 20)}$ has $r = {r}$ too.""",
    )


@question
def change_of_units(rng: Generator) -> Question:
    r, slope = rng.integers(35, 90) / 100, int(rng.integers(2, 10))
    unit, factor = pick(rng, [("minutes", 60), ("seconds", 3600)])
    return Match(
        f"""Marks are regressed on hours of study: $r = {r}$, and the slope is {slope} marks an hour.
        What does each quantity become?""",
        answer={
            f"$r$, with the time in {unit}": r,
            f"The slope, with the time in {unit}": f"{slope}/{factor}",
            "The slope, with 5 added to every mark": slope,
            "$r$, with marks lost in place of marks gained": -r,
        },
        wrong=[slope * factor, slope + 5],
        explanation=f"""Standard units undo any shift or positive rescaling, so $r$ stays {r} unless a variable
            is turned round. The slope is in marks per unit of time: each hour's {slope} marks are spread over
            {factor} {unit}. A shift moves only the intercept.""",
    )


@question(points=2)
def line_from_a_summary(rng: Generator) -> Question:
    mean_x, mean_y, r = rng.integers(10, 30), rng.integers(40, 80), pick(rng, [-0.8, -0.6, 0.4, 0.5, 0.7])
    sd_x, sd_y = pick(rng, [2, 4, 5]), pick(rng, [6, 8, 10, 12])
    new = mean_x + pick(rng, [-3, -2, 2, 3])
    slope = r * sd_y / sd_x
    prediction = mean_y + slope * (new - mean_x)
    return Numeric(
        f"""The correlation of $x$ and $y$ is {r}. What does the least-squares line predict at $x = {new}$?
        {table({"": ["mean", "SD"], "x": [mean_x, sd_x], "y": [mean_y, sd_y]})}""",
        answer=prediction,
        wrong={
            mean_y + r * sd_x / sd_y * (new - mean_x): mistakes.inverted_sd_ratio,
            mean_y
            + r * (new - mean_x): "The slope is $r$ only in standard units. Multiply it by $s_y / s_x$.",
            mean_y
            + slope
            * new: "The mean of $y$ is not the intercept: the line is at that height at the mean of $x$.",
        },
        explanation=rf"""The slope is ${r} \times {sd_y} / {sd_x} = {num(slope)}$, and the line passes through the
            means, so it predicts ${mean_y} + ({num(slope)})({new} - {mean_x}) = {num(prediction)}$.""",
    )


@question(points=2)
def line_through_points(rng: Generator) -> Question:
    x, y = np.arange(4) + rng.integers(0, 3), rng.integers(0, 12, size=4)
    require(abs(np.cov(x, y)[0, 1]) > 1)
    line = solve(lambda s: s.fit_line(x, y))
    a, b = line.value
    return Choice(
        f"Which is the least-squares line for predicting $y$? {table({'x': x, 'y': y}, across=True)}",
        answer=line,
        wrong={(y.mean(), b): "The slope is right, but the line must pass through the point of means."},
        show=lambda line: f"$y = {line[0]:z.2f} {line[1]:+.2f}x$",
        explanation=rf"""The slope is $r s_y / s_x = {solution.correlation(x, y):.3f} \times {num(y.std())} /
            {num(x.std())} = {b:.2f}$. The intercept is ${num(y.mean())} - ({b:.2f})({num(x.mean())}) = {a:z.2f}$.""",
    )


@question(tests="Fitting estimates x and y, and any data that vary give one line")
def what_fitting_gives(rng: Generator) -> Question:
    same, varied = np.full(4, rng.integers(2, 9)), rng.choice(9, size=4, replace=False)
    x_varies = rng.random() < 0.5
    x, y = (varied, same) if x_varies else (same, varied)
    reason = (
        f"Here $x$ varies, and only the flat line $y = {y[0]}$ has no error."
        if x_varies
        else f"Here $x$ is constant, so every line through $({x[0]}, {num(y.mean())})$ does equally well."
    )
    return TrueFalse(
        f"""Exactly one pair of intercept and slope gives the least squared error on these data.
        {table({"x": x, "y": y}, across=True)}""",
        answer=x_varies,
        explanation=f"""Fitting takes $x$ and $y$ as given, and estimates the intercept and slope. They are unique
            exactly when $x$ varies. {reason}""",
    )


@question
def point_on_the_graph_of_averages(rng: Generator) -> Question:
    x, y = rng.permutation([1, 1, 2, 2, 2, 3, 3]), rng.integers(1, 20, size=7)
    height = solve(lambda s: s.graph_of_averages(x, y).loc[2])
    return Numeric(
        f"How high is the graph of averages at $x = 2$? {table({'x': x, 'y': y}, across=True)}",
        answer=height,
        wrong={y.mean(): "That is the mean of every $y$. Take only the points with $x = 2$."},
        explanation=f"At $x = 2$ the values of $y$ are {num(y[x == 2])}, and their mean is {height}.",
    )


@question
def read_a_loss_surface(rng: Generator) -> Question:
    x = np.array([-1.0, 0.0, 1.0, 2.0]) * pick(rng, [-1, 1])
    best = np.array([rng.integers(2, 8), rng.integers(-3, 4)])
    # The MSE exceeds its least value by the mean of (da + db x)^2, so each contour is an ellipse.
    angles = np.linspace(0, 2 * np.pi, 49)
    ring = np.array([np.cos(angles) - np.sin(angles) * x.mean() / x.std(), np.sin(angles) / x.std()]).T
    contours = [Layer.of("line", *(best + size * ring).T) for size in (1, 2, 3)]
    sizes = rng.permutation([1, 2, 3])
    places = best + sizes[:, None] * ring[np.array([0, 16, 32]) + rng.integers(12)]
    steps = ["ABC"[place] for place in np.argsort(sizes)]
    return Order(
        "These are contours of a loss surface. Order the three marked lines from least MSE to greatest.",
        chart=Chart(
            "Three nested contours of the MSE, with a marked point on each",
            [*contours, Layer.of("points", places[:, 0], places[:, 1], "lines", texts="ABC")],
            "intercept",
            "slope",
        ),
        answer=steps,
        explanation=f"""Each point is one line, and the MSE is the same all along a contour. The surface is a bowl
            with its lowest point at intercept {best[0]} and slope {best[1]}, so the MSE grows from the inner
            contour ({steps[0]}) to the outer one ({steps[2]}).""",
    )


@question
def judge_a_scatter_plot(rng: Generator) -> Question:
    x, noise = np.arange(4.0, 15.0), rng.normal(0, 1, 11)
    spike = np.arange(11) == rng.integers(7, 10)
    plots = {
        "The line describes them well": (x, 3 + x / 2 + 0.6 * noise),
        "They follow a curve, not a line": (x, 9.3 - (x - 11) ** 2 / 8 + 0.05 * noise),
        "One outlier tilts an otherwise tight line": (x, 4 + x / 3 + 4.5 * spike + 0.05 * noise),
        "One far value of $x$ makes the whole slope": (8 + 11 * spike, 7 + 5.5 * spike + 0.9 * noise),
    }
    verdict = pick(rng, plots)
    x, y = plots[verdict]
    a, b = solution.fit_line(x, y)
    r = solution.correlation(x, y)
    return Choice(
        f"These points have $r = {r:.2f}$. What does the plot show?",
        chart=Chart(
            "Eleven points and their least-squares line",
            [Layer.of("points", x, y), Layer.of("dashed", np.sort(x), a + b * np.sort(x))],
            "x",
            "y",
        ),
        answer=verdict,
        among=plots,
        explanation=f"""{verdict}, which $r = {r:.2f}$ could not have told you. Anscombe's quartet has one data set of
            each of these kinds, all with the same $r$ and the same line.""",
    )


@question
def beyond_the_data(rng: Generator) -> Question:
    low, high, age = rng.integers(2, 5), rng.integers(9, 13), pick(rng, [6, 7, 8, 30, 40, 50])
    inside, outside = (
        ["interpolation", "interpolating", "interpolate"],
        ["extrapolation", "extrapolating", "extrapolate"],
    )
    right, other = (outside, inside) if age > high else (inside, outside)
    return Text(
        f"""A line is fitted to the heights of children aged {low} to {high}. At age {age} it predicts
        {(78 + 6.5 * age) / 100:.1f} metres. Is that interpolation or extrapolation?""",
        answer=right,
        wrong={other[0]: "Compare the age with the range of the data."},
        explanation=f"""Interpolation stays within the data, here ages {low} to {high}. Extrapolation goes beyond
            them, where growth slows and then stops.""",
    )


@question(tests="A slope shows what would happen if x were changed")
def reading_a_slope() -> Question:
    return Choice(
        "A line predicts a town's burglaries from its police officers, with slope 3. What does that show?",
        answer="Towns with one more officer average 3 more burglaries",
        wrong={
            "Hiring one more officer would bring 3 more burglaries": "That is a claim about cause.",
            "Towns with one more burglary average 3 more officers": "The slope is in $y$ per unit of $x$.",
            "An average town has 3 burglaries for each of its officers": "That ignores the intercept.",
        },
        explanation="""A slope compares towns as they are. Large towns have more of both, so it does not say what
            a change in one town would do.""",
    )
