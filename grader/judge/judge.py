"""Grades the code of one submission after another."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cache

from msgspec.structs import replace

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.course.secret import Secret
from grader.course.topic import Task, Topic
from grader.judge import absence
from grader.judge.collection import Cases
from grader.judge.exam import Exam, Sat
from grader.judge.feedback import Failure, explained, find_example, marked
from grader.judge.follow_through import ReferenceHelpers
from grader.records import Note, Submission, TaskResult
from grader.runner.launcher import Launcher
from grader.runner.picking import Work
from grader.runner.program import Program, prepare, prepare_script
from grader.runner.session import Session


@dataclass
class Judgement:
    tasks: list[TaskResult] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    used: set[str] = field(default_factory=set)


@dataclass
class _Attempt:
    """A task's points, and the run that earned them."""

    task: Task
    sat: Sat
    result: TaskResult


class Judge:
    def __init__(
        self, course: Course, assignment: Assignment, cases: Cases, launcher: Launcher, secret: Secret
    ) -> None:
        self._course, self._assignment, self._launcher = course, assignment, launcher
        self._limits = assignment.limits or course.config.limits
        self._libraries = course.libraries(assignment)
        self.exams = {topic: Exam(course, assignment, topic, cases[topic], secret) for topic in cases}
        self._reference_program = cache(self._read_reference)

    def warm_up(self) -> None:
        """Runs the reference through every check now, instead of during the first submission."""
        for exam in self.exams.values():
            for trials in exam.scored.values():
                for trial in trials:
                    _ = trial.baseline

    def judge(self, submission: Submission) -> Judgement:
        work = Work(submission.files)
        judgement = Judgement(unreadable=work.unreadable)
        for exam in self.exams.values():
            judgement.tasks += self._judge_work(exam, work, judgement)
        judgement.notes = list(dict.fromkeys(judgement.notes))
        return judgement

    def _judge_work(self, exam: Exam, work: Work, judgement: Judgement) -> list[TaskResult]:
        """Grades the topic's file; and then any other that answers tasks which it leaves out."""
        topic = wanted = exam.topic
        nowhere = f"No file defines any task of {topic.id}."
        results = {task.name: absence.unanswered(topic, task, nowhere) for task in topic.tasks}
        candidate, notes = work.pick(topic, only_topic=len(self.exams) == 1 and not self._assignment.quizzes)
        while candidate:
            program = prepare(work, candidate, topic, self._libraries, self._launcher.data)
            graded, load_notes = self._judge_topic(exam, program)
            judgement.used.update(program.own_files)
            answered = work.attempted(candidate, wanted)
            if judgement.files.setdefault(topic.id, candidate.source.name) != candidate.source.name:
                graded = [result for result in graded if result.name in answered]
                notes.append(
                    Note("repair", f"Graded {', '.join(sorted(answered))} from {candidate.source.name}.")
                )
            results |= {result.name: result for result in graded}
            judgement.notes += sorted([*notes, *program.notes, *load_notes], key=_position)
            left = (task for task in wanted.tasks if task.name not in answered)
            wanted = replace(
                topic, tasks=[task for task in left if results[task.name].status == "not_attempted"]
            )
            candidate, notes = work.pick(wanted, only_topic=False) if wanted.tasks else (None, [])
            if candidate and not work.attempted(candidate, wanted):
                break
        return list(results.values())

    def _judge_topic(self, exam: Exam, program: Program) -> tuple[list[TaskResult], list[Note]]:
        topic = exam.topic
        results: dict[str, TaskResult] = {}
        attempts: list[_Attempt] = []
        with self._session(topic, program) as session:
            for task in topic.tasks:
                result = absence.untouched(topic, task, program)
                if result is None:
                    sat = exam.sit(task, session)
                    result = absence.undefined(topic, task, program, sat)
                    if result is None:
                        attempts.append(_Attempt(task, sat, result := marked(exam, task, sat)))
                results[task.name] = result
        failed = {name for name, result in results.items() if result.status != "passed"}
        attempts = [attempt for attempt in attempts if attempt.task.name in failed]
        if self._assignment.follow_through and exam.reference:
            attempts = [self._follow_through(exam, program, attempt, failed) for attempt in attempts]
        results |= self._explain(exam, program, attempts)
        return list(results.values()), session.notes

    def _follow_through(self, exam: Exam, program: Program, attempt: _Attempt, failed: set[str]) -> _Attempt:
        task, topic = attempt.task, exam.topic
        helpers = topic.helpers_of(task.name)
        if failed.isdisjoint(helpers) or attempt.result.status == "grader_error":
            return attempt
        asked = {call.request.target for trial in attempt.sat for call in trial.baseline.calls}
        helpers = [name for name in helpers if name in asked or program.may_use(task.name, name)]
        wrong = [name for name in helpers if name in failed]
        # Where answers are not unique, the student's right helper may not fit the reference's other one.
        for replaced in (wrong, helpers) if wrong != helpers else (wrong,):
            if not wrong or attempt.result.status == "passed":
                break
            with self._session(topic, program, replaced) as session:
                sat = exam.sit(task, session)
            result = replace(marked(exam, task, sat), follow_through=replaced)
            # At equal points the first rerun is the one to explain: it shows the task's own mistake alone.
            if result.score > attempt.result.score or (
                result.score == attempt.result.score and replaced is wrong
            ):
                attempt = _Attempt(task, sat, result)
        return attempt

    def _explain(self, exam: Exam, program: Program, attempts: list[_Attempt]) -> dict[str, TaskResult]:
        """Examples come from fresh children, which have never seen a scored input."""
        results = {}
        with ExitStack() as stack:
            sessions: dict[tuple[str, ...], Session] = {}
            for attempt in attempts:
                task, result = attempt.task, attempt.result
                if result.status != "passed":
                    helpers = tuple(result.follow_through)
                    if helpers not in sessions:
                        sessions[helpers] = stack.enter_context(self._session(exam.topic, program, helpers))
                    found: tuple[list[Failure], Sat] = ([], {})
                    if result.status != "grader_error":
                        found = find_example(exam, task, attempt.sat, sessions[helpers])
                    result = explained(exam, task, result, attempt.sat, program.source, found)
                    if result.place is None and task.name in program.defined:
                        result = replace(result, place=program.source.place(program.defined[task.name]))
                results[task.name] = result
        return results

    @contextmanager
    def _session(self, topic: Topic, program: Program, helpers: Sequence[str] = ()) -> Iterator[Session]:
        """No child starts until a check needs one."""
        if not helpers:
            with Session(self._launcher, program, topic, self._limits) as session:
                yield session
            return
        with Session(self._launcher, self._reference_program(topic.id), topic, self._limits) as reference:
            answers = ReferenceHelpers(reference, topic, self._limits)
            with Session(
                self._launcher, program, topic, self._limits, answers.stand_ins(helpers), answers.answer
            ) as session:
                yield session

    def _read_reference(self, topic_id: str) -> Program:
        content = (self._course.reference / topic_id / "solution.py").read_bytes()
        return prepare_script(content, self._course.topic(topic_id), self._libraries, self._launcher.data)


def _position(note: Note) -> tuple[int, int]:
    return (note.place.cell or 0, note.place.line) if note.place else (0, 0)
