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

SURVEYS = {
    "Convenience": [
        "A news site invites its readers to vote in a poll",
        "A lecturer questions the students who stay behind after class",
    ],
    "Quota": [
        "An interviewer stops shoppers until 50 men and 50 women have answered",
        "A web form closes to each age group once 200 of that group have replied",
    ],
    "Simple random": [
        "A program shuffles the customer list, and the first 300 are called",
        "Eighty invoice numbers are drawn by lot from all of this year's",
    ],
    "Cluster": [
        "Six schools are drawn by lot, and all their pupils are tested",
        "Ten flights are drawn by lot, and every passenger gets a form",
    ],
    "Stratified": [
        "Twenty pupils are drawn by lot from each school in the city",
        "From every department, 5% of the staff are drawn by lot",
    ],
}


@question(points=2)
def name_the_design(rng: Generator) -> Question:
    *asked, spare = pick_some(rng, SURVEYS, 5)
    return Match(
        "Which kind of sample does each survey take?",
        answer={pick(rng, SURVEYS[design]): design for design in asked},
        wrong=[spare],
        explanation="""Ask first whether chance chooses. If not, it is a convenience sample, or a quota sample
            when the groups' numbers are fixed. If so, it is a cluster sample when it takes all of a few groups,
            stratified when it takes some of every group, and simple random when it ignores groups.""",
    )


@question
def chance_in_a_cluster_sample(rng: Generator) -> Question:
    blocks, m = int(rng.integers(8, 21)), int(rng.integers(2, 6))
    own, total = int(rng.integers(30, 60)), 20 * blocks
    return Numeric(
        f"""An estate has {total} flats in {blocks} blocks. A survey draws {m} of the blocks at random, without
        replacement, and visits every flat in them. Your block has {own} flats. What is the chance that your
        flat is visited?""",
        answer=m / blocks,
        within=0.002,
        wrong={
            1 / blocks: f"That is the chance on one draw, and {m} blocks are drawn.",
            own / total: "Blocks are drawn, not flats, so the size of yours does not matter.",
        },
        explanation=f"Your flat is visited just when your block is drawn: {m}/{blocks} = {m / blocks:.3f}.",
    )


@question
def chance_in_a_stratified_sample(rng: Generator) -> Question:
    small, large, each = 50 * int(rng.integers(2, 7)), 100 * int(rng.integers(8, 20)), pick(rng, [20, 30, 40])
    return Numeric(
        f"""A college has {large} undergraduates and {small} postgraduates. A survey takes a simple random
        sample of {each} from each group. What is a given postgraduate's chance of being in it?""",
        answer=each / small,
        within=0.002,
        wrong={
            2 * each / (small + large): "The allocation is not proportional, so the chances differ by group."
        },
        explanation=f"""It is {each}/{small} = {each / small:.3f}, against {each / large:.3f} for an
            undergraduate. The chances in a probability sample must be known, but need not be equal.""",
    )


@question
def largest_remainder(rng: Generator) -> Question:
    sizes = 10 * (rng.multinomial(88, [0.4, 0.3, 0.2, 0.1]) + 3)
    n = int(rng.integers(11, 40))
    shares = n * sizes / 1000
    require(len(set(n * sizes % 1000)) == 4 and 500 not in n * sizes % 1000)
    strata = np.repeat(np.arange(4), sizes)
    places = np.bincount(strata[solution.stratified_sample(strata, n, rng)], minlength=4)
    differing = np.flatnonzero(places != np.round(shares))
    require(len(differing))
    asked, names = differing[0], ["North", "East", "South", "West"]
    return Numeric(
        f"""A sample of {n} is allocated to four regions in proportion to size, by largest remainder. How many
        places does {names[asked]} get? {table({"Region": names, "Size": sizes}, across=True)}""",
        answer=int(places[asked]),
        wrong={round(shares[asked]): mistakes.rounded_allocation},
        explanation=f"""The shares are {num(shares)}. Their whole parts fill {num(np.floor(shares).sum())} of
            the {n} places, and the largest fractions take the rest, which gives {num(places)}.""",
    )


