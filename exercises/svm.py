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

Replace each `raise NotImplementedError` or `...` with your code, and keep the names. Return results
unrounded, and leave the arguments unchanged. Numbers must agree to about 8 digits unless a task
says otherwise. To see how you are doing, run `grader check`.
"""

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC


# 1 point
def linear_classify(X: np.ndarray, w: np.ndarray, b: float) -> np.ndarray:
    """The label of each row x of X, as a 1-D array: +1 if w·x + b >= 0, and otherwise -1.

    X is n by p, and w is a 1-D array of p weights. A point on the plane gets +1.

    >>> linear_classify(np.array([[3.0, 1.0], [0.0, 2.0], [2.0, 1.0]]), np.array([1.0, -1.0]), -1.0)
    array([1, -1, 1])
    """
    raise NotImplementedError


# 1 point
def margin_width(w: np.ndarray) -> float:
    """The Euclidean distance between the planes w·x + b = -1 and w·x + b = +1.

    w is a 1-D array of weights, not all 0.

    >>> margin_width(np.array([3.0, -4.0]))
    0.4
    """
    raise NotImplementedError


# 2 points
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
    raise NotImplementedError


# 2 points
def support_indices(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, tol: float) -> np.ndarray:
    """The positions of the support vectors, as a 1-D array in increasing order.

    They are the rows with y(w·x + b) <= 1 + tol, where y is +1 or -1. A solver stops a little short
    of the exact answer, and tol >= 0 allows for that.

    >>> X, y = np.array([[3.0], [1.0], [-0.5], [4.0]]), np.array([1, 1, -1, -1])
    >>> support_indices(X, y, np.array([1.0]), 0.0, 0.001)
    array([1, 2, 3])
    """
    raise NotImplementedError


# 2 points
def rbf_kernel(A: np.ndarray, B: np.ndarray, gamma: float) -> np.ndarray:
    """The matrix whose entry [i, j] is exp(-gamma * squared Euclidean distance from A[i] to B[j]).

    A is m by p and B is n by p, so the result is m by n.

    >>> rbf_kernel(np.array([[0.0, 0.0]]), np.array([[0.0, 0.0], [1.0, 2.0]]), 0.1)
    array([[1.0, 0.6065]])

    Work it out yourself: do not call sklearn.metrics.pairwise.rbf_kernel,
    sklearn.metrics.pairwise.pairwise_kernels.
    """
    raise NotImplementedError


# 2 points
def fit_scaled_svm(X: np.ndarray, y: np.ndarray, C: float, kernel: str) -> Pipeline:
    """A scikit-learn pipeline of a StandardScaler and then an SVC, fitted to X and y.

    Give the SVC this C and this kernel ("linear" or "rbf"), and leave its other settings alone.
    y holds +1 and -1. The model is judged by what its predict method says of new, unscaled rows.

    >>> X = np.array([[1.0, 900.0], [2.0, 100.0], [8.0, 800.0], [9.0, 200.0]])
    >>> model = fit_scaled_svm(X, np.array([-1, -1, 1, 1]), 1.0, "linear")
    >>> model.predict(np.array([[0.0, 500.0], [10.0, 500.0]]))
    array([-1, 1])
    """
    raise NotImplementedError
