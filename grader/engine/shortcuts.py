"""The two ways in which a class of notebooks is spared work, neither of which changes a grade.

What no check depends on is left out, and the handout's slow passages are run once for all.
"""

from contextlib import suppress

from msgspec.structs import replace

from grader.course.config import Limits
from grader.course.topic import Task
from grader.judge.conversation import Conversation, SolutionError
from grader.judge.notebook_suite import NotebookSuite
from grader.judge.reference_limits import UNLIMITED
from grader.sandbox.parent.launcher import Launcher
from grader.sandbox.parent.passages import Given, mark_handout, mark_passages
from grader.sandbox.parent.program import Program
from grader.sandbox.parent.session import LOAD_REPLY_BYTES, Session
from grader.sandbox.parent.skipping import Asked, is_plain, mark_skips
from grader.sandbox.parent.supervision import Allowance, Stopped
from grader.sandbox.protocol.messages import SAVE_SHARED, SHARED_FILE
from grader.submission.harmless import Vocabulary

SAVING_SECONDS = 60.0


class Shortcuts:
    def __init__(self, suite: NotebookSuite, launcher: Launcher, limits: Limits) -> None:
        self._suite, self._launcher = suite, launcher
        self._asked = {
            task.name: self._asked_by(task) for task in suite.topic.tasks if suite.scored[task.name]
        }
        self._recorded = self._record(limits) if launcher.forks else []

    def mark(self, program: Program) -> None:
        vocabulary = Vocabulary(program.statements)
        if is_plain(program, vocabulary):
            asked = {name: each for name, each in self._asked.items() if name in program.attempted}
            if mark_passages(program, self._recorded, set().union(*(each.names for each in asked.values()))):
                program.shares = self._suite.topic.id
            mark_skips(program, vocabulary, asked)

    def _asked_by(self, task: Task) -> Asked:
        """By their text, and by what they asked of the reference. The child notices if they ask for more."""
        calls = (call for trial in self._suite.scored[task.name] for call in trial.baseline.calls)
        names = {target for call in calls if isinstance(target := call.request.target, str)}
        return Asked(names | task.answer_names, "<plots>" in names or self._suite.reference is None)

    def _record(self, limits: Limits) -> list[Given]:
        """The blank handout runs as a student's notebook would, so it meets no answer and no private file."""
        program = self._suite.program_of(self._suite.stub)
        vocabulary = Vocabulary(program.statements)
        found = mark_handout(program, vocabulary) if is_plain(program, vocabulary) else {}
        steps = {start: range(start, start + given.passage.count) for start, given in found.items()}
        if not found:
            return []
        mark_skips(program, vocabulary, {}, {at for own in steps.values() for at in own})
        program.records = True
        room = replace(UNLIMITED, load_seconds=limits.load_seconds, memory_mb=2 * limits.memory_mb)
        with (
            Session(self._launcher, program, room, is_scored=False) as session,
            suppress(Stopped, SolutionError),
        ):
            session.go_to(max(own.stop for own in steps.values()))
            session.begin(Allowance(SAVING_SECONDS, LOAD_REPLY_BYTES))
            lost = Conversation(program.topic, "", session).ask("call", SAVE_SHARED, None, ((), {}))
            seen = session.observed
            eventful = {at for at, _ in (*seen.failures, *seen.load_incidents, *seen.forbidden_calls)}
            recorded = [found[at]._replace(lost=lost[at]) for at in lost if eventful.isdisjoint(steps[at])]
            assert session.child
            file = session.child.process.scratch / SHARED_FILE
            if recorded and not program.doubts and self._launcher.share(program.topic.id, file):
                return recorded
        return []
