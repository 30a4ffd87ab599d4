import numpy as np

from grader import equality, mistake, up_to_sign

from . import solution

Fit = tuple[np.ndarray, np.ndarray]


@mistake(
    "pca_fit",
    says="Your smallest component comes first, as eigh gives it. Reverse the values and the columns.",
)
def ascending_order(X: np.ndarray) -> Fit:
    values, vectors = solution.pca_fit(X)
    return values[::-1], vectors[:, ::-1]


@mistake(
    "pca_fit", says="You reverse the rows of eigh's vectors. The eigenvectors are its columns: use [:, ::-1]."
)
def rows_reversed(X: np.ndarray) -> Fit:
    values, vectors = solution.pca_fit(X)
    return values, vectors[::-1, ::-1]


@mistake("pca_fit", says="Your eigenvectors are rows. Transpose them, so that each is a column.")
def vectors_as_rows(X: np.ndarray) -> Fit:
    values, vectors = solution.pca_fit(X)
    return values, vectors.T


@mistake(
    "pca_fit", says="You decompose the covariance matrix, so large units dominate. Use the correlations."
)
def covariance_matrix(X: np.ndarray) -> Fit:
    values, vectors = np.linalg.eigh(np.cov(X, rowvar=False))
    return values[::-1], vectors[:, ::-1]


@mistake(
    "pca_fit",
    says="Your eigenvalues are n/(n - 1) too large: the SDs divide by n, but the covariance by n - 1.",
)
def mixed_denominators(X: np.ndarray) -> Fit:
    return covariance_matrix(X / X.std(axis=0))


@mistake(
    "pca_scores", says="You standardise with the SD that divides by n. Here it divides by n - 1: pass ddof=1."
)
def population_sd(X: np.ndarray, k: int) -> np.ndarray:
    return solution.pca_scores(X, k) * np.sqrt(len(X) / (len(X) - 1))


@mistake("pca_scores", says="You project the raw X. Standardise it first.")
def not_standardised(X: np.ndarray, k: int) -> np.ndarray:
    return X @ solution.pca_fit(X)[1][:, :k]


@mistake("components_needed", says="You add up standard deviations. Square them: the shares are of variance.")
def sdev_not_squared(sdev: np.ndarray, share: float) -> int:
    return solution.components_needed(np.sqrt(sdev), share)


@mistake(
    "components_needed", says="You return the index of the last component needed. The count is one more."
)
def index_not_count(sdev: np.ndarray, share: float) -> int:
    return solution.components_needed(sdev, share) - 1


@mistake("unscale", says="You keep a0 as the intercept. Subtract each raw slope times its column's mean.")
def intercept_not_corrected(a0: float, a: np.ndarray, means: np.ndarray, sds: np.ndarray) -> np.ndarray:
    return np.array([a0, *a / sds])


@mistake("unscale", says="You multiply the slopes by the SDs. Divide: a is the change for a whole SD.")
def multiplied_by_sds(a0: float, a: np.ndarray, means: np.ndarray, sds: np.ndarray) -> np.ndarray:
    return solution.unscale(a0, a, means, 1 / sds)


@mistake(
    "pcr_fit", says="Your scores use SDs with ddof=1, but you unscale with ddof=0. Use the same SDs for both."
)
def different_sds(X: np.ndarray, y: np.ndarray, k: int) -> np.ndarray:
    a = solution.pcr_fit(X, y, k)[1:] * X.std(axis=0, ddof=1)
    return solution.unscale(y.mean(), a, X.mean(axis=0), X.std(axis=0))


@mistake(
    "pcr_fit",
    says="Your intercept is that of the centred model, the mean of y. Correct it for the means of X.",
)
def centred_intercept(X: np.ndarray, y: np.ndarray, k: int) -> np.ndarray:
    return np.array([y.mean(), *solution.pcr_fit(X, y, k)[1:]])


@mistake(
    "components_needed", says="You go on when the share is reached exactly. At least that share is enough."
)
def share_exceeded(sdev: np.ndarray, share: float) -> int:
    return solution.components_needed(sdev, np.nextafter(share, 1))


@mistake("unscale", says="You correct the intercept with a itself. Use the raw slopes, a / sds.")
def corrected_by_scaled_slopes(a0: float, a: np.ndarray, means: np.ndarray, sds: np.ndarray) -> np.ndarray:
    return np.array([a0 - a @ means, *a / sds])


@mistake("unscale", says="You add the slopes times the means to a0. Subtract them.")
def correction_added(a0: float, a: np.ndarray, means: np.ndarray, sds: np.ndarray) -> np.ndarray:
    return solution.unscale(a0, a, -means, sds)


@mistake(
    "pcr_fit", says="Your scores use SDs with ddof=0, but you unscale with ddof=1. Use the same SDs for both."
)
def different_sds_reversed(X: np.ndarray, y: np.ndarray, k: int) -> np.ndarray:
    a = solution.pcr_fit(X, y, k)[1:] * X.std(axis=0)
    return solution.unscale(y.mean(), a, X.mean(axis=0), X.std(axis=0, ddof=1))


@mistake(
    "pca_fit", says="Your components are in eig's own order. Sort the values and the columns, largest first."
)
def not_sorted(X: np.ndarray) -> Fit:
    values, vectors = np.linalg.eig(np.corrcoef(X, rowvar=False))
    return values.real, vectors.real


@mistake(
    "pca_fit", says="You sort the eigenvalues but not the eigenvectors. Put the columns in the same order."
)
def only_values_sorted(X: np.ndarray) -> Fit:
    return solution.pca_fit(X)[0], not_sorted(X)[1]


@equality("pca_scores")
def same_columns(one: np.ndarray, other: np.ndarray) -> bool:
    return bool(up_to_sign(other, rtol=1e-6) == one)


@equality("pca_fit")
def same_axes(one: Fit, other: Fit) -> bool:
    """Signs are free by column or, where the vectors were given as rows, by row."""
    mine, theirs = np.asarray(one[1]), other[1]
    return np.allclose(one[0], other[0]) and (same_columns(mine, theirs) or same_columns(mine.T, theirs.T))
