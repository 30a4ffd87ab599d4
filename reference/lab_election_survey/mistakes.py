import numpy as np
import pandas as pd

from grader import mistake


@mistake(
    "q1",
    says="The two conditional shares are swapped. What follows 'given' is the group that you divide by.",
)
def swapped(dole_given_well_off: float, well_off_given_dole: float) -> dict[str, object]:
    return {"dole_given_well_off": well_off_given_dole, "well_off_given_dole": dole_given_well_off}


@mistake("q1", says="Band 20 is well off too. Use >=, not >.")
def without_band_20(survey: pd.DataFrame) -> dict[str, object]:
    rich, dole = survey["income"] > 20, survey["dole"] == 1
    return {"dole_given_well_off": dole[rich].mean(), "well_off_given_dole": rich[dole].mean()}


@mistake("q4", says="That is the variance of the share. Take its square root.")
def variance() -> dict[str, object]:
    return {"standard_error": lambda p, n: p * (1 - p) / n}


@mistake("q4", says="n belongs under the root too: four times the people halve the error.")
def over_n() -> dict[str, object]:
    return {"standard_error": lambda p, n: np.sqrt(p * (1 - p)) / n}


@mistake("q7", says="Those are probabilities. Multiply them by the number of people.")
def probabilities(expected: np.ndarray) -> dict[str, object]:
    return {"expected": expected / 944}
