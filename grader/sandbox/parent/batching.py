"""Sends the calls of several checks to the child together, where each check makes one quick call.

For such calls, passing back and forth between two processes is much of the cost. A batch counts only if the
checks then ask exactly what it held, in that order, and all of it took less than one of them is allowed. Anything
else puts the session in doubt, and its owner starts again without batches.
"""

from collections import deque
from typing import NoReturn

from grader.course.config import Limits
from grader.sandbox.parent.launcher import Launcher
from grader.sandbox.parent.program import Program
from grader.sandbox.parent.session import OnCallBack, Session
from grader.sandbox.parent.supervision import Allowance, Stopped, Supervisor
from grader.sandbox.protocol.messages import (
    BATCH_BYTES,
    BATCHES_UNTIL,
    Batch,
    Noticed,
    Raised,
    Replies,
    Reply,
    decode_order,
    encode,
)

BATCH_SECONDS = 0.2
REPLIES_BYTES = 4 * BATCH_BYTES


class BatchingSession(Session):
    """Until it is told what to `expect`, it is a plain session."""

    def __init__(self, launcher: Launcher, program: Program, limits: Limits) -> None:
        super().__init__(launcher, program, limits)
        self._coming: deque[bytes | None] = deque()
        self._answered: deque[tuple[bytes, Reply]] = deque()  # What no check has asked for yet.
        self._first_child: Supervisor | None = None
        self._expected: bytes | None = None  # Of the present check.
        self._is_in_a_batch = self._has_had_its_reply = self._has_given_up = False

    @property
    def is_in_doubt(self) -> bool:
        return self._has_given_up or bool(self._answered)

    def expect(self, requests: list[bytes | None]) -> None:
        """The only request of each of the next checks, or None for a check that must go by itself."""
        self._coming = deque(requests)

    def begin(self, allowance: Allowance) -> None:
        if self._has_given_up:
            self._give_up()
        super().begin(allowance)
        self._first_child = self._first_child or self.child
        self._expected = self._coming.popleft() if self._coming else None
        self._has_had_its_reply = False

    def _exchange(
        self, child: Supervisor, request: bytes, on_call_back: OnCallBack | None
    ) -> tuple[Reply, bytes]:
        if self._has_had_its_reply:
            self._give_up()  # The time of its first call would go uncounted.
        if not self._answered and len(batch := self._batch_from(request, child)) > 1:
            self._answered.extend(zip(batch, self._replies_to(batch, child), strict=False))
        if not self._answered:
            return super()._exchange(child, request, on_call_back)
        asked, reply = self._answered.popleft()
        if asked != request:
            self._give_up()
        self._has_had_its_reply = True
        return reply, encode(reply)

    def _batch_from(self, request: bytes, child: Supervisor) -> list[bytes]:
        expected, self._expected = self._expected, None
        if request != expected or self._lacks_passed_files:
            return []
        if child is not self._first_child or child.process.cpu_seconds() > BATCHES_UNTIL:
            return []  # Starting again would cost too much.
        batch, size = [], 0
        for each in (request, *self._coming):
            if each is None or (size := size + len(each)) > BATCH_BYTES:
                break
            batch.append(each)
        return batch

    def _replies_to(self, batch: list[bytes], child: Supervisor) -> list[Reply]:
        self._is_in_a_batch = True
        try:
            child.allow(Allowance(min(BATCH_SECONDS, self._limits.cpu_seconds / 2), REPLIES_BYTES))
            child.send(encode(Batch([*map(decode_order, batch)])))
            answer, _ = self._next_reply(child, None)
        except Stopped:
            self._give_up()  # There is no telling which call it was.
        self._is_in_a_batch = False
        if not (isinstance(answer, Replies) and answer.replies):
            self._give_up()
        if any(isinstance(reply, Raised) and reply.builtin == "MemoryError" for reply in answer.replies):
            self._give_up()  # The calls after that one would have had a new child.
        return [*answer.replies]

    def _take_notice(self, notice: Noticed) -> None:
        if self._is_in_a_batch:
            self._give_up()  # There is no telling which task it concerns.
        super()._take_notice(notice)

    def _give_up(self) -> NoReturn:
        self._has_given_up = True
        raise Stopped("undefined", "The calls must be made one by one.")
