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
    pick_some,
    question,
    require,
    table,
)

from . import mistakes, solution

solve = Solver(solution, mistakes)


@question
def matrix_shapes(rng: Generator) -> Question:
    n, p = 10 * int(rng.integers(3, 20)), int(rng.integers(2, 9))
    return Match(
        f"A regression has {n} observations, {p} features and an intercept. Give the shape of each matrix.",
        answer={
            "The design matrix $D$": f"{n} × {p + 1}",
            "$D^T D$": f"{p + 1} × {p + 1}",
            "The hat matrix": f"{n} × {n}",
            "$D^T y$": f"{p + 1} × 1",
        },
        wrong=[f"{n} × {p}", f"{p} × {p}", f"{n} × 1"],
        explanation=f"""$D$ has a row for each observation and {p + 1} columns, counting the ones. So $D^T$
            times anything has {p + 1} rows. The hat matrix turns {n} responses into {n} fitted values.""",
    )


@question
def residual_by_hand(rng: Generator) -> Question:
    theta, x = rng.choice([-3, -2, 2, 3, 4, 5], 4), rng.integers(1, 7, 3)
    y = int(rng.integers(5, 40))
    residual = solve(lambda s: int(s.residuals(x[None], np.array([y]), theta)[0]))
    return Numeric(
        rf"""A model has $\theta = ({num(theta)})$, intercept first. What is its residual for an observation
        with features $({num(x)})$ and response {y}?""",
        answer=residual,
        explanation=rf"""The prediction is $(1, {num(x)}) \cdot ({num(theta)}) = {y - residual.value}$.
            Observed minus predicted is {residual}.""",
    )


@question
def hidden_residual(rng: Generator) -> Question:
    x, known = np.sort(rng.choice(9, 4, replace=False)), rng.integers(-4, 5, 2)
    third, fourth = np.linalg.solve(solution.design_matrix(x[2:]).T, -known @ solution.design_matrix(x[:2]))
    require(known.all())
    return Numeric(
        f"""A line with an intercept is fitted to four points by least squares. Two of the residuals are hidden.
        Find $v$. {table({"x": x, "Residual": [*known, "$u$", "$v$"]}, across=True)}""",
        answer=fourth,
        explanation=f"""The residuals are orthogonal to the ones and to $x$. So $u + v = {-known.sum()}$ and
            ${x[2]}u + {x[3]}v = {-known @ x[:2]}$, which give $u = {num(third)}$ and $v = {num(fourth)}$.""",
    )


@question
def trace_of_the_hat_matrix(rng: Generator) -> Question:
    n, p = 10 * int(rng.integers(4, 12)), int(rng.integers(3, 8))
    options = ["$x_1 + x_2$", "$3 x_3$", "$x_2 + 10$", "$x_1 - 2 x_3$"]
    added = pick_some(rng, options, int(rng.integers(2, 4)))
    return Numeric(
        f"""A design has {n} rows, an intercept and {p} features, and has full column rank. These columns are
        added to it: {", ".join(added)}. What is the trace of the new hat matrix?""",
        answer=p + 1,
        wrong={
            p + 1 + len(added): "That counts the columns. The trace counts only independent ones.",
            p: "The column of ones counts too.",
            n: "That is the number of rows of the hat matrix.",
        },
        explanation=f"""Each new column is a combination of old ones, so the span and its projection do not
            change. The trace is the rank: {p} features and the ones make {p + 1}.""",
    )


@question
def columns_that_spoil_uniqueness(rng: Generator) -> Question:
    redundant = [
        "The temperature in Fahrenheit",
        "The total of adults and children",
        "The number 7 in every row",
        "Adults minus children",
    ]
    new = [
        "The square of the temperature",
        "Adults times children",
        "Children per adult",
        "The log of adults",
    ]
    count = pick(rng, [2, 3])
    return Multiple(
        """A model of a café's daily takings has an intercept, the temperature in Celsius, and the numbers of
        adults and of children who came. A year of data gives it full rank. Which columns, each added alone,
        would leave the coefficients without a unique solution?""",
        answer=pick_some(rng, redundant, count),
        wrong=dict.fromkeys(pick_some(rng, new, 5 - count), "That depends on the others, but not linearly."),
        explanation="""Only a *linear* combination of the existing columns, the ones included, is redundant.
            Squares, products, ratios and logs usually widen the span.""",
    )


@question(tests="The inverse formula for least squares always applies")
def duplicated_column() -> Question:
    return Choice(
        "A copy of one feature is added to a full-rank design. What happens to the least-squares fit?",
        answer="The fitted values stay the same, but many coefficient vectors give them",
        wrong={
            "The fitted values improve, because the span has gained a dimension": "A copy adds no direction.",
            "There are no fitted values, because no coefficients minimise the error": (
                "The nearest point of the span always exists."
            ),
            "The inverse formula still holds, and gives each copy half of the weight": (
                "$D^T D$ has no inverse. Equal halves are one solution among many."
            ),
        },
        explanation="""The span is unchanged, and so is the projection on it. The two copies can split their
            weight in any way, and $(D^T D)^{-1}$ does not exist.""",
    )


@question(tests="Fit, error and response are added together")
def what_least_squares_guarantees() -> Question:
    return Multiple(
        r"Least squares on a design $D$ gives coefficients $\theta$ and residuals $e$. Which always hold?",
        answer=[r"$y = D\theta + e$", "$D^T e = 0$", r"$(D\theta) \cdot e = 0$"],
        wrong={
            r"$e = y + D\theta$": "The residual is the response *minus* the fit.",
            r"$y \cdot e = 0$": r"$y \cdot e = e \cdot e$, which is 0 only for a perfect fit.",
            r"$\theta = (D^T D)^{-1} D^T y$": "The inverse exists only at full column rank.",
        },
        explanation="The response splits into a fit within the span and a residual orthogonal to all of the span.",
    )


@question
def when_residuals_total_zero() -> Question:
    return Choice(
        "Which condition guarantees that the least-squares residuals add up to zero?",
        answer="A column of ones is in the span of the design",
        wrong={
            "The columns of the design are linearly independent": "That makes the coefficients unique.",
            "There are more observations than there are features": "A line through the origin shows otherwise.",
            "The errors come from a normal distribution": "The total is a matter of geometry, not of chance.",
        },
        explanation="""Residuals are orthogonal to everything in the span, and their dot product with a column of
            ones is their total. An intercept puts the ones there.""",
    )


@question
def longley_rank() -> Question:
    # The data are in longley.csv, and credited in checks.py.
    return Choice(
        """Longley's US employment data give a design $D$ with 16 rows and 7 columns. `np.linalg.matrix_rank`
        reports 7 for $D$, but 6 for $D^T D$. What should you conclude?""",
        answer="The solution is unique, and rounding has spoilt $D^T D$",
        wrong={
            "One of the columns is an exact combination of the others": "Then $D$ would have rank 6 as well.",
            "Multiplying by $D^T$ takes away the intercept's dimension": "In exact arithmetic the ranks are equal.",
            "There are too few rows to determine seven coefficients": "Seven independent rows would do.",
        },
        explanation="""The columns are nearly dependent and on very different scales. Forming $D^T D$ then loses
            about twice as many digits as working on $D$, which is more than a float holds.""",
    )
