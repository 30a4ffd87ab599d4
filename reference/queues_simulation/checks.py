import numpy as np
import pytest

from grader import close_to

from . import solution


def customers(rng, c):
    """The first service outlasts the next few, which arrive in a rush. The last customer finds nobody there."""
    n = rng.size(c + 3, 30)
    gaps, services = rng.uniform(0.2, 2, n), rng.uniform(0.5, 2 * c, n)
    gaps[: c + 2], services[:c] = rng.uniform(0.05, 0.15, c + 2), rng.uniform(2, 3, c)
    gaps[0] = 0
    gaps[-1] += round(services.sum()) + 10
    services[0] += 8
    return gaps.cumsum(), services


@pytest.mark.weight(3)
@pytest.mark.parametrize("load", [(0.1, 0.4), (0.7, 0.95)])
def test_mm1_under_load(student, reference, rng, load):
    """Describes quiet and busy queues"""
    mu = rng.uniform(3, 12)
    lam = round(mu * rng.uniform(*load), 2)
    assert student.mm1(lam, mu) == close_to(reference.mm1(lam, mu))


def test_mm1_when_overloaded(student, rng):
    """Raises ValueError when arrivals match or outrun service"""
    mu = float(rng.integers(2, 50))
    for lam in (mu + 1, mu):
        with pytest.raises(ValueError):
            student.mm1(lam, mu)


@pytest.mark.weight(3)
@pytest.mark.parametrize("servers", [(1, 1), (2, 4), (3, 15)])
def test_erlang_c_with_servers(student, reference, rng, servers):
    """Gives the chance of waiting for one, a few and many servers"""
    c, mu = rng.size(*servers), rng.uniform(2, 6)
    lam = round(c * mu * rng.uniform(0.6, 0.9), 2)
    assert student.erlang_c(lam, mu, c) == close_to(reference.erlang_c(lam, mu, c))


def test_erlang_c_when_overloaded(student, rng):
    """Raises ValueError when arrivals match or outrun all the servers"""
    c, mu = rng.size(2, 6), float(rng.integers(2, 50))
    for lam in (c * mu + 1, c * mu):
        with pytest.raises(ValueError):
            student.erlang_c(lam, mu, c)


@pytest.mark.weight(2)
@pytest.mark.parametrize("c", [1, 2, 3])
def test_simulate_queue_with_servers(student, reference, rng, c):
    """Sends each customer to the first server that is free"""
    arguments = *customers(rng, c), c
    assert student.simulate_queue(*arguments) == close_to(reference.simulate_queue(*arguments))


@pytest.mark.parametrize(("c", "capacity"), [(1, 2), (2, 2), (2, 3)])
def test_simulate_queue_with_capacity(student, reference, rng, c, capacity):
    """Turns customers away when the system is full"""
    arguments = *customers(rng, c), c, capacity
    assert student.simulate_queue(*arguments) == close_to(reference.simulate_queue(*arguments))


def test_simulate_queue_at_a_departure(student, reference, rng):
    """Admits a customer who arrives just as another leaves"""
    services = rng.integers(3, 9, rng.size(4, 12)).astype(float)
    arrivals = np.array([0, 1, 2, *services[0] + 3 * np.arange(len(services) - 3)])
    arguments = arrivals, services, 1, 2
    assert student.simulate_queue(*arguments) == close_to(reference.simulate_queue(*arguments))


def test_simulate_queue_after_a_wait(student, reference, rng):
    """Counts a customer who had to wait as present until their own service ends"""
    first, second = rng.uniform(6, 9), rng.uniform(3, 4)
    arguments = np.array([0, 1, first + 1, first + 2]), np.array([first, second, 2, 1]), 1, 2
    assert student.simulate_queue(*arguments) == close_to(reference.simulate_queue(*arguments))


@pytest.mark.parametrize("forcing", [0, 2])
def test_euler_on_equations(student, reference, rng, forcing):
    """Steps through equations with and without t in them"""
    rate = rng.uniform(0.2, 0.9)

    def f(t, y):
        return forcing * t - rate * y

    f.__doc__ = f"lambda t, y: {forcing} * t - {rate} * y"
    arguments = f, rng.uniform(5, 20), rng.uniform(0.1, 0.5), rng.size(2, 8)
    assert student.euler(*arguments) == close_to(reference.euler(*arguments))


@pytest.mark.parametrize(("level", "place"), [(0.95, 0.9), (0.9, 1.1), (0.99, -0.1)])
def test_validate_simulation_against_observations(student, reference, rng, level, place):
    """Gives the t interval, and says whether it holds the observed value"""
    replications = rng.normal(30, 4, rng.size(4, 20))
    low, high, _ = solution.validate_simulation(replications, 0, level)
    arguments = replications, round(low + place * (high - low), 2), level
    assert student.validate_simulation(*arguments) == close_to(reference.validate_simulation(*arguments))
