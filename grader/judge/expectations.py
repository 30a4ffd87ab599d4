"""What a check that only compares expects of each call. It can confirm a pass, and says nothing of a failure."""

from dataclasses import dataclass
from fractions import Fraction

from grader.course.topic import Topic
from grader.judge.conversation import Call, Conversation, Target
from grader.judge.cpu_limit import cpu_limit
from grader.judge.matchers import COMPARISONS, Comparisons, Matcher
from grader.judge.outcome import Outcome
from grader.sandbox.parent.supervision import Stopped


@dataclass(frozen=True)
class Expectations:
    topic: Topic
    task: str
    requests: list[bytes]
    matchers: list[Matcher]  # One for each request.
    seconds: float  # For comparing an answer.

    def confirm(self, target: Target, calls: list[Call]) -> Outcome | None:
        """A pass, if each answer equals its matcher. `calls` has those made so far, and gains the others."""
        student = Conversation(self.topic, self.task, target)
        COMPARISONS.set(comparisons := Comparisons())
        for number, (request, matcher) in enumerate(zip(self.requests, self.matchers, strict=True)):
            if number == len(calls):
                calls.append(Call(request, target.ask(request, None)))
            if calls[number].sent != request or not self._is_met(student, calls[number], matcher):
                return None
        is_empty = student.empty_answers == len(student.calls)
        return Outcome(Fraction(1), student.calls, is_empty, comparisons=comparisons)

    def _is_met(self, student: Conversation, call: Call, matcher: Matcher) -> bool:
        try:
            with cpu_limit(self.seconds):
                answer = student.answer_in(call)
                # To compare an object that stayed in the child would take more calls.
                return not student.has_state and bool(answer == matcher)
        except (Exception, Stopped):
            return False  # The check itself will meet the same, and say what it means.
