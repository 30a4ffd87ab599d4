"""Looks for a call that fails and may be shown: an open draw, a docstring's example, or a varied input."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from grader.course.topic import Task
from grader.feedback.demands import minds_values
from grader.feedback.examples import is_short
from grader.feedback.varied_trials import Family, VariedTrial, families
from grader.judge.conversation import Target
from grader.judge.outcome import Outcome
from grader.judge.suite import Suite, TrialOutcomes
from grader.judge.trial import Trial
from grader.sandbox.parent.session import Session
from grader.submission.selection import reached_by

MORE_DRAWS = 4  # Times as many as at first, for a mistake that shows only now and then.
FAILURES_WANTED = 4  # The first is shown. The others are evidence for a pattern.
MOST_AFTER_A_FAILURE = 20
MOST_FRESH_STARTS = 8
SEARCH_SECONDS = 2.0  # Of the student's code. Only very slow code meets this before the calls run out.

Failure = tuple[Trial, Outcome]


def failures_in(by_trial: TrialOutcomes) -> list[Failure]:
    return [(trial, outcome) for trial, outcome in by_trial.items() if outcome and not outcome.passed]


def find_example(
    suite: Suite, task: Task, by_trial: TrialOutcomes, target: Target
) -> tuple[list[Failure], TrialOutcomes]:
    """Open failures, of which the first is to be shown. Also gives what it observed of the author's own checks."""
    if suite.reference is None:
        return failures_in(by_trial), {}
    found, observed = on_open_draws(suite, task, by_trial, target)
    if found and _may_remember(task, target):
        found = _as_pasted(found[0][0], target)
    if found and is_short(*found[0]):
        return found, observed
    varied = _varied(suite, task, by_trial, target)
    return varied if varied and is_short(*varied[0]) else found, observed


def on_open_draws(
    suite: Suite, task: Task, by_trial: TrialOutcomes, target: Target
) -> tuple[list[Failure], TrialOutcomes]:
    """Runs the failed checks on open draws until one fails again with a short call."""
    observed: TrialOutcomes = {}
    found: list[Failure] = []
    retried = [trial for trial, outcome in failures_in(by_trial) if not outcome.stopped]
    first = list(_draws(suite, task, retried))
    for number, draws in enumerate(chain(first, _more_draws(suite, retried))):
        if found and number >= len(first):  # More draws would be no shorter.
            break
        tried: TrialOutcomes = {}
        for trial in draws:
            tried[trial] = outcome = trial.put_to(target)
            if outcome.stopped:
                return found, observed
        observed |= tried
        failures = failures_in(tried)
        if failures and is_short(*failures[0]):
            return failures, observed
        found = found or failures
    return found, observed


def _draws(suite: Suite, task: Task, retried: list[Trial]) -> Iterator[Iterator[Trial]]:
    yield from map(suite.showable_draws, retried)
    if retried and task.name in suite.examples and not suite.examples[task.name].fault:
        yield iter([suite.examples[task.name]])


def _more_draws(suite: Suite, retried: list[Trial]) -> Iterator[Iterator[Trial]]:
    for trial in retried[:MORE_DRAWS] if not suite.topic.is_notebook else ():
        if trial.has_drawn and any(suite.showable_draws(trial)):
            # Open draws are seeded by their case's id.
            cases = (replace(trial.case, id=f"{trial.case.id} {number}") for number in range(MORE_DRAWS))
            more = trial.baseline.remembered.setdefault("more", [replace(trial, case=case) for case in cases])
            yield chain.from_iterable(map(suite.showable_draws, more))


def _varied(suite: Suite, task: Task, by_trial: TrialOutcomes, target: Target) -> list[Failure]:
    failed = {
        trial: outcome
        for trial, outcome in failures_in(by_trial)
        if not outcome.stopped or outcome.stopped.kind in ("time", "crash")
    }
    # The student has a public check already, and running a notebook again is slow.
    if not failed or any(trial.case.is_public for trial in failed):
        return []
    try:
        for family in families(suite, task):
            if _is_at_fault(family, by_trial) and (found := _search(task, family, target)):
                return found
    except Exception:  # The points are settled by now, and stay so without an example.
        pass
    return []


def _is_at_fault(family: Family, by_trial: TrialOutcomes) -> bool:
    """Whether a failed check made such a call, and no check has passed an answer that would be called wrong."""
    is_involved = False
    for source in family.sources:
        if not (outcome := by_trial.get(source.trial)):
            continue
        if not outcome.passed:
            is_reached = len(outcome.calls) > source.at
            # Where several answers are right, only an error can be shown.
            is_involved |= bool(
                outcome.stopped or (is_reached and (outcome.raised or family.demand or family.watches))
            )
        elif family.demand and len(outcome.calls) > source.at:
            mine, right = outcome.calls[source.at], source.call
            is_other = mine.sent == right.sent and family.demand.unmet(mine.value(), right.value())
            if is_other and minds_values(source.trial, source.at):
                return False
    return is_involved


def _search(task: Task, family: Family, target: Target) -> list[Failure]:
    found: list[Failure] = []
    earlier: list[VariedTrial] = []
    seconds, since_first, may_remember = 0.0, 0, _may_remember(task, target)
    for trial in family.trials():
        outcome = trial.put_to(target, hurried=True)
        if outcome.stopped:
            return found or [(trial, outcome)] * (outcome.stopped.kind in ("time", "crash"))
        seconds += target.child.cpu_used if isinstance(target, Session) and target.child else 0.0
        if not (outcome.passed or outcome.grader_error):
            if may_remember:
                pairs = (family.after(each, trial) for each in [trial, *earlier[::-1]][:MOST_FRESH_STARTS])
                return next(filter(None, (_afresh(each, target) for each in chain([trial], pairs))), [])
            found.append((trial, outcome))
        earlier.append(trial)
        since_first += bool(found)
        if len(found) == FAILURES_WANTED or since_first > MOST_AFTER_A_FAILURE or seconds > SEARCH_SECONDS:
            break
    return found


def _may_remember(task: Task, target: Target) -> bool:
    """Whether an answer may depend on earlier calls. In a notebook, each check's effects are undone."""
    if not isinstance(target, Session) or target.program.topic.is_notebook:
        return False
    reached = reached_by([task.name], target.program.statements)[1]
    return any(each.alters or not each.is_stateless for each in reached)


def _afresh(trial: Trial, target: Target) -> list[Failure]:
    """The calls as the student will make them: just after running the file."""
    if isinstance(target, Session) and target.child:
        target.child.end()
    outcome = trial.put_to(target, hurried=True)
    return (
        [] if outcome.passed or outcome.grader_error or outcome.stopped or trial.fault else [(trial, outcome)]
    )


def _as_pasted(trial: Trial, target: Target) -> list[Failure]:
    """Any of the check's earlier calls may have a part in the wrong answer, so all are shown."""
    return _afresh(
        trial.baseline.remembered.setdefault("whole", replace(trial, shows_every_call=True)), target
    )
