r"""k-means clustering

**Clustering** has no labels to learn from: it looks for groups of rows that lie close together.
k-means seeks the $k$ centres with the least **within sum of squares**, the total *squared* distance
from each point to the centre of its cluster:

$$W = \sum_i \|x_i - c_{z_i}\|^2$$

From some starting centres it alternates two steps until the labels $z_i$ stop changing:

1. **Assign** each point to its nearest centre.
2. **Update** each centre to the mean of its points.

Neither step can raise $W$. Like its relative, **expectation-maximisation** (EM), it stops at a
**local optimum** that depends on the start. So make several **restarts**, and keep the lowest $W$.

The total sum of squares about the overall mean is $W + B$. The **between sum of squares** $B$ adds
up, for each cluster, its size times the squared distance from its mean to the overall mean. The
best $W$ falls whenever $k$ grows, so plot it against $k$, and look for the **elbow** after which
another cluster gains little.

Use k-means for compact, roundish groups. The usual trap is **scaling**: a column with large numbers
decides every distance, so standardise first. An **outlier** drags a mean towards it, or takes a
cluster for itself.

Replace each `raise NotImplementedError` or `...` with your code, and keep the names. Return results
unrounded, and leave the arguments unchanged. Numbers must agree to about 8 digits unless a task
says otherwise. To see how you are doing, run `grader check`.
"""

import numpy as np


# 1 point
def assign(X: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """For each row of X, the index of the nearest centre by Euclidean distance, as a 1-D array.

    X is n by p and centers is k by p. Of equally near centres, take the lowest index.

    >>> assign(np.array([[0.0, 1.0], [5.0, 1.0], [2.0, 0.0]]), np.array([[0.0, 0.0], [4.0, 0.0]]))
    array([0, 1, 0])
    """
    raise NotImplementedError


# 2 points
def update_centers(X: np.ndarray, labels: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """A new k by p array, whose row j is the mean of the rows of X that have label j.

    X and centers hold floats, and labels holds integers from 0 to k - 1. A cluster with no points
    keeps its row of centers.

    >>> X, centers = np.array([[0.0, 1.0], [4.0, 3.0]]), np.array([[9.0, 9.0], [1.0, 1.0]])
    >>> update_centers(X, np.array([1, 1]), centers)
    array([[9.0, 9.0], [2.0, 2.0]])
    """
    raise NotImplementedError


# 3 points
def kmeans(X: np.ndarray, init: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Run k-means from the centres init until no label changes, and return (centers, labels).

    init is a k by p array of floats. Ties and empty clusters are treated as in assign and
    update_centers. centers is k by p, and labels[i] is the row of centers to which X[i] belongs.
    The clusters may be numbered in any order.

    >>> centers, labels = kmeans(np.array([[0.0], [2.0], [4.0], [12.0]]), np.array([[0.0], [3.0]]))
    >>> np.array(centers)[labels]  # The centre of each point's cluster.
    array([[2.0], [2.0], [2.0], [12.0]])

    Work it out yourself: do not call sklearn.cluster.KMeans, sklearn.cluster.k_means,
    scipy.cluster.vq.kmeans2.
    """
    raise NotImplementedError


# 2 points
def sums_of_squares(X: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    """The within and between sums of squares of a clustering, as (within, between).

    A cluster's centre is its mean. The two add up to the total squared distance from the rows of X
    to their overall mean. labels holds an integer for each row, and some integers may be skipped.

    >>> sums_of_squares(np.array([[0.0, 1.0], [2.0, 1.0], [7.0, 1.0]]), np.array([0, 0, 2]))
    (2.0, 24.0)
    """
    raise NotImplementedError


# 2 points
def elbow_curve(X: np.ndarray, ks: list[int], restarts: int, rng: np.random.Generator) -> np.ndarray:
    """For each k in ks, in that order, the least within sum of squares in several runs of k-means.

    Make `restarts` runs for each k. Start each run from k different rows of X, drawn at random with
    rng and no other source of randomness. Return a 1-D array. Given enough restarts on well
    separated groups, each value must be within 1% of the least possible.

    >>> X = np.array([[0.0], [2.0], [10.0], [12.0]])
    >>> elbow_curve(X, [1, 2], 10, np.random.default_rng(0))
    array([104.0, 4.0])
    """
    raise NotImplementedError
