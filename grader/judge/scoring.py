"""From outcomes to points, in exact arithmetic."""

from fractions import Fraction
from typing import Any, Literal

import numpy as np

from grader.course.topic import Task
from grader.judge.conversation import Call
from grader.judge.outcome import Outcome
from grader.judge.suite import TrialOutcomes
from grader.judge.trial import Trial
from grader.records import CheckResult, PublicScore
from grader.sandbox.protocol.messages import Returned

WITHHELD = (
    "Code that does nothing would pass this too, so it counts only once a main check of the task passes."
)
FORBIDDEN = "Not counted, because the code calls what the task does not allow."
NOT_WATCHED = "This cannot be checked until the code runs without an error."
NOT_RUN = "Not run, because of what stopped an earlier check."


def _always_raise(*args: Any, **kwargs: Any) -> None:
    raise ValueError


DO_NOTHINGS: dict[str, Any] = {
    "returns None": lambda *args, **kwargs: None,
    "returns True": lambda *args, **kwargs: True,
    "returns False": lambda *args, **kwargs: False,
    "returns 0": lambda *args, **kwargs: 0.0,
    "returns an empty array": lambda *args, **kwargs: np.array([]),
    "returns its argument": lambda *args, **kwargs: args[0],
    "always raises": _always_raise,
}


def replacing(task: Task, function: Any) -> dict[str, Any]:
    """A function in the place of a task; for a variable, what it returns."""
    if task.kind != "variable":
        return {task.name: function}
    try:
        return {task.name: function()}
    except (ValueError, IndexError):
        return {task.name: None}


def score(task: Task, by_trial: TrialOutcomes) -> list[CheckResult]:
    """One result for each check function. Its cases share its points equally."""
    withheld = _withheld(task, by_trial)
    checks: dict[str, list[Trial]] = {}
    for trial in by_trial:
        checks.setdefault(trial.case.check, []).append(trial)
    total_weight = sum(trials[0].case.weight for trials in checks.values())
    results = []
    for name, trials in checks.items():
        case, outcomes = trials[0].case, [by_trial[trial] for trial in trials]
        earned = (
            outcome.credit for trial in trials if (outcome := by_trial[trial]) and trial not in withheld
        )
        share = sum(earned, Fraction(0)) / len(trials)
        status, problem = _verdict(outcomes, share, _is_forbidden(by_trial))
        if status == "failed" and _only_watched_a_crash(trials, by_trial):
            status, problem = "not_run", NOT_WATCHED
        points = task.points * case.weight / (total_weight or 1)
        results.append(
            CheckResult(
                name=name,
                title=case.title,
                status=status,
                score=points * share,
                max_score=points,
                problem=problem,
                public_score=None if _is_forbidden(by_trial) else _public_score(outcomes),
            )
        )
    return results


def _only_watched_a_crash(trials: list[Trial], by_trial: TrialOutcomes) -> bool:
    """Whether a check that arguments stay unchanged met an error that another check reports already."""
    crashes = {trial: outcome for trial, outcome in by_trial.items() if outcome and outcome.raised}
    is_watched = all(trial in crashes and crashes[trial].calls[-1].request.watch for trial in trials)
    return is_watched and not trials[0].is_open and len(crashes) > len(trials)


def _public_score(outcomes: list[Outcome | None]) -> PublicScore | None:
    """The mean over a check's cases, if each gave one."""
    scores = [outcome.public_score for outcome in outcomes if outcome and outcome.public_score]
    if len(scores) < len(outcomes):
        return None
    return PublicScore(sum(each.value for each in scores) / len(scores), scores[0].lower_is_better)


def does_nothing(by_trial: TrialOutcomes) -> bool:
    """Whether one and the same reply met calls to which the right replies differ."""
    pairs = [
        pair
        for trial, outcome in by_trial.items()
        if outcome
        for pair in zip(outcome.calls, trial.baseline.calls, strict=False)
    ]
    return len({_reply(mine) for mine, _ in pairs}) == 1 and len({_reply(right) for _, right in pairs}) > 1


def _reply(call: Call) -> bytes | None:
    reply = call.reply
    return reply.value if isinstance(reply, Returned) else None


def _withheld(task: Task, by_trial: TrialOutcomes) -> set[Trial]:
    earning = {trial: outcome for trial, outcome in by_trial.items() if outcome and outcome.credit}
    if not earning:
        return set()
    if _is_forbidden(by_trial):
        return set(earning)
    if len(earning) == len(by_trial) and all(outcome.passed for outcome in earning.values()):
        # `np.allclose` and `all` pass on nothing at all, so the checks alone cannot be trusted to refuse it.
        is_empty = all(outcome.is_empty for outcome in earning.values())
        return set(earning) if is_empty and not all(trial.baseline.is_empty for trial in by_trial) else set()
    if task.kind == "cells":  # A question that was left as it was handed out never gets this far.
        return set()
    has_main = any(_is_main(task, trial) for trial in earning)
    return set() if has_main and not does_nothing(by_trial) else set(earning)


def _is_forbidden(by_trial: TrialOutcomes) -> bool:
    return any(
        outcome and outcome.stopped and outcome.stopped.kind == "forbidden" for outcome in by_trial.values()
    )


def _is_main(task: Task, trial: Trial) -> bool:
    return trial.reference is None or not any(
        trial.put_to_local(name, replacing(task, function)).credit for name, function in DO_NOTHINGS.items()
    )


def _verdict(
    outcomes: list[Outcome | None], share: Fraction, is_forbidden: bool
) -> tuple[Literal["passed", "partial", "failed", "withheld", "not_run", "grader_error"], str]:
    ran = [outcome for outcome in outcomes if outcome]
    if any(outcome.grader_error for outcome in ran):
        return (
            "grader_error",
            "This check could not be run. That is not your fault, and staff have been told.",
        )
    if share == 1:
        return "passed", ""
    failure = next((outcome for outcome in ran if not outcome.passed), None)
    if failure:
        return "partial" if share else "failed", failure.problem
    if len(ran) < len(outcomes):
        return "partial" if share else "not_run", NOT_RUN
    return "withheld", FORBIDDEN if is_forbidden else WITHHELD
