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


@question(tests="MSE is the L1 loss and MAE the L2")
def best_constant_by_norm(rng: Generator) -> Question:
    y = rng.permutation([*rng.choice(np.arange(1, 12), 4, replace=False), rng.integers(30, 60)])
    norm, kind, meaning = pick(
        rng,
        [
            ("L1", "mae", "absolute error, least at the median"),
            ("L2", "mse", "squared error, least at the mean"),
        ],
    )
    best = solution.best_constant(y, kind)
    return Numeric(
        f"Which constant has the least average {norm} loss on {num(y)}?",
        answer=best,
        wrong={
            mistakes.optima_exchanged(y, kind): "L1 is absolute error (median); L2 is squared error (mean)."
        },
        explanation=f"{norm} loss is {meaning}: {num(best)}.",
    )


@question
def one_outlier(rng: Generator) -> Question:
    n, shift = pick(rng, [5, 9, 15]), 45 * int(rng.integers(2, 9))
    return Match(
        f"A typing slip adds {shift} to the largest of {n} different values. How far does each quantity move?",
        answer={"The constant with the least MSE": shift // n, "The constant with the least MAE": 0},
        wrong=[shift, num(shift / 2)],
        explanation=f"The mean rises by {shift}/{n}. The middle value is the same as before, so the median stays.",
    )


@question
def huber_by_hand(rng: Generator) -> Question:
    delta = int(rng.integers(2, 5))
    misses = rng.permutation([rng.integers(1, delta), -rng.integers(5, 10), rng.integers(5, 10)])
    loss = solve(lambda s: s.huber_loss(misses, np.zeros(3), delta))
    each = [solution.huber_loss(miss[None], np.zeros(1), delta) for miss in misses]
    return Numeric(
        rf"A model's three misses are {num(misses)}. Find its mean Huber loss with $\delta = {delta}$.",
        answer=loss,
        explanation=f"""The small miss costs half its square; each other costs {delta} × (its size − {num(delta / 2)}).
            That gives {num(each)}, whose mean is {loss}.""",
    )


@question(tests="Even n always gives infinitely many absolute-loss minimisers")
def count_the_minimisers(rng: Generator) -> Question:
    a, b, c, d, e = np.sort(rng.choice(np.arange(1, 30), 5, replace=False))
    one, many = "Exactly one", "Infinitely many"
    return Match(
        "How many constants minimise each average loss?",
        answer={
            f"MAE on {num([a, b, d, e])}": many,
            f"MAE on {num([a, c, c, e])}": one,
            f"MAE on {num([a, b, c, d, e])}": one,
            f"MSE on {num([b, c, d, e])}": one,
        },
        wrong=["Exactly two"],
        explanation=f"""MAE is flat between the two middle values, here {b} and {d}. If they are equal, or n is odd,
            that stretch is one point. MSE always has the mean as its only minimiser.""",
    )


@question(tests="Risk is bias plus variance")
def risk_from_mean_and_sd(rng: Generator) -> Question:
    mean, sd, bias = int(rng.integers(20, 60)), int(rng.integers(2, 8)), int(rng.integers(2, 8))
    return Numeric(
        f"""Delivery times have a mean of {mean} and an SD of {sd}. You always predict {mean - bias}. What is the
        risk under squared loss?""",
        answer=bias**2 + sd**2,
        wrong={bias + sd**2: mistakes.bias_not_squared, bias**2 + sd: "Add the variance, not the SD."},
        explanation=f"Squared bias plus variance: ${bias}^2 + {sd}^2 = {bias**2 + sd**2}$.",
    )


@question(tests="Small variance keeps X near theta")
def two_scales(rng: Generator) -> Question:
    truth, bias, sd = 10 * int(rng.integers(5, 20)), int(rng.integers(1, 7)), pick(rng, [0.1, 0.2, 0.5])
    noisy = int(rng.integers(2, 6))
    require(bias != noisy)
    scales = {"Scale": ["P", "Q"], "Mean reading": [truth + bias, truth], "SD": [sd, noisy]}
    best, other = "PQ" if bias < noisy else "QP"
    return Choice(
        f"Two scales weigh a {truth} g mass many times. Whose readings are nearer the truth? {table(scales)}",
        answer=f"{best}'s, because its squared bias plus variance is smaller",
        wrong={
            f"{other}'s, because its squared bias plus variance is smaller": "Work out both sums.",
            "P's, because the steadier of two scales is the nearer to the truth": "It stays near its own mean.",
            "Q's, because an unbiased scale beats a biased one": "A small bias can be worth a smaller variance.",
        },
        explanation=f"The risk is squared bias plus variance: {num(bias**2 + sd**2)} for P and {noisy**2} for Q.",
    )


@question(tests="Squaring makes MSE exceed MAE")
def order_of_the_losses() -> Question:
    return Choice(
        "Which inequality holds for every set of predictions?",
        answer="RMSE ≥ MAE",
        wrong={
            "MSE ≥ MAE": "If every miss is 0.5, the MSE is 0.25.",
            "MSE ≥ RMSE": "That fails whenever the MSE is between 0 and 1.",
            "MAE ≥ RMSE": "Misses of 1 and 7 give an MAE of 4 and an RMSE of 5.",
        },
        explanation="""RMSE² − MAE² is the variance of the misses' sizes, so it is never negative. MSE is in squared
            units, so how it compares with the others depends on the unit chosen.""",
    )


@question(tests="Gradient descent finds Huber's transition point")
def facts_about_huber() -> Question:
    return Multiple(
        r"You fit a constant $\theta$ by gradient descent on Huber loss with transition $\delta$. Which are true?",
        answer=[
            r"You choose $\delta$, and the descent finds $\theta$",
            r"With a very large $\delta$, the best $\theta$ is the mean",
            "The loss is quadratic for the smaller misses",
            r"With a very small $\delta$, the best $\theta$ is near the median",
        ],
        wrong={
            r"The descent finds the best $\delta$ along with $\theta$": r"That would just drive $\delta$ to 0.",
            "The loss has a second derivative at every point": r"It jumps from 1 to 0 at $\delta$.",
        },
        explanation=r"""$\delta$ says what counts as an outlier. On 1, 2, 3, 4, 100, choosing 1, 10 or 100 gives
            $\theta$ = 3, 5 or 22, from the median to the mean.""",
    )


@question(tests="Every average loss has a minimiser")
def existence_of_minimisers() -> Question:
    return Choice(
        "In which case does *no* value of the parameters minimise the average loss?",
        answer="Logistic loss, on two classes that a line separates perfectly",
        wrong={
            "Squared loss, on two features that are identical": "That has many minimisers.",
            "Absolute loss, on an even number of different values": "That has a whole interval of minimisers.",
            "None: every average loss has at least one minimiser": "A loss can fall for ever without reaching 0.",
        },
        explanation="""Scaling up a separating line's weights always lowers the logistic loss, which nears 0 and
            never gets there. Least squares always has a minimiser.""",
    )


@question
def population_or_empirical() -> Question:
    return Choice(
        "You predict by the constant that minimises the *empirical* squared-loss risk. What is true of it?",
        answer="It is the sample mean, so it varies from sample to sample",
        wrong={
            "It is the population mean, so it is the same in every sample": "That minimises the population risk.",
            "It also minimises the risk over the whole population": "Only if the two means happen to agree.",
            "It makes the empirical risk zero, as it has no bias there": "The sample's variance remains.",
        },
        explanation="Empirical risk averages over the sample in hand, and only estimates the population's risk.",
    )
