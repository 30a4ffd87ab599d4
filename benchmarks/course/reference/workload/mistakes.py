import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge

from grader import mistake


@mistake("z_scores", says="Your SD divides by n - 1.")
def sample_sd(x: np.ndarray) -> np.ndarray:
    return (x - x.mean()) / x.std(ddof=1)


@mistake("correlation", says="The covariance divides by n - 1, but the SDs by n.")
def mixed_denominators(x: np.ndarray, y: np.ndarray) -> float:
    return float(np.cov(x, y)[0, 1] / (x.std() * y.std()))


@mistake("group_means", says="You total each group.")
def totals(df: pd.DataFrame) -> pd.Series:
    return df.groupby("group")["value"].sum()


@mistake("least_squares", says="There is no intercept.")
def no_intercept(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.linalg.lstsq(X, y)[0]


@mistake("ridge_predictions", says="You leave alpha at its default.")
def default_alpha(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return np.asarray(Ridge().fit(X, y).predict(X))
