"""How staff's commands show their progress."""

import sys
from contextlib import ExitStack
from typing import Self

import click

from grader.files import one_line
from grader.workflow.staff import ProgressListener


class ProgressBar(ProgressListener):
    """On standard error, and only on a terminal."""

    def __enter__(self) -> Self:
        self._shown = ExitStack()
        return self

    def __exit__(self, *exception: object) -> None:
        self._shown.close()

    def waiting(self) -> None:
        click.echo(
            "Another grader command is working on this assignment. Waiting for it to finish.", err=True
        )

    def notice(self, text: str) -> None:
        click.echo(("\n" if sys.stderr.isatty() else "") + one_line(text), err=True)  # Clear of the bar.

    def start(self, total: int) -> None:
        bar = click.progressbar(
            length=total, label="Grading", show_pos=True, file=sys.stderr, hidden=not sys.stderr.isatty()
        )
        self._bar = self._shown.enter_context(bar)

    def advance(self) -> None:
        self._bar.update(1)
