"""An assignment's folder under `--out`: grades, results, the class page and each student's pages."""

from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

from msgspec.structs import asdict

from grader.files import BUNDLE, replacing, safe_name, write_file
from grader.gradebook.ledger import Ledger
from grader.gradebook.standing import Standing, shown_to_student
from grader.records import pack, to_json
from grader.workflow.manifest import MANIFEST_FILE, Manifest, Written
from grader.workflow.moves import announce


class Outputs:
    """Writes each file whole, and only if what goes into it has changed."""

    def __init__(
        self, ledger: Ledger, folder: Path, before: Manifest, *, reveal: bool, conditions: dict[str, str]
    ) -> None:
        self._ledger = ledger
        self._folder = folder
        self._before = before
        self._reveal = reveal
        self._now = datetime.now(UTC)
        self._conditions = conditions
        self._files: dict[str, Written] = {}
        self._stamps: dict[str, bytes] = {}
        course = ledger.course
        templates = [
            (str(path), path.stat().st_mtime_ns)  # Upgrading the grader moves these too.
            for root in (BUNDLE, course.root)
            for path in sorted((root / "templates").rglob("*.*"))
        ]
        self._shared = pack([conditions, course.config.title, ledger.assignment, templates])

    def write_student(self, standing: Standing) -> None:
        """Called as results come in, this uses a core's spare time, not the time after grading."""
        counted = self._ledger.counted(standing)
        result_digest = counted.outcome.digest if counted and counted.outcome else ""
        reveal = self._reveals_to(standing.student)
        stamp = self._stamps[standing.student] = _stamp(self._shared, pack([standing, result_digest, reveal]))
        name = f"{safe_name(standing.student)}.html"
        report, staff_page = f"reports/{name}", f"staff/{name}"
        if not self._keep(report, stamp):
            self._report(report, stamp, standing, reveal=reveal)
            (self._folder / staff_page).unlink(missing_ok=True)
        if has_staff_page(standing) and not self._keep(staff_page, stamp):
            self._report(staff_page, stamp, standing, for_staff=True)

    def finish(self, standings: list[Standing]) -> None:
        """Writes the remaining students and the class's files, and removes what no longer applies."""
        for standing in standings:
            if standing.student not in self._stamps:
                self.write_student(standing)
        stamp = _stamp(self._shared, *(self._stamps[standing.student] for standing in standings))
        if not self._keep("grades.csv", stamp):
            from grader.export.grades_table import write_csv

            write_csv(self._folder / "grades.csv", standings)
            self._note("grades.csv", stamp)
        stamp = _stamp(stamp, pack([self._ledger.download.unmatched, self._ledger.notices()]))
        # These two come from one pass over the results.
        if not all([self._keep("results.jsonl", stamp), self._keep("index.html", stamp)]):
            self._results_and_class_page(standings)
            self._note("results.jsonl", stamp)
            self._note("index.html", stamp)

        unwanted = [self._folder / name for name in self._before.files.keys() - self._files.keys()]
        for path in (*unwanted, *self._folder.rglob(".*.partial")):  # The latter are a killed run's.
            path.unlink(missing_ok=True)
        after = Manifest(
            reveal=self._reveal,
            conditions=self._conditions,
            files=self._files,
            announced={standing.student: announce(standing) for standing in standings},
        )
        if after != self._before:
            write_file(self._folder / MANIFEST_FILE, pack(after))

    def _reveals_to(self, student: str) -> bool:
        return self._reveal and not self._ledger.policy(student).in_extension(self._now)

    def _keep(self, name: str, stamp: bytes) -> bool:
        """Whether the file is as the last run left it, and was made from the same things."""
        earlier = self._before.files.get(name)
        if earlier is None or earlier.stamp != stamp:
            return False
        try:
            return self._note(name, stamp) == earlier
        except FileNotFoundError:
            return False

    def _note(self, name: str, stamp: bytes) -> Written:
        status = (self._folder / name).stat()
        written = self._files[name] = Written(stamp, status.st_mtime_ns, status.st_size)
        return written

    def _report(self, name: str, stamp: bytes, standing: Standing, **audience: bool) -> None:
        from grader.report.student import render_report

        ledger = self._ledger
        page = render_report(
            ledger.course, ledger.assignment, ledger.result(standing), standing=standing, **audience
        )
        write_file(self._folder / name, page)
        self._note(name, stamp)

    def _results_and_class_page(self, standings: list[Standing]) -> None:
        from grader.insight.overview import Overview
        from grader.report.class_page import render_class_page

        ledger = self._ledger
        overview = Overview(ledger.course, ledger.assignment, ledger.files, ledger.teams())
        with replacing(self._folder / "results.jsonl") as partial, partial.open("wb") as file:
            for standing in standings:
                result = ledger.result(standing)
                overview.add(standing, result, ledger.book.fingerprint(standing.attempt))
                after_policy = asdict(standing)
                del after_policy["attention"]
                shown = shown_to_student(result, reveal=self._reveals_to(standing.student))
                line = {**asdict(shown), "problem": result.problem, "standing": after_policy}
                file.write(to_json(line) + b"\n")
        write_file(
            self._folder / "index.html",
            render_class_page(
                overview,
                unmatched=ledger.download.unmatched,
                notices=ledger.notices(),
                out=ledger.book.folder.resolve(),
            ),
        )


def has_staff_page(standing: Standing) -> bool:
    """Whether the checks found fault, so that there are scored inputs for staff to see."""
    if standing.raw_score is None:
        return standing.status == "grader_error" or bool(standing.part_scores)
    return standing.raw_score < standing.max_score


def _stamp(*ingredients: bytes) -> bytes:
    return sha256(b"".join(ingredients)).digest()[:12]
