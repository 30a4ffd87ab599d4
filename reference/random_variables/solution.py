r"""Random variables

A discrete random variable $X$ is described by its **probability mass function** (PMF): a chance
$P(X = x)$ for each value, none negative and all adding up to 1. Its **expectation** and
**variance** are

$$E[X] = \sum_x x P(X = x), \qquad \text{Var}(X) = E[(X - E[X])^2] = E[X^2] - E[X]^2$$

A **joint table** holds $P(X = x, Y = y)$. Its row and column totals are the **marginal** PMFs of
$X$ and $Y$. The two are **independent** if every cell is the product $P(X = x) P(Y = y)$; then the
*conditional* chance $P(X = x \mid Y = y)$ is just $P(X = x)$. Their **covariance** is
$E[XY] - E[X] E[Y]$, so $E[XY]$ factorises exactly when the covariance is 0.

These rules hold for any variables, independent or not. The first two make up **linearity**:

- $E[X + Y] = E[X] + E[Y]$
- $E[aX + c] = a E[X] + c$
- $\text{Var}(aX + c) = a^2 \text{Var}(X)$
- $\text{Var}(aX + bY) = a^2 \text{Var}(X) + b^2 \text{Var}(Y) + 2ab \, \text{Cov}(X, Y)$

For a vector $X$ with means $\mu$ and covariance matrix $\Sigma$ (variances on the diagonal), the
sum $a \cdot X + c$ has mean $a \cdot \mu + c$ and variance $a^T \Sigma a$.

A **Bernoulli** variable is 1 with chance $p$ and otherwise 0: its mean is $p$, its variance
$p(1 - p)$. The **sample proportion** averages $n$ independent ones, so it has mean $p$ and variance
$p(1 - p) / n$. It is **unbiased**, because its mean is $p$ at every $n$, and **consistent**,
because it closes in on $p$ as $n$ grows. Neither property implies the other.

The usual trap is to take zero covariance for independence. It is enough to make variances add, and
independence implies it, but not the reverse: if $X$ is -1, 0 or 1 with equal chances, $Y = X^2$
depends on it entirely, yet their covariance is 0.
"""

import numpy as np

from grader import task


@task(
    points=1,
    hints=[
        "There are two conditions: one on each entry and one on the total.",
        "Compare abs(total - 1) with 1e-9. == is too strict for floats, and np.isclose's default too lax.",
    ],
)
def is_pmf(p: np.ndarray) -> bool:
    """Whether no entry of the 1-D array p is negative, and their total is within 1e-9 of 1.

    >>> is_pmf(np.array([0.7, 0.2, 0.1, 0.0]))
    True
    >>> is_pmf(np.array([0.8, 0.4, -0.2]))
    False
    """
    return bool(np.all(p >= 0) and np.isclose(p.sum(), 1, rtol=0, atol=1e-9))


@task(
    points=2,
    hints=[
        "Both are averages in which each value is weighted by its probability.",
        "Find the mean first. The variance is the weighted average of (values - mean) ** 2.",
    ],
)
def mean_var(values: np.ndarray, probs: np.ndarray) -> tuple[float, float]:
    """(E[X], Var X) for the variable that takes values[i] with probability probs[i].

    Both are 1-D arrays, and probs is a PMF.

    >>> mean_var(np.array([0.0, 10.0]), np.array([0.8, 0.2]))
    (2.0, 16.0)
    """
    mean = probs @ values
    return mean, probs @ (values - mean) ** 2


@task(
    points=1,
    hints=[
        "P(X = x) adds up the row of x, over all the values of Y.",
        "sum(axis=1) gives one total for each row; sum(axis=0), one for each column.",
    ],
)
def marginals(joint: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(PMF of X, PMF of Y), as 1-D arrays.

    joint is a 2-D array of probabilities: a row for each value of X, and a column for each of Y.

    >>> marginals(np.array([[0.1, 0.2, 0.1], [0.3, 0.0, 0.3]]))
    (array([0.4, 0.6]), array([0.4, 0.2, 0.4]))
    """
    return joint.sum(axis=1), joint.sum(axis=0)


@task(
    points=2,
    uses=["marginals"],
    hints=[
        "Build the table that independent variables with these marginals would have: np.outer.",
        "Every cell must agree, but only up to rounding error: compare the largest difference with 1e-9.",
    ],
)
def is_independent(joint: np.ndarray) -> bool:
    """Whether every cell of the joint table is within 1e-9 of the product of its two marginals.

    >>> is_independent(np.array([[0.08, 0.12], [0.32, 0.48]]))
    True
    >>> is_independent(np.array([[0.5, 0.0], [0.0, 0.5]]))
    False
    """
    return np.allclose(joint, np.outer(*marginals(joint)), rtol=0, atol=1e-9)


@task(
    points=2,
    uses=["marginals", "mean_var"],
    hints=[
        "E[X] and E[Y] come from the marginals, but E[XY] needs the whole table.",
        "E[XY] adds up xs[i] * ys[j] * joint[i, j] over all the cells.",
    ],
)
def covariance(xs: np.ndarray, ys: np.ndarray, joint: np.ndarray) -> float:
    """Cov(X, Y), where joint[i, j] is the probability that X is xs[i] and Y is ys[j].

    xs and ys are 1-D arrays, and joint is a 2-D array.

    >>> joint = np.array([[0.4, 0.1], [0.1, 0.4]])
    >>> covariance(np.array([0.0, 1.0]), np.array([0.0, 10.0]), joint)
    1.5
    """
    px, py = marginals(joint)
    return xs @ joint @ ys - (xs @ px) * (ys @ py)


@task(
    points=2,
    hints=[
        "The constant moves the mean, but not the variance.",
        "The variance adds up a[i] * a[j] * cov[i, j] over every i and j, not only i == j.",
    ],
)
def linear_combo(a: np.ndarray, c: float, means: np.ndarray, cov: np.ndarray) -> tuple[float, float]:
    """(mean, variance) of a[0] * X[0] + a[1] * X[1] + ... + c.

    a and means are 1-D arrays. The variables X have those means, and the 2-D array cov is their
    covariance matrix. For example, the sample proportion of four independent trials with p = 0.2:

    >>> linear_combo(np.full(4, 1 / 4), 0.0, np.full(4, 0.2), 0.2 * 0.8 * np.eye(4))
    (0.2, 0.04)
    """
    return a @ means + c, a @ cov @ a
