"""Does once, in the fork server, what libraries put off until first use and every child would pay for again."""

import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module

import numpy as np

# A confined child cannot read this package, and a solution imports the decorators.
from grader.course import decorators  # noqa: F401
from grader.sandbox.protocol import wire
from grader.sandbox.protocol.arguments import Unpacker

STANDARD_MODULES = ("bisect", "copy", "csv", "dataclasses", "fractions", "heapq", "json", "statistics")

Use = Callable[..., object]


def warm_up() -> None:
    numbers = np.random.default_rng(0).normal(size=(6, 2))
    for use in _first_uses():
        with suppress(Exception):  # It only saves time.
            use(numbers)
    np.random.seed(0)


def _first_uses() -> Iterator[Use]:
    yield lambda numbers: [import_module(name) for name in STANDARD_MODULES]
    yield lambda numbers: (np.unique(numbers), np.median(numbers), np.quantile(numbers, 0.5), repr(numbers))
    if pd := sys.modules.get("pandas"):
        frame = pd.DataFrame({"x": np.arange(6.0), "group": list("aabbcc")})
        yield lambda numbers: repr(frame.groupby("group").agg(["mean", "std"]).describe())
    if linear_model := sys.modules.get("sklearn.linear_model"):
        yield lambda numbers: linear_model.LinearRegression().fit(numbers, numbers[:, 0]).predict(numbers)
        if pd:  # The first frame that scikit-learn meets makes it import thirty more modules.
            yield lambda numbers: linear_model.LinearRegression().fit(pd.DataFrame(numbers), numbers[:, 0])
    if cluster := sys.modules.get("sklearn.cluster"):
        yield cluster.KMeans(2, n_init=1).fit
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        yield lambda numbers: (pyplot.plot(numbers), pyplot.close("all"))
    # An abstract class searches all its subclasses for each type that `isinstance` first asks it about.
    # These come last, since an import may make it forget the answers.
    if sparse := sys.modules.get("scipy.sparse"):  # scikit-learn asks this about every argument.
        yield lambda numbers: list(map(sparse.issparse, (numbers, numbers.sum(), 1.0, 1, [], None)))
    yield lambda numbers: _pass_through([numbers, numbers.sum(), numbers.argmax(), (), {}, range(1)])
    if pd:
        yield lambda numbers: _pass_through([frame, frame.groupby("group")["x"].mean()])


def _pass_through(values: list[object]) -> None:
    """In as an argument, and out as an answer."""
    copies = Unpacker(pickle.dumps(values, pickle.HIGHEST_PROTOCOL), lambda kind, number: None).load()
    wire.encode(copies, lambda other: 0)
