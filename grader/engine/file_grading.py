"""Grades one file on one topic: its points, then follow-through, then the feedback."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache, partial

from msgspec.structs import replace

from grader.course.config import Limits
from grader.course.topic import Task
from grader.errors import MachineFault
from grader.feedback import lost_points, unanswered
from grader.feedback.explaining import explained, task_result
from grader.feedback.finding import Failure, find_example
from grader.feedback.load_notes import load_notes, why_undefined
from grader.feedback.other_rows import Failed, OtherRows
from grader.feedback.variables import about_its_statements
from grader.judge.follow_through import ReferenceHelpers
from grader.judge.suite import Suite, TrialOutcomes
from grader.records import Note, PartResult
from grader.sandbox.parent.batching import BatchingSession
from grader.sandbox.parent.launcher import Launcher
from grader.sandbox.parent.program import Program, prepare
from grader.sandbox.parent.session import Session
from grader.submission.picking import Candidate, Work
from grader.submission.selection import reached_by

_SETTLED = ("passed", "not_checked")


@dataclass
class GradedFile:
    tasks: list[PartResult]
    notes: list[Note]
    staff_notes: dict[str, list[Note]]  # By the task that lost the points.
    used: set[str]


@dataclass
class _Run:
    """A task's points, and the run of its checks that earned them."""

    task: Task
    by_trial: TrialOutcomes
    result: PartResult
    staff_notes: list[Note]
    is_defined: bool
    was_hurried: bool = False  # Whether it, or a run that it replaced, had less than its full time.

    @property
    def has_overrun(self) -> bool:
        return any(each and each.stopped and each.stopped.kind == "time" for each in self.by_trial.values())


