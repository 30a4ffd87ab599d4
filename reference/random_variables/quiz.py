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


def _joint_table(xs: np.ndarray, ys: np.ndarray, joint: np.ndarray) -> str:
    columns = {f"Y = {y}": column for y, column in zip(ys, joint.T, strict=True)}
    return table({"Joint": [f"X = {x}" for x in xs], **columns})


@question
def missing_cell(rng: Generator) -> Question:
    joint = (1 + rng.multinomial(14, np.full(6, 1 / 6)).reshape(2, 3)) / 20
    column = int(rng.integers(3))
    shown = joint.astype(object)
    shown[1, column] = "?"
    py = solution.marginals(joint)[1]
    return Numeric(
        f"""One cell of this joint table is hidden. Find $P(Y = {column})$.
        {_joint_table(np.arange(2), np.arange(3), shown)}""",
        answer=py[column],
        within=0.005,
        wrong={joint[1, column]: "That is the hidden cell. The marginal adds up its whole column."},
        explanation=f"""The cells add up to 1, so the hidden one is {num(joint[1, column])}. Its column then adds up
            to {num(py[column])}.""",
    )


@question(tests="Independence means P(X = x, Y = y) = P(X = x)")
def joint_of_independent_variables(rng: Generator) -> Question:
    px, py = rng.choice(np.arange(2, 9), 2, replace=False) / 10
    return Match(
        f"$X$ and $Y$ are independent, with $P(X = 1) = {px}$ and $P(Y = 1) = {py}$. Find each probability.",
        answer={
            "$P(X = 1, Y = 1)$": num(px * py),
            r"$P(X = 1 \mid Y = 1)$": num(px),
            r"$P(X = 1 \text{ or } Y = 1)$": num(px + py - px * py),
        },
        wrong=[num(py), num(px + py)],
        explanation=f"""The joint probability is the product, {num(px * py)}. It is the *conditional* one that equals
            $P(X = 1)$. For "or", add the two and take away the joint, which was counted twice.""",
    )


@question
def variance_of_a_pmf(rng: Generator) -> Question:
    values = np.sort(rng.choice(9, 3, replace=False))
    probs = rng.permutation(pick(rng, [[1, 2, 7], [2, 3, 5], [1, 3, 6], [1, 4, 5]])) / 10
    variance = solve(lambda s: s.mean_var(values, probs)[1])
    mean = solution.mean_var(values, probs)[0]
    return Numeric(
        f"Find the variance of $X$. {table({'x': values, 'P(X = x)': probs}, across=True)}",
        answer=variance,
        explanation=f"""$E[X] = {num(mean)}$ and $E[X^2] = {num(probs @ values**2)}$, so the variance is
            ${num(probs @ values**2)} - {num(mean)}^2 = {variance}$.""",
    )


@question
def covariance_of_a_table(rng: Generator) -> Question:
    xs, ys = np.array([0, rng.integers(2, 6)]), np.array([1, rng.integers(3, 7)])
    joint = (1 + rng.multinomial(6, np.full(4, 1 / 4)).reshape(2, 2)) / 10
    require(not solution.is_independent(joint))
    answer = solve(lambda s: s.covariance(xs, ys, joint))
    px, py = solution.marginals(joint)
    return Numeric(
        f"Find the covariance of $X$ and $Y$. {_joint_table(xs, ys, joint)}",
        answer=answer,
        explanation=rf"$E[XY] - E[X] E[Y] = {num(xs @ joint @ ys)} - {num(xs @ px)} \times {num(ys @ py)} = {answer}$.",
    )


@question
def variance_of_a_difference(rng: Generator) -> Question:
    var_x, var_y, cov = int(rng.integers(4, 10)), int(rng.integers(4, 10)), pick(rng, [-3, -2, -1, 1, 2, 3])
    a, c = int(rng.integers(2, 5)), int(rng.integers(3, 12))
    matrix = np.array([[var_x, cov], [cov, var_y]])
    variance = solve(lambda s: int(s.linear_combo(np.array([a, -1]), c, np.zeros(2), matrix)[1]))
    return Numeric(
        f"$X$ has variance {var_x}, $Y$ has variance {var_y}, and their covariance is {cov}. "
        f"Find the variance of ${a}X - Y + {c}$.",
        answer=variance,
        wrong={
            a**2 * var_x - var_y - 2 * a * cov: "The weight on $Y$ is squared too, so its variance is added."
        },
        explanation=rf"""${a}^2 \times {var_x} + (-1)^2 \times {var_y} - 2 \times {a} \times ({cov}) = {variance}$.
            The constant plays no part.""",
    )


