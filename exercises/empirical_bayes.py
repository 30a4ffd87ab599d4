r"""Empirical Bayes

**Bayes' rule** updates a **prior** belief in each hypothesis $H$ by the **likelihood** of the data
$D$ under it, and rescales so that the **posterior** totals 1:

$$P(H \mid D) = \frac{P(H) P(D \mid H)}{\sum_k P(H_k) P(D \mid H_k)}$$

When each individual has scant data but there are many individuals, **empirical Bayes** learns the
prior from the whole population, and then updates it with each one's own record.

For rates, use a Beta($a$, $b$) prior. It acts like $a$ earlier successes and $b$ failures. Match it
to the mean $m$ and variance $v$ of the population's rates:

$$a + b = \frac{m (1 - m)}{v} - 1, \qquad a = m (a + b)$$

After $s$ successes in $n$ trials, the posterior mean is $(s + a) / (n + a + b)$. It **shrinks** the
raw rate towards $m$: a lot when $n$ is small, and hardly at all when it is large. Fit the prior on
well-measured rates, since noise in them inflates $v$ and weakens the shrinkage.

For means, use a normal prior with mean $\mu$ and variance $\tau^2$, and let each observation have
variance $\sigma^2$. **Precisions**, the reciprocals of variances, add up, and weight the two
sources:

$$\frac{1}{v_n} = \frac{n}{\sigma^2} + \frac{1}{\tau^2}, \qquad
m_n = v_n \left(\frac{n \bar{x}}{\sigma^2} + \frac{\mu}{\tau^2}\right)$$

The usual trap is to forget the **base rate**. If a condition is rare, most positive results of even
a good test are false: $P(H \mid D)$ is not $P(D \mid H)$.

Replace each `raise NotImplementedError` or `...` with your code, and keep the names. Return results
unrounded, and leave the arguments unchanged. Numbers must agree to about 8 digits unless a task
says otherwise. To see how you are doing, run `grader check`.
"""

import numpy as np


# 1 point
def posterior(prior: np.ndarray, likelihood: np.ndarray) -> np.ndarray:
    """The posterior probability of each hypothesis, from two 1-D arrays with an item for each.

    prior totals 1. likelihood is the chance of the data under each hypothesis, and need not total 1.

    >>> posterior(np.array([0.1, 0.9]), np.array([0.9, 0.3]))
    array([0.25, 0.75])
    """
    raise NotImplementedError


# 2 points
def fit_beta_prior(rates: np.ndarray) -> tuple[float, float]:
    """The (a, b) of the beta distribution that has the mean and variance of the 1-D array rates.

    The variance divides by n (ddof=0). The rates lie strictly between 0 and 1, and are not all equal.

    >>> fit_beta_prior(np.array([0.1, 0.3]))
    (3.0, 12.0)
    """
    raise NotImplementedError


# 1 point
def shrink_rates(successes: np.ndarray, trials: np.ndarray, a: float, b: float) -> np.ndarray:
    """Each individual's posterior mean rate under a Beta(a, b) prior. Some may have had no trials.

    >>> shrink_rates(np.array([2, 0, 42]), np.array([2, 0, 92]), 2.0, 6.0)
    array([0.4, 0.25, 0.44])
    """
    raise NotImplementedError


# 2 points
def normal_posterior(xbar: float, n: int, sigma2: float, mu: float, tau2: float) -> tuple[float, float]:
    """The posterior (mean, variance) of an individual's true mean.

    xbar is the mean of n >= 1 observations, each with variance sigma2. The prior has mean mu and
    variance tau2.

    >>> normal_posterior(20.0, 3, 4.0, 10.0, 4.0)
    (17.5, 1.0)
    """
    raise NotImplementedError
