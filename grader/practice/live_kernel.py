"""A running kernel as the target of checks, which leave no trace on it."""

import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

from IPython.utils.capture import capture_output

from grader.judge.conversation import Local
from grader.practice.live_cells import CellRun, Cells
from grader.sandbox.child import figures
from grader.sandbox.child.host import Printed, close_figures
from grader.sandbox.child.probes import random_state_kept
from grader.sandbox.child.undo import Undo
from grader.sandbox.parent.session import OnCallBack
from grader.sandbox.parent.supervision import Allowance
from grader.sandbox.protocol.messages import Raised, Request, decode_order, decode_reply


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
        services = {"<plots>": lambda: figures.plots_in(drawn), "<query>": lambda: query}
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
            capture_output(stdout=False, stderr=False),  # type: ignore[no-untyped-call]
            redirect_stdout(Printed()),  # type: ignore[type-var]
            redirect_stderr(Printed()),  # type: ignore[type-var]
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
