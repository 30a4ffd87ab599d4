import numpy as np
from numpy.random import Generator

from grader.quiz import Choice, Match, Numeric, Question, Solver, num, pick, question, require, table

from . import mistakes, solution

solve = Solver(solution, mistakes)


@question
def one_backup(rng: Generator) -> Question:
    good, worn = 10 * int(rng.integers(8, 14)), 10 * int(rng.integers(2, 6))
    run, service, risk = int(rng.integers(10, 20)), int(rng.integers(1, 8)), pick(rng, [0.2, 0.3, 0.4])
    gamma, after = pick(rng, [0.5, 0.8, 0.9]), (1 - risk) * good + risk * worn
    q = run + gamma * after, service + gamma * good
    return Numeric(
        f"Next week a good machine will be worth {good} and a worn one {worn}, discounted by {gamma}. Running "
        f"a good one hard earns {run} now, and wears it with probability {risk}. Running it gently earns "
        f"{service}, and keeps it good. What is it worth now?",
        answer=max(q),
        wrong={
            min(q): "That is the worse action's value. A backup takes the better.",
            gamma * max(run + after, service + good): mistakes.reward_discounted,
        },
        explanation=f"Hard: {run} + {gamma} × {num(after)} = {num(q[0])}. Gently: {service} + {gamma} × {good} "
        f"= {num(q[1])}. Take the larger.",
    )


@question
def pack_by_hand(rng: Generator) -> Question:
    values, weights, capacity = rng.integers(5, 20, 4), rng.integers(2, 8, 4), int(rng.integers(8, 12))
    stages = [solution.knapsack(values[:count], weights[:count], capacity) for count in range(1, 5)]
    return Numeric(
        f"A bag holds a weight of {capacity}, and there is one of each item. What is the most value that fits? "
        + table({"Item": range(1, 5), "Weight": weights, "Value": values}, across=True),
        answer=solve(lambda s: s.knapsack(values, weights, capacity)),
        explanation=f"With the first one, two, three and four items to choose from, the best is {num(stages)}.",
    )


@question
def value_of_a_policy(rng: Generator) -> Question:
    reward, stay, gamma = 10 * int(rng.integers(2, 10)), pick(rng, [0.5, 0.6, 0.75]), pick(rng, [0.8, 0.9])
    value = reward / (1 - gamma * stay)
    return Numeric(
        f"A subscriber pays {reward} now. Each year she renews and pays again with probability {stay}, or "
        f"else leaves for good. With a discount of {gamma} a year, what is she worth?",
        answer=value,
        within=0.1,
        wrong={gamma * value: mistakes.reward_discounted, reward / (1 - gamma): "She may leave."},
        explanation=rf"Solve $v = {reward} + {gamma} \times {stay} \times v$.",
    )


@question
def when_to_stop(rng: Generator) -> Question:
    offers = np.sort(10 * rng.choice(np.arange(2, 16), 3, replace=False))
    require(offers.sum() % 3 == 0)
    last = offers.mean()
    return Numeric(
        f"You get one offer today and, if you refuse it, a last one tomorrow. Each is equally likely to be "
        f"any of {num(offers)}, independently. Before today's offer, what do you expect to get with best play?",
        answer=np.maximum(offers, last).mean(),
        within=0.1,
        wrong={last: "That ignores the option to refuse a poor first offer."},
        explanation=f"Work backwards. Tomorrow is worth {num(last)}, so refuse anything less today. That "
        f"leaves the mean of {num(np.maximum(offers, last))}.",
    )


@question
def kind_of_problem() -> Question:
    return Match(
        "Which method suits each problem best?",
        answer={
            "Plan six months' output for known orders": "Deterministic dynamic program",
            "Price seats for ten days before a flight, with random demand": "Backward induction on expected values",
            "Repair or keep a machine that wears at random, with no end date": "Value iteration with a discount",
        },
        wrong=["Taking the best reward at each step"],
        explanation="Ask whether the next state is certain, and whether there is a last period to work back from.",
    )


@question
def sufficient_state() -> Question:
    return Choice(
        "A pump's chance of failing depends on its age and on the weeks since its last service, and on "
        "nothing else. Which is the smallest state with the Markov property?",
        answer="Age and weeks since service",
        wrong={
            "Its age alone": "Two pumps of one age can have different chances.",
            "Weeks since service alone": "An old pump and a new one would look alike.",
            "Age and the dates of all services": "That is Markov too, but holds more than is needed.",
        },
        explanation="A state must hold all of the past that bears on the future. Anything more only adds states.",
    )


@question
def markov_property() -> Question:
    return Choice(
        "What does the Markov property say of the next state?",
        answer="Given the present state and action, the past adds nothing",
        wrong={
            "It is independent of the present state and of the action": "It may depend strongly on both.",
            "It is known for sure once the present action is chosen": "That is a deterministic transition.",
            "It has the same distribution in every one of the periods": "Its distribution moves with the state.",
        },
        explanation="The past may matter, but only through the present state. So one value per state will do.",
    )


@question
def meaning_of_the_discount() -> Question:
    return Choice(
        r"As the discount $\gamma$ falls to 0, what does the best policy come to do?",
        answer="Take the largest immediate reward",
        wrong={
            "Seek the best long-run average": r"That is what happens as $\gamma$ nears 1.",
            "Treat all of its actions alike": "The present reward is not discounted, so it still counts.",
            "Avoid every random transition": "Expected values take no account of risk.",
        },
        explanation="Only $R(s, a)$ is left in the backup, so the myopic policy becomes the best.",
    )
