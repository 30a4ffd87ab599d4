"""An example for a wrong variable: what the student's own code gives on a few rows of its data file."""

import csv
import random
from contextlib import suppress
from dataclasses import replace
from functools import cache
from io import StringIO
from itertools import islice
from pathlib import PurePosixPath
from typing import Any

from msgspec import structs

from grader.course.config import Limits
from grader.course.topic import Task
from grader.feedback.demands import MOST_BYTES, only_answer
from grader.feedback.explaining import safely
from grader.feedback.patterns import pattern
from grader.feedback.structure import leaves, plain
from grader.feedback.variables import is_a_read, wrong_reads
from grader.judge.conversation import Call
from grader.judge.formatting import as_answer
from grader.judge.suite import Suite, TrialOutcomes
from grader.records import Example, PartResult
from grader.sandbox.parent.launcher import Launcher
from grader.sandbox.parent.program import Program
from grader.sandbox.parent.session import Session
from grader.sandbox.parent.supervision import Allowance, Stopped
from grader.submission.selection import reached_by

SAMPLE_SIZES = (4, 10)
ROWS_READ = 2000
MOST_CHARACTERS = 2000
STATEMENT_SECONDS = 0.5  # Code that is slow on a few rows is not waited for.
FEW_VALUES = 12
_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_CHANCE = {"random", "sample", "shuffle", "train_test_split"}  # The student's own run would draw otherwise.

Failed = list[tuple[Task, TrialOutcomes]]


class OtherRows:
    """The reference runs once on each sample, for the whole class. Neither run ever sees a scored input."""

    def __init__(self, suite: Suite, launcher: Launcher, limits: Limits, reference: Program) -> None:
        self._suite, self._launcher, self._reference = suite, launcher, reference
        self._limits = structs.replace(limits, load_seconds=min(limits.load_seconds, STATEMENT_SECONDS))
        self._file_of = cache(self._find_file)
        self._samples = cache(self._find_samples)
        self._right_answers = cache(self._run_reference)

    def illustrate(
        self, program: Program, results: dict[str, PartResult], failed: Failed
    ) -> dict[str, PartResult]:
        """Those of the results that now have an example. `failed` is in the order in which the program runs."""
        # A value that was lent comes from the whole file.
        failed = [
            each
            for each in failed
            if not (results[each[0].name].mistake or results[each[0].name].follow_through)
        ]
        found = safely(lambda: self._examples(program, failed)) if failed else None
        return {
            name: structs.replace(results[name], example=example) for name, example in (found or {}).items()
        }

    def _examples(self, program: Program, failed: Failed) -> dict[str, Example]:
        wanted = [
            (task, file, trial, right)
            for task, by_trial in failed
            if (file := self._file_of(task.name))
            for trial, _, right in wrong_reads(by_trial)[:1]
        ]
        found: dict[str, Example] = {}
        for file in dict.fromkeys(file for _, file, _, _ in wanted):
            for sample in self._samples(file):
                with self._session(program, file, sample) as session:
                    for task, its_file, trial, scored in wanted:
                        if its_file != file or task.name in found:
                            continue
                        right = self._right_answers(file, sample).get(scored.sent)
                        compare = only_answer(trial, trial.baseline.calls.index(scored))
                        mine = right and _read(session, task, scored)
                        if mine and right and compare and (wrong := compare(mine.value(), right.value())):
                            found[task.name] = _example(file, sample, mine, right, str(wrong))
        return found

    def _find_file(self, name: str) -> str:
        """The largest table that the reference's answer comes from. The others stay whole, so that joins work."""
        task, data = self._suite.topic.task(name), self._launcher.data
        statements = self._reference.statements[: _place(self._reference, name)]
        reached = reached_by(task.answer_names if task else (), statements)[1]
        named = {PurePosixPath(text).name for statement in reached for _, text in statement.strings}
        tables = (file for file, path in data.items() if path.name in named and path.suffix in _DELIMITERS)
        return max(tables, key=lambda file: data[file].stat().st_size, default="")

    def _find_samples(self, file: str) -> list[str]:
        path = self._launcher.data[file]
        try:
            with path.open(encoding="utf-8-sig", newline="") as lines:
                head, *rows = filter(
                    None, islice(csv.reader(lines, delimiter=_DELIMITERS[path.suffix]), ROWS_READ)
                )
        except (ValueError, csv.Error):
            return []
        samples = []
        for size in dict.fromkeys(min(size, len(rows) - 1) for size in SAMPLE_SIZES if len(rows) > 2):
            text = StringIO()
            writer = csv.writer(text, delimiter=_DELIMITERS[path.suffix], lineterminator="\n")
            writer.writerows([head, *(rows[at] for at in _chosen(rows, size))])
            samples.append(text.getvalue())
        return [sample for sample in samples if len(sample) <= MOST_CHARACTERS]

    def _run_reference(self, file: str, sample: str) -> dict[bytes, Call]:
        """Those of its answers that may be shown, by request."""
        suite, found = self._suite, {}
        tasks = [
            task for task in suite.topic.tasks if suite.scored[task.name] and self._file_of(task.name) == file
        ]
        with self._session(self._reference, file, sample) as session:
            for task in tasks:
                calls = {
                    call.sent: call for trial in suite.scored[task.name] for call in trial.baseline.calls
                }
                for scored in filter(is_a_read, calls.values()):
                    right = _read(session, task, scored)
                    if right and _may_be_shown(right.value(), scored):
                        found[scored.sent] = right
        return found

    def _session(self, program: Program, file: str, sample: str) -> Session:
        places = {file, str(PurePosixPath(program.folder, file))}
        brought = replace(
            program.copy(), files=program.files | dict.fromkeys(places, sample.encode()), stops=[]
        )
        return Session(self._launcher.without(file), brought, self._limits, is_scored=False)


