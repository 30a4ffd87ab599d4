"""Builds a task's result: its points, and what teaches the student without giving the scored inputs away."""

from collections.abc import Callable
from fractions import Fraction
from typing import TypeVar

from msgspec.structs import replace

from grader.course.topic import Task
from grader.feedback import behaviour
from grader.feedback.calls import with_imports
from grader.feedback.diagnosis import diagnose
from grader.feedback.examples import describe, form_problem, illustrate
from grader.feedback.finding import Failure, failures_in
from grader.feedback.variables import about_the_value
from grader.judge.cpu_limit import cpu_limit
from grader.judge.outcome import Outcome
from grader.judge.scoring import does_nothing, score
from grader.judge.suite import Suite, TrialOutcomes
from grader.records import CheckResult, Example, PartResult, PartStatus
from grader.sandbox.parent.supervision import Stopped
from grader.submission.source import Source

EXPLAINING_SECONDS = 20.0

Value = TypeVar("Value")


def task_result(suite: Suite, task: Task, by_trial: TrialOutcomes) -> PartResult:
    """The points alone. Full marks are the same for everyone, so they are worked out once."""
    passed = [outcome for outcome in by_trial.values() if outcome and outcome.passed]
    is_ranked = any(outcome.public_score for outcome in passed)
    if len(passed) < len(by_trial) or is_ranked or all(outcome.is_empty for outcome in passed):
        return _marked(suite, task, by_trial)
    if task.name not in suite.full_points:
        suite.full_points[task.name] = _marked(suite, task, by_trial)
    return suite.full_points[task.name]


def _marked(suite: Suite, task: Task, by_trial: TrialOutcomes) -> PartResult:
    checks = score(task, by_trial)
    points = sum((check.score for check in checks), Fraction(0))
    stops = {outcome.stopped.kind if outcome.stopped else None for outcome in by_trial.values() if outcome}
    status: PartStatus = "partial" if points else "not_attempted" if stops == {"unfinished"} else "failed"
    if any(check.status == "grader_error" for check in checks):
        status = "grader_error"
    elif not checks:
        status = "not_checked"
    elif all(check.status == "passed" for check in checks):
        status = "passed"
    return PartResult.of(suite.topic.part(task), status, score=points, checks=checks)


def explained(
    suite: Suite,
    task: Task,
    result: PartResult,
    by_trial: TrialOutcomes,
    source: Source,
    found: tuple[list[Failure], TrialOutcomes],
) -> PartResult:
    open_failures, observed = found
    failures, own_code = failures_in(by_trial), source.text

    def placed(example: Example | None, outcome: Outcome) -> Example | None:
        return example and replace(
            example, call=with_imports(example.call, own_code), place=source.place(outcome.line)
        )

    def with_evidence(check: CheckResult) -> CheckResult:
        trial, outcome = next((pair for pair in failures if pair[0].case.check == check.name), (None, None))
        if trial is None or outcome is None:
            return check
        if outcome.grader_error:
            return replace(
                check, evidence=Example(call="", got="", expected="", explanation=outcome.grader_error)
            )
        evidence = placed(safely(lambda: describe(trial, outcome)), outcome)
        if evidence and outcome.check_line:
            evidence = replace(evidence, explanation=f"{evidence.explanation} ({outcome.check_line})")
        problem = safely(lambda: form_problem(trial, outcome)) if outcome.is_unusable else None
        return replace(check, evidence=evidence, problem=problem or check.problem)

    checks = [with_evidence(check) for check in result.checks]
    if result.status == "grader_error":
        return replace(result, checks=checks)
    mistake = safely(lambda: diagnose(suite, task, by_trial | observed))
    example = (
        placed(safely(lambda: illustrate(suite, open_failures)), open_failures[0][1])
        if open_failures
        else None
    )
    if example and example.got and result.follow_through:
        helpers = " and ".join(f"`{name}`" for name in result.follow_through)
        advice = f"Mend {helpers} first: until then this call may give you something else."
        example = replace(example, explanation=f"{example.explanation} {advice}")
    # Where the code stopped says more than a wrong value does.
    stop = next((outcome.stopped for _, outcome in failures if outcome.stopped), None)
    lines = (stop.line if stop else None, *(outcome.line for _, outcome in (*open_failures, *failures)))
    line = next(filter(None, lines), None)
    feedback = mistake.says if mistake else stop.text if stop else ""
    if not feedback and task.kind in ("variable", "cells") and suite.reference is not None:
        feedback = safely(lambda: about_the_value(task, by_trial)) or ""
    return replace(
        result,
        checks=checks,
        mistake=mistake and mistake.name,
        feedback=feedback,
        example=example,
        place=source.place(line),
        behaviour=safely(lambda: behaviour.of_answers(by_trial)),
        is_nameable=not (stop or does_nothing(by_trial)),
    )


def safely(explain: Callable[[], Value]) -> Value | None:
    """The points are settled by now. An answer too strange to explain goes without, and changes nothing."""
    try:
        with cpu_limit(EXPLAINING_SECONDS):
            return explain()
    except (Exception, Stopped):
        return None
