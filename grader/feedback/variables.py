"""Says how a variable is wrong. Its value is the scored answer, so nothing here quotes it, nor the student's."""

import ast
import re
from typing import Any

import numpy as np

from grader.course.topic import Task
from grader.feedback.demands import only_answer, tree_of
from grader.feedback.examples import culprit
from grader.feedback.finding import failures_in
from grader.feedback.patterns import pattern
from grader.feedback.structure import is_number, leaves
from grader.files import printable
from grader.judge.compare import Tolerance, difference, numbers_of
from grader.judge.conversation import Call, Opaque
from grader.judge.formatting import as_code, is_pandas, kind_of
from grader.judge.outcome import Outcome
from grader.judge.suite import TrialOutcomes
from grader.judge.trial import Trial
from grader.sandbox.parent.program import Program
from grader.sandbox.protocol.messages import Returned
from grader.submission.statements import Statement

MOST_COLUMNS = 8
MOST_BYTES = 100_000  # No pattern is sought in a larger answer.


def is_a_read(call: Call) -> bool:
    """Whether it asked for a variable, and got data."""
    request = call.request
    is_plain = request.action == "read" and isinstance(request.target, str) and not request.attribute
    return is_plain and isinstance(call.reply, Returned) and not isinstance(call.value(), Opaque)


def wrong_reads(by_trial: TrialOutcomes) -> list[tuple[Trial, Call, Call]]:
    """Each variable that is not the one value which a failed check accepts, with the reference's."""
    found = []
    for trial, outcome in failures_in(by_trial):
        if "wrong reads" not in outcome.remembered:
            outcome.remembered["wrong reads"] = _wrong_read(trial, outcome)
        found += [(trial, mine, right) for mine, right in outcome.remembered["wrong reads"]]
    return found


def _wrong_read(trial: Trial, outcome: Outcome) -> list[tuple[Call, Call]]:
    mine, right = culprit(trial, outcome)
    if not (mine and right and is_a_read(mine) and is_a_read(right)):
        return []
    compare = only_answer(trial, trial.baseline.calls.index(right))
    return [(mine, right)] if compare and compare(mine.value(), right.value()) else []


def about_the_value(task: Task, by_trial: TrialOutcomes) -> str:
    """The author's messages, and what differs."""
    told = [
        _authors_message(trial, outcome)
        for trial, outcome in failures_in(by_trial)
        if outcome.calls and not any(call.request.arguments for call in outcome.calls)
    ]
    for _, mine, right in wrong_reads(by_trial)[:1]:
        text = _what_differs(
            mine.value(), right.value(), is_small=len(mine.received + right.received) < MOST_BYTES
        )
        is_one_of_several = len(task.answer_names) > 1
        told.append(f"In `{mine.request.target}`: {text}" if text and is_one_of_several else text)
    return " ".join(dict.fromkeys(filter(None, told)))


def about_its_statements(task: Task, program: Program) -> str:
    """Why a script's variable may not hold the value that the student expects: only the last one counts."""
    if task.kind != "variable":
        return ""
    for step, stop in program.stops:
        if task.name in (statement := program.statements[step]).binds | statement.alters:
            place = program.source.place(statement.line)
            return (
                f"`{task.name}` lacks the work of the statement at {place}, which was left out. {stop.text}"
            )
    setters = [each for each in program.statements if task.name in each.binds and not each.is_stub]
    if len(setters) < 2 or _builds_up(task.name, setters[-1]):
        return ""
    first, last = (program.source.place(each.line) for each in (setters[-2], setters[-1]))
    return (
        f"`{task.name}` is set at {first} and again at {last}. Only its last value is graded, "
        "so if the earlier one is your answer, use another name further down."
    )


def _builds_up(name: str, statement: Statement) -> bool:
    """Whether it is a loop that goes on from the earlier value, which is no second use of the name."""
    match statement.node:
        case ast.For(target=ast.Name(counter)) if counter == name:
            return False
        case ast.For() | ast.While():
            return name in statement.reads
    return False


