"""Answers for a student's failed helpers with the reference, so that one mistake costs points once."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from grader.course.config import Limits
from grader.course.topic import Topic
from grader.errors import MachineFault
from grader.judge.conversation import Conversation, answer_with, call_back_arguments
from grader.judge.proxies import Solution
from grader.sandbox.parent.session import Session
from grader.sandbox.parent.supervision import Allowance, Stopped
from grader.sandbox.protocol.arguments import Packer
from grader.sandbox.protocol.messages import Answer, CallBack

REPLY_BYTES = 256 << 20


class ReferenceHelpers:
    """The student chooses the arguments, so the reference too runs in a child, within limits."""

    def __init__(self, session: Session, topic: Topic, limits: Limits) -> None:
        self._session, self._topic = session, topic
        self._allowance = Allowance(limits.cpu_seconds, REPLY_BYTES)
        self._reading = Allowance(limits.load_seconds, limits.memory_mb << 20)

    def stand_ins(self, helpers: Sequence[str]) -> dict[str, bytes | None]:
        """For each helper, None if it is to be called back, or the pickled value of a variable."""
        variables = {task.name for task in self._topic.tasks if task.kind == "variable"}
        found: dict[str, bytes | None] = {}
        for name in helpers:
            with suppress(TypeError):  # A variable that is not data, such as a fitted model, cannot be lent.
                found[name] = self._pickled(name) if name in variables else None
        return found

    def _pickled(self, variable: str) -> bytes:
        try:
            return Packer(data_only).pack(self._get(variable, self._reading))
        except Stopped as stop:
            raise MachineFault(f"The reference could not give {variable}. {stop.text}") from None

    def _get(self, name: str, allowance: Allowance) -> Any:
        self._session.begin(allowance)
        return getattr(Solution(Conversation(self._topic, name, self._session)), name)

    def answer(self, call: CallBack) -> Answer:
        def perform() -> Any:
            args, kwargs = call_back_arguments(call)
            try:
                return self._get(str(call.target), self._allowance)(*args, **kwargs)
            except Stopped as stop:
                raise Stopped(stop.kind, stop.text) from None  # Its line is not the student's.

        return answer_with(perform, data_only)


def data_only(value: Any) -> None:
    if type(value).__module__.startswith("grader."):
        raise TypeError("this helper's result cannot be passed on")
