"""Names the mistake that a solution behaves like. A wrong name is worse than none."""

from collections.abc import Callable
from typing import Any

from grader.course.decorators import Mistake
from grader.course.topic import Task
from grader.judge.compare import Tolerance, difference
from grader.judge.conversation import Call
from grader.judge.outcome import Outcome
from grader.judge.scoring import does_nothing, replacing
from grader.judge.suite import Suite, TrialOutcomes
from grader.judge.trial import Trial
from grader.sandbox.protocol.messages import Raised, Returned

LEAST_RTOL = 1e-6


def diagnose(suite: Suite, task: Task, by_trial: TrialOutcomes) -> Mistake | None:
    """The one mistake that explains every call observed, scored and open."""
    observed = {trial: outcome for trial, outcome in by_trial.items() if outcome}
    if (
        len(observed) < len(by_trial)
        or any(outcome.stopped for outcome in observed.values())
        or does_nothing(by_trial)
    ):
        return None
    mistakes = [mistake for mistake in suite.mistakes if mistake.task == task.name]
    same = suite.equalities.get(task.name)
    replayed = [
        mistake
        for mistake in mistakes
        if not mistake.when and all(_agrees(task, mistake, same, *seen) for seen in observed.items())
    ]
    failures = [outcome for outcome in observed.values() if not outcome.passed]
    found = replayed or [
        mistake
        for mistake in mistakes
        if mistake.when and all(_shows(mistake, outcome) for outcome in failures)
    ]
    return found[0] if failures and len(found) == 1 else None


def _agrees(
    task: Task, mistake: Mistake, same: Callable[..., Any] | None, trial: Trial, outcome: Outcome
) -> bool:
    """Whether the check has the same conversation with the mistake as it had with the student."""
    if mistake not in outcome.remembered:
        replay = trial.put_to_local(mistake, replacing(task, mistake.function))
        loosest = trial.baseline.comparisons
        tolerance = Tolerance(max(LEAST_RTOL, loosest.rtol), loosest.atol or None)
        outcome.remembered[mistake] = (replay.credit, len(replay.calls)) == (
            outcome.credit,
            len(outcome.calls),
        ) and all(
            _same_reply(
                mine, theirs, same if mine.request.target == task.name else None, tolerance, outcome.passed
            )
            for mine, theirs in zip(outcome.calls, replay.calls, strict=True)
        )
    return bool(outcome.remembered[mistake])


def _same_reply(
    mine: Call, theirs: Call, same: Callable[..., Any] | None, tolerance: Tolerance, passed: bool
) -> bool:
    one, other = mine.reply, theirs.reply
    if isinstance(one, Raised) and isinstance(other, Raised):
        # An error that the check asked for may be worded freely. Any other has many possible causes.
        return one.kind == other.kind and (passed or one.text == other.text)
    if not (isinstance(one, Returned) and isinstance(other, Returned)):
        return False
    if same and mine.request.times is None:
        return _holds(same, mine.value(), theirs.value())
    return difference(mine.value(), theirs.value(), tolerance) is None


def _shows(mistake: Mistake, failure: Outcome) -> bool:
    """Whether some answer in a failed check satisfies the mistake's `when`."""
    assert mistake.when
    for call in failure.calls:
        if call.request.target == mistake.task and isinstance(call.reply, Returned):
            args, kwargs = call.arguments()
            results = call.value() if call.request.times else [call.value()]
            if any(_holds(mistake.when, result, *args, **kwargs) for result in results):
                return True
    return False


def _holds(predicate: Callable[..., Any], /, *args: Any, **kwargs: Any) -> bool:
    try:
        return bool(predicate(*args, **kwargs))
    except Exception:  # The answer is not even of the form that the predicate expects.
        return False
