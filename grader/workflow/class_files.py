"""The files about the whole class, gathered one student at a time so that little is left to do at the end."""

from pathlib import Path
from shutil import copyfileobj
from typing import IO

from msgspec.structs import asdict

from grader.files import replacing
from grader.gradebook.ledger import Ledger
from grader.gradebook.standing import Standing, shown_to_student
from grader.insight.overview import Overview
from grader.records import documented_fields, to_json
from grader.report.class_page import prepare_class_page, write_class_page

FINGERPRINTS_PER_TRANSACTION = 64


class ClassFiles:
    def __init__(self, ledger: Ledger, lines: IO[bytes]) -> None:
        """`lines` is an empty scratch file. With no name, it leaves nothing behind if the run is killed."""
        self._ledger = ledger
        self._lines = lines
        self._new_fingerprints: dict[int, bytes] = {}
        self.overview = Overview(ledger.course, ledger.assignment, ledger.files, ledger.teams())
        prepare_class_page(self.overview)

    def add(self, standing: Standing, *, reveal: bool) -> None:
        result = self._ledger.result(standing)
        stored = self._ledger.book.fingerprint(standing.attempt)
        fingerprint = self.overview.add(standing, result, stored)
        if standing.attempt is not None and result.files and fingerprint != stored:
            self._new_fingerprints[standing.attempt] = fingerprint
            if len(self._new_fingerprints) == FINGERPRINTS_PER_TRANSACTION:
                self.store_fingerprints()
        after_policy = asdict(standing.exported())
        for staff_only in ("attention", "remarks", "settled"):
            del after_policy[staff_only]
        shown = shown_to_student(result, reveal=reveal)
        line = {**documented_fields(shown), "problem": result.problem, "standing": after_policy}
        self._lines.write(to_json(line) + b"\n")

    def store_fingerprints(self) -> None:
        self._ledger.book.store_fingerprints(self._new_fingerprints)
        self._new_fingerprints.clear()

    def write_results(self, path: Path) -> None:
        self._lines.seek(0)
        with replacing(path) as partial, partial.open("wb") as file:
            copyfileobj(self._lines, file)

    def write_page(self, path: Path) -> None:
        ledger = self._ledger
        write_class_page(
            path,
            self.overview,
            unmatched=[str(each) for each in ledger.unmatched],
            notices=ledger.notices(),
            out=ledger.book.folder.resolve(),
        )
