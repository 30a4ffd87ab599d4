import numpy as np
from numpy.random import Generator

from grader.quiz import Choice, Match, Multiple, Numeric, Question, Solver, num, pick, question, table

from . import mistakes, solution

solve = Solver(solution, mistakes)


@question
def product_limit_step(rng: Generator) -> Question:
    before, at_risk, events = rng.integers(60, 95) / 100, int(rng.integers(8, 21)), int(rng.integers(2, 5))
    return Numeric(
        f"A Kaplan-Meier curve stands at {before} just before month 9, with {at_risk} pumps at risk. In "
        f"month 9, {events} of them fail and 3 others are censored. Where does it stand afterwards?",
        answer=before * (1 - events / at_risk),
        within=0.002,
        wrong={
            1 - events / at_risk: mistakes.no_running_product,
            before * (1 - (events + 3) / at_risk): mistakes.censored_as_events,
            before * (1 - events / (at_risk - 3)): mistakes.censored_too_soon,
        },
        explanation=f"Censored pumps are at risk in their last month: {before} × (1 - {events}/{at_risk}).",
    )


@question(tests="Censored means no data")
def curve_by_hand(rng: Generator) -> Question:
    time, event = rng.integers(1, 5, 6).cumsum(), np.array([*rng.permutation([0, 1, 1]), 1, 0, 1])
    rows = table({"Month": time, "Outcome": np.where(event, "lapsed", "censored")}, across=True)
    shares = " × ".join(f"{5 - i}/{6 - i}" for i in range(4) if event[i])
    return Numeric(
        f"Six policies were followed. Estimate the chance that one lasts beyond month {time[3]}. {rows}",
        answer=solve(lambda s: s.kaplan_meier(time, event)[time[3]]),
        explanation=f"A censored policy counts as at risk while it is watched. Kaplan-Meier gives {shares}.",
    )


@question
def ratio_from_coefficient(rng: Generator) -> Question:
    beta, young, gap = rng.integers(3, 9) / 100, int(rng.integers(30, 55)), int(rng.integers(8, 21))
    return Numeric(
        f"In a Cox model, age has the coefficient {beta} per year. What is the hazard ratio of a patient "
        f"aged {young + gap} to one aged {young}, all else being equal?",
        answer=solve(lambda s: s.hazard_ratio(np.array([beta]), np.array([young + gap]), np.array([young]))),
        explanation=rf"The baseline cancels, which leaves $\exp({beta} \times {gap})$.",
    )


@question
def survival_from_ratio(rng: Generator) -> Question:
    s0, ratio = rng.integers(60, 91) / 100, pick(rng, [0.5, 2, 3])
    return Numeric(
        f"Baseline survival at five years is {s0}. A group's hazard is {ratio} times the baseline at all "
        "times. What is its survival at five years?",
        answer=s0**ratio,
        within=0.002,
        wrong={
            s0 * ratio: mistakes.survival_multiplied,
            1 - ratio * (1 - s0): "The ratio multiplies the hazard, not the chance of an event.",
        },
        explanation=f"Multiplying the hazard raises survival to that power: ${s0}^{{{ratio}}}$.",
    )


@question
def concordance_by_hand(rng: Generator) -> Question:
    time, event, risk = rng.integers(1, 6, 4).cumsum(), np.array([1, 0, 1, 1]), 1 + rng.permutation(4)
    answer = solve(lambda s: s.concordance(time, event, risk))
    rows = table({"Time": time, "Outcome": np.where(event, "event", "censored"), "Risk": risk}, across=True)
    return Numeric(
        f"Find Harrell's C for these four subjects. {rows}",
        answer=answer,
        explanation="Four pairs are comparable: the first subject with each other one, and the third with "
        f"the fourth. The earlier has the higher risk in {num(4 * answer.value)} of them.",
    )


@question(tests="Censored means no data")
def name_the_censoring() -> Question:
    return Match(
        "What kind of observation is each?",
        answer={
            "A pump still runs when the study ends": "Right-censored",
            "A patient moves abroad, well at her last visit": "Right-censored",
            "A pipe is found already cracked at its first inspection": "Left-censored",
            "A driver makes his first claim on day 212": "Observed exactly",
        },
        wrong=["Missing: it tells us nothing"],
        explanation="Right censoring puts the event after a known time, and left censoring before one. "
        "Either bound is information, so the row is kept.",
    )


@question(tests="Cox's baseline is a constant and the hazard a probability")
def what_cox_assumes() -> Question:
    return Multiple(
        "Which are true of Cox's model, with features that are fixed in time?",
        answer=[
            "A hazard can be greater than 1",
            "Two subjects' hazards keep one ratio as time goes on",
            "The baseline hazard may have any shape",
        ],
        wrong={
            "A hazard is the probability of the event": "It is a rate among survivors, per unit of time.",
            "Censored rows play no part in the fit": "They belong to the risk set of every earlier event.",
        },
        explanation="A hazard is a rate, such as 3 failures per machine-year. The baseline has any shape, "
        "and the features multiply it by the same factor at all times.",
    )


@question
def read_a_hazard_ratio(rng: Generator) -> Question:
    cut = pick(rng, [20, 25, 30, 40])
    return Choice(
        f"A drug has a hazard ratio for relapse of {num(1 - cut / 100)}. What does that say of treated patients?",
        answer=f"Those still well relapse at a {cut}% lower rate",
        wrong={
            f"They stay well for {cut}% longer on average": "The ratio compares rates, not times.",
            f"In the end {cut}% fewer of them will relapse": "Given long enough, all might relapse in both groups.",
            f"Each one's chance of relapsing some day is {100 - cut}%": "A hazard ratio is not a probability.",
        },
        explanation="It compares the rates of relapse at any one time, among those who have not yet relapsed.",
    )


@question
def which_model() -> Question:
    return Choice(
        "You want to know how load and temperature affect the life of bearings. A third of yours have "
        "not failed yet. Which approach suits?",
        answer="Cox's model on all of the bearings",
        wrong={
            "Linear regression on those that failed": "That leaves out the long-lived ones.",
            "Linear regression, with age so far as life": "That treats running bearings as failed.",
            "One Kaplan-Meier curve for all of them": "It allows for censoring, but has no features.",
        },
        explanation="Cox's model relates features to the hazard, and uses censored lives for what they say.",
    )
