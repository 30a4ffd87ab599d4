r"""Queues and simulation

An M/M/c queue has memoryless (exponential) gaps between arrivals and service times, and $c$
servers. **FIFO** serves the earliest arrival first.

With arrival rate $\lambda$ below service rate $\mu$, an M/M/1 server is busy a share
$\rho = \lambda / \mu$ of the time. The mean time in the system is $W = 1 / (\mu - \lambda)$, and in
the line $W_q = W - 1 / \mu$. **Little's law** gives the mean numbers there: $L = \lambda W$ and
$L_q = \lambda W_q$. With $c$ servers and load $a = \lambda / \mu < c$, **Erlang's C** is the chance
of having to wait:

$$C = \frac{B}{B + \sum_{k=0}^{c-1} a^k / k!}, \qquad B = \frac{a^c}{c!} \frac{c}{c - a}$$

When no formula fits, **simulate**. A model is **deterministic** or, with random inputs,
**stochastic**. A **continuous** one follows $y' = f(t, y)$, as by **Euler's** steps
$y \leftarrow y + f(t, y) \Delta t$. A **discrete-event** one jumps from event to event.

One stochastic run is one draw, so **replicate**, and report $\bar{x} \pm t \cdot s / \sqrt{n}$,
with $t$ from the t distribution on $n - 1$ degrees of freedom. **Validate** against real
observations, in spread as well as in mean, before asking **what if**; then compare the options on
the same random numbers.

The usual trap is to plan on averages. Queues come from variation, and waits explode as $\rho$ nears
1.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy import stats

from grader import task


@task(
    points=1,
    hints=[
        "Find rho and W first.",
        "Wq is W less one service. Little's law gives the rest.",
        "In the example rho = 2 / 2.5 = 0.8 and W = 1 / (2.5 - 2) = 2. A service takes 1 / 2.5 = 0.4, so Wq "
        "= 1.6. Then L = 2 * 2 and Lq = 2 * 1.6.",
    ],
)
def mm1(lam: float, mu: float) -> dict[str, float]:
    """The long-run figures of an M/M/1 queue, as a dict with the keys rho, L, Lq, W and Wq.

    lam and mu are the rates of arrival and of service. Raise ValueError if lam >= mu.

    >>> mm1(2.0, 2.5)
    {'rho': 0.8, 'L': 4.0, 'Lq': 3.2, 'W': 2.0, 'Wq': 1.6}
    """
    if lam >= mu:
        raise ValueError("the queue grows without limit")
    W = 1 / (mu - lam)
    Wq = W - 1 / mu
    return {"rho": lam / mu, "L": lam * W, "Lq": lam * Wq, "W": W, "Wq": Wq}


@task(
    points=2,
    hints=[
        "The load a is lam / mu, not divided by c.",
        "The sum stops at c - 1. With c = 1 you should get a.",
        "In the example a = 1.5, so B = (2.25 / 2) * (2 / 0.5) = 4.5. The sum is 1 + 1.5 = 2.5, and 4.5 / "
        "(4.5 + 2.5) = 0.6429.",
    ],
)
def erlang_c(lam: float, mu: float, c: int) -> float:
    """The probability that an arrival must wait in an M/M/c queue. mu is the rate of each server.

    Raise ValueError if lam >= c * mu. c is at most 15.

    >>> erlang_c(3.0, 2.0, 2)
    0.6429
    """
    if lam >= c * mu:
        raise ValueError("the queue grows without limit")
    a = lam / mu
    all_busy = a**c / math.factorial(c) * c / (c - a)
    return all_busy / (all_busy + sum(a**k / math.factorial(k) for k in range(c)))


@task(
    points=3,
    hints=[
        "Keep the time at which each server next falls free. A customer takes the earliest.",
        "Service starts at the later of that time and the arrival.",
        "Keep the departure times too: those after an arrival belong to people who are still there.",
        "In the example the first customer is served from 0 to 4. The second comes at 1, waits 3 and leaves "
        "at 7. The third finds 2 there, and is turned away. At 4 the first has gone, so the fourth gets in, "
        "and waits until 7.",
    ],
)
def simulate_queue(
    arrivals: np.ndarray, services: np.ndarray, c: int, capacity: int | None = None
) -> np.ndarray:
    """Each customer's wait before service, in one FIFO line for c servers that start idle.

    arrivals holds the times of arrival (not the gaps), from 0 on and in order; services holds how long each
    takes. capacity, if given, is at least c and counts those in service too. A customer who finds that
    many there is turned away, and gets nan. Whoever leaves at the very time of an arrival has gone.

    >>> simulate_queue(np.array([0.0, 1.0, 2.0, 4.0]), np.array([4.0, 3.0, 5.0, 1.0]), 1, 2)
    array([0.0, 3.0, nan, 3.0])
    """
    free_at, waits = np.zeros(c), np.full(len(arrivals), np.nan)
    departures: list[float] = []
    for i, now in enumerate(arrivals):
        departures = [time for time in departures if time > now]
        if capacity is None or len(departures) < capacity:
            server = free_at.argmin()
            start = max(now, free_at[server])
            waits[i], free_at[server] = start - now, start + services[i]
            departures.append(free_at[server])
    return waits


@task(
    points=2,
    hints=[
        "Start a list with y0.",
        "Step k uses the slope at its start: time k * dt, from k = 0.",
        "In the example the slope at t = 0 is 2 + 0, so y becomes 2 + 0.5 * 2 = 3. At t = 0.5 it is 3 + "
        "0.5, so y becomes 3 + 0.5 * 3.5 = 4.75.",
    ],
)
def euler(f: Callable[[float, float], float], y0: float, dt: float, steps: int) -> np.ndarray:
    """Euler's method for y' = f(t, y), from the number y0 at t = 0: an array of steps + 1 states, y0 first.

    >>> euler(lambda t, y: y + t, 2.0, 0.5, 2)
    array([2.0, 3.0, 4.75])
    """
    y = [y0]
    for k in range(steps):
        y.append(y[k] + dt * f(k * dt, y[k]))
    return np.array(y)


@task(
    points=2,
    hints=[
        "The standard error is the SD over the square root of n.",
        "The multiplier is scipy.stats.t.ppf((1 + level) / 2, n - 1).",
        "In the example the mean is 10 and the SD 2, so the standard error is 2 / sqrt(3) = 1.1547. On 2 "
        "degrees of freedom t = 4.3027, which makes the margin 4.9683. And 16 lies above 14.9683.",
    ],
)
def validate_simulation(replications: np.ndarray, observed: float, level: float) -> tuple[float, float, bool]:
    """(low, high, holds): the t interval for the simulation's mean, and whether observed lies in it.

    replications holds one result per run. Their SD divides by n - 1. level is a share, such as 0.95.

    >>> validate_simulation(np.array([8.0, 10.0, 12.0]), 16.0, 0.95)
    (5.0317, 14.9683, False)
    """
    n, mean = len(replications), replications.mean()
    margin = stats.t.ppf((1 + level) / 2, n - 1) * replications.std(ddof=1) / np.sqrt(n)
    return mean - margin, mean + margin, bool(abs(observed - mean) <= margin)
