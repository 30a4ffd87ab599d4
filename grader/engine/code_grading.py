"""Grades the code of one submission after another."""

from dataclasses import dataclass, field
from functools import cache

from msgspec.structs import replace

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.course.secret import Secret
from grader.engine.file_grading import FileGrader
from grader.engine.notebook_grading import NotebookGrader
from grader.engine.running import run_for_output
from grader.engine.shortcuts import Shortcuts
from grader.errors import MachineFault
from grader.feedback import unanswered
from grader.judge.collection import Cases
from grader.judge.notebook_suite import NotebookSuite
from grader.judge.reference_limits import scaled_limits
from grader.judge.suite import Suite
from grader.records import CellOutput, Note, PartResult, Submission
from grader.sandbox.parent.launcher import Launcher
from grader.sandbox.parent.program import Program, prepare, prepare_script
from grader.search.searcher import Searcher, needs_a_search
from grader.submission.picking import Candidate, Work

TRIES = 3  # Of work during which the machine failed.


@dataclass
class Judgement:
    tasks: list[PartResult] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    used: set[str] = field(default_factory=set)


class CodeGrader:
    def __init__(
        self, course: Course, assignment: Assignment, cases: Cases, launcher: Launcher, secret: Secret
    ) -> None:
        self._course, self._assignment, self._launcher = course, assignment, launcher
        self._libraries = course.libraries(assignment)

        def suite(topic: str, draw: int) -> Suite:
            if course.topic(topic).is_notebook:
                return NotebookSuite(course, assignment, topic, cases[topic], secret, launcher, draw)
            return Suite(course, assignment, topic, cases[topic], secret, draw)

        self._suite = cache(suite)
        self.suites: dict[str, Suite] = {topic: self._suite(topic, 0) for topic in cases}
        self._grader, self._searcher = cache(self._make_grader), cache(self._make_searcher)
        self._shortcuts: dict[str, Shortcuts] = {}  # By topic, for all draws.
        self._reference = cache(self._prepared_reference)

    def warm_up(self) -> None:
        """Runs the reference through every check now, instead of during the first submission."""
        for topic in self.suites:
            self._grader(topic, 0)

    def judge(self, submission: Submission) -> Judgement:
        """Raises MachineFault where the machine may have cost points on every try."""
        work = Work(submission.files)
        for _ in range(TRIES - 1):
            try:
                return self._judge(work, submission.draw)
            except MachineFault:
                continue
        return self._judge(work, submission.draw)

    def search(self, submission: Submission) -> list[PartResult]:
        """The parts that its `search` asks about, with any cause that was found."""
        work, search, found = Work(submission.files), submission.search, []
        assert search
        for part in search.parts:
            if part.unexplained and part.unexplained.code in search.codes:
                program = self._program(part.topic, work, part.unexplained.file)
                part = self._searcher(part.topic, submission.draw).explained(part, program, search.parts)
                found.append(
                    part
                    if search.shows_edits
                    else replace(part, cause=part.cause and replace(part.cause, edit=""))
                )
        return found

    def run(self, submission: Submission) -> list[CellOutput]:
        """Runs the first file, for an assignment that has one topic."""
        work, (topic,), (file, *_) = Work(submission.files), self.suites, submission.files
        if not work.candidates:
            return [CellOutput(cell=None, error=" ".join(work.unreadable) or "There is no code to run.")]
        return run_for_output(self._launcher, self._program(topic, work, file), self._grader(topic, 0).limits)

    def _judge(self, work: Work, draw: int) -> Judgement:
        judgement = Judgement(unreadable=work.unreadable)
        for topic in self.suites:
            judgement.tasks += self._judge_topic(topic, draw, work, judgement)
        judgement.notes = list(dict.fromkeys(judgement.notes))
        return judgement

    def _judge_topic(self, topic_id: str, draw: int, work: Work, judgement: Judgement) -> list[PartResult]:
        """Grades the topic's file; and then any other that answers tasks which it leaves out."""
        grader = self._grader(topic_id, draw)
        topic = wanted = grader.suite.topic

        graded = cache(lambda candidate: grader.grade(work, candidate))

        def tasks_of(candidate: Candidate) -> list[PartResult]:
            return graded(candidate).tasks

        nowhere = (
            f"No file {'answers any question' if topic.is_notebook else 'defines any task'} of {topic.id}."
        )
        results = {task.name: unanswered.unanswered(topic, task, nowhere) for task in topic.tasks}
        staff_notes: dict[str, list[Note]] = {}
        candidate, notes = work.pick(topic, len(self.suites) == 1 and not self._assignment.quizzes, tasks_of)
        while candidate:
            file, name = graded(candidate), candidate.source.name
            answered, taken = work.attempted(candidate, wanted), file.tasks
            if judgement.files.setdefault(topic.id, name) != name:
                taken = [result for result in taken if result.name in answered]
                notes.append(Note("repair", f"Graded {', '.join(sorted(answered))} from {name}."))
            results |= {result.name: result for result in self._marked(taken, draw, work, name)}
            staff_notes |= {result.name: file.staff_notes.get(result.name, []) for result in taken}
            judgement.used |= file.used
            judgement.notes += sorted([*notes, *file.notes], key=_position)
            left = (task for task in wanted.tasks if task.name not in answered)
            wanted = replace(topic, tasks=[task for task in left if not results[task.name].score])
            candidate, notes = work.pick(wanted, False, tasks_of) if wanted.tasks else (None, [])
            if candidate and not work.attempted(candidate, wanted):
                break
        judgement.notes += [note for own in staff_notes.values() for note in own]
        return list(results.values())

    def _marked(self, parts: list[PartResult], draw: int, work: Work, file: str) -> list[PartResult]:
        """Notes the failures that nothing explains. They are searched once their grades are safe."""
        topic = next((part.topic for part in parts if needs_a_search(part)), None)
        if topic is None or self.suites[topic].reference is None:
            return parts
        searcher, program = self._searcher(topic, draw), self._program(topic, work, file)
        return [searcher.marked(part, program) if needs_a_search(part) else part for part in parts]

    def _program(self, topic: str, work: Work, file: str) -> Program:
        suite = self.suites[topic]
        candidate = next(each for each in work.candidates if each.source.name == file)
        if isinstance(suite, NotebookSuite):
            return suite.program(work, candidate)
        return prepare(work, candidate, suite.topic, self._libraries, self._launcher.data)

    def _prepared_reference(self, topic: str) -> Program:
        suite = self.suites[topic]
        if isinstance(suite, NotebookSuite):
            return suite.solution.program
        content = (self._course.reference / topic / "solution.py").read_bytes()
        return prepare_script(content, suite.topic, self._libraries, self._launcher.data)

    def _make_searcher(self, topic: str, draw: int) -> Searcher:
        grader = self._grader(topic, draw)
        return Searcher(grader.suite, self._launcher, grader.limits, self._reference(topic))

    def _make_grader(self, topic: str, draw: int) -> FileGrader | NotebookGrader:
        suite = self._suite(topic, draw)
        if isinstance(suite, NotebookSuite):
            grader = NotebookGrader(suite, self._launcher, follow_through=self._assignment.follow_through)
            if self._assignment.shortcuts:
                if topic not in self._shortcuts:
                    self._shortcuts[topic] = Shortcuts(suite, self._launcher, grader.limits)
                grader.shortcuts = self._shortcuts[topic]
            return grader
        for trial in suite.scored_trials:
            _ = trial.baseline
        if suite.reference is None:
            return FileGrader(suite, self._launcher, self._libraries, suite.limits, None)
        reference = self._reference(topic)
        limits = scaled_limits(suite, self._launcher, reference)
        return FileGrader(
            suite,
            self._launcher,
            self._libraries,
            limits,
            reference,
            follow_through=self._assignment.follow_through,
            batches=self._assignment.shortcuts,
        )


def _position(note: Note) -> tuple[int, int]:
    return (note.place.cell or 0, note.place.line) if note.place else (0, 0)
