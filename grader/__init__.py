"""Auto-graded exercises and quizzes. This is the vocabulary of course authors, imported on first use."""

from importlib import import_module

TYPE_CHECKING = False  # Importing `typing` for it would slow every command.
if TYPE_CHECKING:
    from grader.charts import Chart as Chart
    from grader.charts import Layer as Layer
    from grader.course.decorators import equality as equality
    from grader.course.decorators import given as given
    from grader.course.decorators import mistake as mistake
    from grader.course.decorators import picture as picture
    from grader.course.decorators import task as task
    from grader.judge.draws import Draws as Draws
    from grader.judge.matchers import all_close_to as all_close_to
    from grader.judge.matchers import all_equal_to as all_equal_to
    from grader.judge.matchers import close_to as close_to
    from grader.judge.matchers import equal_to as equal_to
    from grader.judge.matchers import exactly as exactly
    from grader.judge.matchers import frequencies as frequencies
    from grader.judge.matchers import same_partition as same_partition
    from grader.judge.matchers import up_to_sign as up_to_sign
    from grader.judge.objects import attribute_of as attribute_of
    from grader.judge.objects import dtype_of as dtype_of
    from grader.judge.objects import is_instance as is_instance
    from grader.judge.objects import sharing as sharing
    from grader.judge.objects import truth as truth
    from grader.judge.objects import type_of as type_of
    from grader.judge.plots import same_plot as same_plot
    from grader.judge.predictions import at_least as at_least
    from grader.judge.predictions import at_most as at_most
    from grader.judge.printed import shows as shows
    from grader.judge.queries import same_rows as same_rows
    from grader.notebook import check as check
    from grader.notebook import checker as checker

_HOMES = {
    "grader.charts": ("Chart", "Layer"),
    "grader.course.decorators": ("equality", "given", "mistake", "picture", "task"),
    "grader.judge.draws": ("Draws",),
    "grader.judge.matchers": (
        "all_close_to",
        "all_equal_to",
        "close_to",
        "equal_to",
        "exactly",
        "frequencies",
        "same_partition",
        "up_to_sign",
    ),
    "grader.judge.plots": ("same_plot",),
    "grader.judge.predictions": ("at_least", "at_most"),
    "grader.judge.queries": ("same_rows",),
    "grader.judge.objects": ("attribute_of", "dtype_of", "is_instance", "sharing", "truth", "type_of"),
    "grader.judge.printed": ("shows",),
    "grader.notebook": ("check", "checker"),
}


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(module), name)
    raise AttributeError(f"module 'grader' has no attribute {name!r}")
