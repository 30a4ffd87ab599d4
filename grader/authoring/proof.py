"""Proves one topic's checks, by grading solutions whose right grade is known."""

import pkgutil
from collections.abc import Iterable, Iterator
from functools import cached_property

from grader.authoring.findings import Finding
from grader.authoring.mutation import Mutant, mutants
from grader.authoring.stability import tight_checks
from grader.course.config import Limits
from grader.course.folder import Course
from grader.course.secret import Secret
from grader.course.stubs import stub_script
from grader.course.topic import Task, Topic, parse_file
from grader.feedback.diagnosis import diagnose
from grader.feedback.examples import describe
from grader.feedback.explaining import task_result
from grader.feedback.finding import on_open_draws
from grader.feedback.load_notes import load_notes
from grader.judge.collection import Case
from grader.judge.compare import ATOL, numbers_of
from grader.judge.conversation import Local
from grader.judge.outcome import Outcome
from grader.judge.reference_limits import scaled_limits
from grader.judge.scoring import DO_NOTHINGS, replacing
from grader.judge.suite import Suite, TrialOutcomes
from grader.judge.trial import Trial
from grader.sandbox.parent.launcher import Launcher
from grader.sandbox.parent.program import Program, prepare_script
from grader.sandbox.parent.session import Session

_IMMUTABLE_TYPE = 1 << 8


class Proof:
    def __init__(self, course: Course, topic_id: str, cases: list[Case], launcher: Launcher) -> None:
        self._course, self._cases, self._launcher = course, cases, launcher
        self._topic, self._assignment = course.topic(topic_id), course.assignment_of(topic_id)
        self._folder = course.reference / topic_id
        self._solution = parse_file(self._folder / "solution.py")[0]

    def findings(self, seeds: int) -> Iterator[Finding]:
        """Each once, though many seeds may show it."""
        seen: set[str] = set()
        for number in range(seeds):
            suite = self._first_suite if number == 0 else self._suite(number)
            faults = list(self._faulty_checks(suite))
            found = faults or [
                *self._right_solutions(suite),
                *self._mistakes(suite),
                *self._do_nothings(suite),
            ]
            if number == 0 and not faults:
                found += [
                    *self._examples(suite),
                    *self._stub(suite),
                    *faulty_rules(self._topic),
                    *self._tiny_values(suite),
                    *self._repeatability(suite),
                    *tight_checks(suite, self._solution),
                ]
            for subject, detail in found:
                if subject not in seen:
                    seen.add(subject)
                    yield Finding(
                        "problem", f"{subject}{f' (seed {number})' if number else ''}. {detail}".strip()
                    )
        if not seen:
            yield from (Finding("advice", text) for text in self._advice(self._first_suite))

    def mutants(self) -> Iterator[tuple[Mutant, bool]]:
        """Each small change to the reference, and whether the checks of what it changed notice it."""
        suite = self._first_suite
        for mutant in mutants(self._solution):
            own = self._topic.task(mutant.definition)
            if own and own.kind == "written":
                continue
            with self._session(self._program(mutant.source)) as session:
                trials = (
                    trial
                    for task in ([own] if own else self._topic.checked_tasks)
                    for trial in suite.scored[task.name]
                )
                yield mutant, any(not trial.put_to(session, hurried=True).passed for trial in trials)

    @cached_property
    def _first_suite(self) -> Suite:
        return self._suite(0)

    @cached_property
    def _limits(self) -> Limits:
        return scaled_limits(self._first_suite, self._launcher, self._program(self._solution))

    @cached_property
    def _alternatives(self) -> dict[str, Program]:
        paths = sorted(self._folder.glob("alternative*.py"))
        return {path.name: self._program(parse_file(path)[0]) for path in paths}

    def _suite(self, number: int) -> Suite:
        return Suite(
            self._course, self._assignment, self._topic.id, self._cases, Secret(str(number).encode())
        )

    def _faulty_checks(self, suite: Suite) -> Iterator[tuple[str, str]]:
        for trials in (*suite.scored.values(), suite.examples.values()):
            for trial in trials:
                if trial.fault:
                    shown = trial.baseline.shown
                    yield (
                        f"{trial.case.id} is at fault",
                        trial.fault + (f" {shown[0]} gave {shown[1]}" if shown else ""),
                    )

    def _right_solutions(self, suite: Suite) -> Iterator[tuple[str, str]]:
        is_first = suite is self._first_suite
        # The reference as a student would hand it in: confined to itself, and bound by its own rules.
        programs = self._alternatives | ({"solution.py": self._program(self._solution)} if is_first else {})
        for name, program in programs.items():
            with self._session(program) as session:
                for task in self._topic.checked_tasks:
                    if task.name not in program.defined:
                        continue
                    by_trial = suite.run(task, session)
                    if is_first:
                        by_trial |= {trial: trial.put_to(session) for trial in _open_trials(suite, task)}
                    for trial, outcome in by_trial.items():
                        if outcome and not outcome.passed:
                            draws = " on an example's draws" if trial.is_open else ""
                            yield f"{name} fails {trial.case.id}{draws}", _why(trial, outcome)

    def _mistakes(self, suite: Suite) -> Iterator[tuple[str, str]]:
        for mistake in suite.mistakes:
            task = self._topic.task(mistake.task)
            assert task
            replaced = replacing(task, mistake.function)
            by_trial: TrialOutcomes = {
                trial: trial.put_to_local(mistake, replaced) for trial in suite.scored[task.name]
            }
            subject = f"The mistake {mistake.name} of {task.name}"
            if all(outcome and outcome.passed for outcome in by_trial.values()):
                yield (
                    f"{subject} loses no points",
                    "Add a check that it fails, or draw inputs that expose it.",
                )
                continue
            # Open draws are the same for every secret, and can only tell mistakes further apart.
            if suite is self._first_suite or diagnose(suite, task, by_trial) != mistake:
                by_trial |= on_open_draws(
                    suite, task, by_trial, Local({**(suite.reference or {}), **replaced})
                )[1]
            if (named := diagnose(suite, task, by_trial)) != mistake:
                cause = "It is taken for " + named.name if named else why_unnamed(by_trial)
                yield f"{subject} is not diagnosed as itself", f"{cause}."

    def _do_nothings(self, suite: Suite) -> Iterator[tuple[str, str]]:
        for task in self._topic.checked_tasks if suite is self._first_suite else ():
            for name, function in DO_NOTHINGS.items():
                by_trial: TrialOutcomes = {
                    trial: trial.put_to_local(name, replacing(task, function))
                    for trial in suite.scored[task.name]
                }
                is_right = task.kind == "variable" and all(
                    outcome and outcome.passed for outcome in by_trial.values()
                )
                if task_result(suite, task, by_trial).score and not (
                    is_right and name != "returns an empty array"
                ):
                    yield f"A {task.name} that {name} earns points", "Add a check that only real work passes."

    def _tiny_values(self, suite: Suite) -> Iterator[tuple[str, str]]:
        """Only the author knows whether 1e-12 is a probability or a rounding error."""
        for task in self._topic.checked_tasks:
            value = numbers_of((suite.reference or {}).get(task.name)) if task.kind == "variable" else None
            if task.atol is None and value is not None and value.any() and (abs(value) <= ATOL).all():
                zero = {task.name: (value * 0).tolist()}
                if all(trial.put_to_local("zero", zero).passed for trial in suite.scored[task.name]):
                    yield (
                        f"{task.name} is so small that 0 passes for it",
                        f"Give it task(atol=0) if its digits matter, or task(atol={ATOL}) if it stands for 0.",
                    )

    def _examples(self, suite: Suite) -> Iterator[tuple[str, str]]:
        for scored in suite.scored_trials:
            if all(trial.fault for trial in suite.open_draws(scored)):
                yield f"{scored.case.id} is at fault on small draws", suite.open_draws(scored)[0].fault

    def _stub(self, suite: Suite) -> Iterator[tuple[str, str]]:
        stub = stub_script(self._course, self._topic.id)
        with self._session(self._program(stub)) as session:
            for task in self._topic.checked_tasks:
                if task_result(suite, task, suite.run(task, session)).score:
                    yield f"The stub earns points for {task.name}", "Add a check that only real work passes."
            for note in load_notes(session.program, session.observed):
                yield "The stub does not run", f"{note.text} Label what it needs with `given`."
        path = self._course.root / "exercises" / f"{self._topic.id}.py"
        if not path.is_file() or path.read_text(encoding="utf-8") != stub:
            yield f"exercises/{path.name} is out of date", "Run: grader verify --write-stubs"

    def _repeatability(self, suite: Suite) -> Iterator[tuple[str, str]]:
        for trial in suite.scored_trials:
            again = trial.put_to_local("again", {})
            if [call.sent for call in again.calls] != [call.sent for call in trial.baseline.calls]:
                yield (
                    f"{trial.case.id} makes other calls when run again",
                    "Draw only from rng; alter no global.",
                )

    def _advice(self, suite: Suite) -> Iterator[str]:
        for task in self._topic.checked_tasks:
            if task.kind == "variable":
                continue
            if task.name not in suite.examples:
                yield f"{task.name} has no >>> example, so a handout cannot check it."
            trials = suite.scored[task.name]
            has_inputs = any(any(call.arguments()) for trial in trials for call in trial.baseline.calls)
            if has_inputs and not any(next(suite.showable_draws(trial), None) for trial in trials):
                yield f"{task.name} has no check whose data all comes from rng, so failures get no drawn example."

    def _program(self, source: str) -> Program:
        libraries = self._course.libraries(self._assignment)
        return prepare_script(source.encode(), self._topic, libraries, self._launcher.data)

    def _session(self, program: Program) -> Session:
        return Session(self._launcher, program, self._limits)


