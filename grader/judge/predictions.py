"""Lines up a student's predictions with labels that stay in the judge, and turns a score into credit."""

import re
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np

from grader.errors import GraderError
from grader.intake.tables import Row, parse_rows, squash, tidy
from grader.judge.conversation import Conversation
from grader.judge.formatting import is_pandas
from grader.judge.probing import fail, written

_DATE = re.compile(r"(\d{4}-\d\d)(?:(-\d\d)(?:[ T]00:00:00(?:\.0+)?)?)?")  # A month, a day, or its midnight.
_MISSING = ("", "nan", "na", "n/a", "null", "none", "<na>", "#n/a")
_TRUTHS = {"true": 1.0, "false": 0.0}
_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_DECIMAL_COMMA = re.compile(r"[+-]?\d*,\d+([eE][+-]?\d+)?")


def at_least(score: float, thresholds: Mapping[float, float]) -> float:
    """The credit of the best threshold that a score reaches: `at_least(accuracy, {0.8: 0.5, 0.9: 1})`."""
    # A mean of 0.9 may come out as 0.8999999999999999.
    reached = [share for least, share in thresholds.items() if score >= least - 1e-12 * abs(least)]
    if not reached:
        fail("The score reaches none of the thresholds.", f"it is {abs(score):.6g} in size.")
    return max(reached)


def at_most(error: float, thresholds: Mapping[float, float]) -> float:
    """The same where lower is better: `at_most(rmse, {12: 0.5, 10: 1})`."""
    return at_least(-error, {-most: share for most, share in thresholds.items()})


def predictions_of(student: Conversation, source: Any, labels: Any) -> np.ndarray:
    """One for each label, in their order. `source` is a file's name, or what a model has predicted."""
    truth = np.asarray(labels)
    if truth.ndim != 1 or not len(truth):
        raise GraderError("predictions needs the labels as one column.")
    wants_numbers = truth.dtype.kind in "biuf"
    if isinstance(source, str | PurePath):
        return _File(str(source), written(student, str(source)), labels, wants_numbers).predictions()
    values = np.asarray(source)
    if values.shape not in ((len(truth),), (len(truth), 1)):
        fail(
            "There must be one prediction for each row.", f"got shape {values.shape}, for {len(truth)} rows."
        )
    if not wants_numbers:
        return values.ravel().astype(str).astype(object)
    try:
        numbers = values.ravel().astype(float)
    except (ValueError, TypeError):
        fail("The predictions must be numbers.")
    if not np.isfinite(numbers).all():
        fail("Some predictions are missing or infinite.")
    return numbers


class _Column(NamedTuple):
    position: int
    name: str
    keys: list[str]

    @property
    def has_heading(self) -> bool:
        return bool(self.name) and not self.name.startswith("unnamed")

    @property
    def could_be_ids(self) -> bool:
        return len(set(self.keys)) == len(self.keys) and not any("." in key for key in self.keys)


def _counts_up(keys: list[str]) -> bool:
    """As the numbers of rows do, from 0 or from 1."""
    return any(all(key == str(number) for number, key in enumerate(keys, start)) for start in (0, 1))


