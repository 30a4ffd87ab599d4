"""Does once, in the template, what libraries put off until first use and every child would pay for again."""

import sys
from contextlib import suppress

import numpy as np

# A confined child cannot read this package, and a solution imports the marks.
from grader.course import marks  # noqa: F401
from grader.runner import child, wire  # noqa: F401


def warm_up() -> None:
    numbers = np.random.default_rng(0).normal(size=(6, 2))
    for use in (_numpy, _pandas, _scikit_learn, _matplotlib):
        with suppress(Exception):  # It only saves time.
            use(numbers)
    np.random.seed(0)


def _numpy(numbers: np.ndarray) -> None:
    wire.encode([np.unique(numbers), np.median(numbers), np.quantile(numbers, 0.5), repr(numbers)], id)


def _pandas(numbers: np.ndarray) -> None:
    if pd := sys.modules.get("pandas"):
        frame = pd.DataFrame({"x": numbers[:, 0], "group": list("aabbcc")})
        wire.encode([frame.groupby("group").agg(["mean", "std"]), frame.describe(), repr(frame)], id)


def _scikit_learn(numbers: np.ndarray) -> None:
    if linear_model := sys.modules.get("sklearn.linear_model"):
        linear_model.LinearRegression().fit(numbers, numbers[:, 0]).predict(numbers)
    if cluster := sys.modules.get("sklearn.cluster"):
        cluster.KMeans(2, n_init=1).fit(numbers)


def _matplotlib(numbers: np.ndarray) -> None:
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.plot(numbers)
        pyplot.close("all")
