"""The trips of Greene and Hensher (1997), with a row for each traveller and a column for each mode."""

import pandas as pd
from statsmodels.datasets import modechoice

MODES = {1: "plane", 2: "train", 3: "bus", 4: "car"}


def load_trips() -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The dollars, the hours with waiting, and a 1 for the mode that was taken."""
    options = modechoice.load_pandas().data
    options["traveller"] = options["individual"].astype(int)
    options["hours"] = (options["invt"] + options["ttme"]) / 60
    wide = options.pivot(index="traveller", columns="mode").rename(columns=MODES, level="mode")
    return wide["invc"], wide["hours"], wide["choice"]
