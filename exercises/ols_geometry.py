r"""The geometry of least squares

The **design matrix** $D$ is $n \times (p + 1)$: a column of ones, then the features $X$. The
predictions are $D\theta$, and the **residuals** are $e = y - D\theta$.

Least squares picks the **projection** of $y$ on the **span** of the columns of $D$. There the
residuals are **orthogonal** to every column, $D^T e = 0$, which gives the **normal equations**:

$$D^T D \theta = D^T y$$

The **hat matrix** $H$ does the projecting: $\hat{y} = Hy$. It is symmetric, $HH = H$, and its trace
is the **rank** of $D$, the number of linearly independent columns.

At full rank, $p + 1$, we have $\theta = (D^T D)^{-1} D^T y$ and $H = D (D^T D)^{-1} D^T$. The rank
falls short when a column is a combination of the others, the ones included, or when $n < p + 1$.
The fitted values are then still unique, but infinitely many $\theta$ give them.

The usual trap is to type the inverse. It may not exist, and forming $D^T D$ loses digits even when
it does. `np.linalg.lstsq` and the pseudo-inverse `np.linalg.pinv` work on $D$ itself, at any rank.
Nor is a determinant a test of rank.

Replace each `raise NotImplementedError` or `...` with your code, and keep the names. Return results
unrounded, and leave the arguments unchanged. Numbers must agree to about 8 digits unless a task
says otherwise. To see how you are doing, run `grader check`.
"""

import numpy as np


# 1 point
def design_matrix(X: np.ndarray) -> np.ndarray:
    """A column of ones followed by the columns of X, as an n by p + 1 array.

    X is an n by p array, or a 1-D array of the n values of one feature. Always add the ones, even
    if X has a constant column.

    >>> design_matrix(np.array([5.0, 7.0]))
    array([[1.0, 5.0], [1.0, 7.0]])
    """
    raise NotImplementedError


# 3 points
def ols_fit(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The p + 1 least-squares coefficients as a 1-D array, intercept first.

    X is an n by p array with no column of ones, and y a 1-D array. Columns may be redundant: then
    return any coefficients that give the least-squares fitted values.

    >>> ols_fit(np.array([[0.0], [1.0], [2.0]]), np.array([1.0, 6.0, 5.0]))
    array([2.0, 2.0])
    >>> X = np.array([[0.0, 0.0], [1.0, 1.0], [2.0, 2.0]])
    >>> theta = ols_fit(X, np.array([1.0, 6.0, 5.0]))
    >>> theta[0] + X @ theta[1:]
    array([2.0, 4.0, 6.0])

    Work it out yourself: do not call sklearn.linear_model.LinearRegression.
    """
    raise NotImplementedError


# 1 point
def residuals(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    """Observed minus predicted for each row of the n by p array X, as a 1-D array.

    theta holds the intercept and then p slopes. It need not be the least-squares fit.

    >>> residuals(np.array([[0.0], [1.0], [2.0]]), np.array([1.0, 6.0, 5.0]), np.array([1.0, 3.0]))
    array([0.0, 2.0, -2.0])
    """
    raise NotImplementedError


# 2 points
def hat_matrix(X: np.ndarray) -> np.ndarray:
    """The n by n matrix that projects any y on the span of the design matrix's columns.

    X is an n by p array with no column of ones. Its columns may be redundant.

    >>> hat_matrix(np.array([[0.0], [0.0], [1.0]]))
    array([[0.5, 0.5, 0.0], [0.5, 0.5, 0.0], [0.0, 0.0, 1.0]])
    """
    raise NotImplementedError


# 2 points
def has_unique_solution(X: np.ndarray) -> bool:
    """Whether just one coefficient vector fits best: whether the design matrix has rank p + 1.

    X is an n by p array, to which the ones have not been added. Judge rank up to rounding error, as
    np.linalg.matrix_rank does by default, and on the design D itself: columns may be on very
    different scales, and then D.T @ D can seem to have a lower rank than it has.

    >>> has_unique_solution(np.array([[1.0], [2.0], [4.0]]))
    True
    >>> has_unique_solution(np.array([[1.0, 0.0], [0.0, 1.0], [1.0, 0.0]]))
    False
    """
    raise NotImplementedError
