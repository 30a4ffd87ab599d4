"""Tells whether a check steps through generators, which may then be endless. Any other check gets lists.

Nothing can be read ahead to find out: the next item of a right generator may take for ever.
"""

from inspect import unwrap
from itertools import islice, takewhile
from types import FunctionType, ModuleType

from grader.course.folder import MODULE_PREFIX
from grader.submission.statements import names_in

STEPPERS = {"next": next, "islice": islice, "takewhile": takewhile}


def steps_through(check: FunctionType) -> bool:
    """Whether it mentions a stepper, itself or through other functions of the course."""
    functions = [unwrap(check)]
    for function in functions:
        names = set(names_in(function.__code__))
        values = [function.__globals__.get(name) for name in names]
        modules = [
            value for value in values if isinstance(value, ModuleType) and _is_the_courses(value.__name__)
        ]
        values += [vars(module).get(name) for module in modules for name in names]
        if names & STEPPERS.keys() or any(
            value is stepper for value in values for stepper in STEPPERS.values()
        ):
            return True
        helpers = {
            value for value in values if isinstance(value, FunctionType) and _is_the_courses(value.__module__)
        }
        functions += helpers.difference(functions)
    return False


def _is_the_courses(module: str | None) -> bool:
    return str(module).startswith(MODULE_PREFIX)
