import numpy as np
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC

from grader import Chart, Layer, equality, mistake, picture

from . import solution


@mistake("linear_classify", says="A point on the plane gets 0 from you, as from np.sign. It should get +1.")
def sign_of_score(X: np.ndarray, w: np.ndarray, b: float) -> np.ndarray:
    return np.sign(X @ w + b)


@mistake("linear_classify", says="A point on the plane gets -1 from you. Test with >=, so that it gets +1.")
def strict_inequality(X: np.ndarray, w: np.ndarray, b: float) -> np.ndarray:
    return np.where(X @ w + b > 0, 1, -1)


@mistake("linear_classify", says="You label the negative side 0. An SVM's labels are +1 and -1.")
def zero_one_labels(X: np.ndarray, w: np.ndarray, b: float) -> np.ndarray:
    return (X @ w + b >= 0).astype(int)


@mistake("margin_width", says="That is the distance from the plane to one edge. The margin is twice as wide.")
def half_margin(w: np.ndarray) -> float:
    return float(1 / np.linalg.norm(w))


@mistake("margin_width", says="You divide by the sum of the squared weights. Take its square root first.")
def squared_norm(w: np.ndarray) -> float:
    return 2 / np.sum(w**2)


@mistake("svm_objective", says="You penalise the intercept too. Only w sets the width of the margin.")
def intercept_penalised(
    X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, C: float, costs: np.ndarray | None = None
) -> float:
    return solution.svm_objective(X, y, w, b, C, costs) + b**2 / 2


@mistake("svm_objective", says="Points beyond the margin earn a negative loss from you. Clip each loss at 0.")
def hinge_not_clipped(
    X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, C: float, costs: np.ndarray | None = None
) -> float:
    return w @ w / 2 + C * np.sum((1 if costs is None else costs) * (1 - y * (X @ w + b)))


@mistake("svm_objective", says="You average the hinge losses. The objective adds them up.")
def mean_hinge(
    X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, C: float, costs: np.ndarray | None = None
) -> float:
    return solution.svm_objective(X, y, w, b, C / len(y), costs)


@mistake(
    "svm_objective", says="Your penalty is the whole sum of the squared weights. It should be half of it."
)
def penalty_not_halved(
    X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, C: float, costs: np.ndarray | None = None
) -> float:
    return solution.svm_objective(X, y, w, b, C, costs) + w @ w / 2


@mistake("support_indices", says="You keep only the edge of the margin. Points that violate it count too.")
def edge_only(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, tol: float) -> np.ndarray:
    return np.flatnonzero(np.abs(y * (X @ w + b) - 1) <= tol)


@mistake(
    "support_indices", says="You miss points far on the wrong side. Multiply by the label; do not use abs."
)
def labels_ignored(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, tol: float) -> np.ndarray:
    return np.flatnonzero(np.abs(X @ w + b) <= 1 + tol)


@mistake("rbf_kernel", says="You use the distance itself. The RBF kernel uses its square.")
def distance_not_squared(A: np.ndarray, B: np.ndarray, gamma: float) -> np.ndarray:
    return np.exp(-gamma * np.linalg.norm(A[:, None] - B, axis=2))


@mistake("fit_scaled_svm", says="Your model is not scaled, so the column with the largest numbers dominates.")
def no_scaling(X: np.ndarray, y: np.ndarray, C: float, kernel: str) -> Pipeline:
    return make_pipeline(SVC(C=C, kernel=kernel)).fit(X, y)


@mistake(
    "fit_scaled_svm", says="You scale the training rows but not new ones. Put the scaler in the pipeline."
)
def scaler_left_outside(X: np.ndarray, y: np.ndarray, C: float, kernel: str) -> SVC:
    return SVC(C=C, kernel=kernel).fit(StandardScaler().fit_transform(X), y)


@mistake(
    "fit_scaled_svm", says="You scale each column to the range 0 to 1. This task asks for StandardScaler."
)
def range_scaling(X: np.ndarray, y: np.ndarray, C: float, kernel: str) -> Pipeline:
    return make_pipeline(MinMaxScaler(), SVC(C=C, kernel=kernel)).fit(X, y)


@mistake("fit_scaled_svm", says="Your SVC keeps its default of C = 1. Pass C on to it.")
def default_c(X: np.ndarray, y: np.ndarray, C: float, kernel: str) -> Pipeline:
    return solution.fit_scaled_svm(X, y, 1.0, kernel)


@mistake("fit_scaled_svm", says="Your SVC always uses its default kernel, RBF. Pass the kernel on to it.")
def default_kernel(X: np.ndarray, y: np.ndarray, C: float, kernel: str) -> Pipeline:
    return solution.fit_scaled_svm(X, y, C, "rbf")


@equality("fit_scaled_svm")
def any_model(one: object, other: object) -> bool:
    """Models are told apart by their predictions, not by their class."""
    return True


@picture("support_indices")
def margin_and_points(
    got: np.ndarray, expected: np.ndarray, X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, tol: float
) -> Chart:
    safety = y * (X @ w + b)
    layers = [
        Layer.of("points", range(len(y)), safety, "rows"),
        Layer.of("crosses", got, safety[got], "your support vectors"),
        Layer.of("dashed", [0, len(y) - 1], [1 + tol, 1 + tol], "1 + tol"),
    ]
    return Chart("The rows on or below the dashed line are the support vectors", layers, "row", "y(w·x + b)")