class FileGrader:
    """A handout has no `reference`."""

    def __init__(
        self,
        suite: Suite,
        launcher: Launcher,
        libraries: list[str],
        limits: Limits,
        reference: Program | None,
        *,
        follow_through: bool = False,
        batches: bool = False,
    ) -> None:
        self.suite, self._launcher, self.limits, self._reference = suite, launcher, limits, reference
        self._libraries, self._follows_through, self._batches = libraries, follow_through, batches
        self._other_rows = reference and OtherRows(suite, launcher, limits, reference)
        self._sessions: list[Session] = []  # Those of the file that is being graded.

    def grade(self, work: Work, candidate: Candidate) -> GradedFile:
        topic, self._sessions = self.suite.topic, []
        prepared = partial(prepare, work, candidate, topic, self._libraries, self._launcher.data)
        short, whole = prepared(may_skip=True), cache(prepared)
        stubs = {task.name: unanswered.untouched(topic, task, short) for task in topic.tasks}
        runs, session = self._run_file([task for task in topic.tasks if not stubs[task.name]], short, whole)
        program = session.program
        notes = [*program.notes, *load_notes(program, session.observed)]

        results = {name: stub or runs[name].result for name, stub in stubs.items()}
        failed = {name for name, result in results.items() if has_lost(result)}
        lost = [run for name, run in runs.items() if name in failed]
        if self._follows_through:
            lost = [self._follow_through(program, run, failed) for run in lost]
            for at, run in enumerate(lost):
                name = run.task.name
                # A hurried run never costs a point.
                if runs[name].was_hurried and has_lost(run.result):
                    own = self._run_file([run.task], short, whole, may_hurry=False)[0][name]
                    lost[at] = self._follow_through(program, own, failed)
        results |= self._explain(program, lost, failed)

        sessions, self._sessions = self._sessions, []
        if lost:
            require_sound_machine(sessions)
        used = used_files(program, sessions)
        return GradedFile(
            list(results.values()), notes, {run.task.name: run.staff_notes for run in lost}, used
        )

    def _run_file(
        self, tasks: list[Task], short: Program, whole: Callable[[], Program], *, may_hurry: bool = True
    ) -> tuple[dict[str, _Run], Session]:
        """Skipping statements may only confirm a pass. A task that loses points is checked on the whole file."""
        runs, session = self._run_all(tasks, short, may_hurry)
        if not short.is_whole and (doubtful := [run.task for run in runs.values() if has_lost(run.result)]):
            again, session = self._run_all(doubtful, whole(), may_hurry)
            for name, run in again.items():
                run.was_hurried |= runs[name].was_hurried
            runs |= again
        return runs, session

    def _run_all(
        self, tasks: list[Task], program: Program, may_hurry: bool
    ) -> tuple[dict[str, _Run], Session]:
        for batches in (self._batches, False):
            runs: dict[str, _Run] = {}
            with BatchingSession(self._launcher, program, self.limits) as session:
                for group in self.suite.batch_groups(tasks):
                    if batches:
                        session.expect(self.suite.only_requests(group))
                    for task in group:
                        hurried = may_hurry and self._follows_a_loop(task, runs)
                        runs[task.name] = self._run(task, session, hurried=hurried)
            if not session.is_in_doubt:
                break
        self._sessions.append(session)
        return runs, session

    def _follows_a_loop(self, task: Task, runs: dict[str, _Run]) -> bool:
        """Whether follow-through will probably settle it. Not for a helper, whose failure bears on other tasks."""
        topic = self.suite.topic
        return (
            self._follows_through
            and any(runs[name].has_overrun for name in topic.helpers_of(task.name) if name in runs)
            and not any(task.name in other.uses for other in topic.tasks)
        )

    def _run(self, task: Task, session: Session, *, hurried: bool = False) -> _Run:
        suite, program, observed = self.suite, session.program, session.observed
        observed.incidents = []
        by_trial = suite.run(task, session, hurried=hurried)
        result = task_result(suite, task, by_trial)
        if result.status == "passed":
            return _Run(task, by_trial, result, [], is_defined=True)
        absent = unanswered.undefined(suite.topic, task, program, by_trial, why_undefined(program, observed))
        return _Run(
            task,
            by_trial,
            absent or result,
            lost_points.staff_notes(task, by_trial, program, observed),
            not absent,
            hurried,
        )

    def _follow_through(self, program: Program, run: _Run, failed: set[str]) -> _Run:
        task = run.task
        helpers = self.suite.topic.helpers_of(task.name)
        if failed.isdisjoint(helpers) or run.result.status == "grader_error":
            return run
        asked = {call.request.target for trial in run.by_trial for call in trial.baseline.calls}
        helpers = [name for name in helpers if name in asked or program.may_use(task.name, name)]
        wrong = [name for name in helpers if name in failed]
        # Where answers are not unique, the student's right helper may not fit the reference's other one.
        for replaced in (wrong, helpers) if wrong != helpers else (wrong,):
            if not wrong or run.result.status == "passed":
                break
            with self._session(program.copy(), replaced) as session:
                again = self._run(task, session)
            # At equal points the first rerun is the one to explain: it shows the task's own mistake alone.
            gain = again.result.score - run.result.score
            # What kept a name undefined is not taken from a rerun, as its text may hold the reference's values.
            if again.is_defined and (gain > 0 or (gain == 0 and replaced is wrong)):
                run = again
                run.result = replace(run.result, follow_through=list(session.helpers))
        return run

    def _explain(self, program: Program, runs: list[_Run], failed: set[str]) -> dict[str, PartResult]:
        """Examples come from fresh children, which have never seen a scored input."""
        results = {}
        variables: Failed = []
        with ExitStack() as stack:
            sessions: dict[tuple[str, ...], Session] = {}
            for run in runs:
                task, result = run.task, run.result
                if run.is_defined and result.status != "passed":
                    helpers, exposed = tuple(result.follow_through), self._exposed_by_example(run, failed)
                    found: tuple[list[Failure], TrialOutcomes] = ([], {})
                    if result.status != "grader_error" and not exposed:
                        if helpers not in sessions:
                            sessions[helpers] = stack.enter_context(
                                self._session(program.copy(), helpers, is_scored=False)
                            )
                        found = find_example(self.suite, task, run.by_trial, sessions[helpers])
                        variables += [(task, run.by_trial)] * (task.kind == "variable" and not found[0])
                    result = explained(self.suite, task, result, run.by_trial, program.source, found)
                    if exposed and not result.mistake:
                        advice = f"An example would give away the answer to {' and '.join(exposed)}. Mend that first."
                        result = replace(result, feedback=f"{result.feedback} {advice}".strip())
                    if not result.mistake and (why := about_its_statements(task, program)):
                        result = replace(result, feedback=f"{result.feedback} {why}".strip())
                    if result.place is None and task.name in program.defined:
                        result = replace(result, place=program.source.place(program.defined[task.name]))
                results[task.name] = result
        return results | (
            self._other_rows.illustrate(program, results, variables) if self._other_rows else {}
        )

    def _exposed_by_example(self, run: _Run, failed: set[str]) -> list[str]:
        """The failed tasks whose scored answers a student could read, or work out, from an example of this one."""
        if self._reference is None:
            return []
        suite, stand_ins = self.suite, run.result.follow_through
        used = {*reached_by([run.task.name], self._reference.statements)[0], *stand_ins}

        def can_be_asked(helper: str) -> bool:
            """The student's code may call a stand-in on the course's data, or on nothing, and print the reply."""
            calls = (call for trial in suite.scored[helper] for call in trial.baseline.calls)
            has_inputs_at_hand = bool(self._launcher.data) or any(not any(call.arguments()) for call in calls)
            return helper in stand_ins and has_inputs_at_hand and suite.has_fixed_inputs(helper)

        return [
            task.name
            for task in suite.topic.tasks
            if task is not run.task and task.name in failed & used
            if task.kind == "variable" or can_be_asked(task.name)
        ]

    @contextmanager
    def _session(
        self, program: Program, helpers: Sequence[str] = (), *, is_scored: bool = True
    ) -> Iterator[Session]:
        """No child starts until a check needs one."""
        with ExitStack() as stack:
            stand_ins, answer = None, None
            if helpers and self._reference:
                reference = stack.enter_context(self._session(self._reference.copy(), is_scored=is_scored))
                answers = ReferenceHelpers(reference, self.suite.topic, self.limits)
                stand_ins, answer = answers.stand_ins(helpers), answers.answer
            self._sessions.append(
                Session(self._launcher, program, self.limits, stand_ins, answer, is_scored=is_scored)
            )
            yield stack.enter_context(self._sessions[-1])


def require_sound_machine(sessions: list[Session]) -> None:
    """For work that lost points."""
    if fault := next(filter(None, (each.observed.machine_fault for each in sessions)), None):
        raise MachineFault(fault)


def used_files(program: Program, sessions: list[Session]) -> set[str]:
    return {
        program.source.name,
        *program.modules,
        *(name for each in sessions for name in each.observed.opened),
    }


def has_lost(result: PartResult) -> bool:
    return result.status not in _SETTLED
