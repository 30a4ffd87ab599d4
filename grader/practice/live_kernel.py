"""A running kernel as the target of checks, which leave no trace on it."""

import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any, Literal

from IPython.utils.capture import capture_output

from grader.course.topic import Topic
from grader.judge.conversation import Conversation, Local, Target
from grader.practice.live_cells import CellRun, Cells
from grader.sandbox.child import figures
from grader.sandbox.child.host import Printed, close_figures
from grader.sandbox.child.probes import random_state_kept
from grader.sandbox.child.undo import Undo
from grader.sandbox.parent.session import OnCallBack
from grader.sandbox.parent.supervision import Allowance
from grader.sandbox.protocol.messages import Raised, Request, decode_order, decode_reply

LARGE_TABLE = 10_000  # Values.


class KernelConversation(Conversation):
    """Hands a check a large table of plain values directly: encoding it would take long, and change nothing."""

    def __init__(self, topic: Topic, task: str, target: Target, variables: dict[str, Any]) -> None:
        super().__init__(topic, task, target)
        self._variables = variables

    def ask(self, action: Literal["call", "read"], target: str | int, *more: Any, **options: Any) -> Any:
        is_plain_read = action == "read" and isinstance(target, str) and not any(more)
        value: Any = self._variables.get(str(target)) if is_plain_read else None
        if not _is_large_and_plain(value):
            return super().ask(action, target, *more, **options)
        # It still counts as an answer, and may start the check.
        super().ask("call", "<table>", None, ((), {}))
        # From version 3, pandas copies a frame's data only when it is written to.
        return value.copy(deep=sys.modules["pandas"].__version__.startswith("2."))


def _is_large_and_plain(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    if not pandas or type(value) is not pandas.DataFrame or value.size < LARGE_TABLE:
        return False
    parts = (*(column for _, column in value.items()), value.index, value.columns)
    return all(
        part.dtype.kind in "biufmM" or pandas.api.types.infer_dtype(part) == "string" for part in parts
    )


class _KernelUndo(Undo):
    def _copy(self, value: Any) -> Any:
        """`get_ipython` and `exit` are variables too, and hold the whole kernel."""
        owner = type(getattr(value, "__self__", value) if callable(value) else value)
        return value if owner.__module__.startswith(("IPython", "ipykernel")) else super()._copy(value)


class Kernel:
    """At one question, whose cells have made `runs`."""

    def __init__(self, cells: Cells, runs: list[CellRun]) -> None:
        self._cells, self._folder = cells, Path.cwd()
        self._undo = _KernelUndo(cells.shell.user_ns)
        drawn = [figure for run in runs for figure in run.figures][-figures.MAX_FIGURES :]
        query = next((run.query for run in reversed(runs) if run.has_sql), None)
        services = {
            "<plots>": lambda: figures.plots_in(drawn),
            "<query>": lambda: query,
            "<table>": lambda: True,
        }
        self._local = Local(cells.shell.user_ns, None, services)

    def begin(self, allowance: Allowance) -> None:
        pass

    def ask(self, request: bytes, on_call_back: OnCallBack | None) -> bytes:
        order: Request = decode_order(request)
        if order.first:
            self._undo.begin()
        if isinstance(order.target, str):
            self._undo.protect(order.target)
        with chdir(self._folder):
            received = self._local.ask(request, on_call_back)
        if isinstance(reply := decode_reply(received), Raised) and reply.builtin == "KeyboardInterrupt":
            raise KeyboardInterrupt
        return received

    @contextmanager
    def untouched(self) -> Iterator[None]:
        """Puts back the variables, random generators and open figures. What the block prints or shows is dropped."""
        with (
            random_state_kept(),
            capture_output(stdout=False, stderr=False),
            redirect_stdout(Printed()),
            redirect_stderr(Printed()),
            _figures_set_aside(),
        ):
            self._cells.is_checking = True
            try:
                yield
            finally:
                self._cells.is_checking = False
                self._undo.restore()


@contextmanager
def _figures_set_aside() -> Iterator[None]:
    """Checks close all of pyplot's figures, so for a while it must not know the student's."""
    helpers = sys.modules.get("matplotlib._pylab_helpers")
    known = helpers.Gcf.figs if helpers else {}
    own = dict(known)
    known.clear()
    try:
        yield
    finally:
        close_figures()
        known.update(own)
