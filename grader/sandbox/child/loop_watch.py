"""Tells an endless `while` loop from a slow one, where that can be proved, so that it need not use up its time.

A loop that starts a turn in the very state in which it started an earlier one will do so for ever. The supervisor
asks by a signal for a look at code that is taking long. A look that proves nothing leaves it to the time limit.
"""

import signal
import sys
import threading
from collections.abc import Callable
from traceback import walk_stack
from types import FrameType
from typing import Self

from grader.sandbox.child.loop_state import state_of
from grader.sandbox.protocol.messages import LOOK_SECONDS, Loop


class LoopWatch:
    """Making one sets the signals' handlers."""

    def __init__(self, file_name: str, loops: list[Loop], on_endless: Callable[[], None]) -> None:
        self._file_name, self._loops, self._on_endless = file_name, loops, on_endless
        self._watched: list[_Turns] = []
        if sys.platform != "win32":
            for number, handler in ((signal.SIGUSR2, self._begin), (signal.SIGVTALRM, self._end)):
                signal.signal(number, handler)
                signal.siginterrupt(number, False)

    def _begin(self, number: int, running: FrameType | None) -> None:
        # Another thread, or an alarm, could end a loop from outside.
        if sys.gettrace() or threading.active_count() > 1 or signal.getitimer(signal.ITIMER_REAL)[0]:
            return
        for frame, line in walk_stack(running):
            loops = [loop for loop in self._loops if loop.first <= (line or 0) <= loop.last]
            if loops and frame.f_code.co_filename == self._file_name:
                frame.f_trace = turns = _Turns(loops, self._on_endless)
                self._watched.append(turns)
        if self._watched:
            signal.setitimer(signal.ITIMER_VIRTUAL, LOOK_SECONDS)
            sys.settrace(_trace_no_call)

    def _end(self, number: int, running: FrameType | None) -> None:
        if sys.gettrace() is _trace_no_call:
            sys.settrace(None)
        while self._watched:
            self._watched.pop().states.clear()  # What happens from now on is not seen.


def _trace_no_call(frame: FrameType, event: str, argument: object) -> None:
    """Python traces the watched frames only while there is a function for new ones."""


class _Turns:
    """The trace function of one frame, with the states in which its loops have started a turn."""

    def __init__(self, loops: list[Loop], on_endless: Callable[[], None]) -> None:
        self.states: dict[Loop, set[tuple[int, bytes]]] = {loop: set() for loop in loops}
        self._on_endless, self._last_line = on_endless, 0

    def __call__(self, frame: FrameType, event: str, argument: object) -> Self:
        line = (frame.f_lineno or 0) if event == "line" else 0
        for loop, states in list(self.states.items()):
            if not loop.first <= line <= loop.last:  # It was left, also by a `yield` or an exception.
                states.clear()
            # Coming from its body, no inner `for` is under way, whose position would be hidden from us.
            elif line < loop.body <= self._last_line <= loop.last:
                self._on_turn(frame, loop, states)
        self._last_line = line
        return self

    def _on_turn(self, frame: FrameType, loop: Loop, states: set[tuple[int, bytes]]) -> None:
        try:
            state = frame.f_lasti, state_of(frame, loop)
        except Exception:  # Whatever it is, it must not reach the student's code.
            self.states.pop(loop, None)
            return
        if state in states:
            self._on_endless()
        states.add(state)
