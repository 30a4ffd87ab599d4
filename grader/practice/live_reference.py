"""For a learner alone, `check()` has the whole course at hand: every check, the reference and the named mistakes."""

import sys
from contextlib import ExitStack

from grader.course.folder import Course
from grader.course.secret import Secret
from grader.course.topic import Task
from grader.engine.failures import temporary_folder
from grader.engine.worker import make_launcher
from grader.errors import GraderError
from grader.feedback.diagnosis import diagnose
from grader.judge.collection import Case
from grader.judge.notebook_suite import NotebookSuite
from grader.judge.suite import TrialOutcomes
from grader.practice.progress import Progress
from grader.records import PartResult, Result


class LiveReference(ExitStack):
    """The reference runs in a child, so that it neither sees nor changes the kernel's variables."""

    def __init__(self, course: Course, topic_id: str, cases: list[Case]) -> None:
        super().__init__()
        self._course, assignment = course, course.assignment_of(topic_id)
        with ExitStack() as started:
            launcher = make_launcher(course, assignment, started.enter_context(temporary_folder()), False)
            started.callback(launcher.close)
            self.suite = NotebookSuite(course, assignment, topic_id, cases, Secret.fresh(), launcher)
            self.suite.run_reference()
            self.push(started.pop_all())

    def mistake_in(self, task: Task, by_trial: TrialOutcomes) -> str:
        mistake = diagnose(self.suite, task, by_trial)
        return mistake.says if mistake else ""

    def record(self, task: Task, *, passed: bool) -> None:
        """Where progress cannot be saved, the verdict still stands."""
        topic = self.suite.topic
        part = PartResult.of(topic.part(task), "passed" if passed else "failed")
        result = Result(
            student="you",
            status="graded",
            score=part.score,
            max_score=part.max_score,
            parts=[part],
            files={topic.id: ""},
        )
        try:
            Progress(self._course).record_check(result)
        except GraderError as error:
            print(error, file=sys.stderr)
