"""Five functions of a first analytics course"""

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge

from grader import task


@task()
def z_scores(x: np.ndarray) -> np.ndarray:
    """Standard units, with the SD that divides by n."""
    return (x - x.mean()) / x.std()


@task(uses=["z_scores"])
def correlation(x: np.ndarray, y: np.ndarray) -> float:
    """Pearson's r."""
    return float(np.mean(z_scores(x) * z_scores(y)))


@task()
def group_means(df: pd.DataFrame) -> pd.Series:
    """The mean of "value" for each "group", in sorted order."""
    return df.groupby("group")["value"].mean()


@task()
def least_squares(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The intercept, then the slopes."""
    return np.linalg.lstsq(np.column_stack([np.ones(len(X)), X]), y)[0]


@task()
def ridge_predictions(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    """The fitted values of ridge regression."""
    return np.asarray(Ridge(alpha=alpha).fit(X, y).predict(X))
