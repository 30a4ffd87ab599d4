r"""Common distributions

Take independent trials that each succeed with chance $p$.

- The number of successes in $n$ trials is **binomial**, with mean $np$ and variance $np(1 - p)$:
  $P(k) = \frac{n!}{k! (n - k)!} p^k (1 - p)^{n - k}$.
- The number of failures before the first success is **geometric**: $P(k) = (1 - p)^k p$. Some books
  and libraries count the trials instead, which is one more.

When $np$ and $n(1 - p)$ are *both* large, say 10 or more, the binomial is close to the **normal**
with the same mean and variance. A large $n$ alone is not enough. Each count $k$ stands for the
stretch up to $k + 0.5$, so with $\Phi$ the standard normal CDF,

$$P(X \le k) \approx \Phi\left(\frac{k + 0.5 - np}{\sqrt{np(1 - p)}}\right)$$

Now let events arrive independently at a steady **rate** $\lambda$.

- Their *count* in a window of length $t$ is **Poisson**, with mean $m = \lambda t$:
  $P(k) = e^{-m} m^k / k!$.
- The *gap* between two is **exponential**, with mean $1 / \lambda$:
  $P(X \le x) = 1 - e^{-\lambda x}$. Like the geometric it is **memoryless**: having waited a while
  changes nothing about the wait to come.

The *time until* a part fails is often **Weibull**, with shape $k$ and scale $s$. The chance of
surviving to $t$ is $S(t) = e^{-(t/s)^k}$. The **hazard**, the failure rate among survivors, is
$h(t) = \frac{k}{s} (t/s)^{k - 1}$, and the density is $h(t) S(t)$. The hazard falls with age if
$k < 1$ (early defects), is constant if $k = 1$ (the exponential), and rises if $k > 1$ (wear).

The usual trap is to read a fit as proof of its story. Data that fit a geometric are merely
consistent with independent trials, and a misfit may come from a changing $p$, not from dependence.
"""

import math

from grader import task


@task(
    points=2,
    hints=[
        "Find the chance of one sequence with k successes, then count such sequences.",
        "math.comb(n, k) counts them, but raises an error for a negative k.",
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
    hints=["The sequence is k failures and then one success.", "Multiply the chances of those k + 1 trials."],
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
