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
"""

import numpy as np

from grader import task


@task(
    points=1,
    hints=[
        "There are two conditions: one on each entry and one on the total.",
        "Compare abs(total - 1) with 1e-9. == is too strict for floats, and np.isclose's default too lax.",
        "In the first example no entry is negative. Floats may add them up to 0.9999999999999999, which is "
        "within 1e-9 of 1, so it is a PMF. The second also adds up to 1, but -0.2 cannot be a chance.",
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
        "In the example the mean is 0.8 * 0 + 0.2 * 10 = 2. The values lie -2 and 8 from it, and the "
        "squares of those are 4 and 64. The variance is 0.8 * 4 + 0.2 * 64 = 16.",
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
        "In the example the rows add up to 0.1 + 0.2 + 0.1 = 0.4 and 0.3 + 0 + 0.3 = 0.6, which is the PMF "
        "of X. The columns add up to 0.1 + 0.3, 0.2 + 0 and 0.1 + 0.3, which is that of Y.",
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
        "In the first example the marginals are (0.2, 0.8) and (0.4, 0.6). Their products are 0.08, 0.12, "
        "0.32 and 0.48, just as in the table. In the second, both marginals are (0.5, 0.5), so every cell "
        "would have to be 0.25.",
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
        "In the example both marginals are (0.5, 0.5), so E[X] = 0.5 and E[Y] = 5. The product xy is 0 in "
        "every cell but the last, so E[XY] = 1 * 10 * 0.4 = 4. The covariance is 4 - 0.5 * 5 = 1.5.",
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
        "In the example the mean is four terms of 0.25 * 0.2, plus 0, which makes 0.2. Each of the four "
        "diagonal cells adds 0.25 * 0.25 * 0.16 = 0.01 to the variance. The twelve other cells are 0 here, "
        "so it comes to 0.04.",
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
