"""Right solutions by other routes, as students write them."""

from collections.abc import Callable

import numpy as np
from scipy import stats


def mm1(lam: float, mu: float) -> dict[str, float]:
    rho = lam / mu
    if not rho < 1:
        raise ValueError
    L, Lq = rho / (1 - rho), rho**2 / (1 - rho)
    return {"L": L, "W": L / lam, "Lq": Lq, "Wq": Lq / lam, "rho": rho}


def erlang_c(lam: float, mu: float, c: int) -> float:
    a, blocked = lam / mu, 1.0
    if a >= c:
        raise ValueError
    for k in range(1, c + 1):
        blocked = a * blocked / (k + a * blocked)
    return c * blocked / (c - a * (1 - blocked))


def simulate_queue(
    arrivals: np.ndarray, services: np.ndarray, c: int, capacity: int | None = None
) -> list[float]:
    waits: list[float] = []
    leaving: list[float] = []
    for now, service in zip(arrivals, services, strict=True):
        leaving = sorted(time for time in leaving if time > now)
        if len(leaving) == capacity:
            waits.append(float("nan"))
            continue
        waits.append(leaving[-c] - now if len(leaving) >= c else 0)
        leaving.append(now + waits[-1] + service)
    return waits


def euler(f: Callable[[float, float], float], y0: float, dt: float, steps: int) -> list[float]:
    t, states = 0.0, [y0]
    while len(states) <= steps:
        y0 += f(t, y0) * dt
        t += dt
        states.append(y0)
    return states


def validate_simulation(replications: np.ndarray, observed: float, level: float) -> tuple[float, float, bool]:
    test = stats.ttest_1samp(replications, observed)
    low, high = test.confidence_interval(level)
    return low, high, test.pvalue > 1 - level