def faulty_rules(topic: Topic) -> Iterator[tuple[str, str]]:
    for task in topic.tasks:
        for name in task.forbid:
            try:
                owner, target = pkgutil.resolve_name(name.rpartition(".")[0]), pkgutil.resolve_name(name)
            except (ImportError, AttributeError):
                yield (
                    f"{task.name} forbids {name}, which does not exist",
                    "Give its full name, as numpy.mean.",
                )
                continue
            is_fixed = any(
                isinstance(part, type) and part.__flags__ & _IMMUTABLE_TYPE for part in (owner, target)
            )
            if is_fixed or not callable(target):
                yield (
                    f"{task.name} forbids {name}, whose calls cannot be seen",
                    "Forbid a function instead.",
                )


def _open_trials(suite: Suite, task: Task) -> Iterable[Trial]:
    drawn = [trial for scored in suite.scored[task.name] for trial in suite.showable_draws(scored)]
    return drawn + ([suite.examples[task.name]] if task.name in suite.examples else [])


def _why(trial: Trial, outcome: Outcome) -> str:
    return f"{outcome.grader_error or describe(trial, outcome).explanation} {outcome.check_line}"


def why_unnamed(by_trial: TrialOutcomes) -> str:
    if stop := next((outcome.stopped for outcome in by_trial.values() if outcome and outcome.stopped), None):
        return f"It does not run to the end: {stop.text}"
    return "It gives one answer to every call, or the same answers as another mistake, or its `when` does not hold"
