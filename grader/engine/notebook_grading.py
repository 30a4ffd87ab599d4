"""Grades one notebook on one topic: each question at its place, then follow-through, then the feedback."""

from dataclasses import dataclass

from msgspec.structs import replace

from grader.course.topic import Task
from grader.engine.file_grading import GradedFile, has_lost, require_sound_machine, used_files
from grader.engine.shortcuts import Shortcuts
from grader.feedback import lost_points
from grader.feedback.explaining import explained, task_result
from grader.feedback.finding import Failure, find_example
from grader.feedback.load_notes import load_notes
from grader.feedback.other_rows import Failed, OtherRows
from grader.feedback.questions import public_example, with_cause
from grader.feedback.unanswered import unanswered
from grader.judge.conversation import Conversation, answer_with, call_back_arguments
from grader.judge.follow_through import REPLY_BYTES, data_only
from grader.judge.notebook_suite import NotebookSuite
from grader.judge.proxies import Solution
from grader.judge.suite import TrialOutcomes
from grader.records import Example, Note, PartResult
from grader.sandbox.parent.launcher import Launcher
from grader.sandbox.parent.program import Program
from grader.sandbox.parent.session import OnCallBack, Session
from grader.sandbox.parent.supervision import Allowance, Stopped
from grader.sandbox.protocol.messages import Answer, CallBack
from grader.submission.picking import Candidate, Work


@dataclass
class _Run:
    """A question's points, and the run of its checks that earned them."""

    task: Task
    by_trial: TrialOutcomes
    result: PartResult
    session: Session
    staff_notes: list[Note]
    example: Example | None