class _File:
    """The labels' values play no part in choosing a column, so a file cannot offer several to pick from."""

    def __init__(self, name: str, content: bytes, labels: Any, wants_numbers: bool) -> None:
        self._name, self._wants_numbers, self._count = name, wants_numbers, len(labels)
        is_series = is_pandas(labels, "Series")
        index = labels.index if is_series else range(len(labels))
        self._ids = [_key(str(item)) for item in index]
        self._id_name = squash(str(getattr(index, "name", None) or "id"))
        self._label_name = squash(str(labels.name)) if is_series and labels.name is not None else "prediction"
        self._classes = set() if wants_numbers else {tidy(str(label)) for label in labels}
        if len(set(self._ids)) < len(self._ids):
            raise GraderError("the labels given to predictions must have an index without repeats.")
        try:
            self._rows = parse_rows(name, content, {self._id_name, self._label_name})[0]
        except GraderError as error:
            fail(f"{name} cannot be read as a table. Save it as CSV.", str(error))

    def predictions(self) -> np.ndarray:
        header, body = self._split()
        if len(body) != self._count:
            detail = f"it has {len(body)}, and {self._count} are expected."
            fail(f"{self._name} has too {'few' if len(body) < self._count else 'many'} predictions.", detail)
        columns = (
            _Column(at, squash(header.get(at)) if header else "", [_key(row.get(at)) for row in body])
            for at in range(max(len(row.cells) for row in body))
        )
        ids, values = self._choose([column for column in columns if any(column.keys)])
        if ids:
            rows = dict(zip(ids.keys, body, strict=True))
            body = [rows[key] for key in self._ids]
        return self._values(body, values.position)

    def _choose(self, columns: list[_Column]) -> tuple[_Column | None, _Column]:
        """The column of ids, if there is one, and that of the predictions."""
        if len(columns) == 1 and columns[0].name != self._id_name:
            return None, columns[0]
        known = set(self._ids)
        with_ids = [each for each in columns if set(each.keys) == known and each.name != self._label_name]
        for each in columns:
            is_ours = each in with_ids or (_counts_up(each.keys) and _counts_up(self._ids))
            if each.name == self._id_name and not is_ours:
                fail(f"The ids in {self._name} are not those of the rows to predict, each once.")
        # pandas' own index may count from 0 beside ids that do too, in another order.
        ids = max(
            with_ids,
            key=lambda each: (each.name == self._id_name, each.has_heading, not _counts_up(each.keys)),
            default=None,
        )
        rest = [each for each in columns if each not in with_ids and not _counts_up(each.keys)]
        left = [each for each in rest if each.name == self._label_name] or rest
        if not left:
            fail(f"The predictions are missing in {self._name}.")
        if ids and len(left) > 1:  # An index that was shuffled with the rows has no heading.
            left = [each for each in left if each.has_heading]
        # Ids that are not ours say that the rows may be others, or in another order.
        if not ids and len(rest) > 1 and any(each.could_be_ids for each in rest if [each] != left):
            fail(f"The ids in {self._name} are not those of the rows to predict, each once.")
        if len(left) != 1:
            fail(f"It is not clear what the columns of {self._name} hold. Keep the ids and the predictions.")
        return ids, left[0]

    def _split(self) -> tuple[Row | None, list[Row]]:
        """The headings, if there are any, and the rows of predictions."""
        rows = [row for row in self._rows if not row.get(0).startswith("#") or row.get(0) == "#N/A"]
        known = (self._id_name, self._label_name)
        for at, row in enumerate(rows[:30]):
            if any(squash(cell) in known and tidy(cell) not in self._classes for cell in row.cells):
                return row, [other for other in rows[at + 1 :] if other.cells != row.cells]
        if not rows:
            return None, []
        cells = [tidy(cell) for cell in rows[0].cells]
        # Unless told otherwise, pandas heads its columns with their numbers, and its index with nothing.
        is_numbered = cells in ([*map(str, range(len(cells)))], ["", *map(str, range(len(cells) - 1))])
        is_surplus = len(rows) == self._count + 1
        if self._wants_numbers:
            is_worded = all(self._number(cell) is None and _key(cell) not in self._ids for cell in cells)
            is_worded = is_worded and any(cell.casefold() not in _MISSING for cell in cells)
        else:
            is_worded = is_surplus and self._classes.isdisjoint(cells)
        is_header = is_worded or not cells[0] or (is_numbered and (is_surplus or self._is_float(rows[1:])))
        return (rows[0], rows[1:]) if is_header else (None, rows)

    def _is_float(self, rows: list[Row]) -> bool:
        """Above numbers that all have a decimal point, a bare 0 is a heading."""
        return bool(rows) and all("." in row.get(len(row.cells) - 1) for row in rows)

    def _values(self, body: list[Row], column: int) -> np.ndarray:
        values: list[Any] = []
        texts = [row.get(column) for row in body]
        with_commas = [text for text in texts if "," in text]
        if self._wants_numbers and with_commas and all(map(_AMBIGUOUS.fullmatch, with_commas)):
            fail(f"In {self._name}, a comma may mark decimals or thousands. Write numbers as 1234.5.")
        for row, text in zip(body, texts, strict=True):
            value = self._number(text) if self._wants_numbers else text
            where = f"line {row.line} has {text[:50]!r}."
            if text.casefold() in _MISSING and text not in self._classes:
                fail(f"A prediction is missing in {self._name}.", where)
            if value is None or (self._wants_numbers and not np.isfinite(value)):
                fail(f"A prediction in {self._name} is not a number.", where)
            values.append(value)
        return np.array(values, float if self._wants_numbers else object)

    @staticmethod
    def _number(text: str) -> float | None:
        text = text.replace("−", "-")
        try:
            return float(text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text)
        except ValueError:
            return _TRUTHS.get(text.casefold())


def _key(text: str) -> str:
    """An id is the same however it is written: 7, 7.0, 007, or 7.0e+00 from `np.savetxt`. So is a date."""
    if date := _DATE.fullmatch(text.strip()):
        return date[1] + (date[2] or "-01")
    try:
        return str(int(text))
    except ValueError:
        pass
    try:
        return str(int(number)) if (number := float(text)).is_integer() else text
    except ValueError:
        return tidy(text)