@question
def spread_of_a_proportion(rng: Generator) -> Question:
    p, n = pick(rng, [0.1, 0.2, 0.3, 0.4, 0.6, 0.8]), pick(rng, [25, 50, 100, 200])
    sd = np.sqrt(p * (1 - p) / n)
    return Numeric(
        f"""Each of {n} independent visitors buys with probability {p}. What is the SD of the proportion of them
        who buy?""",
        answer=sd,
        within=0.001,
        wrong={
            sd**2: "That is the variance.",
            sd * np.sqrt(n): "That is one visitor's SD.",
            sd * n: "That is the count's SD.",
        },
        explanation=rf"The variance is $p(1 - p)/n$, so the SD is $\sqrt{{{num(p * (1 - p))} / {n}}} = {sd:.4f}$.",
    )


@question(tests="The scaling rule for expectations is just additivity restated")
def justify_each_step() -> Question:
    return Match(
        "$X$ and $Y$ are Bernoulli variables with $p = 0.2$, perhaps dependent. Which fact is each step?",
        answer={
            "$E[5X + Y] = E[5X] + E[Y]$": "Linearity: expectations add",
            "$E[5X] = 5 E[X]$": "Linearity: constants factor out",
            r"$E[X] = 0 \times 0.8 + 1 \times 0.2$": "The definition of expectation",
        },
        wrong=["Independence of the variables"],
        explanation=r"""Linearity has two parts, one for sums and one for scaling. Both follow from
            $E[X] = \sum x P(X = x)$, which also gives a Bernoulli variable the mean $p$. None needs independence.""",
    )


@question(tests="Zero covariance shows independence")
def parabola() -> Question:
    return Choice(
        "$X$ is -1, 0 or 1 with equal chances, and $Y = X^2$. Which describes them?",
        answer="Dependent, although the covariance is zero",
        wrong={
            "Independent, with zero covariance": "Knowing $X$ tells you $Y$ exactly.",
            "Dependent, with positive covariance": "$E[XY] = E[X^3] = 0$ and $E[X] = 0$.",
            "Independent, with positive covariance": "Independent variables always have zero covariance.",
        },
        explanation="""$E[XY] - E[X]E[Y] = 0$, yet $P(X = 0, Y = 1) = 0$ is not the product of 1/3 and 2/3.
            Covariance sees only straight-line dependence.""",
    )


@question(tests="E[XY] factorises only for independent variables")
def what_zero_covariance_gives() -> Question:
    return Multiple(
        "$X$ and $Y$ have zero covariance, but may be dependent. Which must be true?",
        answer=[
            "$E[XY] = E[X] E[Y]$",
            "Var$(X + Y)$ = Var$(X)$ + Var$(Y)$",
            "$E[X - Y] = E[X] - E[Y]$",
            "Var$(X - Y)$ = Var$(X)$ + Var$(Y)$",
        ],
        wrong={
            "$P(X = x, Y = y) = P(X = x) P(Y = y)$": "That is independence, which is stronger.",
            "$E[X^2 Y] = E[X^2] E[Y]$": "$X^2$ may be correlated with $Y$ although $X$ is not.",
        },
        explanation="""Zero covariance *means* that $E[XY]$ factorises, and it removes the cross term from the
            variance of a sum or a difference. Linearity of expectation needs no condition at all.""",
    )


@question(tests="The sample proportion is unbiased because it converges")
def unbiased_or_consistent() -> Question:
    return Match(
        "There are $S$ successes in $n$ independent trials with chance $p$. Describe each estimator of $p$.",
        answer={
            "$S / n$": "Unbiased and consistent",
            "$(S + 1) / n$": "Consistent, but biased",
            "The first trial's outcome, 0 or 1": "Unbiased, but not consistent",
        },
        wrong=["Neither unbiased nor consistent"],
        explanation="""Unbiased means that the expectation is $p$ at every $n$; consistent, that the estimate closes
            in on $p$. The second is too high by $1/n$, which fades. The third has mean $p$ but never improves.""",
    )
