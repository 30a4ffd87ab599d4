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
"""

import numpy as np

from grader import task


@task(
    points=1,
    hints=[
        "Build a table of distances, with a row for each point and a column for each centre.",
        "X[:, None] - centers holds every difference. argmin takes the first of equal values.",
        "In the example, the squared distances to the two centres are 1 and 17 for the first point, 26 "
        "and 2 for the second, and 4 and 4 for the third. So the first joins centre 0, the second joins "
        "centre 1, and the tie goes to centre 0.",
    ],
)
def assign(X: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """For each row of X, the index of the nearest centre by Euclidean distance, as a 1-D array.

    X is n by p and centers is k by p. Of equally near centres, take the lowest index.

    >>> assign(np.array([[0.0, 1.0], [5.0, 1.0], [2.0, 0.0]]), np.array([[0.0, 0.0], [4.0, 0.0]]))
    array([0, 1, 0])
    """
    return np.linalg.norm(X[:, None] - centers, axis=2).argmin(axis=1)


@task(
    points=2,
    hints=[
        "X[labels == j] holds the points of cluster j. Average each of its columns.",
        "Start from a copy of centers, and replace only the rows whose clusters have points.",
        "In the example, no point has the label 0, so that centre stays at (9, 9). Both have the label 1, "
        "so that centre moves to ((0 + 4) / 2, (1 + 3) / 2), which is (2, 2).",
    ],
)
def update_centers(X: np.ndarray, labels: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """A new k by p array, whose row j is the mean of the rows of X that have label j.

    X and centers hold floats, and labels holds integers from 0 to k - 1. A cluster with no points
    keeps its row of centers.

    >>> X, centers = np.array([[0.0, 1.0], [4.0, 3.0]]), np.array([[9.0, 9.0], [1.0, 1.0]])
    >>> update_centers(X, np.array([1, 1]), centers)
    array([[9.0, 9.0], [2.0, 2.0]])
    """
    moved = centers.astype(float)
    for label in np.unique(labels):
        moved[label] = X[labels == label].mean(axis=0)
    return moved


@task(
    points=3,
    uses=["assign", "update_centers"],
    forbid=["sklearn.cluster.KMeans", "sklearn.cluster.k_means", "scipy.cluster.vq.kmeans2"],
    hints=[
        "One assignment and one update are rarely enough: moving the centres changes which is nearest.",
        "In a loop, update the centres and assign again. Stop when np.array_equal(old labels, new labels).",
        "In the example, the centres 0 and 3 give the labels 0, 1, 1, 1. The centres move to 0 and 6, "
        "which give 0, 0, 1, 1. They move to 1 and 8, which give 0, 0, 0, 1. They move to 2 and 12, and "
        "now no label changes.",
    ],
)
def kmeans(X: np.ndarray, init: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Run k-means from the centres init until no label changes, and return (centers, labels).

    init is a k by p array of floats. Ties and empty clusters are treated as in assign and
    update_centers. centers is k by p, and labels[i] is the row of centers to which X[i] belongs.
    The clusters may be numbered in any order.

    >>> centers, labels = kmeans(np.array([[0.0], [2.0], [4.0], [12.0]]), np.array([[0.0], [3.0]]))
    >>> np.array(centers)[labels]  # The centre of each point's cluster.
    array([[2.0], [2.0], [2.0], [12.0]])
    """
    centers, labels = init, assign(X, init)
    while True:
        centers = update_centers(X, labels, centers)
        previous, labels = labels, assign(X, centers)
        if np.array_equal(labels, previous):
            return centers, labels


@task(
    points=2,
    hints=[
        "Loop over np.unique(labels), and find each cluster's mean.",
        "In the between sum, a cluster counts once for each of its points. Or subtract within from the total.",
        "In the example, the clusters' means are (1, 1) and (7, 1). The squared distances to them are 1, "
        "1 and 0, so within is 2. The overall mean is (3, 1), at the squared distances 4 and 16 from "
        "those means, so between is 2 × 4 + 1 × 16 = 24.",
    ],
)
def sums_of_squares(X: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    """The within and between sums of squares of a clustering, as (within, between).

    A cluster's centre is its mean. The two add up to the total squared distance from the rows of X
    to their overall mean. labels holds an integer for each row, and some integers may be skipped.

    >>> sums_of_squares(np.array([[0.0, 1.0], [2.0, 1.0], [7.0, 1.0]]), np.array([0, 0, 2]))
    (2.0, 24.0)
    """
    clusters = [X[labels == label] for label in np.unique(labels)]
    within = sum(np.sum((points - points.mean(axis=0)) ** 2) for points in clusters)
    return within, np.sum((X - X.mean(axis=0)) ** 2) - within


@task(
    points=2,
    uses=["assign", "update_centers", "kmeans", "sums_of_squares"],
    hints=[
        "Use two loops: over the values of k and, inside, over the restarts.",
        "X[rng.choice(len(X), k, replace=False)] is one start. Draw a new one for every run.",
        "Keep the least within sum of each k's runs, not the last.",
        "In the example, every run with k = 1 ends at the mean, 6, with a within sum of 36 + 16 + 16 + 36 "
        "= 104. With k = 2, the best run ends with its centres at 1 and 11. Each point is 1 from its "
        "centre, so the sum is 4.",
    ],
)
def elbow_curve(X: np.ndarray, ks: list[int], restarts: int, rng: np.random.Generator) -> np.ndarray:
    """For each k in ks, in that order, the least within sum of squares in several runs of k-means.

    Make `restarts` runs for each k. Start each run from k different rows of X, drawn at random with
    rng and no other source of randomness. Return a 1-D array. Given enough restarts on well
    separated groups, each value must be within 1% of the least possible.

    >>> X = np.array([[0.0], [2.0], [10.0], [12.0]])
    >>> elbow_curve(X, [1, 2], 10, np.random.default_rng(0))
    array([104.0, 4.0])
    """

    def run(k: int) -> float:
        _, labels = kmeans(X, rng.choice(X, k, replace=False))
        within, _ = sums_of_squares(X, labels)
        return within

    return np.array([min(run(k) for _ in range(restarts)) for k in ks])