@question
def weighted_estimate(rng: Generator) -> Question:
    town, country = 1000 * int(rng.integers(6, 10)), 1000 * int(rng.integers(1, 4))
    means = np.array([rng.integers(15, 30), rng.integers(35, 60)])
    values, strata = np.repeat(means, [40, 60]), np.repeat(["town", "country"], [40, 60])
    estimate = solve(lambda s: s.stratified_mean(values, strata, {"town": town, "country": country}))
    columns = {
        "Stratum": ["Town", "Country"],
        "Population": [town, country],
        "Sampled": [40, 60],
        "Mean": means,
    }
    return Numeric(
        f"A stratified survey asks how many minutes people commute. Estimate the population mean. {table(columns)}",
        answer=estimate,
        within=0.05,
        explanation=f"""Weight by population: ({town} × {means[0]} + {country} × {means[1]}) / {town + country}
            = {estimate:.2f}.""",
    )


@question
def big_or_random(rng: Generator) -> Question:
    bias, n = pick(rng, [0.01, 0.02, 0.03, 0.04]), pick(rng, [100, 200, 400, 1000, 2500, 4000])
    poll, survey = solution.sample_rmse(bias, 0.5, 10**6), solution.sample_rmse(0, 0.5, n)
    require(abs(poll / survey - 1) > 0.15)
    options = ["The online poll", "The random sample", "Neither: they agree to within 5%"]
    return Choice(
        f"""An online poll with a million responses overstates a proportion by {bias} on average. A simple
        random sample has {n} responses and no bias. One response has an SD of 0.5 in both. Which estimate has
        the lower RMSE?""",
        answer=options[int(survey < poll)],
        among=options,
        explanation=rf"""The poll's RMSE is almost all bias: {poll:.3f}. The random sample's is
            $0.5 / \sqrt{{{n}}} = {survey:.3f}$.""",
    )


@question
def error_of_a_survey(rng: Generator) -> Question:
    bias, sd, n = int(rng.integers(2, 6)), 10 * int(rng.integers(2, 6)), pick(rng, [25, 100, 400])
    rmse = solve(lambda s: s.sample_rmse(bias, sd, n))
    return Numeric(
        f"""People overstate their weekly exercise by {bias} minutes on average, and their answers have an SD
        of {sd} minutes. What is the RMSE of the mean of {n} independent answers?""",
        answer=rmse,
        explanation=rf"$\sqrt{{{bias}^2 + {sd}^2 / {n}}} = {rmse:.2f}$. No sample size brings it below {bias}.",
    )


@question(tests="A biased sample grows more biased as it grows")
def growing_a_biased_sample() -> Question:
    return Choice(
        "A biased poll collects a hundred times as many responses in the same way. What happens to its estimate?",
        answer="The bias stays the same, and the variance shrinks",
        wrong={
            "The bias grows, and the variance shrinks": "The bias belongs to the method, which has not changed.",
            "The bias shrinks, and so does the variance": "Averaging removes chance error only.",
            "The bias shrinks, and the variance stays the same": "It is the other way round.",
        },
        explanation="The estimate settles ever more tightly on the same wrong value, so it only looks more certain.",
    )


@question(tests="Cluster and stratified designs are near twins; stratifying guarantees proportionality")
def strata_and_clusters() -> Question:
    return Multiple(
        "Which statements are true?",
        answer=[
            "A stratified sample draws some units from every group",
            "A cluster sample leaves some groups out altogether",
        ],
        wrong={
            "A stratified sample always has the population's proportions": "That depends on the allocation.",
            "Stratifying needs the population mean of each stratum": "It needs only membership and sizes.",
            "Proportional allocation takes equal numbers from the strata": "It takes an equal share of each.",
            "A quota sample is a kind of probability sample": "Within a quota, chance does not do the choosing.",
        },
        explanation="""Clustering takes all of a few groups; stratifying takes some of every group, in whatever
            numbers the allocation sets. It needs to know who is in which group, not what is being estimated.""",
    )


@question
def design_for_remote_villages() -> Question:
    return Choice(
        """A health survey has a list of 900 remote villages, but no list of their residents. Travel is most of
        the cost, and the result needs a valid margin of error. Which design suits it?""",
        answer="Cluster",
        wrong={
            "Simple random": "It needs a list of residents, and would scatter the visits widely.",
            "Stratified by village": "That means travelling to all 900 villages.",
            "Quota": "Without known chances there is no valid margin of error.",
        },
        explanation="Draw villages at random and survey everyone in them: few journeys, and every chance is known.",
    )
