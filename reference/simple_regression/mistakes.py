import numpy as np
import pandas as pd

from grader import Chart, Layer, mistake, picture

from . import solution


@mistake("standard_units", says="Your SD divides by n - 1. Standard units use the SD that divides by n.")
def sample_sd(x: np.ndarray) -> np.ndarray:
    return (x - x.mean()) / x.std(ddof=1)


@mistake("standard_units", says="You divide by the variance. Divide by its square root, the SD.")
def divided_by_variance(x: np.ndarray) -> np.ndarray:
    return (x - x.mean()) / x.var()


@mistake(
    "correlation",
    says="Your result is (n - 1)/n of the right one: the SDs divide by n - 1, but the mean divides by n.",
)
def mixed_denominators(x: np.ndarray, y: np.ndarray) -> float:
    return float(np.mean(sample_sd(x) * sample_sd(y)))


@mistake(
    "correlation",
    says="Your result is n/(n - 1) of the right one: the SDs divide by n, but the products by n - 1.",
)
def sample_covariance(x: np.ndarray, y: np.ndarray) -> float:
    return np.cov(x, y)[0, 1] / (x.std() * y.std())


@mistake("correlation", says="You add the products up. The correlation is their mean.")
def sum_of_products(x: np.ndarray, y: np.ndarray) -> float:
    return len(x) * solution.correlation(x, y)


@mistake("fit_line", says="The ratio of SDs is upside down. The slope is r times the SD of y over that of x.")
def inverted_sd_ratio(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    slope = solution.fit_line(x, y)[1] * x.var() / y.var()
    return y.mean() - slope * x.mean(), slope


@mistake("fit_line", says="You return (slope, intercept). The intercept comes first.")
def slope_first(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    intercept, slope = solution.fit_line(x, y)
    return slope, intercept


@mistake("graph_of_averages", says="Your means are right, but x is in order of appearance. Sort by x.")
def unsorted_x(x: np.ndarray, y: np.ndarray) -> pd.Series:
    return pd.Series(y).groupby(x, sort=False).mean()


@mistake("loss_surface", says="Your grid is transposed: it needs one row for each intercept.")
def transposed_grid(x: np.ndarray, y: np.ndarray, intercepts: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    return solution.loss_surface(x, y, intercepts, slopes).T


@mistake("loss_surface", says="You add the squared errors up. The loss is their mean.")
def sum_of_squares(x: np.ndarray, y: np.ndarray, intercepts: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    return len(x) * solution.loss_surface(x, y, intercepts, slopes)


@mistake("quartet_summary", says="Your variances divide by n, as numpy's do by default. Pass ddof=1.")
def population_variances(df: pd.DataFrame) -> pd.DataFrame:
    variances = df.groupby("set")[["x", "y"]].var(ddof=0)
    return solution.quartet_summary(df).assign(var_x=variances["x"], var_y=variances["y"])


@picture("fit_line")
def both_lines(
    got: tuple[float, float], expected: tuple[float, float], x: np.ndarray, y: np.ndarray
) -> Chart:
    ends = np.array([x.min(), x.max()])
    layers = [
        Layer.of("points", x, y, "data"),
        Layer.of("line", ends, expected[0] + expected[1] * ends, "least squares"),
        Layer.of("dashed", ends, got[0] + got[1] * ends, "yours"),
    ]
    return Chart("The data, with your line and the least-squares line", layers, "x", "y")
