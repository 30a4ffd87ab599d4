import math

import numpy as np
from numpy.random import Generator

from grader.quiz import Chart, Choice, Layer, Match, Numeric, Question, Solver, num, pick, question

from . import mistakes, solution

solve = Solver(solution, mistakes)

STORIES = {
    "Binomial": ["How many of 40 independent loans default", "How many of 25 seeds sprout, each on its own"],
    "Geometric": ["How many calls fail before the first sale", "How many dry wells precede the first strike"],
    "Poisson": ["How many calls reach a help desk in an hour", "How many meteors are seen in ten minutes"],
    "Exponential": ["The time between two calls to a help desk", "The wait from one meteor to the next"],
    "Weibull, with shape above 1": ["The time until a bearing wears out", "The life of a pipe that corrodes"],
}


@question(points=2, tests="The Weibull is for gaps between failures, and the Poisson for arrivals in general")
def match_the_story(rng: Generator) -> Question:
    return Match(
        "Which distribution is the natural model for each quantity?",
        answer={pick(rng, stories): name for name, stories in STORIES.items()},
        explanation="""With trials, the binomial counts successes and the geometric counts failures before the first.
            With steady arrivals, the Poisson is the count in a window and the exponential is the gap. The Weibull
            is the time until a failure whose risk changes with age.""",
    )


@question
def binomial_by_hand(rng: Generator) -> Question:
    n, k, p = int(rng.integers(5, 9)), int(rng.integers(1, 4)), pick(rng, [0.2, 0.3, 0.4])
    chance = solve(lambda s: s.binomial_pmf(k, n, p))
    return Numeric(
        f"Each of {n} parcels is late with probability {p}, independently. Find the chance of exactly {k} late.",
        answer=chance,
        within=0.002,
        explanation=rf"""There are $\frac{{{n}!}}{{{k}! \, {n - k}!}} = {math.comb(n, k)}$ ways, each with chance
            ${p}^{k} \times {num(1 - p)}^{n - k}$, which makes {chance}.""",
    )


@question
def failures_before_a_sale(rng: Generator) -> Question:
    k, p = int(rng.integers(2, 6)), pick(rng, [0.15, 0.2, 0.25, 0.3, 0.4])
    chance = solve(lambda s: s.geometric_pmf(k, p))
    return Numeric(
        f"""Each call makes a sale with probability {p}, independently. What is the chance that exactly {k} calls
        fail before the first sale?""",
        answer=chance,
        within=0.002,
        explanation=rf"{k} failures and then a success: ${num(1 - p)}^{k} \times {p} = {chance}$.",
    )


@question
def arrivals_in_a_window(rng: Generator) -> Question:
    rate, minutes, k = pick(rng, [4, 6, 8]), pick(rng, [15, 30]), int(rng.integers(1, 4))
    chance, mean = solve(lambda s: s.poisson_pmf(k, rate, minutes / 60)), num(rate * minutes / 60)
    return Numeric(
        f"""Patients arrive independently at a steady {rate} an hour. What is the chance of exactly {k} in
        {minutes} minutes?""",
        answer=chance,
        within=0.002,
        explanation=rf"The count is Poisson with mean {mean}: $e^{{-{mean}}} \times {mean}^{k} / {k}! = {chance}$.",
    )


@question
def having_waited(rng: Generator) -> Question:
    mean, waited, more = pick(rng, [8, 10, 12, 15]), int(rng.integers(6, 15)), int(rng.integers(2, 7))
    chance = solve(
        lambda s: s.exponential_cdf(more, 1 / mean), mistakes.rate_as_scale, mistakes.density_for_chance
    )
    return Numeric(
        f"""The gaps between taxis are exponential with a mean of {mean} minutes. None has come for {waited}
        minutes. What is the chance that one comes within the next {more}?""",
        answer=chance,
        within=0.005,
        wrong={
            solution.exponential_cdf(waited + more, 1 / mean): "The time already waited makes no difference.",
            1 - chance.value: "That is the chance that none comes.",
        },
        explanation=f"The exponential is memoryless, so the wait starts afresh: $1 - e^{{-{more}/{mean}}} = {chance}$.",
    )


