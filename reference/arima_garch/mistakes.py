import numpy as np

from grader import Chart, Layer, mistake, picture

from . import solution


@mistake(
    "difference", says="You subtract the value d steps back. Take differences of neighbours, d times over."
)
def lag_d(x: np.ndarray, d: int) -> np.ndarray:
    return x[d:] - x[:-d] if d else x


@mistake(
    "acf", says="You correlate two slices, each with its own mean and SD. Use those of the whole series."
)
def slices_correlated(x: np.ndarray, nlags: int) -> list[float]:
    return [np.corrcoef(x[k:], x[: len(x) - k])[0, 1] for k in range(nlags + 1)]


@mistake("acf", says="You average over the n - k products. Every lag has the same denominator.")
def shrinking_denominator(x: np.ndarray, nlags: int) -> np.ndarray:
    return solution.acf(x, nlags) * len(x) / (len(x) - np.arange(nlags + 1))


@mistake("acf", says="You start at lag 1. The first value is for lag 0, and is always 1.")
def lag_0_left_out(x: np.ndarray, nlags: int) -> np.ndarray:
    return solution.acf(x, nlags)[1:]


@mistake("fit_ar", says="Your lags are reversed. After the constant comes lag 1, the most recent value.")
def oldest_lag_first(x: np.ndarray, p: int) -> np.ndarray:
    fit = solution.fit_ar(x, p)
    return np.append(fit[0], fit[:0:-1])


@mistake("fit_ar", says="Your constant comes last. It goes first, before the lags.")
def constant_last(x: np.ndarray, p: int) -> np.ndarray:
    return np.roll(solution.fit_ar(x, p), -1)


@mistake(
    "arima_forecast", says="You forecast the differences. Add them up, starting from the last value of x."
)
def still_differenced(
    x: np.ndarray, errors: np.ndarray, c: float, phi: np.ndarray, theta: np.ndarray, d: int, h: int
) -> np.ndarray:
    return solution.arima_forecast(np.diff(x, d), errors, c, phi, theta, 0, h)


@mistake("arima_forecast", says="Your lags are reversed. The first coefficient goes with the latest value.")
def lags_reversed(
    x: np.ndarray, errors: np.ndarray, c: float, phi: np.ndarray, theta: np.ndarray, d: int, h: int
) -> np.ndarray:
    return solution.arima_forecast(x, errors, c, phi[::-1], theta[::-1], d, h)


@mistake("arima_forecast", says="You subtract the MA terms. In this course they are added.")
def ma_subtracted(
    x: np.ndarray, errors: np.ndarray, c: float, phi: np.ndarray, theta: np.ndarray, d: int, h: int
) -> np.ndarray:
    return solution.arima_forecast(x, errors, c, phi, -theta, d, h)


@mistake(
    "arima_forecast",
    says="You add each forecast change to the last value of x. Add it to the forecast before it.",
)
def changes_not_accumulated(
    x: np.ndarray, errors: np.ndarray, c: float, phi: np.ndarray, theta: np.ndarray, d: int, h: int
) -> np.ndarray:
    changes = still_differenced(x, errors, c, phi, theta, d, h)
    return x[-1] + changes if d else changes


@mistake(
    "arima_forecast",
    says="You use the same past errors at every step. After each step, the latest error is a new 0.",
)
def errors_never_age(
    x: np.ndarray, errors: np.ndarray, c: float, phi: np.ndarray, theta: np.ndarray, d: int, h: int
) -> np.ndarray:
    pull = theta @ errors[::-1][: len(theta)]
    return solution.arima_forecast(x, errors, c + pull, phi, 0 * theta, d, h)


@mistake("garch_variance", says="You use the current shock. v[t] depends on the one before, e[t - 1].")
def current_shock(e: np.ndarray, omega: float, alpha: float, beta: float, s0: float) -> np.ndarray:
    return solution.garch_variance(np.roll(e, -1), omega, alpha, beta, s0)


@mistake(
    "garch_variance", says="You do not square the shock. A fall raises the variance just as a rise does."
)
def unsquared_shock(e: np.ndarray, omega: float, alpha: float, beta: float, s0: float) -> list[float]:
    v = [s0]
    for shock in e[:-1]:
        v.append(omega + alpha * shock + beta * v[-1])
    return v


@mistake("garch_variance", says="You square s0. It is a variance already.")
def start_squared(e: np.ndarray, omega: float, alpha: float, beta: float, s0: float) -> np.ndarray:
    return solution.garch_variance(e, omega, alpha, beta, s0**2)


@mistake("garch_forecast", says="You set future squared shocks to 0. On average each equals its variance.")
def no_future_shocks(v_next: float, omega: float, alpha: float, beta: float, h: int) -> np.ndarray:
    return solution.garch_forecast(v_next, omega, 0, beta, h)


@mistake("garch_forecast", says="Your forecasts start a step late. The first is v_next itself.")
def one_step_late(v_next: float, omega: float, alpha: float, beta: float, h: int) -> np.ndarray:
    return solution.garch_forecast(v_next, omega, alpha, beta, h + 1)[1:]


@picture("arima_forecast")
def both_forecasts(got: np.ndarray, expected: np.ndarray, x: np.ndarray, *model: object) -> Chart:
    ahead = len(x) + np.arange(len(expected))
    layers = [
        Layer.of("points", range(len(x)), x, "data"),
        Layer.of("line", ahead, expected, "forecast"),
        Layer.of("dashed", ahead, got, "yours"),
    ]
    return Chart("The series, with your forecast and the right one", layers, "t", "x")
