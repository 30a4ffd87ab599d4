"""Right solutions by other routes, as students write them."""

from scipy import stats


def binomial_pmf(k: int, n: int, p: float) -> float:
    return stats.binom.pmf(k, n, p)


def geometric_pmf(k: int, p: float) -> float:
    return stats.nbinom.pmf(k, 1, p)


def poisson_pmf(k: int, rate: float, t: float = 1) -> float:
    chance = stats.expon.sf(t, scale=1 / rate)
    for count in range(1, k + 1):
        chance *= rate * t / count
    return 0 if k < 0 else chance


def exponential_cdf(x: float, rate: float) -> float:
    return stats.expon.cdf(x, scale=1 / rate)


def weibull_pdf_hazard(t: float, shape: float, scale: float) -> list[float]:
    density = stats.weibull_min.pdf(t, shape, scale=scale)
    return [density, density / (1 - stats.weibull_min.cdf(t, shape, scale=scale))]


def normal_approx_binomial(k: int, n: int, p: float) -> float:
    return stats.norm.cdf(k + 0.5, stats.binom.mean(n, p), stats.binom.std(n, p))
