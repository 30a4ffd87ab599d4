import pytest

from grader import close_to

from .cases import SIZES, arguments


@pytest.mark.parametrize("size", SIZES)
def test_z_scores(student, reference, rng, size):
    drawn = arguments("z_scores", rng, size)
    assert student.z_scores(*drawn) == close_to(reference.z_scores(*drawn))


@pytest.mark.parametrize("size", SIZES)
def test_correlation(student, reference, rng, size):
    drawn = arguments("correlation", rng, size)
    assert student.correlation(*drawn) == close_to(reference.correlation(*drawn))


@pytest.mark.parametrize("size", SIZES)
def test_group_means(student, reference, rng, size):
    drawn = arguments("group_means", rng, size)
    assert student.group_means(*drawn) == close_to(reference.group_means(*drawn))


@pytest.mark.parametrize("size", SIZES)
def test_least_squares(student, reference, rng, size):
    drawn = arguments("least_squares", rng, size)
    assert student.least_squares(*drawn) == close_to(reference.least_squares(*drawn))


@pytest.mark.parametrize("size", SIZES)
def test_ridge_predictions(student, reference, rng, size):
    drawn = arguments("ridge_predictions", rng, size)
    assert student.ridge_predictions(*drawn) == close_to(reference.ridge_predictions(*drawn))