def _chosen(rows: list[list[str]], size: int) -> list[int]:
    """With a gap and a repeated row if the file has any, since those are what answers overlook."""
    gaps = (at for at, row in enumerate(rows) if not {"", "NA", "NaN"}.isdisjoint(row))
    first: dict[tuple[str, ...], int] = {}
    repeats = (
        [known, at] for at, row in enumerate(rows) if (known := first.setdefault(tuple(row), at)) != at
    )
    telling = [*islice(gaps, 1), *next(repeats, [])][: size - 2]
    others = random.Random(size).sample(range(len(rows)), size)
    return sorted(islice(dict.fromkeys([*telling, *others]), size))


def _place(program: Program, task: str) -> int:
    return program.spans[task].end if task in program.spans else len(program.steps)


def _read(session: Session, task: Task, like: Call) -> Call | None:
    """Nothing unless all the code that leads to the variable ran, as it must when the student tries it."""
    program = session.program
    statements = program.statements[: _place(program, task.name)]
    reached, needed = reached_by([str(like.request.target)], statements)
    if program.stops or any(not _CHANCE.isdisjoint(each.words) for each in needed if not each.is_import):
        return None
    with suppress(Stopped):
        session.go_to(len(statements))
        session.begin(Allowance(STATEMENT_SECONDS, MOST_BYTES))
        call = Call(like.sent, session.ask(like.sent, None))
        failed = (program.statements[step] for step, _ in session.observed.failures if step >= 0)
        is_whole = all(reached.isdisjoint(each.binds | each.alters) for each in failed)
        if is_whole and not program.stops and is_a_read(call):
            return call
    return None


def _may_be_shown(value: Any, scored: Call) -> bool:
    """Whether it is an ordinary answer that does not give the scored one away. A few rows of a long one do not."""
    mine = _singles(value)
    if len(scored.received) > MOST_BYTES:
        return any(single != "nan" for single in mine)
    secret = _singles(scored.value())
    is_apart = mine != secret and (len(secret) > FEW_VALUES or set(mine).isdisjoint(secret))
    return is_apart and any(single != "nan" for single in mine)


def _singles(value: Any) -> list[Any]:
    return [plain(single) for _, single in leaves(value)]


def _example(file: str, sample: str, mine: Call, right: Call, difference: str) -> Example:
    rows = "".join(f"#   {line}\n" for line in sample.splitlines())
    found = pattern([(mine.value(), right.value())])
    digits = 12 if as_answer(mine.value()) == as_answer(right.value()) else 6
    return Example(
        call=f"# Run your code on a copy of {file} that holds only these lines:\n{rows}{mine.request.target}",
        got=as_answer(mine.value(), digits),
        expected=as_answer(right.value(), digits),
        explanation=f"{difference} {found.text}" if found else difference,
    )
