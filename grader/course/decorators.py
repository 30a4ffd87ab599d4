"""The decorators that authors write. Each only labels what it decorates; there is no registry."""

from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any, NamedTuple, TypeVar

Target = TypeVar("Target")
Function = Callable[..., Any]


class Mistake(NamedTuple):
    task: str
    name: str
    says: str
    function: Function
    when: Function | None


class Equality(NamedTuple):
    task: str
    function: Function


class Picture(NamedTuple):
    task: str
    function: Function


class Inputs(NamedTuple):
    task: str
    function: Function


Label = TypeVar("Label", Mistake, Equality, Picture, Inputs)


def task(
    *,
    points: float = 1,
    manual: bool = False,
    marked_points: float = 0,
    uses: Sequence[str] = (),
    hints: Sequence[str] = (),
    forbid: Sequence[str] = (),
    inputs: Callable[[Any], tuple[Any, ...]] | None = None,
    rtol: float | None = None,
    atol: float | None = None,
) -> Callable[[Target], Target]:
    """Labels a function, class or `Annotated` variable of `solution.py` as graded.

    A person marks a `manual` task, which has no checks, and gives `marked_points` besides the checks' `points`.
    `inputs(rng)` draws arguments for a ready-made check against the reference. `rtol` and `atol` are the
    defaults of `close_to` in all of the task's checks. All options but `inputs` must be literals: they are
    read from the source, without running it.
    """
    return _labeller(lambda function: Inputs(function.__name__, inputs)) if inputs else given


def given(target: Target) -> Target:
    """Labels a function, class or assigned value of `solution.py` that students get in their stub."""
    return target


def mistake(task: str, *, says: str, when: Function | None = None) -> Callable[[Target], Target]:
    """Labels a wrong solution of a task, with what to tell a student whose work behaves like it.

    Where equal answers cannot show it (a sampler), `when(result, *arguments)` recognises it instead.
    """
    return _labeller(lambda function: Mistake(task, function.__name__, says, function, when))


def equality(task: str) -> Callable[[Target], Target]:
    """Labels `same(one, other) -> bool`, which tells whether two answers to one call are the same answer."""
    return _labeller(lambda function: Equality(task, function))


def picture(task: str) -> Callable[[Target], Target]:
    """Labels `draw(got, expected, *arguments) -> Chart`, which illustrates a failing example."""
    return _labeller(lambda function: Picture(task, function))


def labels_in(module: ModuleType | None, kind: type[Label]) -> list[Label]:
    """The labels of one kind in a module, in source order."""
    values = vars(module).values() if module else ()
    return [
        label for value in values for label in getattr(value, "_grader_labels", ()) if isinstance(label, kind)
    ]


def _labeller(make: Callable[[Any], object]) -> Callable[[Any], Any]:
    def label(target: Any) -> Any:
        target._grader_labels = (*vars(target).get("_grader_labels", ()), make(target))
        return target

    return label
