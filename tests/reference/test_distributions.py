import pytest
from numpy.testing import assert_allclose
from scipy import stats

from reference.distributions import solution


@pytest.mark.parametrize(("n", "p"), [(1, 0.3), (9, 0.0), (9, 1.0), (200, 0.83)])
def test_binomial_agrees_with_scipy(n, p):
    counts = range(-2, n + 3)
    assert_allclose([solution.binomial_pmf(k, n, p) for k in counts], stats.binom.pmf(counts, n, p))


@pytest.mark.parametrize("p", [0.05, 0.7, 1.0])
def test_geometric_agrees_with_scipys_shifted_to_count_failures(p):
    counts = range(-2, 30)
    assert_allclose([solution.geometric_pmf(k, p) for k in counts], stats.geom.pmf(counts, p, loc=-1))


@pytest.mark.parametrize(("rate", "t"), [(2.5, 1), (60, 4.5)])
def test_poisson_agrees_with_scipy(rate, t):
    counts = range(-2, 301)
    expected = stats.poisson.pmf(counts, rate * t)
    assert_allclose([solution.poisson_pmf(k, rate, t) for k in counts], expected, atol=1e-300)


def test_exponential_agrees_with_scipy():
    gaps = [-3, 0, 0.2, 4]
    assert_allclose([solution.exponential_cdf(x, 2.5) for x in gaps], stats.expon.cdf(gaps, scale=0.4))


@pytest.mark.parametrize("shape", [0.5, 1, 3])
def test_weibull_agrees_with_scipy(shape):
    life = stats.weibull_min(shape, scale=7)
    assert_allclose(solution.weibull_pdf_hazard(4, shape, 7), (life.pdf(4), life.pdf(4) / life.sf(4)))


def test_normal_approximation_agrees_with_scipy_and_nearly_with_the_binomial():
    chance = solution.normal_approx_binomial(63, 150, 0.4)
    assert chance == pytest.approx(stats.norm.cdf(63.5, 60, 6))
    assert chance == pytest.approx(stats.binom.cdf(63, 150, 0.4), abs=0.002)


def test_the_approximation_is_poor_for_rare_events():
    area = solution.normal_approx_binomial(0, 1000, 0.001) - solution.normal_approx_binomial(-1, 1000, 0.001)
    assert_allclose([solution.binomial_pmf(0, 1000, 0.001), area], [0.368, 0.242], atol=0.0005)
