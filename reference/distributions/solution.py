r"""Common distributions

For independent trials that each succeed with chance $p$:

- The successes in $n$ trials are **binomial**: $P(k) = \frac{n!}{k! (n - k)!} p^k (1 - p)^{n - k}$.
- The *failures* before the first success are **geometric**: $P(k) = (1 - p)^k p$.

When $np$ and $n(1 - p)$ are *both* large, the binomial is close to a **normal**. With $\Phi$ the
standard normal CDF,

$$P(X \le k) \approx \Phi\left(\frac{k + 0.5 - np}{\sqrt{np(1 - p)}}\right)$$

For events that arrive independently at a steady **rate** $\lambda$:

- The *count* in a time $t$ is **Poisson**, with mean $m = \lambda t$: $P(k) = e^{-m} m^k / k!$.
- The *gap* is **exponential**, with mean $1 / \lambda$: $P(X \le x) = 1 - e^{-\lambda x}$. Like the
  geometric, it is **memoryless**.

A **Weibull** lifetime with shape $k$ and scale $s$ survives to $t$ with chance
$S(t) = e^{-(t/s)^k}$. Its **hazard** is $h(t) = \frac{k}{s} (t/s)^{k - 1}$, and its density is
$h(t) S(t)$. The hazard falls with age if $k < 1$, and rises if $k > 1$.

The usual trap is to read a good fit as proof of its story.
"""

import math

from grader import task


@task(
    points=2,
    hints=[
        "Find the chance of one sequence with k successes, then count such sequences.",
        "math.comb(n, k) counts them, but raises an error for a negative k.",
        "In the example one success and two failures, in a given order, have the chance 0.2 * 0.8 * 0.8 = "
        "0.128. The success can stand in any of 3 places, so the answer is 3 * 0.128 = 0.384.",
    ],
)
def binomial_pmf(k: int, n: int, p: float) -> float:
    """The chance of exactly k successes in n independent trials that each succeed with chance p.

    k is any integer: the chance is 0 if it is negative or above n. n is from 1 to 200, and p from
    0 to 1, both included.

    >>> binomial_pmf(1, 3, 0.2)
    0.384
    """
    if not 0 <= k <= n:
        return 0.0
    return math.comb(n, k) * p**k * (1 - p) ** (n - k)


@task(
    points=1,
    hints=[
        "The sequence is k failures and then one success.",
        "Multiply the chances of those k + 1 trials.",
        "In the example a trial fails with the chance 0.8, so two failures have 0.64. The success that "
        "follows multiplies that by 0.2, which gives 0.128.",
    ],
)
def geometric_pmf(k: int, p: float) -> float:
    """The chance of exactly k failures before the first success, when each trial has chance p.

    k is any integer: the chance is 0 if it is negative. 0 < p <= 1.

    >>> geometric_pmf(2, 0.2)
    0.128
    """
    return (1 - p) ** k * p if k >= 0 else 0.0


@task(
    points=2,
    hints=[
        "The mean count is rate * t.",
        "mean ** 200 and 200! are too large for a float, though their ratio is not. Work in logarithms.",
        "math.lgamma(k + 1) is the log of k!. Add and subtract logs, and call exp last.",
        "In the first example the mean is 0.5 * 6 = 3. The log of 3 squared is 2.1972, the log of exp(-3) "
        "is -3, and the log of 2! is 0.6931. So the log of the chance is 2.1972 - 3 - 0.6931 = -1.4959, "
        "whose exponential is 0.2240.",
    ],
)
def poisson_pmf(k: int, rate: float, t: float = 1) -> float:
    """The chance of exactly k arrivals in a time t, when rate is the mean number per unit of time.

    k is any integer: the chance is 0 if it is negative. rate and t are positive. It must work when
    k and rate * t are as large as 300, where the formula as written overflows.

    >>> poisson_pmf(2, 0.5, 6)
    0.2240
    >>> poisson_pmf(200, 200.0)
    0.0282
    """
    if k < 0:
        return 0.0
    mean = rate * t
    return math.exp(k * math.log(mean) - mean - math.lgamma(k + 1))


@task(
    points=1,
    hints=[
        "The gap exceeds x just when nothing arrives in a time x.",
        "That has the chance exp(-rate * x). Treat a negative x separately.",
        "In the example 4 * 0.5 = 2 arrivals are expected in the time. The chance of none is exp(-2) = "
        "0.1353, so the chance of a gap of at most 0.5 is 1 - 0.1353 = 0.8647.",
    ],
)
def exponential_cdf(x: float, rate: float) -> float:
    """The chance that the gap between arrivals is at most x, at rate arrivals per unit of time.

    x is any one number: the chance is 0 if it is negative. rate is positive.

    >>> exponential_cdf(0.5, 4.0)
    0.8647
    """
    return 1 - math.exp(-rate * max(x, 0))


@task(
    points=2,
    hints=[
        "Both formulas use the age as a share of the scale, t / scale.",
        "Work out the hazard first. The density is the hazard times the chance of surviving to t.",
        "In the example t / scale is 0.5. The hazard is 2 / 10 times 0.5 to the power 1, which is 0.1. The "
        "chance of surviving is exp(-0.25) = 0.7788, as 0.5 squared is 0.25. The density is 0.1 * 0.7788 = "
        "0.0779.",
    ],
)
def weibull_pdf_hazard(t: float, shape: float, scale: float) -> tuple[float, float]:
    """(density, hazard) of a Weibull lifetime at age t. All three arguments are positive numbers.

    >>> weibull_pdf_hazard(5.0, 2.0, 10.0)
    (0.0779, 0.1)
    """
    hazard = shape / scale * (t / scale) ** (shape - 1)
    return hazard * math.exp(-((t / scale) ** shape)), hazard


@task(
    points=2,
    hints=[
        "Put k + 0.5 in standard units, using the binomial's mean and SD.",
        "The normal CDF is scipy.stats.norm.cdf, or (1 + math.erf(z / math.sqrt(2))) / 2.",
        "In the example the mean is 20, and the variance is 100 * 0.2 * 0.8 = 16, so the SD is 4. Then z = "
        "(22.5 - 20) / 4 = 0.625, and the normal CDF there is 0.7340.",
    ],
)
def normal_approx_binomial(k: int, n: int, p: float) -> float:
    """The normal approximation to the chance of at most k successes in n trials.

    Use the continuity correction of +0.5. 0 <= k <= n and 0 < p < 1.

    >>> normal_approx_binomial(22, 100, 0.2)
    0.7340
    """
    z = (k + 0.5 - n * p) / math.sqrt(n * p * (1 - p))
    return (1 + math.erf(z / math.sqrt(2))) / 2
