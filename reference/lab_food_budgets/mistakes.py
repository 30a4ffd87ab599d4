import numpy as np
import pandas as pd

from grader import mistake


@mistake(
    "q2",
    says="They are swapped. Squared error is least at the mean, and absolute error at the median.",
)
def swapped(best_squared: float, best_absolute: float) -> dict[str, object]:
    return {"best_squared": best_absolute, "best_absolute": best_squared}


@mistake(
    "q3",
    says="You predicted income from food. The features come first in fit, and the response second.",
)
def income_on_food(homes: pd.DataFrame) -> dict[str, object]:
    slope, intercept = np.polyfit(homes["food"], homes["income"], 1)
    return {"slope": slope, "intercept": intercept}


@mistake("q5", says="That is the least-squares line again. Fit with the absolute loss.")
def least_squares(intercept: float, slope: float) -> dict[str, object]:
    return {"robust_intercept": intercept, "robust_slope": slope}


@mistake(
    "q6",
    says="You took the log of income only. An elasticity compares two percentages, so take both.",
)
def one_log(homes: pd.DataFrame) -> dict[str, object]:
    return {"elasticity": np.polyfit(np.log(homes["income"]), homes["food"], 1)[0]}


@mistake("q7", says="Those are mean squared errors. Take their roots to get back to francs.")
def no_root(rmse_constant: float, rmse_line: float, rmse_logs: float) -> dict[str, object]:
    return {"rmse_constant": rmse_constant**2, "rmse_line": rmse_line**2, "rmse_logs": rmse_logs**2}


@mistake(
    "q7",
    says="Your constant is the mean of test, which the model may not see. Use that of train.",
)
def mean_of_test(test: pd.DataFrame) -> dict[str, object]:
    return {"rmse_constant": test["food"].std(ddof=0)}