class NotebookGrader:
    def __init__(self, suite: NotebookSuite, launcher: Launcher, *, follow_through: bool) -> None:
        self.suite, self._launcher, self._follows_through = suite, launcher, follow_through
        self.limits = suite.run_reference()
        self._other_rows = (
            OtherRows(suite, launcher, self.limits, suite.solution.program)
            if suite.reference is not None
            else None
        )
        self.shortcuts: Shortcuts | None = None
        self._sessions: list[Session] = []  # Those of the notebook that is being graded.

    def grade(self, work: Work, candidate: Candidate) -> GradedFile:
        program = self.suite.program(work, candidate)
        if self.shortcuts:
            self.shortcuts.mark(program)
        graded = self._grade(program)
        return (
            self._grade(self.suite.program(work, candidate)) if self.shortcuts and program.doubts else graded
        )

    def _grade(self, program: Program) -> GradedFile:
        topic, self._sessions = self.suite.topic, []
        with self._session(program) as session:
            runs = {
                task.name: self._run(task, session)
                for task in self._in_order(program)
                if task.name in program.attempted
            }
        results = {task.name: unanswered(topic, task, "") for task in topic.tasks}
        results |= {name: run.result for name, run in runs.items()}
        failed = {name for name in program.spans if has_lost(results[name])}
        lost = {name: run for name, run in runs.items() if name in failed}
        if self._follows_through:
            lost |= self._follow_through(program.copy(), lost, failed)
        results |= self._explain(program.copy(), lost, failed)

        sessions, self._sessions = self._sessions, []
        if lost:
            require_sound_machine(sessions)
        # A student can do nothing about the handout's own lines, unless a question's feedback points at one.
        notes = [*program.notes, *load_notes(program, session.observed)]
        notes = [note for note in notes if not (note.place and note.place.code in self.suite.handout.lines)]
        staff_notes = {name: run.staff_notes for name, run in lost.items()}
        return GradedFile(list(results.values()), notes, staff_notes, used_files(program, sessions))

    def _in_order(self, program: Program) -> list[Task]:
        return [task for name in program.spans if (task := self.suite.topic.task(name))]

    def _run(self, task: Task, session: Session) -> _Run:
        program, observed = session.program, session.observed
        observed.incidents = []
        session.go_to(program.spans[task.name].end)
        by_trial = self.suite.run(task, session)
        # Code that has been given secret inputs could pass them on in any later value or error.
        session.knows_secrets |= any(
            call.has_arguments
            for trial, outcome in by_trial.items()
            if outcome and not trial.case.is_public
            for call in outcome.calls
        )
        run = _Run(task, by_trial, task_result(self.suite, task, by_trial), session, [], None)
        if has_lost(run.result):
            notes = lost_points.staff_notes(task, by_trial, program, observed)
            run.staff_notes = [self._charged_to_the_course(note, session) or note for note in notes]
            run.example = public_example(by_trial, shows_values=not session.knows_secrets)
        return run

    def _charged_to_the_course(self, note: Note, session: Session) -> Note | None:
        """Holds the grade where the handout's own code lacks a file. Without a reference, nothing else shows that."""
        statements = session.program.statements
        is_given = self.suite.reference is None and any(
            incident == ("missing_file", note.text)
            and step >= 0
            and statements[step].shape in self.suite.handout.shapes
            for step, incident in session.observed.load_incidents
        )
        remedy = "If the course should supply it, add it to `files`."
        if session.observed.downloads:
            remedy += " If it comes from a download, run: grader verify --store-downloads"
        text = f"The handout's own code lacks {note.text}. {remedy}"
        return replace(note, kind="attention", text=text) if is_given else None

    def _follow_through(self, program: Program, lost: dict[str, _Run], failed: set[str]) -> dict[str, _Run]:
        """Runs the notebook once more, and lends it the reference's answer after each failed question's place."""
        topic, lendable = self.suite.topic, self.suite.lendable
        wrong_helpers = {
            name: helpers
            for name, run in lost.items()
            if run.result.status != "grader_error"
            if (
                helpers := [
                    helper
                    for helper in topic.helpers_of(name)
                    if helper in failed
                    and lendable.get(helper)
                    and program.spans[helper].end < program.spans[name].end
                ]
            )
        }
        for helper in {helper for helpers in wrong_helpers.values() for helper in helpers}:
            program.lend(program.spans[helper].end, lendable[helper])

        def answer(call: CallBack) -> Answer:
            def perform() -> object:
                args, kwargs = call_back_arguments(call)
                try:
                    reference = self.suite.at_place(self.suite.second, task.name)
                    assert reference.child
                    reference.child.allow(Allowance(self.limits.cpu_seconds, REPLY_BYTES))
                    return getattr(Solution(Conversation(topic, task.name, reference)), str(call.target))(
                        *args, **kwargs
                    )
                except Stopped as stop:
                    raise Stopped(stop.kind, stop.text) from None  # Its line is not the student's.

            return answer_with(perform, data_only)

        better = {}
        with self._session(program, answer) as session:
            session.knows_secrets = True
            for task in self._in_order(program):
                if (
                    task.name in wrong_helpers
                    and (run := self._run(task, session)).result.score > lost[task.name].result.score
                ):
                    titles = [
                        topic.part(each).title
                        for each in topic.tasks
                        if each.name in wrong_helpers[task.name]
                    ]
                    run.result = replace(run.result, follow_through=titles)
                    better[task.name] = run
        return better

    def _explain(self, program: Program, runs: dict[str, _Run], failed: set[str]) -> dict[str, PartResult]:
        """Examples come from a fresh child, which starts only if some failed check draws its inputs."""
        suite, results = self.suite, {}
        variables: Failed = []
        with self._session(program, is_scored=False) as session:
            for name, run in runs.items():
                results[name] = result = run.result
                if result.status == "passed":
                    continue
                found: tuple[list[Failure], TrialOutcomes] = ([], {})
                # The expected value would give away the answer to a failed question that this one uses.
                if (
                    suite.reference is not None
                    and result.status != "grader_error"
                    and failed.isdisjoint(suite.topic.helpers_of(name))
                ):
                    session.go_to(program.spans[name].end)
                    found = find_example(suite, run.task, run.by_trial, session)
                    variables += [(run.task, run.by_trial)] * (not (found[0] or run.example))
                result = explained(suite, run.task, result, run.by_trial, program.source, found)
                if result.status != "grader_error":
                    result = with_cause(result, run.task, run.session.program, run.session.observed)
                results[name] = replace(result, example=result.example or run.example)
        return results | (
            self._other_rows.illustrate(program, results, variables) if self._other_rows else {}
        )

    def _session(
        self, program: Program, answer: OnCallBack | None = None, *, is_scored: bool = True
    ) -> Session:
        self._sessions.append(
            Session(self._launcher, program, self.limits, None, answer, is_scored=is_scored)
        )
        return self._sessions[-1]
