from grader.quiz import (
    Chart,
    Choice,
    Layer,
    Match,
    Multiple,
    Numeric,
    Order,
    Solver,
    Text,
    TrueFalse,
    num,
    question,
    table,
)

from . import mistakes, solution

solve = Solver(solution, mistakes)


@question(points=2)
def variance_by_hand(rng):
    values = rng.integers(1, 6, size=3).tolist()
    variance = solve(lambda s: s.variance(values))
    return Numeric(
        f"""Find the variance $\\sigma^2$.
        {table({"x": values}, across=True)}
        Divide by n.""",
        answer=variance,
        explanation=f"The squared deviations average {variance}.",
    )


@question
def mean_from_chart(rng):
    values = rng.integers(1, 6, size=3).tolist()
    mean = solve(lambda s: s.average(values))
    return Choice(
        f"What is the mean of {num(values)}?",
        chart=Chart("Three bars", [Layer.of("bars", range(3), values)]),
        answer=mean,
        wrong={sum(values): "That is the total."},
        explanation=f"{sum(values)} / 3 = {mean}.",
    )


@question
def measures_of_spread():
    return Multiple(
        "Which measure spread?",
        answer=["SD", "IQR", "Range"],
        wrong={"Mode": "The mode is a centre.", "Median": mistakes.median},
        explanation="The others are centres.",
    )


@question(tests="A variance can be negative")
def never_negative():
    return TrueFalse("A variance can be < 0 & still be right.", answer=False, explanation="It is a square.")


@question
def name_the_root():
    return Text(
        "What is the root of the variance called?",
        answer=["standard deviation", "SD", "s*"],
        wrong={"standard error": "That is the spread of an estimate."},
        explanation="It has the units of the data.",
    )


@question
def steps():
    return Order(
        "Order the steps of a variance.",
        answer=["Find the mean", "Subtract it", "Square", "Average"],
        explanation="It is the mean squared deviation.",
    )


@question
def symbols():
    return Match(
        "Name each symbol.",
        answer={r"$\mu$": "Mean", r"$\sigma$": "SD", r"$\sigma^2$": "Variance"},
        wrong=["Range $R$"],
        explanation="Greek letters stand for the population.",
    )
