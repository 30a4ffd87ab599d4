"""What a student is told about a notebook's question, beyond what any task's failure gets."""

import re

from msgspec.structs import replace

from grader.course.topic import Task
from grader.feedback import behaviour
from grader.files import printable
from grader.judge.formatting import as_answer
from grader.judge.suite import TrialOutcomes
from grader.records import Example, PartResult
from grader.sandbox.parent.program import Program
from grader.sandbox.parent.session import Observed
from grader.submission.selection import reached_by


def with_cause(result: PartResult, task: Task, program: Program, observed: Observed) -> PartResult:
    """Points at a statement of the answer that did not run or was left blank; or else at the last that set it."""
    start, end = program.spans[task.name]
    statements, steps = program.statements[:end], program.steps
    reached = reached_by(task.answer_names, statements)[0]
    last_set = {name: step for step, statement in enumerate(statements) for name in statement.binds}

    def matters(step: int) -> bool:
        """Above the question, only a name that was never set again shows that a failure reaches it."""
        if not 0 <= step < end:
            return False
        statement = statements[step]
        if step >= start:
            return not reached.isdisjoint(statement.binds | statement.alters)
        return any(last_set[name] == step for name in statement.binds & reached) and not statement.is_import

    causes = [
        (step, each.line, f"This is not valid Python ({each.error}).")
        for step, each in enumerate(statements)
        if each.error
    ]
    causes += [(step, stop.top_line or steps[step].line, stop.text) for step, stop in program.stops]
    for step, failure in observed.showable_failures:
        error = printable(f"{failure.kind}: {failure.text}".removesuffix(": "), 300)
        causes.append((step, failure.line or steps[max(step, 0)].line, f"This line raised {error}"))
    causes += [
        (step, each.line, f"{' and '.join(sorted(each.binds))} is not filled in yet.")
        for step, each in enumerate(statements)
        if each.is_stub and steps[step].code and any(last_set[name] == step for name in each.binds)
    ]
    if found := min((cause for cause in causes if matters(cause[0])), default=None):
        place = program.source.place(found[1])
        return replace(
            result,
            feedback=result.feedback if result.mistake else found[2],
            place=place,
            behaviour=behaviour.of_error(found[2], place),
        )
    setters = [
        each.line
        for each in statements
        if not (each.is_import or task.answer_names.isdisjoint(each.binds | each.alters))
    ]
    return replace(result, place=result.place or program.source.place(setters[-1] if setters else None))


def public_example(by_trial: TrialOutcomes, *, shows_values: bool) -> Example | None:
    """A failed check that the handout has too, with the student's own value. The reference's is never shown."""
    for trial, outcome in by_trial.items():
        if (
            trial.case.is_public
            and outcome
            and not (outcome.passed or outcome.stopped)
            and outcome.check_line
        ):
            got, explanation = "", outcome.problem
            if shows_values and outcome.calls:
                got = (
                    ""
                    if outcome.raised or str(outcome.calls[-1].request.target).startswith("<")
                    else as_answer(outcome.calls[-1].value())
                )
                told = (outcome.raised and outcome.raised.text, outcome.message, outcome.difference)
                explanation = " ".join(str(part) for part in told if part) or explanation
            check = re.sub(r"(?<![\w.])student\.", "", outcome.check_line.partition(": ")[2])
            return Example(call=check, got=got, expected="", explanation=printable(explanation, 600))
    return None
