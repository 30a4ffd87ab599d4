import pytest

from grader import close_to


def chance(rng):
    """Clear of a half, where p and 1 - p could not be told apart."""
    p = rng.uniform(0.15, 0.4)
    return p if rng.random() < 0.5 else round(1 - p, 6)


def assert_agrees(student, reference, name, *arguments):
    """To 8 digits even if tiny: the usual absolute tolerance would let 0 pass for a small chance."""
    expected = getattr(reference, name)(*arguments)
    assert getattr(student, name)(*arguments) == close_to(expected, atol=1e-14)


@pytest.mark.weight(3)
@pytest.mark.parametrize("most_trials", [12, 200])
def test_binomial_pmf_near_the_mean(student, reference, rng, most_trials):
    """Gives the chance of a likely count, in few trials and in many"""
    n, p = rng.size(7, most_trials), chance(rng)
    assert_agrees(student, reference, "binomial_pmf", round(n * p), n, p)


def test_binomial_pmf_at_the_ends(student, reference, rng):
    """Handles no successes, all successes, and a p of 0 or 1"""
    n, p = rng.size(3, 8), chance(rng)
    for arguments in [(0, n, p), (n, n, p), (0, n, 0.0), (n, n, 1.0), (1, n, 1.0)]:
        assert_agrees(student, reference, "binomial_pmf", *arguments)


def test_binomial_pmf_outside_the_support(student, rng):
    """Gives 0 for a count below 0 or above n"""
    n, p = rng.size(3, 12), chance(rng)
    for k in (-1, n + 1):
        assert student.binomial_pmf(k, n, p) == close_to(0.0)


@pytest.mark.weight(3)
def test_geometric_pmf_counts_failures(student, reference, rng):
    """Counts the failures before the first success"""
    assert_agrees(student, reference, "geometric_pmf", rng.size(3, 8), chance(rng))


def test_geometric_pmf_at_the_edge(student, reference, rng):
    """Handles no failures, a negative count and certain success"""
    p = chance(rng)
    for arguments in [(0, p), (-1, p), (rng.size(1, 9), 1.0)]:
        assert_agrees(student, reference, "geometric_pmf", *arguments)


@pytest.mark.weight(2)
def test_poisson_pmf_over_a_window(student, reference, rng):
    """Scales the rate by the length of the window, which is 1 by default"""
    k, rate = rng.size(3, 9), rng.uniform(1.5, 3)
    assert_agrees(student, reference, "poisson_pmf", k, rate, rng.uniform(2.2, 4))
    assert_agrees(student, reference, "poisson_pmf", k, rate)


def test_poisson_pmf_at_the_edge(student, reference, rng):
    """Handles no arrivals and a negative count"""
    window = rng.uniform(0.2, 0.9), rng.uniform(2, 4)
    for k in (0, -1):
        assert_agrees(student, reference, "poisson_pmf", k, *window)


def test_poisson_pmf_of_large_counts(student, reference, rng):
    """Does not overflow at counts of 200 and more"""
    rate = rng.uniform(52, 70)
    assert_agrees(student, reference, "poisson_pmf", round(4 * rate + rng.uniform(-8, 8)), rate, 4.0)


@pytest.mark.weight(3)
@pytest.mark.parametrize(("gaps", "rates"), [((0.1, 0.8), (2, 4)), ((2, 9), (0.1, 0.5))])
def test_exponential_cdf_of_gaps(student, reference, rng, gaps, rates):
    """Gives the chance at high and low rates"""
    assert_agrees(student, reference, "exponential_cdf", rng.uniform(*gaps), rng.uniform(*rates))


def test_exponential_cdf_up_to_zero(student, rng):
    """Gives 0 when x is 0 or negative"""
    for x in (0.0, rng.uniform(-0.9, -0.1)):
        assert student.exponential_cdf(x, rng.uniform(2, 4)) == close_to(0.0)


@pytest.mark.parametrize("shapes", [(0.4, 0.8), (1, 1), (2.2, 3.5)])
def test_weibull_pdf_hazard_of_each_shape(student, reference, rng, shapes):
    """Gives both values for a falling, a constant and a rising hazard"""
    lifetime = rng.uniform(2, 7), rng.uniform(*shapes), rng.uniform(8, 12)
    assert student.weibull_pdf_hazard(*lifetime) == close_to(reference.weibull_pdf_hazard(*lifetime))


@pytest.mark.parametrize("side", [-1, 1])
def test_normal_approx_binomial_around_the_mean(student, reference, rng, side):
    """Approximates the chance below the mean and above it"""
    n, p = rng.size(70, 400), chance(rng)
    k = round(n * p + side * rng.uniform(2, 6))
    assert student.normal_approx_binomial(k, n, p) == close_to(reference.normal_approx_binomial(k, n, p))
