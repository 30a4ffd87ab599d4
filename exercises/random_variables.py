r"""Random variables

A **probability mass function** (PMF) gives each value a chance. None is negative, and they add up
to 1. The **expectation** and **variance** are

$$E[X] = \sum_x x P(X = x), \qquad \text{Var}(X) = E[(X - E[X])^2] = E[X^2] - E[X]^2$$

A **joint table** holds $P(X = x, Y = y)$. Its row and column totals are the **marginal** PMFs. The
variables are **independent** if every cell is the product of its marginals. Their **covariance** is
$E[XY] - E[X] E[Y]$.

For any variables, independent or not:

- $E[aX + bY + c] = a E[X] + b E[Y] + c$
- $\text{Var}(aX + bY + c) = a^2 \text{Var}(X) + b^2 \text{Var}(Y) + 2ab \, \text{Cov}(X, Y)$

With means $\mu$ and a covariance matrix $\Sigma$, the sum $a \cdot X + c$ has mean
$a \cdot \mu + c$ and variance $a^T \Sigma a = \sum_i \sum_j a_i a_j \Sigma_{ij}$.

A **Bernoulli** variable has mean $p$ and variance $p(1 - p)$. The **sample proportion** of $n$
independent ones has mean $p$ and variance $p(1 - p) / n$.

The usual trap is to take zero covariance for independence. Independence implies it, but not the
reverse.

Replace each `raise NotImplementedError` or `...` with your code, and keep the names. Return results
unrounded, and leave the arguments unchanged. Numbers must agree to about 8 digits unless a task
says otherwise. To see how you are doing, run `grader check`.
"""

import numpy as np


# 1 point
def is_pmf(p: np.ndarray) -> bool:
    """Whether no entry of the 1-D array p is negative, and their total is within 1e-9 of 1.

    >>> is_pmf(np.array([0.7, 0.2, 0.1, 0.0]))
    True
    >>> is_pmf(np.array([0.8, 0.4, -0.2]))
    False
    """
    raise NotImplementedError


# 2 points
def mean_var(values: np.ndarray, probs: np.ndarray) -> tuple[float, float]:
    """(E[X], Var X) for the variable that takes values[i] with probability probs[i].

    Both are 1-D arrays, and probs is a PMF.

    >>> mean_var(np.array([0.0, 10.0]), np.array([0.8, 0.2]))
    (2.0, 16.0)
    """
    raise NotImplementedError


# 1 point
def marginals(joint: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(PMF of X, PMF of Y), as 1-D arrays.

    joint is a 2-D array of probabilities: a row for each value of X, and a column for each of Y.

    >>> marginals(np.array([[0.1, 0.2, 0.1], [0.3, 0.0, 0.3]]))
    (array([0.4, 0.6]), array([0.4, 0.2, 0.4]))
    """
    raise NotImplementedError


# 2 points
def is_independent(joint: np.ndarray) -> bool:
    """Whether every cell of the joint table is within 1e-9 of the product of its two marginals.

    >>> is_independent(np.array([[0.08, 0.12], [0.32, 0.48]]))
    True
    >>> is_independent(np.array([[0.5, 0.0], [0.0, 0.5]]))
    False
    """
    raise NotImplementedError


# 2 points
def covariance(xs: np.ndarray, ys: np.ndarray, joint: np.ndarray) -> float:
    """Cov(X, Y), where joint[i, j] is the probability that X is xs[i] and Y is ys[j].

    xs and ys are 1-D arrays, and joint is a 2-D array.

    >>> joint = np.array([[0.4, 0.1], [0.1, 0.4]])
    >>> covariance(np.array([0.0, 1.0]), np.array([0.0, 10.0]), joint)
    1.5
    """
    raise NotImplementedError


# 2 points
def linear_combo(a: np.ndarray, c: float, means: np.ndarray, cov: np.ndarray) -> tuple[float, float]:
    """(mean, variance) of a[0] * X[0] + a[1] * X[1] + ... + c.

    a and means are 1-D arrays. The variables X have those means, and the 2-D array cov is their
    covariance matrix. For example, the sample proportion of four independent trials with p = 0.2:

    >>> linear_combo(np.full(4, 1 / 4), 0.0, np.full(4, 0.2), 0.2 * 0.8 * np.eye(4))
    (0.2, 0.04)
    """
    raise NotImplementedError
