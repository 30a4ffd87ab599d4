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

Replace each `raise NotImplementedError` or `...` with your code, and keep the names. Return results
unrounded, and leave the arguments unchanged. Numbers must agree to about 8 digits unless a task
says otherwise. To see how you are doing, run `grader check`.
"""


# 2 points
def binomial_pmf(k: int, n: int, p: float) -> float:
    """The chance of exactly k successes in n independent trials that each succeed with chance p.

    k is any integer: the chance is 0 if it is negative or above n. n is from 1 to 200, and p from
    0 to 1, both included.

    >>> binomial_pmf(1, 3, 0.2)
    0.384
    """
    raise NotImplementedError


# 1 point
def geometric_pmf(k: int, p: float) -> float:
    """The chance of exactly k failures before the first success, when each trial has chance p.

    k is any integer: the chance is 0 if it is negative. 0 < p <= 1.

    >>> geometric_pmf(2, 0.2)
    0.128
    """
    raise NotImplementedError


# 2 points
def poisson_pmf(k: int, rate: float, t: float = 1) -> float:
    """The chance of exactly k arrivals in a time t, when rate is the mean number per unit of time.

    k is any integer: the chance is 0 if it is negative. rate and t are positive. It must work when
    k and rate * t are as large as 300, where the formula as written overflows.

    >>> poisson_pmf(2, 0.5, 6)
    0.2240
    >>> poisson_pmf(200, 200.0)
    0.0282
    """
    raise NotImplementedError


# 1 point
def exponential_cdf(x: float, rate: float) -> float:
    """The chance that the gap between arrivals is at most x, at rate arrivals per unit of time.

    x is any one number: the chance is 0 if it is negative. rate is positive.

    >>> exponential_cdf(0.5, 4.0)
    0.8647
    """
    raise NotImplementedError


# 2 points
def weibull_pdf_hazard(t: float, shape: float, scale: float) -> tuple[float, float]:
    """(density, hazard) of a Weibull lifetime at age t. All three arguments are positive numbers.

    >>> weibull_pdf_hazard(5.0, 2.0, 10.0)
    (0.0779, 0.1)
    """
    raise NotImplementedError


# 2 points
def normal_approx_binomial(k: int, n: int, p: float) -> float:
    """The normal approximation to the chance of at most k successes in n trials.

    Use the continuity correction of +0.5. 0 <= k <= n and 0 < p < 1.

    >>> normal_approx_binomial(22, 100, 0.2)
    0.7340
    """
    raise NotImplementedError
