import numpy as np
import pandas as pd

from grader import Chart, Layer, mistake, picture

from . import solution


@mistake("ses", says="Your weights are exchanged. alpha goes with the new observation.")
def weights_exchanged(x: np.ndarray, alpha: float) -> np.ndarray:
    return solution.ses(x, 1 - alpha)


@mistake("ses", says="These are the weights of pandas' ewm with adjust=True. The recursion is adjust=False.")
def adjusted_weights(x: np.ndarray, alpha: float) -> np.ndarray:
    return pd.Series(x).ewm(alpha=alpha).mean().to_numpy()


@mistake("ses", says="You blend with the previous observation. Blend with the previous level.")
def previous_observation(x: np.ndarray, alpha: float) -> np.ndarray:
    return np.append(x[0], alpha * x[1:] + (1 - alpha) * x[:-1])


@mistake("holt", says="Your level ignores the trend. Blend the observation with last level plus last trend.")
def level_without_trend(x: np.ndarray, alpha: float, beta: float) -> tuple[np.ndarray, np.ndarray]:
    levels = solution.ses(x, alpha)
    return levels, solution.ses(np.diff(levels, prepend=x[0]), beta)


@mistake("holt_winters", says="Your factors use the old level plus trend. Here they use the new level S[t].")
def factor_from_forecast(
    x: np.ndarray, L: int, alpha: float, beta: float, gamma: float, kind: str
) -> tuple[list[float], list[float], list[float]]:
    additive = kind == "additive"
    S, T, C = [x[0]], [0.0], [0.0 if additive else 1.0] * L
    for t in range(1, len(x)):
        old, forecast = C[max(t - L, 0)], S[-1] + T[-1]
        S.append(alpha * (x[t] - old if additive else x[t] / old) + (1 - alpha) * forecast)
        T.append(beta * (S[t] - S[t - 1]) + (1 - beta) * T[-1])
        if t >= L:
            C.append(gamma * (x[t] - forecast if additive else x[t] / forecast) + (1 - gamma) * old)
    return S, T, C


@mistake("hw_forecast", says="Your trend starts at k = 0. The first forecast is already one step ahead.")
def trend_from_zero(level: float, trend: float, last_cycle: np.ndarray, h: int, kind: str) -> np.ndarray:
    return solution.hw_forecast(level - trend, trend, last_cycle, h, kind)


@mistake("hw_forecast", says="Your factors are one place ahead. The next step takes the oldest of the cycle.")
def season_shifted(level: float, trend: float, last_cycle: np.ndarray, h: int, kind: str) -> np.ndarray:
    return solution.hw_forecast(level, trend, np.roll(last_cycle, -1), h, kind)


@mistake("hw_forecast", says="After one cycle you keep the last factor. Wrap round to the first one.")
def no_wrap(level: float, trend: float, last_cycle: np.ndarray, h: int, kind: str) -> np.ndarray:
    return solution.hw_forecast(level, trend, np.pad(last_cycle, (0, h), "edge"), h, kind)


@mistake(
    "best_alpha",
    says="You get the largest alpha every time, as when x[t] is compared with S[t]. Its forecast is S[t - 1].",
)
def error_after_update(x: np.ndarray, grid: np.ndarray) -> float:
    return min(grid, key=lambda alpha: np.sum((x - solution.ses(x, alpha)) ** 2))


@mistake("best_alpha", says="Your choice has the least absolute errors. Square them.")
def absolute_errors(x: np.ndarray, grid: np.ndarray) -> float:
    return min(grid, key=lambda alpha: np.abs(x[1:] - solution.ses(x, alpha)[:-1]).sum())


@mistake("best_alpha", says="You square the sum of the errors, in which they cancel. Square each one first.")
def sum_squared(x: np.ndarray, grid: np.ndarray) -> float:
    return min(grid, key=lambda alpha: np.sum(x[1:] - solution.ses(x, alpha)[:-1]) ** 2)


@mistake("best_alpha", says="You return the position in the grid. Return the alpha that stands there.")
def position_in_grid(x: np.ndarray, grid: np.ndarray) -> int:
    return list(grid).index(solution.best_alpha(x, grid))


@mistake("best_alpha", says="You count an error for x[0] too, against S[-1], the last level. Start at t = 1.")
def first_error_wraps(x: np.ndarray, grid: np.ndarray) -> float:
    return min(grid, key=lambda alpha: np.sum((x - np.roll(solution.ses(x, alpha), 1)) ** 2))


@mistake("holt", says="Your trend smooths the changes in x. Smooth the changes in level, S[t] - S[t - 1].")
def trend_of_observations(x: np.ndarray, alpha: float, beta: float) -> tuple[list[float], np.ndarray]:
    levels, trends = [x[0]], solution.ses(np.diff(x, prepend=x[0]), beta)
    for value, trend in zip(x[1:], trends, strict=False):
        levels.append(alpha * value + (1 - alpha) * (levels[-1] + trend))
    return levels, trends


@mistake("hw_forecast", says="Your factor multiplies only the trend. It multiplies all of level + k * trend.")
def factor_on_trend_alone(
    level: float, trend: float, last_cycle: np.ndarray, h: int, kind: str
) -> np.ndarray:
    return level + solution.hw_forecast(0, trend, last_cycle, h, kind)


@picture("ses")
def both_levels(got: np.ndarray, expected: np.ndarray, x: np.ndarray, alpha: float) -> Chart:
    times = range(len(x))
    layers = [
        Layer.of("points", times, x, "data"),
        Layer.of("line", times, expected, "level"),
        Layer.of("dashed", times, got, "yours"),
    ]
    return Chart("The series, with your levels and the right ones", layers, "t", "x")
