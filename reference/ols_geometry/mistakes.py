import numpy as np

from grader import Chart, Layer, mistake, picture

from . import solution


def _gram(X: np.ndarray) -> np.ndarray:
    design = solution.design_matrix(X)
    return design.T @ design


@mistake("design_matrix", says="Your column of ones comes last. Put it first, where the intercept goes.")
def ones_last(X: np.ndarray) -> np.ndarray:
    return np.column_stack([X, np.ones(len(X))])


@mistake("ols_fit", says="You fit to X itself, so there is no intercept. Fit to the design matrix.")
def no_intercept(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.linalg.lstsq(X, y)[0]


@mistake(
    "ols_fit",
    says="The normal equations have no single solution when a column is redundant. Use lstsq or pinv.",
)
def inverse_assumed(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.linalg.inv(_gram(X)) @ solution.design_matrix(X).T @ y


@mistake("residuals", says="That is predicted minus observed. A residual is observed minus predicted.")
def predicted_minus_observed(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return solution.design_matrix(X) @ theta - y


@mistake("residuals", says="Your predictions leave out the intercept, the first coefficient.")
def intercept_left_out(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return y - X @ theta[1:]


@mistake("hat_matrix", says="You project on the span of X alone. Include the column of ones.")
def span_without_ones(X: np.ndarray) -> np.ndarray:
    return X @ np.linalg.pinv(X)


@mistake("hat_matrix", says="The inverse does not exist when a column is redundant. Use the pseudo-inverse.")
def hat_by_inverse(X: np.ndarray) -> np.ndarray:
    design = solution.design_matrix(X)
    return design @ np.linalg.inv(_gram(X)) @ design.T


@mistake(
    "has_unique_solution",
    says="You answer as a test of determinant != 0 would, and rounding seldom leaves an exact 0. Use the rank.",
)
def determinant_not_zero(X: np.ndarray) -> bool:
    return bool(np.linalg.det(_gram(X)) != 0)


@mistake(
    "has_unique_solution",
    says="You call nearly dependent columns dependent, as the rank of D.T @ D does. Take the rank of D itself.",
)
def rank_of_gram_matrix(X: np.ndarray) -> bool:
    return bool(np.linalg.matrix_rank(_gram(X)) == X.shape[1] + 1)


@mistake("has_unique_solution", says="You take the rank of X alone. The column of ones counts too.")
def rank_without_ones(X: np.ndarray) -> bool:
    return bool(np.linalg.matrix_rank(X) == X.shape[1])


@picture("ols_fit")
def fitted_values(got: np.ndarray, expected: np.ndarray, X: np.ndarray, y: np.ndarray) -> Chart:
    design = solution.design_matrix(X)
    layers = [
        Layer.of("points", y, design @ expected, "least squares"),
        Layer.of("crosses", y, design @ got, "yours"),
    ]
    return Chart("Your fitted values and the least-squares ones, against y", layers, "observed", "fitted")
