"""Real data for questions, each set as its measurements and its classes.

They are read from the files that scikit-learn installs, because importing it takes a second.
"""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

Labelled = tuple[np.ndarray, np.ndarray]


def irises() -> Labelled:
    """Iris: R. A. Fisher, UCI repository, CC BY 4.0."""
    return _read("iris.csv")


def wines() -> Labelled:
    """Wine: Aeberhard and Forina, UCI repository, CC BY 4.0."""
    return _read("wine_data.csv")


def tumours() -> Labelled:
    """Breast Cancer Wisconsin (Diagnostic): Wolberg, Street and Mangasarian, UCI repository, CC BY 4.0.

    Class 1 is benign.
    """
    return _read("breast_cancer.csv")


@cache
def _read(name: str) -> Labelled:
    spec = find_spec("sklearn")
    if not (spec and spec.origin):
        raise ModuleNotFoundError("No module named 'sklearn'")
    rows = np.loadtxt(Path(spec.origin).parent / "datasets/data" / name, delimiter=",", skiprows=1)
    return rows[:, :-1].copy(), rows[:, -1].astype(int)
