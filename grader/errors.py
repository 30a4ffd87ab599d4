"""The one family of errors that users are meant to read."""

from collections.abc import Iterable


class GraderError(Exception):
    """Says what happened and what to do. Commands show it without a traceback."""


class CannotConfine(GraderError):
    """This machine has no way to confine other people's code."""


class MachineFault(GraderError):
    """The machine failed while some work was graded, as with a full disk. That work gets no grade for now."""


class CourseError(GraderError):
    """A fault in a course's own files, located for its author."""

    def __init__(self, path: object, line: int | None, message: str) -> None:
        super().__init__(path, line, message)

    def __str__(self) -> str:
        path, line, message = self.args
        return f"{path}, line {line}: {message}" if line else f"{path}: {message}"


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence, with its leading space, that offers the nearest known name; empty when none is near."""
    from difflib import get_close_matches  # Every command imports this file.

    near = get_close_matches(name, list(known), n=1)
    return f" Did you mean {near[0]}?" if near else ""
