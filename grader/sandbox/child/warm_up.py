"""Does once, in the fork server, what libraries put off until first use and every child would pay for again."""

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module
from typing import Any

import numpy as np

# A confined child cannot read this package, and a solution imports the marks.
from grader.course import decorators  # noqa: F401
from grader.sandbox.child.host import Host, no_call_backs
from grader.sandbox.child.layout import gather_code
from grader.sandbox.protocol.arguments import Packer
from grader.sandbox.protocol.messages import Request, decode_order, encode

SPECIALISING_RUNS = 9  # Python adapts a function's bytecode once it has run eight times.
STANDARD_MODULES = ("bisect", "copy", "csv", "dataclasses", "fractions", "heapq", "json", "statistics")

Use = Callable[..., object]


def warm_up(*, for_a_class: bool) -> None:
    numbers = np.random.default_rng(0).normal(size=(6, 2))
    for use in (*_first_uses(), *(_more_first_uses() if for_a_class else ())):
        with suppress(Exception):  # It only saves time.
            use(numbers)
    if for_a_class:
        with suppress(Exception):
            _rehearse(numbers)
    np.random.seed(0)


def _rehearse(numbers: np.ndarray) -> None:
    """Everyday calls go the way that a student's do, so that the code on that way is ready for them."""
    calls = []
    for use, argument in _everyday_uses(numbers):
        packed = Packer(lambda value: None).pack(((argument,), {}))
        calls.append((use, encode(Request("use", "call", "use", arguments=packed))))

    def make_calls() -> None:
        for use, request in calls:
            encode(Host({"use": use}, "", no_call_backs).answer(decode_order(request)))

    gather_code(make_calls)
    for _ in range(SPECIALISING_RUNS):
        make_calls()


def _first_uses() -> Iterator[Use]:
    yield lambda numbers: (np.unique(numbers), np.median(numbers), np.quantile(numbers, 0.5), repr(numbers))
    if pd := sys.modules.get("pandas"):
        yield lambda numbers: repr(_frame(pd, numbers).groupby("group").agg(["mean", "std"]).describe())
    if linear_model := sys.modules.get("sklearn.linear_model"):
        yield lambda numbers: linear_model.LinearRegression().fit(numbers, numbers[:, 0]).predict(numbers)
    if cluster := sys.modules.get("sklearn.cluster"):
        yield cluster.KMeans(2, n_init=1).fit
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        yield lambda numbers: (pyplot.plot(numbers), pyplot.close("all"))


def _more_first_uses() -> Iterator[Use]:
    yield lambda numbers: [import_module(name) for name in STANDARD_MODULES]
    if (pd := sys.modules.get("pandas")) and (linear_model := sys.modules.get("sklearn.linear_model")):
        # The first frame that scikit-learn meets makes it import thirty more modules.
        yield lambda numbers: linear_model.LinearRegression().fit(pd.DataFrame(numbers), numbers[:, 0])


def _everyday_uses(numbers: np.ndarray) -> Iterator[tuple[Use, object]]:
    yield (
        lambda x: [x - x.mean(), np.std(x), np.sum(x), np.cov(x.T), np.column_stack([x, np.ones(6)])],
        numbers,
    )
    yield lambda x: (np.linalg.lstsq(x, x[:, 0]), np.linalg.solve(x.T @ x, x[0])), numbers
    if pd := sys.modules.get("pandas"):
        frame = _frame(pd, numbers)
        yield lambda table: table.groupby("group")["x"].mean(), frame
        yield lambda table: table.loc[table["group"] == "a"].assign(y=table["x"].sum()), frame
    if linear_model := sys.modules.get("sklearn.linear_model"):
        # Estimators share most of their code: the checks of parameters and data.
        yield lambda x: linear_model.Ridge().fit(x, x[:, 0]).predict(x), numbers


def _frame(pd: Any, numbers: np.ndarray) -> Any:
    return pd.DataFrame({"x": numbers[:, 0], "group": list("aabbcc")})
