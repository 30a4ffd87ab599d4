import numpy as np
from numpy.random import Generator

from grader.quiz import (
    Choice,
    Multiple,
    Numeric,
    Order,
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
def cod_by_hand(rng: Generator) -> Question:
    ratios = rng.choice(np.arange(10, 28), 5, replace=False) / 20
    median, value = np.median(ratios), solve(lambda s: s.cod(ratios, np.ones(5)))
    return Numeric(
        f"Five made-up sales have the ratios {num(ratios)}, assessed over price. Find the coefficient of dispersion.",
        answer=value,
        within=0.1,
        unit="%",
        explanation=f"""
        The median is {num(median)}, and the absolute deviations from it average
        {num(np.abs(ratios - median).mean())}. That is {value:.1f}% of the median.
        """,
    )


@question
def prd_by_hand(rng: Generator) -> Question:
    price = 100 * np.array([1, rng.integers(2, 4), rng.integers(5, 10)])
    assessed = price * rng.choice(np.arange(6, 15), 3, replace=False) // 10
    value = solve(lambda s: s.prd(assessed, price))
    require(abs(value.value - 1) > 0.03)  # Nearer to 1, the explanation could give no verdict.
    return Numeric(
        f"""
        Find the price-related differential of these made-up sales, in thousands.
        {table({"Home": [1, 2, 3], "Assessed": assessed, "Price": price})}
        """,
        answer=value,
        explanation=f"""
        The mean ratio is {num(np.mean(assessed / price))}, and the ratio of the totals is
        {num(assessed.sum() / price.sum())}. The first over the second is {value}, which points to a
        {"regressive" if value.value > 1 else "progressive"} assessment.
        """,
    )


@question(tests="under a regressive assessment the rich pay less tax")
def bill_and_share(rng: Generator) -> Question:
    price = 100 * np.array([rng.integers(1, 3), rng.integers(6, 12)])
    assessed, percent = (
        price * np.array([rng.integers(11, 14), rng.integers(6, 9)]) // 10,
        int(rng.integers(1, 4)),
    )
    bills, owner = 10 * percent * assessed, pick(rng, ["cheaper", "dearer"])
    options = [
        f"A {bill} bill, and a {share} share of the price"
        for bill in ("larger", "smaller")
        for share in ("larger", "smaller")
    ]
    return Choice(
        f"""
        In a made-up county, tax is {percent}% of assessed value. Compared with the other owner, what does the owner
        of the {owner} home pay? {table({"Price": 1000 * price, "Assessed": 1000 * assessed})}
        """,
        answer=options[1] if owner == "dearer" else options[2],
        among=options,
        explanation=f"""
        The bills are {bills[0]} and {bills[1]}. In per cent of the prices, they are {num(bills / price / 10)}.
        Regressive means that the dearer home pays a lower share of its value, not a lower bill.
        """,
    )


@question(points=2)
def who_pays_for_an_appeal(rng: Generator) -> Question:
    assessed = 100 * np.array([rng.integers(1, 4), rng.integers(5, 10)])
    percent, levy = pick(rng, [10, 20, 25]), 1000 * int(rng.integers(8, 20))
    cuts = np.array([0, percent / 100])
    tax = solve(lambda s: s.effective_rates(assessed, np.ones(2), cuts, levy)[0], mistakes.levy_not_made_up)
    return Numeric(
        f"""
        Two homes, assessed at {assessed[0]},000 and {assessed[1]},000, share a fixed levy of {levy:,}. The owner of the
        dearer one appeals, and its assessment is cut by {percent}%. What tax does the other owner now pay?
        """,
        answer=tax,
        within=1,
        explanation=f"""
        The cheaper home is now {assessed[0]} of {num(assessed @ (1 - cuts))} thousand in all, so its tax rises from
        {levy * assessed[0] / assessed.sum():.0f} to {tax:.0f}. Those who do not appeal pay for those who do.
        """,
    )


@question
def read_the_bands(rng: Generator) -> Question:
    patterns = {"Regressive": -1, "Progressive": 1, "Even, but too low throughout": 0}
    verdict = pick(rng, patterns)
    ratios = rng.uniform(0.75, 0.85) + patterns[verdict] * rng.uniform(0.06, 0.1) * np.arange(-2, 3)
    ratios = (ratios + rng.uniform(-0.005, 0.005, 5)).round(2)
    return Choice(
        f"""
        In a synthetic county, these are the median ratios of assessed value to price, from the cheapest fifth of
        homes to the dearest: {num(ratios)}. Which describes the assessment best?
        """,
        answer=verdict,
        among=patterns,
        explanation="""
        Ratios that fall as price rises are regressive, and ratios that rise are progressive. If all are equally
        low, every owner's share of a fixed levy is still right.
        """,
    )


@question
def a_lower_rmse() -> Question:
    return Choice(
        "A new model halves the county's RMSE. What does that show about the owners of cheap homes?",
        answer="Little, since their homes may still be over-assessed",
        wrong={
            "Their assessments are now twice as accurate": "Dear homes have the largest errors, and rule the RMSE.",
            "They are now as often under- as over-assessed": "Squaring an error hides its direction.",
            "They will now pay a smaller part of the levy": "That depends on their ratios, not on the RMSE.",
        },
        explanation="One score cannot show who bears the errors. Look at signed per cent errors, group by group.",
    )


@question
def are_sold_homes_representative() -> Question:
    return Choice(
        "In one district, the few homes that sell have just been renovated. The model knows nothing of a "
        "home's condition. What is the risk?",
        answer="It over-values the district's unsold homes",
        wrong={
            "It under-values the district's unsold homes": "It learns the prices of homes in better condition.",
            "None, provided that there are enough sales": "More of a biased sample is still biased.",
            "None, provided that it is tested on held-out sales": "Those sales are of renovated homes too.",
        },
        explanation="Sold homes are not a random sample. A model blind to condition applies their prices to all.",
    )


@question
def an_open_model() -> Question:
    return Multiple(
        "An assessor drops race from the model, and publishes its data and code. Which statements hold?",
        answer=[
            "Location may still act as a proxy for race",
            "Outsiders can now check the ratios for themselves",
            "Unequal appeals can shift the burden after the model has run",
        ],
        wrong={
            "The model's errors can no longer differ by race": "Other columns can carry the same information.",
            "The data now settle which tax is fair": "That is a question of values and of local context.",
        },
        explanation="Transparency allows an audit. It does not replace one, or mend the system around the model.",
    )


@question
def steps_of_the_project() -> Question:
    return Order(
        "Put the steps of an audit of assessments in order.",
        answer=[
            "Agree on the question",
            "Choose the measures that would answer it",
            "Collect the sales, and check whom they represent",
            "Compare the ratios across bands and districts",
            "Publish the findings with their limits",
        ],
        explanation="Fix the question and the measures before you see results, so that the results cannot choose them.",
    )
