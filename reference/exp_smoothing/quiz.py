import numpy as np
from numpy.random import Generator

from grader.quiz import Chart, Choice, Layer, Match, Multiple, Numeric, Question, Solver, num, pick, question

from . import mistakes, solution

solve = Solver(solution, mistakes)


@question
def one_update(rng: Generator) -> Question:
    level, alpha = int(rng.integers(40, 90)), pick(rng, [0.1, 0.2, 0.3, 0.4, 0.7, 0.8])
    value = level + pick(rng, [-1, 1]) * int(rng.integers(5, 20))
    new = solve(lambda s: s.ses(np.array([level, value]), alpha)[-1], mistakes.weights_exchanged)
    return Numeric(
        rf"Simple smoothing with $\alpha = {alpha}$ has a level of {level}, and then observes {value}. "
        "What is the new level?",
        answer=new,
        explanation=f"{alpha} × {value} + {num(1 - alpha)} × {level} = {new}.",
    )


@question(tests="Level plus trend is the next trend")
def holt_update(rng: Generator) -> Question:
    level, trend, surprise = (int(value) for value in rng.integers([40, 2, 4], [90, 7, 15]))
    alpha, beta = pick(rng, [0.2, 0.4, 0.6]), pick(rng, [0.1, 0.25, 0.3])
    new_level, new_trend = level + trend + alpha * surprise, trend + alpha * beta * surprise
    return Numeric(
        rf"Holt's method, with $\alpha = {alpha}$ and $\beta = {beta}$, has level {level} and trend "
        f"{trend}. It observes {level + trend + surprise}. What is the new trend?",
        answer=new_trend,
        wrong={
            level + trend: "Level plus trend is the forecast of the observation, not the next trend.",
            new_level: "That is the new level. The trend smooths the change in level.",
            trend + beta * surprise: "Use the change in level, not the observation less the old level.",
        },
        explanation=f"The forecast was {level + trend}, so the new level is {num(new_level)}. The trend "
        f"becomes {beta} × {num(new_level - level)} + {num(1 - beta)} × {trend} = {num(new_trend)}.",
    )


@question(tests="The k-step forecast uses seasonal factor t + k - L for every k")
def beyond_one_cycle(rng: Generator) -> Question:
    level, trend, k = 10 * int(rng.integers(10, 30)), int(rng.integers(2, 9)), pick(rng, [5, 6, 7, 9, 10])
    factors = rng.permutation([0.7, 0.9, 1.1, 1.3])
    forecast = solve(lambda s: s.hw_forecast(level, trend, factors, k, "multiplicative")[-1])
    return Numeric(
        f"A quarterly Holt-Winters model has level {level} and trend {trend}. Its last four multiplicative "
        f"factors, oldest first, are {num(factors)}. Forecast {k} quarters ahead.",
        answer=forecast,
        within=0.1,
        explanation="No later factors have been estimated, so the last four repeat. This step takes number "
        f"{(k - 1) % 4 + 1} of them: ({level} + {k} × {trend}) × {factors[(k - 1) % 4]} = {forecast}.",
    )


@question(tests="Tuning minimises one squared error")
def tuning_loss(rng: Generator) -> Question:
    x = 2 * rng.choice(np.arange(5, 15), 3, replace=False)
    levels = solution.ses(x, 0.5)
    errors = x[1:] - levels[:-1]
    return Numeric(
        f"Simple smoothing of {num(x)} starts with the first value as its level. What is the loss that "
        r"tuning minimises (in squared errors, not averaged) at $\alpha = 0.5$?",
        answer=int(errors @ errors),
        wrong={
            errors[-1] ** 2: "That is the last error alone. Add up all the squared one-step errors.",
            np.sum((x - levels) ** 2): "Each forecast is the level from *before* its observation.",
        },
        explanation=f"The forecasts of {num(x[1:])} are {num(levels[:-1])}. The errors are {num(errors)}, "
        "and the loss is the sum of their squares.",
    )


@question
def kind_of_season(rng: Generator) -> Question:
    kinds = ["Additive seasons", "Multiplicative seasons", "A trend, but no seasons"]
    kind, t = int(rng.integers(3)), np.arange(48)
    level, wave = 20 + 3 * t, np.sin(2 * np.pi * t / pick(rng, [6, 8]))
    x = level + [25 * wave, 0.35 * level * wave, 0][kind] + rng.normal(0, 1.5, 48)
    return Choice(
        "Which model suits this series?",
        answer=kinds[kind],
        among=kinds,
        chart=Chart("A rising series of 48 values", [Layer.of("line", t, x)], "t", "x"),
        explanation="Regular swings of one size are additive; swings that grow with the level are "
        "multiplicative. Small, irregular wiggles are noise.",
    )


@question(tests="Multiplicative seasons scale with the trend")
def what_seasons_scale_with() -> Question:
    return Choice(
        "Two shops have the same multiplicative factors. North has level 1000 and trend 0. South has level "
        "100 and trend 5. Whose forecasts swing by more units over the next four quarters' seasons?",
        answer="North's, as its level is higher",
        wrong={
            "South's, as its trend is steeper": "A factor multiplies the level, however fast that is changing.",
            "Neither's, as the factors are equal": "Equal factors mean equal percentages, not equal units.",
        },
        explanation="A factor of 1.2 adds 200 units to a level of 1000, and about 20 to a level near 100.",
    )


@question
def read_the_parameters() -> Question:
    return Match(
        "A multiplicative Holt-Winters model is fitted to daily sales. What does each number say?",
        answer={
            "$L = 7$": "The pattern repeats weekly",
            "$C_t = 0.8$": "This day runs 20% below the level",
            "$T_t = 0.8$": "The level is rising",
            r"$\alpha = 0.05$": "Single days are treated as mostly noise",
        },
        wrong=["The level is falling by 20% a day", "Only the last seven days count"],
        explanation="$L$ is the cycle's length, and a factor is a ratio to the level. The trend is in units "
        r"per step, so any positive trend is growth. A small $\alpha$ trusts history over the newest value.",
    )


@question
def choosing_alpha() -> Question:
    return Multiple(
        r"Which are good reasons to use a small $\alpha$ in simple smoothing?",
        answer=["The readings are noisy, around a level that hardly moves"],
        wrong={
            "The level often jumps and stays there": "A small alpha is slow to follow a real change.",
            "The series climbs steadily": "Then the level lags far behind. Add a trend instead.",
            "The latest reading is the best guide to the next": "That calls for an alpha near 1.",
        },
        explanation=r"A small $\alpha$ averages over a long past: it removes noise, and is slow to react.",
    )
