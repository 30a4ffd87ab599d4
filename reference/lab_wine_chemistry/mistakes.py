import numpy as np
import pandas as pd

from grader import mistake


@mistake(
    "q2",
    says="You scaled each column to run from 0 to 1. Subtract its mean, and divide by its deviation.",
)
def min_max(wines: pd.DataFrame) -> dict[str, object]:
    return {"scaled": ((wines - wines.min()) / (wines.max() - wines.min())).to_numpy()}


@mistake("q3", says="needed is one too few. Positions count from 0, and components from 1.")
def position(needed: int) -> dict[str, object]:
    return {"needed": needed - 1}


@mistake(
    "q5",
    says="You filled with the mean of wines, which includes the lost values. Use that of damaged.",
)
def true_mean(wines: pd.DataFrame, damaged: pd.DataFrame) -> dict[str, object]:
    return {"mean_filled": damaged["proline"].fillna(wines["proline"].mean())}


@mistake(
    "q6",
    says="Your model was fitted on all the wines, so it saw the answers. Leave out the lost rows.",
)
def saw_the_truth(wines: pd.DataFrame, lost: pd.Series) -> dict[str, object]:
    design = wines.drop(columns="proline").assign(one=1).to_numpy()
    return {"estimates": design[lost] @ np.linalg.lstsq(design, wines["proline"])[0]}


@mistake("q7", says="The ratios are upside down. Divide the estimate by the truth.")
def upside_down(estimates: np.ndarray, truth: pd.Series) -> dict[str, object]:
    ratios = truth / estimates
    return {"ratio_high": ratios[truth > 1000].median(), "ratio_rest": ratios[truth <= 1000].median()}
