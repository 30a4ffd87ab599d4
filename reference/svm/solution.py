r"""Support vector machines

A linear classifier labels each point +1 or -1 by its side of the **separating plane**
$w \cdot x + b = 0$. A support vector machine (SVM) takes the plane with the widest **margin**: the
strip where the score $w \cdot x + b$ is between -1 and 1, of width $2 / \|w\|$. So it minimises
$\|w\|^2$ *subject to* $y_i (w \cdot x_i + b) \ge 1$ for every row.

When the classes overlap, a **soft margin** lets points stray, and charges each its **hinge loss**:

$$\frac{1}{2} \|w\|^2 + C \sum_i c_i \max(0, 1 - y_i (w \cdot x_i + b))$$

A large $C$ buys less loss with a narrower margin. Raising a class's **cost** $c_i$ pushes the plane
away from that class. The **support vectors** are the training *points* on the edge of the margin,
inside it or on the wrong side. Removing the others does not move the plane.

A **kernel** replaces dot products by another measure of likeness, which lets the boundary curve.
The radial (RBF) kernel is $\exp(-\gamma \|u - v\|^2)$. An SVM gives labels and scores, not
**probabilities**.

The usual trap is **scale**: the units decide which features the fit leans on. Standardise first,
and scale new rows by the training rows' means and SDs.
"""

import numpy as np
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from grader import task


@task(
    points=1,
    hints=[
        "X @ w + b gives the score of every row.",
        "np.sign gives 0 for a score of 0. Try np.where.",
        "In the example, the scores are 3 - 1 - 1 = 1, 0 - 2 - 1 = -3 and 2 - 1 - 1 = 0. The first and "
        "the last are at least 0, so they get +1, and the second gets -1.",
    ],
)
def linear_classify(X: np.ndarray, w: np.ndarray, b: float) -> np.ndarray:
    """The label of each row x of X, as a 1-D array: +1 if w·x + b >= 0, and otherwise -1.

    X is n by p, and w is a 1-D array of p weights. A point on the plane gets +1.

    >>> linear_classify(np.array([[3.0, 1.0], [0.0, 2.0], [2.0, 1.0]]), np.array([1.0, -1.0]), -1.0)
    array([1, -1, 1])
    """
    return np.where(X @ w + b >= 0, 1, -1)


@task(
    points=1,
    hints=[
        "Each edge of the margin lies at a distance of 1 / ‖w‖ from the plane.",
        "‖w‖ is the square root of the sum of the squared weights.",
        "In the example, the squared weights are 9 and 16, so ‖w‖ is the root of 25, or 5. Each edge is 1 "
        "/ 5 from the plane, so they are 0.4 apart.",
    ],
)
def margin_width(w: np.ndarray) -> float:
    """The Euclidean distance between the planes w·x + b = -1 and w·x + b = +1.

    w is a 1-D array of weights, not all 0.

    >>> margin_width(np.array([3.0, -4.0]))
    0.4
    """
    return float(2 / np.linalg.norm(w))


@task(
    points=2,
    hints=[
        "Work out y * (X @ w + b): a row is safe if this is 1 or more.",
        "np.maximum(0, ...) clips each row's loss. Weight the losses by the costs, then add them up.",
        "In the example, the scores are 3, 0 and 1. Times the labels they are 3, 0 and -1, which fall "
        "short of 1 by 0, 1 and 2. Half the squared weight is 2, so the objective is 2 + 10 × 3 = 32. "
        "With the costs, the losses add up to 0 + 1 + 3 × 2 = 7, which gives 72.",
    ],
)
def svm_objective(
    X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, C: float, costs: np.ndarray | None = None
) -> float:
    """‖w‖²/2 plus C times the sum, over the rows, of cost times hinge loss.

    y holds the labels, +1 or -1. costs is a 1-D array with one cost for each row; None means that
    every cost is 1. The intercept b is not penalised.

    >>> X, y, w = np.array([[2.0], [0.5], [1.0]]), np.array([1, 1, -1]), np.array([2.0])
    >>> svm_objective(X, y, w, -1.0, 10.0)  # The hinge losses are 0, 1 and 2.
    32.0
    >>> svm_objective(X, y, w, -1.0, 10.0, np.array([1.0, 1.0, 3.0]))
    72.0
    """
    hinge = np.maximum(0, 1 - y * (X @ w + b))
    return float(w @ w / 2 + C * np.sum(hinge if costs is None else costs * hinge))


