"""Does once, in the template, what libraries put off until first use and every child would pay for again."""

import ctypes
import re
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np

# A confined child cannot read this package, and a solution imports the marks.
from grader.course import marks  # noqa: F401
from grader.runner import child, wire  # noqa: F401

_MADV_COLLAPSE = 25


def warm_up() -> None:
    numbers = np.random.default_rng(0).normal(size=(6, 2))
    for use in (_numpy, _pandas, _scikit_learn, _matplotlib):
        with suppress(Exception):  # It only saves time.
            use(numbers)
    np.random.seed(0)


def use_huge_pages() -> None:
    """Linux forks and frees memory that lies in huge pages a good deal faster. An older kernel declines."""
    advise = ctypes.CDLL(None).madvise
    advise.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]
    maps = Path("/proc/self/maps").read_text(errors="replace")
    for bounds in re.findall(r"^(\w+)-(\w+) rw-p \w+ 00:00 0 ", maps, re.MULTILINE):
        start, end = (int(bound, 16) for bound in bounds)
        advise(start, end - start, _MADV_COLLAPSE)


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
