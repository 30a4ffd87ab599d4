import numpy as np
from numpy.random import Generator

from grader.quiz import Choice, Numeric, Order, Question, Solver, num, pick, pick_some, question, require

from . import mistakes, solution

solve = Solver(solution, mistakes)


@question
def base_rate(rng: Generator) -> Question:
    rare, found, false = (int(percent) for percent in rng.integers([1, 85, 4], [6, 99, 13]))
    prior, likelihood = np.array([rare, 100 - rare]) / 100, np.array([found, false]) / 100
    return Numeric(
        f"{rare}% of payments are fraudulent. A screen flags {found}% of those, and {false}% of the honest "
        "ones. What is the probability that a flagged payment is fraudulent?",
        answer=solve(lambda s: s.posterior(prior, likelihood)[0]),
        within=0.005,
        explanation=f"Of 10,000 payments, {rare * found} are flagged frauds and {(100 - rare) * false} are "
        "flagged but honest. Divide the first number by their total.",
    )


@question
def shrunken_rate(rng: Generator) -> Question:
    a, b, s, misses = (int(count) for count in rng.integers([4, 12, 3, 0], [10, 30, 7, 3]))
    return Numeric(
        f"Agents' closing rates follow a Beta({a}, {b}) prior. A new agent closes {s} of {s + misses} deals. "
        "What is the posterior mean of her rate?",
        answer=solve(lambda solved: solved.shrink_rates(s, s + misses, a, b)),
        within=0.005,
        wrong={s / (s + misses): "That is the raw rate. So few deals must be shrunk towards the prior."},
        explanation=f"Add the prior's successes and trials: ({s} + {a}) / ({s + misses} + {a + b}).",
    )


@question
def whose_estimate_moves(rng: Generator) -> Question:
    trials, strength = np.sort(pick_some(rng, [5, 10, 20, 50, 100, 400], 3)), pick(rng, [10, 20, 40])
    share = pick(rng, [0.2, 0.8])
    moves = np.abs(solution.shrink_rates(share * trials, trials, strength / 2, strength / 2) - share)
    return Order(
        f"Three players have the same raw rate, and the prior is Beta({strength // 2}, {strength // 2}). "
        "Order them by how far shrinkage moves their estimates, from most to least.",
        answer=[f"{round(share * n)} hits in {n} tries" for n in trials],
        explanation=f"The less data, the more the prior counts. The estimates move by {num(moves)}.",
    )


@question
def strength_of_prior(rng: Generator) -> Question:
    mean, sd = pick(rng, [0.2, 0.3, 0.4, 0.6, 0.7]), pick(rng, [0.04, 0.05, 0.1])
    strength = mean * (1 - mean) / sd**2 - 1
    return Numeric(
        f"Across many shops, the rate of repeat custom has mean {mean} and SD {sd}. How many trials, "
        "$a + b$, is the matching beta prior worth?",
        answer=strength,
        within=0.1,
        wrong={
            strength + 1: mistakes.one_not_subtracted,
            mean * (1 - mean) / sd - 1: mistakes.sd_for_variance,
        },
        explanation=f"{mean} × {num(1 - mean)} / {num(sd**2, 4)} - 1 = {num(strength)}. The more alike the "
        "shops, the stronger the prior.",
    )


@question
def weighted_mean(rng: Generator) -> Question:
    mu, gap, n = (int(value) for value in rng.integers([50, 8, 2], [70, 20, 10]))
    sigma2, tau2 = pick(rng, [36, 64, 100]), pick(rng, [4, 9, 25])
    require(sigma2 != n * tau2)
    return Numeric(
        f"Schools' true mean scores have mean {mu} and variance {tau2}. Within a school, pupils' scores have "
        f"variance {sigma2}. At one school, {n} pupils average {mu + gap}. What is its posterior mean?",
        answer=solve(lambda s: s.normal_posterior(mu + gap, n, sigma2, mu, tau2)[0]),
        within=0.05,
        explanation=f"Average {mu + gap} and {mu}, weighted by their precisions, {n}/{sigma2} and 1/{tau2}.",
    )


@question
def source_of_the_prior() -> Question:
    return Choice(
        "In empirical Bayes, where does the prior for one hospital's infection rate come from?",
        answer="The rates of many similar hospitals",
        wrong={
            "An expert's belief, before any data": "That is a subjective prior. This one is estimated.",
            "That hospital's own few cases so far": "Those give the likelihood.",
            "A flat curve that favours no rate": "That borrows nothing from the population.",
        },
        explanation="The wider population shows which rates are usual. The hospital's own cases update that.",
    )


@question
def top_of_the_table() -> Question:
    return Choice(
        "Both the highest and the lowest raw rates of a rare disease are found in tiny districts. What "
        "is the likeliest reason?",
        answer="Rates from few people are noisy",
        wrong={
            "Living in a tiny district is risky": "That would not explain the lowest rates.",
            "Raw rates are biased in small samples": "They are unbiased, but their variance is large.",
            "Large districts under-report cases": "That would put large districts at the bottom.",
        },
        explanation="One case more or less swings a small district's rate. Shrinkage corrects for just this.",
    )


@question
def when_to_shrink() -> Question:
    return Choice(
        "Which problem gains most from empirical Bayes?",
        answer="Ranking 5,000 products with a few reviews each",
        wrong={
            "Ranking 5 products with 50,000 reviews each": "So much data leaves the prior nothing to add.",
            "Rating a one-off product from its three reviews": "There is no population to learn a prior from.",
            "Counting how many reviews were posted last year": "That is known, so nothing is estimated.",
        },
        explanation="It needs many similar individuals to learn the prior, and helps when each has little data.",
    )
