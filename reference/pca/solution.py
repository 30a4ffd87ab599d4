r"""Principal component analysis

Correlated columns repeat each other. PCA **rotates** the standardised data $Z$ to new axes that are
*perpendicular*, and along which the data are uncorrelated. The axes are the **eigenvectors** of the
correlation matrix, the columns of $V$. The **scores** $T = ZV$ are the new variables, or
**components**, and each one's variance is its **eigenvalue**. R's `prcomp` reports `sdev`, the
*square roots* of the eigenvalues.

Sort the components by eigenvalue, and keep the first $k$ whose share of the total is large enough.
The hope is that they hold the **signal**, and the rest mostly **noise**. This is feature
*extraction*, not selection: each component mixes all the columns, so you must still measure all.

**Regression on components** fits $y$ to the first $k$ scores, which gives an intercept $a_0$ and
slopes $b$. Then $a = V_k b$ holds the slopes on the standardised columns. With means $m_j$ and SDs
$s_j$, the way back to **raw units** is

$$\text{slope}_j = \frac{a_j}{s_j}, \qquad \text{intercept} = a_0 - \sum_j \frac{a_j m_j}{s_j}$$

**Kernel PCA** finds curved components, but generally has no such way back. And correlations can
**drift**: axes fitted to last year's data may no longer give uncorrelated scores, so check and
refit them.

Use PCA when there are many correlated columns. The usual trap is to assume that the first component
predicts best. PCA never sees $y$, which may depend on the very direction that you dropped.
"""

import numpy as np

from grader import task


@task(
    points=2,
    forbid=["sklearn.decomposition.PCA"],
    hints=[
        "np.corrcoef(X, rowvar=False) correlates the columns, and np.linalg.eigh decomposes the result.",
        "eigh sorts upwards. Reverse the eigenvalues, and the columns (not the rows) of the eigenvectors.",
        "In the example, the correlation matrix has the rows (1, 0.5) and (0.5, 1). eigh gives the "
        "eigenvalues 0.5 and 1.5, with the columns (-0.7071, 0.7071) and (0.7071, 0.7071), up to sign. "
        "After reversing both, 1.5 comes first, and (0.7071, 0.7071) is the first column.",
    ],
)
def pca_fit(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The (eigenvalues, eigenvectors) of the correlation matrix of X's columns, largest first.

    X is n by p, with n > p > 1 and no constant column. The eigenvalues are a 1-D array that adds up
    to p. Column j of the p by p eigenvectors has length 1 and goes with eigenvalue j. Either sign
    of a column will do.

    >>> values, vectors = pca_fit(np.array([[1.0, 2.0], [2.0, 6.0], [3.0, 4.0]]))  # r is 0.5.
    >>> values, np.abs(vectors)
    (array([1.5, 0.5]), array([[0.7071, 0.7071], [0.7071, 0.7071]]))
    """
    values, vectors = np.linalg.eigh(np.corrcoef(X, rowvar=False))
    return values[::-1], vectors[:, ::-1]


@task(
    points=2,
    uses=["pca_fit"],
    forbid=["sklearn.decomposition.PCA"],
    hints=[
        "Standardise first, with ddof=1.",
        "Multiply by the first k columns of the eigenvectors.",
        "In the example, the means are 2 and 4 and the SDs are 1 and 2, so the standardised rows are (-1, "
        "-1), (0, 1) and (1, 0). Times the first eigenvector, (0.7071, 0.7071), they give -1.4142, "
        "0.7071 and 0.7071, as one column.",
    ],
)
def pca_scores(X: np.ndarray, k: int) -> np.ndarray:
    """The n by k scores: standardised X times the first k eigenvectors of pca_fit.

    Standardise with the SD that divides by n - 1 (ddof=1). Either sign of a column will do.

    >>> np.abs(pca_scores(np.array([[1.0, 2.0], [2.0, 6.0], [3.0, 4.0]]), 1))
    array([[1.4142], [0.7071], [0.7071]])
    """
    _, vectors = pca_fit(X)
    return (X - X.mean(axis=0)) / X.std(axis=0, ddof=1) @ vectors[:, :k]


@task(
    points=1,
    hints=[
        "Variances add up, but SDs do not.",
        "np.cumsum gives the running total. Return a count, not an index.",
        "In the example, the variances are 16, 4, 4 and 1, which add up to 25. The running shares are "
        "0.64, 0.8, 0.96 and 1. The second is the first to reach 0.75, so 2 components are needed.",
    ],
)
def components_needed(sdev: np.ndarray, share: float) -> int:
    """The smallest k for which the first k components hold at least this share of the variance.

    sdev is a 1-D array of all the components' standard deviations, largest first. 0 < share < 1.

    >>> components_needed(np.array([4.0, 2.0, 2.0, 1.0]), 0.75)  # The shares run 0.64, 0.8, ...
    2
    """
    shares = np.cumsum(sdev**2) / np.sum(sdev**2)
    return int(np.sum(shares < share)) + 1


@task(
    points=2,
    hints=[
        "Write out a0 + a * (x - mean) / sd, and collect the terms in x.",
        "Each column leaves a constant behind: minus its raw slope times its mean.",
        "In the example, the raw slopes are 6 / 2 = 3 and -1 / 0.5 = -2. Times the means 4 and 1 they "
        "give 12 and -2, so the intercept is 10 - (12 - 2) = 0.",
    ],
)
def unscale(a0: float, a: np.ndarray, means: np.ndarray, sds: np.ndarray) -> np.ndarray:
    """Turn the model a0 + sum(a * (x - means) / sds) into coefficients for the raw x.

    a, means and sds are 1-D arrays of length p. Return one 1-D array: the intercept, then p slopes.

    >>> unscale(10.0, np.array([6.0, -1.0]), np.array([4.0, 1.0]), np.array([2.0, 0.5]))
    array([0.0, 3.0, -2.0])
    """
    slopes = a / sds
    return np.array([a0 - slopes @ means, *slopes])


@task(
    points=3,
    uses=["pca_fit", "pca_scores", "unscale"],
    hints=[
        "Regress y on the first k scores. They are centred, so the intercept is the mean of y.",
        "The first k eigenvectors times those k slopes give one slope for each standardised column.",
        "Unscale with the same SDs that made the scores.",
        "In the example with k = 1, the mean of y is 3 and the scores are -1.4142, 0.7071 and 0.7071, up "
        "to sign. The slope of y on them is 1.4142, and times the eigenvector (0.7071, 0.7071) that is "
        "(1, 1). Over the SDs 1 and 2, the raw slopes are 1 and 0.5. With the means 2 and 4, the "
        "intercept is 3 - 1 × 2 - 0.5 × 4 = -1.",
    ],
)
def pcr_fit(X: np.ndarray, y: np.ndarray, k: int) -> np.ndarray:
    """Regress y on the first k components of standardised X, and return raw-unit coefficients.

    Return one 1-D array: the intercept, then a slope for each of X's p columns. With k = p this is
    ordinary least squares.

    >>> X, y = np.array([[1.0, 2.0], [2.0, 6.0], [3.0, 4.0]]), np.array([1.0, 2.0, 6.0])
    >>> pcr_fit(X, y, 1), pcr_fit(X, y, 2)
    (array([-1.0, 1.0, 0.5]), array([-1.0, 3.0, -0.5]))
    """
    _, vectors = pca_fit(X)
    b = np.linalg.lstsq(pca_scores(X, k), y)[0]  # The scores are centred, so the intercept is y's mean.
    return unscale(y.mean(), vectors[:, :k] @ b, X.mean(axis=0), X.std(axis=0, ddof=1))
