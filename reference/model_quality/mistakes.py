import numpy as np
import pandas as pd

from grader import Chart, Layer, close_to, equality, mistake, picture

from . import solution

Profile = tuple[np.ndarray, np.ndarray]


@mistake(
    "r_squared",
    says="That is the squared correlation, which equals R² only for a training fit. Use 1 - SSE/SST.",
)
def squared_correlation(y: np.ndarray, pred: np.ndarray) -> float:
    return np.corrcoef(y, pred)[0, 1] ** 2


@mistake("r_squared", says="Your SST is the spread of the predictions. It must be the spread of y.")
def arguments_exchanged(y: np.ndarray, pred: np.ndarray) -> float:
    return solution.r_squared(pred, y)


@mistake(
    "r_squared",
    says="That is explained over total, which equals R² only for a training fit. Use 1 - SSE/SST.",
)
def explained_share(y: np.ndarray, pred: np.ndarray) -> float:
    return np.sum((pred - y.mean()) ** 2) / np.sum((y - y.mean()) ** 2)


@mistake(
    "r_squared",
    says="You centre the residuals, as np.var does, which forgives a bias. Square them as they are.",
)
def residuals_centred(y: np.ndarray, pred: np.ndarray) -> float:
    return 1 - np.var(y - pred) / np.var(y)


@mistake("r_squared", says="You stop at 0. R² is negative when the predictions do worse than the mean.")
def clipped_at_zero(y: np.ndarray, pred: np.ndarray) -> float:
    return max(0, solution.r_squared(y, pred))


@mistake(
    "adjusted_r_squared", says="You count the intercept twice. The -1 in n - p - 1 already stands for it."
)
def intercept_counted_in_p(r2: float, n: int, p: int) -> float:
    return solution.adjusted_r_squared(r2, n, p + 1)


@mistake(
    "adjusted_r_squared", says="You divide by n - p. The intercept uses a degree of freedom too: n - p - 1."
)
def intercept_not_counted(r2: float, n: int, p: int) -> float:
    return solution.adjusted_r_squared(r2, n, p - 1)


@mistake("adjusted_r_squared", says="You square r2, which is R² already.")
def squared_again(r2: float, n: int, p: int) -> float:
    return solution.adjusted_r_squared(r2**2, n, p)


@mistake("nested_rmse", says="You start with one column. Start with none: the model that predicts the mean.")
def mean_model_left_out(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return solution.nested_rmse(X, y)[1:]


@mistake("nested_rmse", says="Those are the mean squared errors. Take their square roots.")
def root_forgotten(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return solution.nested_rmse(X, y) ** 2


@mistake("nested_rmse", says="You divide each SSE by its degrees of freedom. The RMSE divides by n.")
def divided_by_degrees_of_freedom(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return solution.nested_rmse(X, y) * np.sqrt(len(y) / (len(y) - 1 - np.arange(X.shape[1] + 1)))


@mistake(
    "drop_one_importance",
    says="You set a feature's weight to 0 and keep the others. Refit, so that they can cover for it.",
)
def weight_zeroed(df: pd.DataFrame, target: str) -> pd.Series:
    X, y = df.drop(columns=target), df[target].to_numpy()
    intercept, *slopes = np.linalg.lstsq(np.column_stack([np.ones(len(y)), X]), y)[0]
    pred = intercept + X.to_numpy() @ slopes
    without = (X * slopes).apply(lambda part: solution.r_squared(y, pred - part.to_numpy()))
    return solution.r_squared(y, pred) - without


@mistake(
    "drop_one_importance",
    says="Your signs are reversed. Subtract the smaller model's R² from the full one's.",
)
def change_for_loss(df: pd.DataFrame, target: str) -> pd.Series:
    return -solution.drop_one_importance(df, target)


@mistake("residual_profile", says="You cut the points in the order given. Sort them by fitted value first.")
def not_sorted(fitted: np.ndarray, resid: np.ndarray, bins: int) -> Profile:
    return solution.residual_profile(np.arange(len(resid)), resid, bins)


@mistake("residual_profile", says="Your SDs divide by the count less 1, as pandas' do. Pass ddof=0.")
def sample_sd(fitted: np.ndarray, resid: np.ndarray, bins: int) -> Profile:
    groups = np.array_split(resid[np.argsort(fitted)], bins)
    return np.array([group.mean() for group in groups]), np.array([group.std(ddof=1) for group in groups])


@mistake("residual_profile", says="Your second array holds the variances. Take their square roots.")
def variances_for_sds(fitted: np.ndarray, resid: np.ndarray, bins: int) -> Profile:
    means, sds = solution.residual_profile(fitted, resid, bins)
    return means, sds**2


@mistake("residual_profile", says="You sort the residuals by their own size. Order them by fitted value.")
def sorted_by_residual(fitted: np.ndarray, resid: np.ndarray, bins: int) -> Profile:
    return solution.residual_profile(resid, resid, bins)


@equality("drop_one_importance")
def same_in_any_order(one: pd.Series, other: pd.Series) -> bool:
    return bool(close_to(other, rtol=1e-6, ordered=False) == one)


@picture("residual_profile")
def binned_means(got: Profile, expected: Profile, fitted: np.ndarray, resid: np.ndarray, bins: int) -> Chart:
    centres = [group.mean() for group in np.array_split(np.sort(fitted), bins)]
    layers = [
        Layer.of("points", fitted, resid, "residuals"),
        Layer.of("line", centres, expected[0], "expected means"),
        Layer.of("dashed", centres, got[0], "your means"),
    ]
    return Chart("The residual plot, with the mean of each bin", layers, "fitted value", "residual")
