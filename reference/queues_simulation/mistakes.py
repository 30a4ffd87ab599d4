from collections.abc import Callable

import numpy as np
from scipy import stats

from grader import Chart, Layer, mistake, picture

from . import solution


@mistake("mm1", says="Your Wq is the whole time in the system. Take off the service time, 1 / mu.")
def w_for_wq(lam: float, mu: float) -> dict[str, float]:
    figures = solution.mm1(lam, mu)
    return figures | {"Wq": figures["W"]}


@mistake("mm1", says="Your Lq is L - 1. The server is busy only a share rho of the time, so it is L - rho.")
def one_always_served(lam: float, mu: float) -> dict[str, float]:
    figures = solution.mm1(lam, mu)
    return figures | {"Lq": figures["L"] - 1}


@mistake("erlang_c", says="You leave out the factor c / (c - a), which allows for those who are waiting.")
def erlang_b(lam: float, mu: float, c: int) -> float:
    waiting, rho = solution.erlang_c(lam, mu, c), lam / (c * mu)
    return waiting * (1 - rho) / (1 - rho * waiting)


@mistake("erlang_c", says="Your sum runs up to k = c. It stops at c - 1.")
def sum_runs_to_c(lam: float, mu: float, c: int) -> float:
    waiting, a = solution.erlang_c(lam, mu, c), lam / mu
    return waiting / (1 + waiting * (c - a) / c)


@mistake("simulate_queue", says="You use the servers in rotation. A customer takes the first that is free.")
def servers_in_rotation(
    arrivals: np.ndarray, services: np.ndarray, c: int, capacity: int | None = None
) -> np.ndarray:
    waits = np.full(len(arrivals), np.nan)
    departures: list[float] = []
    for i, now in enumerate(arrivals):
        if capacity is None or sum(time > now for time in departures) < capacity:
            waits[i] = max(0, departures[-c] - now) if len(departures) >= c else 0
            departures.append(now + waits[i] + services[i])
    return waits


@mistake(
    "simulate_queue",
    says="Some of your waits are negative. Service cannot start before the customer arrives.",
    when=lambda waits, *_: np.nanmin(waits) < -1e-6,
)
def negative_waits(
    arrivals: np.ndarray, services: np.ndarray, c: int, capacity: int | None = None
) -> np.ndarray:
    free_at, waits = np.zeros(c), solution.simulate_queue(arrivals, services, c, capacity)
    for i in np.flatnonzero(~np.isnan(waits)):
        server = free_at.argmin()
        waits[i] = free_at[server] - arrivals[i]
        free_at[server] = max(free_at[server], arrivals[i]) + services[i]
    return waits


@mistake("simulate_queue", says="Your capacity counts only those who wait. It includes those in service.")
def capacity_of_line(
    arrivals: np.ndarray, services: np.ndarray, c: int, capacity: int | None = None
) -> np.ndarray:
    return solution.simulate_queue(arrivals, services, c, capacity and capacity + c)


@mistake("simulate_queue", says="You include the service time. The wait ends when service starts.")
def time_in_system(
    arrivals: np.ndarray, services: np.ndarray, c: int, capacity: int | None = None
) -> np.ndarray:
    return solution.simulate_queue(arrivals, services, c, capacity) + services


@mistake(
    "simulate_queue", says="You admit a customer who finds capacity people there. The system is full by then."
)
def one_too_many(
    arrivals: np.ndarray, services: np.ndarray, c: int, capacity: int | None = None
) -> np.ndarray:
    return solution.simulate_queue(arrivals, services, c, capacity and capacity + 1)


@mistake("euler", says="You take the slope at the time when a step ends. Use the time when it starts.")
def time_ahead(f: Callable[[float, float], float], y0: float, dt: float, steps: int) -> np.ndarray:
    return solution.euler(lambda t, y: f(t + dt, y), y0, dt, steps)


@mistake("euler", says="You add the whole slope at each step. Multiply it by dt.")
def dt_forgotten(f: Callable[[float, float], float], y0: float, dt: float, steps: int) -> np.ndarray:
    return solution.euler(lambda t, y: f(t, y) / dt, y0, dt, steps)


@mistake("euler", says="You take every slope at t = 0. Move t on by dt at each step.")
def time_stands_still(f: Callable[[float, float], float], y0: float, dt: float, steps: int) -> np.ndarray:
    return solution.euler(lambda t, y: f(0, y), y0, dt, steps)


@mistake("euler", says="You give f the number of the step. The time is that number times dt.")
def steps_for_time(f: Callable[[float, float], float], y0: float, dt: float, steps: int) -> np.ndarray:
    return solution.euler(lambda t, y: f(t / dt, y), y0, dt, steps)


@mistake(
    "validate_simulation", says="Your margin uses the SD. For the mean, divide it by the square root of n."
)
def sd_for_standard_error(
    replications: np.ndarray, observed: float, level: float
) -> tuple[float, float, bool]:
    low, high = stats.t.interval(level, len(replications) - 1, replications.mean(), replications.std(ddof=1))
    return low, high, low <= observed <= high


@mistake(
    "validate_simulation", says="Your multiplier is the normal one. Use t, with n - 1 degrees of freedom."
)
def normal_multiplier(replications: np.ndarray, observed: float, level: float) -> tuple[float, float, bool]:
    low, high = stats.norm.interval(level, replications.mean(), stats.sem(replications))
    return low, high, low <= observed <= high


@mistake("validate_simulation", says="Your SD divides by n. This task divides by n - 1.")
def population_sd(replications: np.ndarray, observed: float, level: float) -> tuple[float, float, bool]:
    error = stats.sem(replications, ddof=0)
    low, high = stats.t.interval(level, len(replications) - 1, replications.mean(), error)
    return low, high, low <= observed <= high


@mistake(
    "validate_simulation",
    says="You take the quantile of t at level. Two tails share the rest, so take it at (1 + level) / 2.",
)
def one_sided_quantile(replications: np.ndarray, observed: float, level: float) -> tuple[float, float, bool]:
    return solution.validate_simulation(replications, observed, 2 * level - 1)


@picture("simulate_queue")
def both_waits(got: np.ndarray, expected: np.ndarray, arrivals: np.ndarray, *others: object) -> Chart:
    customers = range(len(arrivals))
    layers = [Layer.of("points", customers, expected, "right"), Layer.of("crosses", customers, got, "yours")]
    return Chart("Each customer's wait. Those turned away have no mark", layers, "customer", "wait")