@task(
    points=2,
    hints=[
        "Multiplying a score by its label makes it positive on the right side and negative on the wrong one.",
        "np.flatnonzero turns a mask into positions.",
        "In the example, the scores are 3, 1, -0.5 and 4. Times the labels they are 3, 1, 0.5 and -4. All "
        "but the first are at most 1.001: row 1 is on the edge, row 2 inside the margin, and row 3 on "
        "the wrong side.",
    ],
)
def support_indices(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, tol: float) -> np.ndarray:
    """The positions of the support vectors, as a 1-D array in increasing order.

    They are the rows with y(w·x + b) <= 1 + tol, where y is +1 or -1. A solver stops a little short
    of the exact answer, and tol >= 0 allows for that.

    >>> X, y = np.array([[3.0], [1.0], [-0.5], [4.0]]), np.array([1, 1, -1, -1])
    >>> support_indices(X, y, np.array([1.0]), 0.0, 0.001)
    array([1, 2, 3])
    """
    return np.flatnonzero(y * (X @ w + b) <= 1 + tol)


@task(
    points=2,
    forbid=["sklearn.metrics.pairwise.rbf_kernel", "sklearn.metrics.pairwise.pairwise_kernels"],
    hints=[
        "First build the table of squared distances, from each row of A to each row of B.",
        "A[:, None] - B holds every difference of two rows. Square it, and sum over its last axis.",
        "In the example, the squared distances from (0, 0) to the rows of B are 0 and 1 + 4 = 5. Times "
        "-0.1 they are 0 and -0.5, whose exponentials are 1 and 0.6065. A has one row, and so has the "
        "result.",
    ],
)
def rbf_kernel(A: np.ndarray, B: np.ndarray, gamma: float) -> np.ndarray:
    """The matrix whose entry [i, j] is exp(-gamma * squared Euclidean distance from A[i] to B[j]).

    A is m by p and B is n by p, so the result is m by n.

    >>> rbf_kernel(np.array([[0.0, 0.0]]), np.array([[0.0, 0.0], [1.0, 2.0]]), 0.1)
    array([[1.0, 0.6065]])
    """
    return np.exp(-gamma * np.sum((A[:, None] - B) ** 2, axis=2))


@task(
    points=2,
    hints=[
        "The scaler must be part of the model, so that new rows are scaled as the training rows were.",
        "See make_pipeline in sklearn.pipeline, StandardScaler in sklearn.preprocessing and SVC in sklearn.svm.",
        "In the example, the scaler learns the means 5 and 500 and the SDs 3.536 and 353.6. The SVC sees "
        "only scaled rows, in which the sign of the first column gives the class. predict scales the new "
        "rows to (-1.414, 0) and (1.414, 0), so they get -1 and +1.",
    ],
)
def fit_scaled_svm(X: np.ndarray, y: np.ndarray, C: float, kernel: str) -> Pipeline:
    """A scikit-learn pipeline of a StandardScaler and then an SVC, fitted to X and y.

    Give the SVC this C and this kernel ("linear" or "rbf"), and leave its other settings alone.
    y holds +1 and -1. The model is judged by what its predict method says of new, unscaled rows.

    >>> X = np.array([[1.0, 900.0], [2.0, 100.0], [8.0, 800.0], [9.0, 200.0]])
    >>> model = fit_scaled_svm(X, np.array([-1, -1, 1, 1]), 1.0, "linear")
    >>> model.predict(np.array([[0.0, 500.0], [10.0, 500.0]]))
    array([-1, 1])
    """
    return make_pipeline(StandardScaler(), SVC(C=C, kernel=kernel)).fit(X, y)
