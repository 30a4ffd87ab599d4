import numpy as np
from numpy.random import Generator

from grader.quiz import Choice, Match, Numeric, Question, Solver, num, pick, question

from . import mistakes, solution

solve = Solver(solution, mistakes)


@question
def second_difference(rng: Generator) -> Question:
    x = 10 + rng.integers(1, 12, 4).cumsum()
    return Numeric(
        f"The series {num(x)} is differenced with $d = 2$. What is the last value of the result?",
        answer=solve(lambda s: s.difference(x, 2)[-1]),
        explanation=f"The differences are {num(np.diff(x))}, and theirs are {num(np.diff(x, 2))}.",
    )


@question
def two_steps_ahead(rng: Generator) -> Question:
    x, phi = 50 + rng.integers(2, 12, 3).cumsum(), pick(rng, [0.2, 0.4, 0.5, 0.8])
    change, model = x[-1] - x[-2], (np.zeros(2), 0, np.array([phi]), np.array([]))
    return Numeric(
        rf"An ARIMA(1,1,0) model has no constant and $\phi_1 = {phi}$. The series ends {num(x)}. "
        "Forecast it two steps ahead.",
        answer=solve(lambda s: s.arima_forecast(x, *model, 1, 2)[-1], mistakes.still_differenced),
        wrong={x[-1] + phi**2 * change: "Add both forecast changes to the last value, not just the second."},
        explanation=f"The last change was {change}, so the next two are forecast as {num(phi * change)} and "
        f"{num(phi**2 * change)}. Add both to {x[-1]}.",
    )


@question
def named_cases(rng: Generator) -> Question:
    p, q = rng.integers(1, 4, 2)
    return Match(
        "Match each ARIMA order with its name. No model has a constant.",
        answer={
            "(0,0,0)": "White noise",
            "(0,1,0)": "Random walk",
            f"({p},0,0)": "Autoregression",
            f"(0,0,{q})": "Moving average of errors",
            r"(0,1,1), with $-1 < \theta < 0$": "Simple exponential smoothing",
        },
        explanation="The orders count lagged values, differences and lagged errors. With none, only noise "
        "is left; if the *differences* are noise, the series is a random walk.",
    )


@question(tests="Every ARIMA(0,1,1) is simple smoothing")
def smoothing_as_arima(rng: Generator) -> Question:
    alpha = pick(rng, [0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8])
    right = rf"$c = 0$ and $\theta = {num(alpha - 1)}$"
    return Choice(
        r"Which ARIMA(0,1,1) model, $w_t = c + \theta e_{t-1} + e_t$, forecasts as simple smoothing with "
        rf"$\alpha = {alpha}$ does?",
        answer=right,
        wrong={
            rf"$c = 0$ and $\theta = {alpha}$": "The forecast is $x_t$ less a share of the last error.",
            rf"$c = {alpha}$ and $\theta = {num(alpha - 1)}$": "A constant adds a drift, which smoothing lacks.",
            r"Any $c$ and any $\theta$": "Only one member of the family matches.",
        },
        explanation=r"Smoothing forecasts $x_t - (1 - \alpha) e_t$, and the ARIMA model "
        rf"$x_t + c + \theta e_t$. They agree only for {right}.",
    )


@question
def next_variance(rng: Generator) -> Question:
    omega, alpha, beta = pick(rng, [0.2, 0.4, 0.5]), pick(rng, [0.1, 0.15, 0.2]), pick(rng, [0.6, 0.7, 0.75])
    shock, v = -int(rng.integers(2, 6)), int(rng.integers(2, 7))
    e = np.array([shock, 0])
    answer = solve(lambda s: s.garch_variance(e, omega, alpha, beta, v)[1], mistakes.unsquared_shock)
    return Numeric(
        rf"A GARCH model has $\omega = {omega}$, $\alpha = {alpha}$ and $\beta = {beta}$. Today's variance "
        f"was {v} and today's shock is {shock}. What is tomorrow's variance?",
        answer=answer,
        explanation=f"{omega} + {alpha} × {shock**2} + {beta} × {v} = {answer}.",
    )


@question
def long_run_variance(rng: Generator) -> Question:
    omega, alpha, beta = rng.integers(2, 9) / 10, pick(rng, [0.05, 0.1, 0.15]), pick(rng, [0.6, 0.7, 0.8])
    return Numeric(
        rf"To what do the variance forecasts of a GARCH model with $\omega = {omega}$, $\alpha = {alpha}$ "
        rf"and $\beta = {beta}$ tend?",
        answer=omega / (1 - alpha - beta),
        wrong={omega / (1 - beta): mistakes.no_future_shocks},
        explanation=rf"Solve $v = \omega + (\alpha + \beta) v$: {omega} / {num(1 - alpha - beta)}.",
    )


@question
def portfolio_risk(rng: Generator) -> Question:
    value, sd = 1000 * int(rng.integers(20, 90)), pick(rng, [0.01, 0.02, 0.03, 0.04])
    return Numeric(
        f"A portfolio is worth {value} euros. GARCH puts the variance of tomorrow's return, as a fraction "
        f"of its value, at {num(sd**2, 4)}. What is the SD of tomorrow's gain, in euros?",
        answer=value * sd,
        within=1,
        wrong={value * sd**2: "Take the square root of the variance first."},
        explanation=f"The return has an SD of {sd}, and {value} × {sd} = {num(value * sd)}.",
    )


@question(tests="GARCH estimates the error")
def what_garch_says() -> Question:
    return Choice(
        "A share falls sharply today. What does a GARCH model of its returns now say about tomorrow?",
        answer="A large move, either way, is more likely",
        wrong={
            "A further fall is more likely than a rise": "GARCH squares the shock, so it knows no direction.",
            "A rebound is more likely than a further fall": "GARCH says nothing about the sign.",
            "The error will equal the fitted variance": "It estimates the error's variance, not the error.",
        },
        explanation="GARCH forecasts the conditional variance of the error. Its value and sign stay unknown.",
    )


@question
def which_model() -> Question:
    return Match(
        "Match each job with the model that suits it best.",
        answer={
            "Forecast demand from 300 stable weeks with strong autocorrelation": "ARIMA",
            "Forecast demand from 12 erratic weeks": "Exponential smoothing",
            "Say how widely a fund's return may swing tomorrow": "GARCH",
        },
        wrong=["CUSUM"],
        explanation="ARIMA repays a long, stable history. Smoothing has less to estimate, so it copes with a "
        "short, rough one. Both forecast the mean, whereas GARCH forecasts the variance.",
    )