@question
def shape_from_the_hazard(rng: Generator) -> Question:
    shapes = {
        "Below 1: parts with defects fail early": rng.uniform(0.4, 0.7),
        "Exactly 1: age makes no difference": 1.0,
        "Above 1: parts wear out": rng.uniform(1.6, 3),
    }
    answer, ages, scale = pick(rng, shapes), np.linspace(0.5, 10, 30), int(rng.integers(4, 9))
    hazard = [solution.weibull_pdf_hazard(age, shapes[answer], scale)[1] for age in ages]
    return Choice(
        f"""A part's Weibull hazard is {hazard[0]:.3f} a year at six months and {hazard[-1]:.3f} at ten years, as
        charted. What is its shape parameter?""",
        answer=answer,
        among=shapes,
        chart=Chart("The hazard by age", [Layer.of("line", ages, hazard)], "age in years", "hazard"),
        explanation="The hazard is proportional to $t^{k - 1}$: it falls if $k < 1$, is flat at 1, and rises above.",
    )


@question(tests="Any binomial with large n is about normal")
def when_the_normal_fits(rng: Generator) -> Question:
    n, p, large = pick(rng, [80, 100, 120]), pick(rng, [0.3, 0.4, 0.6]), pick(rng, [1000, 2000, 4000])
    return Choice(
        "Which binomial distribution is closest to a normal one?",
        answer=f"n = {n}, p = {p}",
        wrong={
            f"n = {large}, p = {num(1 / large, 5)}": "Only 1 success is expected, so it is strongly skewed.",
            f"n = {5 * large}, p = {num(1 - 0.4 / large, 5)}": "Only 2 failures are expected, so it is skewed.",
            f"n = 6, p = {p}": "Too few successes and failures are expected.",
        },
        explanation=f"""Both $np$ and $n(1 - p)$ must be large, and here they are {num(n * p)} and {num(n - n * p)}.
            With n = 1000 and p = 0.001, the chance of 0 is 0.368, but the normal's area from -0.5 to 0.5 is 0.242.""",
    )


@question
def continuity_correction(rng: Generator) -> Question:
    n, p = pick(rng, [(100, 0.2), (100, 0.5), (64, 0.5), (150, 0.4)])
    k, sd = round(n * p) + int(rng.integers(1, 7)), math.sqrt(n * p * (1 - p))
    z = (k + 0.5 - n * p) / sd
    return Numeric(
        rf"""$X$ is binomial with $n = {n}$ and $p = {p}$. With the continuity correction, $P(X \le {k})$ is about
        $\Phi(z)$. Find $z$.""",
        answer=z,
        wrong={
            z - 0.5 / sd: mistakes.no_correction,
            z - 1 / sd: mistakes.correction_subtracted,
            z / sd: mistakes.variance_as_sd,
        },
        explanation=f"""The mean is {num(n * p)} and the SD is {num(sd)}, so
            $z = ({k + 0.5} - {num(n * p)}) / {num(sd)} = {num(z)}$.""",
    )


@question(tests="A good geometric fit proves the trials independent, and a bad one proves dependence")
def what_a_fit_shows() -> Question:
    return Choice(
        """The number of failed logins before a success fits a geometric distribution well at one site and badly
        at another. What follows about independence between attempts?""",
        answer="It is proved at neither site, and disproved at neither",
        wrong={
            "It is proved at the first site, and disproved at the second": "Other mechanisms can give either result.",
            "It is proved at the first site, and left open at the second": "A fit is only consistent with its story.",
            "It is left open at the first site, and disproved at the second": "The chance $p$ may be what varies.",
        },
        explanation="""The geometric assumes independence *and* a constant $p$. A misfit may come from either, and a
            good fit does not rule out other mechanisms.""",
    )
