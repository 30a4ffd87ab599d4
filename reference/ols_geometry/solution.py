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
"""

import numpy as np

from grader import task


@task(
    points=1,
    hints=[
        "You need as many ones as X has rows.",
        "np.column_stack takes 1-D and 2-D arrays alike.",
        "The example has two observations of one feature, so the design has 2 rows and 2 columns. The "
        "first column is (1, 1), and the second is (5, 7). Read across, the rows are (1, 5) and (1, 7).",
    ],
)
def design_matrix(X: np.ndarray) -> np.ndarray:
    """A column of ones followed by the columns of X, as an n by p + 1 array.

    X is an n by p array, or a 1-D array of the n values of one feature. Always add the ones, even
    if X has a constant column.

    >>> design_matrix(np.array([5.0, 7.0]))
    array([[1.0, 5.0], [1.0, 7.0]])
    """
    return np.column_stack([np.ones(len(X)), X])


@task(
    points=3,
    uses=["design_matrix"],
    forbid=["sklearn.linear_model.LinearRegression"],
    hints=[
        "Fit to the design matrix, not to X, or there will be no intercept.",
        "inv and solve fail when a column is redundant. The lesson names two functions that do not.",
        "np.linalg.lstsq returns four things, of which the coefficients are the first.",
        "In the first example the design's columns are (1, 1, 1) and (0, 1, 2). With intercept a and slope "
        "b, the normal equations are 3a + 3b = 12 and 3a + 5b = 16, so b = 2 and a = 2. The second repeats "
        "the feature, so any two slopes that add up to 2 give the same fitted values, 2, 4 and 6.",
    ],
)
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
    """
    return np.linalg.lstsq(design_matrix(X), y)[0]


@task(
    points=1,
    uses=["design_matrix"],
    hints=[
        "All the predictions are one matrix product.",
        "A point above the fit has a positive residual.",
        "In the example the design's rows are (1, 0), (1, 1) and (1, 2). Their dot products with (1, 3) "
        "are the predictions 1, 4 and 7. Taking those from 1, 6 and 5 leaves 0, 2 and -2.",
    ],
)
def residuals(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    """Observed minus predicted for each row of the n by p array X, as a 1-D array.

    theta holds the intercept and then p slopes. It need not be the least-squares fit.

    >>> residuals(np.array([[0.0], [1.0], [2.0]]), np.array([1.0, 6.0, 5.0]), np.array([1.0, 3.0]))
    array([0.0, 2.0, -2.0])
    """
    return y - design_matrix(X) @ theta


@task(
    points=2,
    uses=["design_matrix", "ols_fit"],
    hints=[
        "If some matrix turns y into coefficients, the design times that matrix turns y into fitted values.",
        "np.linalg.pinv(D) equals inv(D.T @ D) @ D.T at full rank, and still works below it.",
        "In the example the design's rows are (1, 0), (1, 0) and (1, 1). Its pseudo-inverse has the rows "
        "(0.5, 0.5, 0) and (-0.5, -0.5, 1). A design row of (1, 0) picks out the first of those, and (1, "
        "1) adds the two, which gives (0, 0, 1). So the first two fitted values are the mean of the first "
        "two responses.",
    ],
)
def hat_matrix(X: np.ndarray) -> np.ndarray:
    """The n by n matrix that projects any y on the span of the design matrix's columns.

    X is an n by p array with no column of ones. Its columns may be redundant.

    >>> hat_matrix(np.array([[0.0], [0.0], [1.0]]))
    array([[0.5, 0.5, 0.0], [0.5, 0.5, 0.0], [0.0, 0.0, 1.0]])
    """
    design = design_matrix(X)
    return design @ np.linalg.pinv(design)


@task(
    points=2,
    uses=["design_matrix"],
    hints=[
        "The column of ones can be what makes another column redundant.",
        "Compare np.linalg.matrix_rank of the design matrix with its number of columns.",
        "In the first example the columns are (1, 1, 1) and (1, 2, 4). Neither is a multiple of the other, "
        "so the rank is 2 of 2. In the second, (1, 0, 1) and (0, 1, 0) add up to the ones, so the rank is "
        "only 2 of 3.",
    ],
)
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
    design = design_matrix(X)
    return bool(np.linalg.matrix_rank(design) == design.shape[1])