def _what_differs(got: Any, expected: Any, *, is_small: bool) -> str:
    if is_pandas(got, "DataFrame") and is_pandas(expected, "DataFrame"):
        if missing := [name for name in expected.columns if name not in got.columns]:
            return f"These columns are missing: {as_code(missing[:MOST_COLUMNS])}."
        if len(got.columns) > len(expected.columns):
            return f"The only columns should be {as_code(list(expected.columns[: 3 * MOST_COLUMNS]))}."
    found = pattern([(got, expected)]) if is_small else None
    if found and not found.quotes:
        return found.text
    if is_number(got) and is_number(expected):
        return _nearness(got, expected)
    is_alike = kind_of(got) == kind_of(expected) or not (
        numbers_of(got) is None or numbers_of(expected) is None
    )
    if not is_alike or not all(hasattr(each, "__len__") and np.iterable(each) for each in (got, expected)):
        return ""
    # The right number of rows is often the answer to another question.
    if len(got) != len(expected) and not isinstance(expected, str):
        what = "rows" if is_pandas(expected, "DataFrame", "Series") else "items"
        return f"The answer has too {'many' if len(got) > len(expected) else 'few'} {what}."
    if found:
        return "Every value is off in the same way: by one factor or one amount, or a little."
    return _wrong_columns(got, expected) if is_pandas(expected, "DataFrame") else ""


def _wrong_columns(got: Any, expected: Any) -> str:
    if not (is_pandas(got, "DataFrame") and got.index.equals(expected.index)):
        return ""
    wrong = [name for name in expected.columns if difference(got[name], expected[name], Tolerance(1e-6))]
    is_some = 0 < len(wrong) < min(len(expected.columns), MOST_COLUMNS)
    return f"Only these columns differ: {as_code(wrong)}." if is_some else ""


def _nearness(got: float, expected: float) -> str:
    """It goes by the leading digits alone, so that no series of attempts can find the rest."""
    if np.isnan(got):
        return "The answer is NaN. A missing value, 0 / 0 or labels that do not line up can each cause that."
    if not (got and expected and np.isfinite(got) and np.isfinite(expected)):
        return ""
    if expected % 1 and f"{got:.2g}" == f"{expected:.2g}":
        return "The answer is near: it agrees to two digits, which is not enough."
    powers = np.floor(np.log10(abs(got))) - np.floor(np.log10(abs(expected)))
    return (
        f"The answer is over ten times too {'large' if powers > 0 else 'small'}." if abs(powers) > 1 else ""
    )


def _authors_message(trial: Trial, outcome: Outcome) -> str:
    """As it stands in the file: what an f-string would fill in is left out. One that holds the answer is withheld."""
    asserts = (node for node in ast.walk(tree_of(outcome.check_file)) if isinstance(node, ast.Assert))
    failed = (node for node in asserts if node.lineno <= outcome.check_line_number <= (node.end_lineno or 0))
    message = next((node.msg for node in failed), None)
    if not outcome.message or outcome.is_unusable or not isinstance(message, ast.Constant | ast.JoinedStr):
        return ""
    pieces = message.values if isinstance(message, ast.JoinedStr) else [message]
    text = "".join(str(each.value) if isinstance(each, ast.Constant) else "…" for each in pieces).strip()
    answers = (call.value() for call in trial.baseline.calls if len(call.received) < MOST_BYTES)
    if len(re.findall(r"[^\W\d]{2,}", text)) < 3 or any(_gives_away(text, answer) for answer in answers):
        return ""
    return printable(text if text.endswith((".", "?", "!")) else f"{text}.", 600)


def _gives_away(text: str, answer: Any) -> bool:
    """Whether a message names the answer or, of a short list, any item. A number may be rounded there."""
    singles = [value for _, value in leaves(answer)]
    numbers = re.findall(r"\d+(?:\.\d+)?", re.sub(r"(?<=\d),(?=\d{3})", "", text))
    for value in singles if len(singles) <= MOST_COLUMNS else ():
        if isinstance(value, str | bool | np.bool_):
            if re.search(rf"(?<!\w){re.escape(str(value))}(?!\w)", text, re.IGNORECASE):
                return True
        elif is_number(value):
            # A bound such as "between 0 and 1" is no rounding of 0.37.
            for number in numbers:
                is_rounding = abs(float(number)) > 1 or "." in number
                slack = 10.0 ** -len(number.partition(".")[2]) * is_rounding
                if any(abs(abs(value) * scale - float(number)) <= slack for scale in (1, 100)):
                    return True
    return False
