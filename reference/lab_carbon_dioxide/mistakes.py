import numpy as np
import pandas as pd

from grader import mistake


@mistake(
    "q1",
    says="You carried the last value into the gaps. Fill them along a line, with interpolate.",
)
def carried_forward(weekly: pd.Series) -> dict[str, object]:
    return {"monthly": weekly.resample("MS").mean().ffill()}


@mistake("q3", says="Your forecast of 1999 uses 1998, which is in valid. Repeat 1997 twice.")
def peeks(monthly: pd.Series) -> dict[str, object]:
    return {"naive": monthly.iloc[-36:-12].to_numpy()}


@mistake("q3", says="That is the root mean squared error. Take the mean of the absolute errors.")
def squared(naive: np.ndarray, valid: pd.Series) -> dict[str, object]:
    return {"naive_error": np.sqrt(np.mean((valid - naive) ** 2))}


@mistake(
    "q5",
    says="You left out the allowance of 0.5, which keeps small rises from adding up to an alarm.",
)
def no_allowance(growth: pd.Series) -> dict[str, object]:
    walk = (growth.iloc[-36:] - growth.iloc[-240:-36].mean()).cumsum()
    cusum = walk - walk.clip(upper=0).cummin()
    return {"cusum": cusum, "alarm": cusum.index[cusum >= 3][0]}


@mistake(
    "q5", says="Your sum goes below 0, so a quiet year hides the rise after it. Put it back to 0 each time."
)
def no_floor(growth: pd.Series) -> dict[str, object]:
    return {"cusum": (growth.iloc[-36:] - growth.iloc[-240:-36].mean() - 0.5).cumsum()}
