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

Replace each `raise NotImplementedError` or `...` with your code, and keep the names. Return results
unrounded, and leave the arguments unchanged. Numbers must agree to about 8 digits unless a task
says otherwise. To see how you are doing, run `grader check`.
"""

from collections.abc import Callable

import numpy as np


# 1 point
def mm1(lam: float, mu: float) -> dict[str, float]:
    """The long-run figures of an M/M/1 queue, as a dict with the keys rho, L, Lq, W and Wq.

    lam and mu are the rates of arrival and of service. Raise ValueError if lam >= mu.

    >>> mm1(2.0, 2.5)
    {'rho': 0.8, 'L': 4.0, 'Lq': 3.2, 'W': 2.0, 'Wq': 1.6}
    """
    raise NotImplementedError


# 2 points
def erlang_c(lam: float, mu: float, c: int) -> float:
    """The probability that an arrival must wait in an M/M/c queue. mu is the rate of each server.

    Raise ValueError if lam >= c * mu. c is at most 15.

    >>> erlang_c(3.0, 2.0, 2)
    0.6429
    """
    raise NotImplementedError


# 3 points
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
    raise NotImplementedError


# 2 points
def euler(f: Callable[[float, float], float], y0: float, dt: float, steps: int) -> np.ndarray:
    """Euler's method for y' = f(t, y), from the number y0 at t = 0: an array of steps + 1 states, y0 first.

    >>> euler(lambda t, y: y + t, 2.0, 0.5, 2)
    array([2.0, 3.0, 4.75])
    """
    raise NotImplementedError


# 2 points
def validate_simulation(replications: np.ndarray, observed: float, level: float) -> tuple[float, float, bool]:
    """(low, high, holds): the t interval for the simulation's mean, and whether observed lies in it.

    replications holds one result per run. Their SD divides by n - 1. level is a share, such as 0.95.

    >>> validate_simulation(np.array([8.0, 10.0, 12.0]), 16.0, 0.95)
    (5.0317, 14.9683, False)
    """
    raise NotImplementedError
