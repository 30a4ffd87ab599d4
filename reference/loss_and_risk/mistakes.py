import numpy as np

from grader import Chart, Layer, mistake, picture

from . import solution

Parts = tuple[float, float, float]


@mistake("average_loss", says="You add the losses up. Take their mean.")
def sum_for_mean(y: np.ndarray, pred: np.ndarray, kind: str) -> float:
    return solution.average_loss(y, pred, kind) * (np.sqrt(len(y)) if kind == "rmse" else len(y))


@mistake(
    "average_loss", says="Your MAE lets misses of opposite sign cancel. Take absolute values before the mean."
)
def signed_misses(y: np.ndarray, pred: np.ndarray, kind: str) -> float:
    return np.mean(y - pred) if kind == "mae" else solution.average_loss(y, pred, kind)


@mistake("average_loss", says="Your RMSE equals the MAE: you take the root before the mean. Take it after.")
def root_before_mean(y: np.ndarray, pred: np.ndarray, kind: str) -> float:
    return solution.average_loss(y, pred, "mae" if kind == "rmse" else kind)


@mistake(
    "average_loss", says="Your MAE is the size of the mean miss. Take absolute values first, then the mean."
)
def absolute_value_last(y: np.ndarray, pred: np.ndarray, kind: str) -> float:
    return abs(signed_misses(y, pred, kind))


@mistake("huber_loss", says="You charge a small miss its whole square. The loss there is half the square.")
def half_missing(y: np.ndarray, pred: np.ndarray, delta: float) -> float:
    size = np.abs(y - pred)
    return np.where(size <= delta, size**2, delta * (size - delta / 2)).mean()


@mistake(
    "huber_loss", says="You charge a large miss delta * |r|. Take delta / 2 off |r|, so that the pieces meet."
)
def offset_missing(y: np.ndarray, pred: np.ndarray, delta: float) -> float:
    size = np.abs(y - pred)
    return np.where(size <= delta, size**2 / 2, delta * size).mean()


@mistake("huber_loss", says="You treat every negative miss as small. Compare its absolute value with delta.")
def sign_decides_the_piece(y: np.ndarray, pred: np.ndarray, delta: float) -> float:
    misses = y - pred
    return np.where(misses <= delta, misses**2 / 2, delta * (np.abs(misses) - delta / 2)).mean()


@mistake("best_constant", says="You return the mean for every loss. The MAE is least at the median.")
def always_the_mean(y: np.ndarray, kind: str) -> float:
    return y.mean()


@mistake(
    "best_constant", says="You have them the wrong way round: the mean minimises MSE, and the median MAE."
)
def optima_exchanged(y: np.ndarray, kind: str) -> float:
    return solution.best_constant(y, "mse" if kind == "mae" else "mae")


@mistake(
    "best_constant", says="You return the median for the RMSE. A root keeps the MSE's optimum, the mean."
)
def median_for_rmse(y: np.ndarray, kind: str) -> float:
    return solution.best_constant(y, "mse" if kind == "mse" else "mae")


@mistake(
    "fit_huber_constant",
    says="You end at the mean, the optimum for squared loss. Clip each miss before you average.",
)
def misses_not_clipped(y: np.ndarray, delta: float) -> float:
    return y.mean()


@mistake(
    "fit_huber_constant",
    says="You end at the median. Misses within delta should pull by their size, not sign.",
)
def ends_at_the_median(y: np.ndarray, delta: float) -> float:
    return float(np.median(y))


@mistake(
    "fit_huber_constant",
    says="Your constant ends far outside the data, as when steps go uphill. Add the mean of clip(y - theta).",
    when=lambda theta, y, delta: abs(theta) > 100,
)
def steps_uphill(y: np.ndarray, delta: float) -> float:
    theta = 0.0
    for _ in range(500):
        theta -= np.clip(y - theta, -delta, delta).mean()
    return theta


@mistake("risk_parts", says="Your bias is not squared. The risk is the squared bias plus the variance.")
def bias_not_squared(values: np.ndarray, probs: np.ndarray, theta: float) -> Parts:
    bias, variance = probs @ values - theta, solution.risk_parts(values, probs, theta)[1]
    return bias, variance, bias + variance


@mistake("risk_parts", says="Your first value is the bias itself. Return its square.")
def bias_returned(values: np.ndarray, probs: np.ndarray, theta: float) -> Parts:
    _, variance, risk = solution.risk_parts(values, probs, theta)
    return probs @ values - theta, variance, risk


@mistake(
    "risk_parts",
    says="Your variance is measured around theta, so it holds the bias too. Measure around E[X].",
)
def variance_around_theta(values: np.ndarray, probs: np.ndarray, theta: float) -> Parts:
    squared_bias, _, risk = solution.risk_parts(values, probs, theta)
    return squared_bias, risk, squared_bias + risk


@mistake(
    "empirical_risk",
    says="You average over the candidates. Average over the sample, once for each candidate.",
)
def wrong_axis(sample: np.ndarray, thetas: np.ndarray) -> np.ndarray:
    return np.mean((sample - thetas[:, None]) ** 2, axis=0)


@mistake(
    "empirical_risk", says="You lose the fractions when thetas holds integers. Collect the risks as floats."
)
def stored_as_integers(sample: np.ndarray, thetas: np.ndarray) -> np.ndarray:
    return solution.empirical_risk(sample, thetas).astype(thetas.dtype)


@picture("fit_huber_constant")
def loss_curve(got: float, expected: float, y: np.ndarray, delta: float) -> Chart:
    def losses(thetas: np.ndarray) -> list[float]:
        return [solution.huber_loss(y, np.full(len(y), theta), delta) for theta in thetas]

    thetas = expected + (1 + abs(got - expected)) * np.linspace(-1.5, 1.5, 41)
    layers = [
        Layer.of("line", thetas, losses(thetas), "Huber loss"),
        Layer.of("crosses", [got], losses(np.array([got])), "yours"),
    ]
    return Chart("The mean Huber loss of each constant, with yours marked", layers, "theta", "loss")
