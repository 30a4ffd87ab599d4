import numpy as np
import pandas as pd

from grader import mistake


@mistake("q3", says="That is the row's position. Look its name up in states.index.")
def position(states: pd.DataFrame, outlier: str) -> dict[str, object]:
    return {"outlier": list(states.index).index(outlier)}


@mistake(
    "q4",
    says="Those predictors are significant with all 51 rows. Fit the model again, on fifty.",
)
def not_refitted() -> dict[str, object]:
    return {"significant": ["poverty", "single", "hs_grad"]}


@mistake("q5", says="scikit-learn's scores are errors with a minus sign. Negate them.")
def negative(mse_single: float, mse_four: float) -> dict[str, object]:
    return {"mse_single": -mse_single, "mse_four": -mse_four}


@mistake("q5", says="You added up the five errors. Take their mean.")
def summed(mse_single: float, mse_four: float) -> dict[str, object]:
    return {"mse_single": 5 * mse_single, "mse_four": 5 * mse_four}


@mistake("q6", says="best_alpha is the position of the least error. Take the alpha at that position.")
def position_of_alpha(errors: list[float]) -> dict[str, object]:
    return {"best_alpha": np.argmin(errors)}
