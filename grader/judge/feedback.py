"""Builds a task's result: its points, and what teaches the student without giving the scored inputs away."""

from collections.abc import Callable
from fractions import Fraction
from hashlib import blake2b
from typing import TypeVar

from msgspec.structs import replace

from grader.course.topic import Task
from grader.judge.conversation import Target
from grader.judge.diagnosis import diagnose
from grader.judge.exam import Exam, Sat
from grader.judge.examples import describe, form_problem, illustrate
from grader.judge.outcome import Outcome
from grader.judge.patience import cpu_limit
from grader.judge.scoring import score
from grader.judge.showing import as_answer
from grader.judge.trial import Trial
from grader.records import CheckResult, Example, PartResult, PartStatus
from grader.runner.source import Source
from grader.runner.supervision import Stopped

EXPLAINING_SECONDS = 20.0

Value = TypeVar("Value")
Failure = tuple[Trial, Outcome]


def marked(exam: Exam, task: Task, sat: Sat) -> PartResult:
    """The points alone. Full marks are the same for everyone, so they are worked out once."""
    passed = [outcome for outcome in sat.values() if outcome and outcome.passed]
    if len(passed) < len(sat) or all(outcome.is_empty for outcome in passed):
        return _marked(exam, task, sat)
    if task.name not in exam.full_marks:
        exam.full_marks[task.name] = _marked(exam, task, sat)
    return exam.full_marks[task.name]


def _marked(exam: Exam, task: Task, sat: Sat) -> PartResult:
    checks = score(task, sat)
    points = sum((check.score for check in checks), Fraction(0))
    stops = {outcome.stopped.kind if outcome.stopped else None for outcome in sat.values() if outcome}
    status: PartStatus = "partial" if points else "not_attempted" if stops == {"unfinished"} else "failed"
    if any(check.status == "grader_error" for check in checks):
        status = "grader_error"
    elif not checks:
        status = "not_checked"
    elif all(check.status == "passed" for check in checks):
        status = "passed"
    return PartResult.of(exam.topic.part(task), status, score=points, checks=checks)


def find_example(exam: Exam, task: Task, sat: Sat, target: Target) -> tuple[list[Failure], Sat]:
    """Runs failed checks on open draws until one fails again. Also gives all that it observed."""
    if exam.reference is None:
        return _failures(sat), {}
    observed: Sat = {}
    retried = [trial for trial, outcome in _failures(sat) if not outcome.stopped]
    groups = [exam.showable_draws(trial) for trial in retried]
    if retried and task.name in exam.examples and not exam.examples[task.name].fault:
        groups.append(iter([exam.examples[task.name]]))
    for draws in groups:
        tried: Sat = {}
        for trial in draws:
            tried[trial] = outcome = trial.put_to(target)
            if outcome.stopped:
                return [], observed
        observed |= tried
        if failures := _failures(tried):
            return failures, observed
    return [], observed


def explained(
    exam: Exam,
    task: Task,
    result: PartResult,
    sat: Sat,
    source: Source,
    found: tuple[list[Failure], Sat],
) -> PartResult:
    open_failures, observed = found
    failures = _failures(sat)

    def placed(example: Example | None, outcome: Outcome) -> Example | None:
        return example and replace(example, place=source.place(outcome.line))

    def with_evidence(check: CheckResult) -> CheckResult:
        trial, outcome = next((pair for pair in failures if pair[0].case.check == check.name), (None, None))
        if trial is None or outcome is None:
            return check
        if outcome.grader_error:
            return replace(
                check, evidence=Example(call="", got="", expected="", explanation=outcome.grader_error)
            )
        evidence = placed(_safely(lambda: describe(trial, outcome)), outcome)
        if evidence and outcome.check_line:
            evidence = replace(evidence, explanation=f"{evidence.explanation} ({outcome.check_line})")
        problem = _safely(lambda: form_problem(trial, outcome)) if outcome.is_unusable else None
        return replace(check, evidence=evidence, problem=problem or check.problem)

    checks = [with_evidence(check) for check in result.checks]
    if result.status == "grader_error":
        return replace(result, checks=checks)
    mistake = _safely(lambda: diagnose(exam, task, sat | observed))
    example = (
        placed(_safely(lambda: illustrate(exam, open_failures)), open_failures[0][1])
        if open_failures
        else None
    )
    # Where the code stopped says more than a wrong value does.
    line = next((outcome.line for _, outcome in (*open_failures, *failures) if outcome.line), None)
    stop = next((outcome.stopped for _, outcome in failures if outcome.stopped), None)
    return replace(
        result,
        checks=checks,
        mistake=mistake and mistake.name,
        feedback=mistake.says if mistake else stop.text if stop else "",
        example=example,
        place=source.place(line),
        behaviour=_safely(lambda: _behaviour(sat)),
    )


def _failures(sat: Sat) -> list[Failure]:
    return [(trial, outcome) for trial, outcome in sat.items() if outcome and not outcome.passed]


def _behaviour(sat: Sat) -> str:
    """The same for solutions that give the same wrong answers, to six digits."""
    parts = []
    for trial, outcome in _failures(sat):
        if "behaviour" not in outcome.remembered:
            answers = [as_answer(call.value()) for call in outcome.calls[-2:]]
            outcome.remembered["behaviour"] = f"{trial.case.id} {outcome.problem} {answers}"
        parts.append(outcome.remembered["behaviour"])
    return blake2b("\n".join(parts).encode(), digest_size=6).hexdigest()


def _safely(explain: Callable[[], Value]) -> Value | None:
    """The points are settled by now. An answer too strange to explain goes without, and changes nothing."""
    try:
        with cpu_limit(EXPLAINING_SECONDS):
            return explain()
    except (Exception, Stopped):
        return None
