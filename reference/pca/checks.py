import numpy as np
import pytest

from grader import close_to, up_to_sign


def correlated_columns(rng):
    """Unlike in mean and scale. The eigenvalues are well apart, so each eigenvector is fixed but for its sign."""
    p = rng.size(3, 5)
    while True:
        mixed = rng.normal(0, 1, (rng.size(p + 2, 40), p)) @ rng.normal(0, 1, (p, p))
        X = ((mixed + rng.uniform(4, 9, p)) * [1, 20, 3, 50, 8][:p]).round(2)
        values = np.linalg.eig(np.corrcoef(X.T))[0].real
        # eig often returns sorted values by chance, which would hide a failure to sort them.
        is_unsorted = np.diff(values).min() < 0 < np.diff(values).max()
        if is_unsorted and np.diff(np.sort(values), prepend=0).min() > 0.05:
            return X


def test_pca_fit_eigenvalues(student, reference, rng):
    """Gives the eigenvalues of the correlation matrix, largest first"""
    X = correlated_columns(rng)
    assert student.pca_fit(X)[0] == close_to(reference.pca_fit(X)[0])


def test_pca_fit_eigenvectors(student, reference, rng):
    """Gives the matching eigenvectors as columns"""
    X = correlated_columns(rng)
    assert student.pca_fit(X)[1] == up_to_sign(reference.pca_fit(X)[1])


@pytest.mark.parametrize("k", [1, 2, 3])
def test_pca_scores_of_the_first_components(student, reference, rng, k):
    """Projects the standardised rows on the first k axes"""
    X = correlated_columns(rng)
    assert student.pca_scores(X, k) == up_to_sign(reference.pca_scores(X, k))


@pytest.mark.weight(3)
@pytest.mark.parametrize("needed", ["one", "some", "all"])
def test_components_needed_for_a_share(student, rng, needed):
    """Counts components until their variances reach the share"""
    p = rng.size(4, 9)
    sdev = (rng.uniform(2, 5) * rng.uniform(0.6, 0.8) ** np.arange(p)).round(3)
    k = {"one": 1, "some": int(rng.integers(2, p)), "all": p}[needed]
    before, after = (np.sum(sdev[:count] ** 2) / np.sum(sdev**2) for count in (k - 1, k))
    assert student.components_needed(sdev, round(0.1 * before + 0.9 * after, 6)) == close_to(k)


def test_components_needed_for_an_exact_share(student, rng):
    """Stops as soon as the share is reached exactly"""
    sdev = rng.integers(1, 30) * np.array([2.0, 2, 2, 1, 1, 1, 1])
    assert student.components_needed(sdev, 0.75) == close_to(3)


@pytest.mark.parametrize("columns", [1, 4])
def test_unscale_to_raw_units(student, reference, rng, columns):
    """Converts the slopes, and corrects the intercept"""
    arguments = (
        rng.normal(20, 5),
        rng.normal(0, 4, columns),
        rng.uniform(10, 50, columns),
        rng.uniform(2, 9, columns),
    )
    assert student.unscale(*arguments) == close_to(reference.unscale(*arguments))


@pytest.mark.parametrize("k", [1, 2, "all"])
def test_pcr_fit_in_raw_units(student, reference, rng, k):
    """Gives raw-unit coefficients from some components, and from all"""
    X = correlated_columns(rng)
    y = (30 + X @ (rng.normal(0, 3, X.shape[1]) / X.std(axis=0)) + rng.normal(0, 1, len(X))).round(2)
    k = X.shape[1] if k == "all" else k
    assert student.pcr_fit(X, y, k) == close_to(reference.pcr_fit(X, y, k), atol=1e-8)


@pytest.mark.weight(0.25)
def test_pca_fit_leaves_its_arguments_alone(student, rng):
    """Leaves its arguments unchanged"""
    assert not student.pca_fit.changes_arguments(correlated_columns(rng))


@pytest.mark.weight(0.25)
def test_pca_scores_leaves_its_arguments_alone(student, rng):
    """Leaves its arguments unchanged"""
    assert not student.pca_scores.changes_arguments(correlated_columns(rng), 1)


@pytest.mark.weight(0.25)
def test_unscale_leaves_its_arguments_alone(student, rng):
    """Leaves its arguments unchanged"""
    assert not student.unscale.changes_arguments(10.0, *rng.uniform(2, 9, (3, rng.size(2, 5))))
