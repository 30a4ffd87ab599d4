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

Replace each `raise NotImplementedError` or `...` with your code, and keep the names. Return results
unrounded, and leave the arguments unchanged. Numbers must agree to about 8 digits unless a task
says otherwise. To see how you are doing, run `grader check`.
"""

import numpy as np


# 2 points
def pca_fit(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The (eigenvalues, eigenvectors) of the correlation matrix of X's columns, largest first.

    X is n by p, with n > p > 1 and no constant column. The eigenvalues are a 1-D array that adds up
    to p. Column j of the p by p eigenvectors has length 1 and goes with eigenvalue j. Either sign
    of a column will do.

    >>> values, vectors = pca_fit(np.array([[1.0, 2.0], [2.0, 6.0], [3.0, 4.0]]))  # r is 0.5.
    >>> values, np.abs(vectors)
    (array([1.5, 0.5]), array([[0.7071, 0.7071], [0.7071, 0.7071]]))

    Work it out yourself: do not call sklearn.decomposition.PCA.
    """
    raise NotImplementedError


# 2 points
def pca_scores(X: np.ndarray, k: int) -> np.ndarray:
    """The n by k scores: standardised X times the first k eigenvectors of pca_fit.

    Standardise with the SD that divides by n - 1 (ddof=1). Either sign of a column will do.

    >>> np.abs(pca_scores(np.array([[1.0, 2.0], [2.0, 6.0], [3.0, 4.0]]), 1))
    array([[1.4142], [0.7071], [0.7071]])

    Work it out yourself: do not call sklearn.decomposition.PCA.
    """
    raise NotImplementedError


# 1 point
def components_needed(sdev: np.ndarray, share: float) -> int:
    """The smallest k for which the first k components hold at least this share of the variance.

    sdev is a 1-D array of all the components' standard deviations, largest first. 0 < share < 1.

    >>> components_needed(np.array([4.0, 2.0, 2.0, 1.0]), 0.75)  # The shares run 0.64, 0.8, ...
    2
    """
    raise NotImplementedError


# 2 points
def unscale(a0: float, a: np.ndarray, means: np.ndarray, sds: np.ndarray) -> np.ndarray:
    """Turn the model a0 + sum(a * (x - means) / sds) into coefficients for the raw x.

    a, means and sds are 1-D arrays of length p. Return one 1-D array: the intercept, then p slopes.

    >>> unscale(10.0, np.array([6.0, -1.0]), np.array([4.0, 1.0]), np.array([2.0, 0.5]))
    array([0.0, 3.0, -2.0])
    """
    raise NotImplementedError


# 3 points
def pcr_fit(X: np.ndarray, y: np.ndarray, k: int) -> np.ndarray:
    """Regress y on the first k components of standardised X, and return raw-unit coefficients.

    Return one 1-D array: the intercept, then a slope for each of X's p columns. With k = p this is
    ordinary least squares.

    >>> X, y = np.array([[1.0, 2.0], [2.0, 6.0], [3.0, 4.0]]), np.array([1.0, 2.0, 6.0])
    >>> pcr_fit(X, y, 1), pcr_fit(X, y, 2)
    (array([-1.0, 1.0, 0.5]), array([-1.0, 3.0, -0.5]))
    """
    raise NotImplementedError
