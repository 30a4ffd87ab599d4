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


@question
def benefit_of_a_visit(rng: Generator) -> Question:
    p, (usage, visit, harm) = rng.integers(6, 10) / 10, 10 * rng.integers([30, 2, 10], [70, 6, 30])
    return Numeric(
        f"An account never pays with probability {p}, and its usage would then cost {usage}. A visit costs "
        f"{visit}, and a wrongful shut-off a further {harm}. What is the expected benefit of disconnecting it?",
        answer=solve(lambda s: s.expected_benefit(p, usage, visit, harm)),
        explanation=f"{p} × {usage} - {visit} - {num(1 - p)} × {harm}.",
    )


@question
def break_even(rng: Generator) -> Question:
    usage, visit, harm = 10 * rng.integers([20, 2, 30], [50, 6, 90])
    return Numeric(
        f"A non-payer's usage costs {usage}, a visit {visit}, and a wrongful shut-off a further {harm}. Above "
        "what probability of never paying is the expected benefit of a visit positive?",
        answer=(visit + harm) / (usage + harm),
        wrong={visit / usage: mistakes.harm_ignored, 0.5: "The threshold depends on the costs."},
        explanation=f"Solve ${usage}p - {visit} - {harm}(1 - p) = 0$: $p = {visit + harm} / {usage + harm}$.",
    )


@question(tests="The likeliest non-payer is the one to visit")
def whom_to_visit(rng: Generator) -> Question:
    p, usage = rng.permutation([0.6, 0.75, 0.95]), 50 * rng.integers(2, 16, 3)
    names, benefit = ["Mill Lane", "High Street", "Quay Road"], solution.expected_benefit(p, usage, 30, 200)
    require(benefit.argmax() != p.argmax() and np.diff(np.sort(benefit))[-1] > 5)
    return Choice(
        "There is time for one visit, which costs 30. A wrongful shut-off costs a further 200. Which of these "
        "made-up accounts is the best choice? "
        + table({"Account": names, "Chance of never paying": p, "Usage cost": usage}),
        answer=names[benefit.argmax()],
        among=names,
        wrong={names[p.argmax()]: "That ranks on probability alone, and ignores how much is at stake."},
        explanation=f"The expected benefits are {num(benefit)}.",
    )


@question
def round_trip(rng: Generator) -> Question:
    scale, service, speed = int(rng.integers(1, 4)), int(rng.integers(5, 16)), pick(rng, [0.25, 0.5])
    stops = scale * np.array([[3, 4], [3, 0]])
    return Numeric(
        f"A crew leaves a depot at (0, 0), serves stops at {num(stops)} and comes back. Positions are in km, "
        f"it drives straight at {speed} km a minute, and a stop takes {service} minutes. How long is the trip?",
        answer=solve(lambda s: s.route_minutes(np.zeros(2), stops, speed, service), mistakes.no_return_leg),
        unit="minutes",
        explanation=f"The legs are {num(scale * np.array([3, 4, 5]))} km, which take {num(12 * scale / speed)} "
        f"minutes. The stops add {2 * service}.",
    )


@question
def back_test(rng: Generator) -> Question:
    never_paid, usage = rng.permutation([1, 1, 0]), 10 * rng.integers(15, 60, 3)
    rows = {
        "Account": [1, 2, 3],
        "Outcome": np.where(never_paid, "never paid", "paid late"),
        "Usage cost": usage,
    }
    return Numeric(
        "In a back-test, a plan picks these accounts. A visit costs 30, and a wrongful shut-off a further 250. "
        f"What would it have saved? {table(rows)}",
        answer=solve(lambda s: s.realised_saving([0, 1, 2], never_paid, usage, 30, 250)),
        explanation=f"The non-payers' usage is {usage @ never_paid}. Take off three visits and one wrongful shut-off.",
    )


@question
def model_for_each_step() -> Question:
    return Match(
        "Which model suits each of the utility's questions?",
        answer={
            "How likely is this account never to pay?": "Logistic regression",
            "How much power will it use next month?": "Exponential smoothing",
            "Which addresses lie close together?": "Clustering",
            "Which visits should fill today's hours?": "Integer optimisation",
            "How would another crew cope with random delays?": "Simulation",
        },
        explanation="Match the model to the kind of answer: a probability, a forecast, groups, a decision "
        "under constraints, or a what-if under chance.",
    )


@question
def data_to_request() -> Question:
    return Multiple(
        "Which columns may serve as features for predicting whether an open account will ever pay?",
        answer=["Days overdue on the day of the decision"],
        wrong={
            "Whether the debt was finally written off": "That is recorded after the outcome.",
            "Days that it took to close the case": "That is unknown while the case is open.",
            "The number of reminders sent before the case closed": "Some of those come after the decision.",
        },
        explanation="A feature must be known when the decision is made. Later columns leak the answer.",
    )


@question
def attributes_to_leave_out() -> Question:
    return Multiple(
        "Each of these improves the model's AUC a little. Which should stay out all the same?",
        answer=["The customer's religion", "The ethnic mix of the street"],
        wrong={
            "The number of missed payments": "That is the customer's own record of paying.",
            "The size of the overdue balance": "That bears directly on the debt.",
        },
        explanation="Protected attributes must not decide who loses power, and a proxy brings one back in. "
        "Check the error rates by group as well, since proxies can be hard to spot.",
    )


@question
def what_validates() -> Question:
    return Choice(
        "Two teams propose different, sensible designs. What is the best evidence of which saves more?",
        answer="Real outcomes of accounts that neither has seen",
        wrong={
            "Savings on synthetic accounts from one generator": "That rewards matching the generator's assumptions.",
            "The AUC of each on its own training accounts": "That is flattering, and ranking is not saving.",
            "The expected benefit that each one computes": "An overconfident model would win.",
        },
        explanation="A model cannot vouch for itself. Only what really happens, on fresh cases, can validate it.",
    )
