"""An assignment's folder under `--out`: grades, results, the class page and each student's pages."""

import os
from contextlib import ExitStack
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Self

from grader.files import BUNDLE, safe_name, write_file
from grader.gradebook.ledger import Ledger
from grader.gradebook.standing import Standing
from grader.records import pack
from grader.workflow.grade_changes import announce
from grader.workflow.manifest import (
    MANIFEST_FILE,
    EntryReader,
    Manifest,
    StudentOutputs,
    WrittenFile,
    entry_list,
)

if TYPE_CHECKING:
    from grader.workflow.class_files import ClassFiles

STAMP_BYTES = 12


class Outputs:
    """Takes in the class by id. Writes each file whole, and only if what goes into it has changed."""

    def __init__(
        self,
        ledger: Ledger,
        folder: Path,
        before: Manifest,
        *,
        reveal: bool,
        conditions: dict[str, str],
        has_news: bool,
    ) -> None:
        """`has_news` says that the class's files will probably change. They are then gathered on the way."""
        self._ledger = ledger
        self._folder = folder
        self._before = before
        self._reveal = reveal
        self._now = datetime.now(UTC)
        self._conditions = conditions
        self._earlier_entries = EntryReader(before)
        self._earlier_files = dict(before.files)  # Those that have not come up yet.
        self._entries = entry_list()
        if reveal:
            ledger.book.note_shown(ledger.assignment.name)
        course = ledger.course
        templates = [
            (str(path), path.stat().st_mtime_ns)  # Upgrading the grader moves these too.
            for root in (BUNDLE, course.root)
            for path in sorted((root / "templates").rglob("*.*"))
        ]
        self._shared = pack([conditions, course.config.title, ledger.assignment, templates])
        self._class_digest = sha256(self._shared)
        self._resources = ExitStack()
        _remove_partial_files(folder)
        self._gathered = self._class_files() if has_news else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._resources.close()

    def add(self, standing: Standing) -> None:
        """Writes a student's pages. Called as results come in, it leaves little to do after the last."""
        if earlier := self._earlier_entries.take(standing.student):
            self._earlier_files |= earlier.files
        counted = self._ledger.counted(standing)
        result_digest = counted.outcome.digest if counted and counted.outcome else ""
        reveal = self._reveals_to(standing.student)
        stamp = _stamp(self._shared, pack([standing, result_digest, reveal]))
        name = f"{safe_name(standing.student)}.html"
        report, staff_page = f"reports/{name}", f"staff/{name}"
        kept = self._kept(report, stamp)
        files = {report: kept or self._report(report, stamp, standing, reveal=reveal)}
        if has_staff_page(standing):
            files[staff_page] = self._kept(staff_page, stamp) or self._report(
                staff_page, stamp, standing, for_staff=True
            )
        elif not kept or staff_page in self._earlier_files:
            (self._folder / staff_page).unlink(missing_ok=True)
        self._entries.append(StudentOutputs(standing.student, announce(standing), files))
        self._class_digest.update(stamp)
        if self._gathered:
            self._gathered.add(standing, reveal=reveal)

    def finish(self) -> None:
        """Writes the class's files, and removes what no longer applies."""
        ledger = self._ledger
        grades_stamp = self._class_digest.digest()[:STAMP_BYTES]
        stamp = _stamp(grades_stamp, pack([ledger.unmatched, ledger.notices()]))
        files = {}
        for name, made_from, write in (
            ("grades.csv", grades_stamp, self._write_grades),
            ("results.jsonl", stamp, lambda path: self._whole_class().write_results(path)),
            ("index.html", stamp, lambda path: self._whole_class().write_page(path)),
        ):
            if not (written := self._kept(name, made_from)):
                write(self._folder / name)
            files[name] = written or self._written(name, made_from)
        if self._gathered:
            self._gathered.store_fingerprints()

        for entry in self._earlier_entries.untaken():
            self._earlier_files |= entry.files
        for name in self._earlier_files:
            (self._folder / name).unlink(missing_ok=True)
        after = Manifest(
            reveal=self._reveal, conditions=self._conditions, files=files, entries=self._entries.pages()
        )
        if after != self._before:
            write_file(self._folder / MANIFEST_FILE, pack(after))

    def _reveals_to(self, student: str) -> bool:
        return self._reveal and not self._ledger.policy(student).in_extension(self._now)

    def _kept(self, name: str, stamp: bytes) -> WrittenFile | None:
        """None unless the file is as the last run left it, and was made from the same things."""
        earlier = self._earlier_files.pop(name, None)
        try:
            return (
                earlier
                if earlier and earlier.stamp == stamp and self._written(name, stamp) == earlier
                else None
            )
        except FileNotFoundError:
            return None

    def _written(self, name: str, stamp: bytes) -> WrittenFile:
        status = (self._folder / name).stat()
        return WrittenFile(stamp, status.st_mtime_ns, status.st_size)

    def _report(self, name: str, stamp: bytes, standing: Standing, **audience: bool) -> WrittenFile:
        from grader.report.student import render_report

        ledger = self._ledger
        page = render_report(
            ledger.course, ledger.assignment, ledger.result(standing), standing=standing, **audience
        )
        write_file(self._folder / name, page)
        return self._written(name, stamp)

    def _write_grades(self, path: Path) -> None:
        from grader.export.grades_table import write_csv

        if self._gathered:
            write_csv(path, (row.standing for row in self._gathered.overview.rows))
        else:
            write_csv(path, self._ledger.standings())

    def _class_files(self) -> "ClassFiles":
        from tempfile import TemporaryFile

        from grader.workflow.class_files import ClassFiles

        return ClassFiles(self._ledger, self._resources.enter_context(TemporaryFile(dir=self._folder)))

    def _whole_class(self) -> "ClassFiles":
        if self._gathered is None:
            self._gathered = self._class_files()
            for standing in self._ledger.standings():
                self._gathered.add(standing, reveal=self._reveals_to(standing.student))
        return self._gathered


def has_staff_page(standing: Standing) -> bool:
    """Whether the checks found fault, so that there are scored inputs for staff to see."""
    if standing.raw_score is None:
        return standing.status == "grader_error" or bool(standing.part_scores)
    return standing.raw_score < standing.max_score


def _stamp(*ingredients: bytes) -> bytes:
    return sha256(b"".join(ingredients)).digest()[:STAMP_BYTES]


def _remove_partial_files(folder: Path) -> None:
    """A killed run may have left some."""
    for parent, _, names in os.walk(folder):
        for name in names:
            if name.startswith(".") and name.endswith(".partial"):
                Path(parent, name).unlink(missing_ok=True)
