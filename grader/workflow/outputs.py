"""An assignment's folder under `--out`: grades, results, the class page and each student's pages."""

from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

from msgspec.structs import asdict, replace

from grader.export.grades_table import grades_table, write_csv_rows
from grader.files import BUNDLE, safe_name, write_file
from grader.gradebook.ledger import Ledger
from grader.gradebook.standing import Standing, shown_to_student, with_marks
from grader.insight.overview import Overview
from grader.records import Result, documented_fields, pack, to_json
from grader.report.class_page import render_class_page
from grader.report.marked_answers import marked_answers
from grader.report.student import render_report
from grader.workflow.grade_changes import reported_grades
from grader.workflow.manifest import MANIFEST_FILE, Manifest, WrittenFile
from grader.workflow.staff import current_user


def write_outputs(
    ledger: Ledger, standings: list[Standing], last: Manifest, *, reveal: bool, conditions: dict[str, str]
) -> None:
    """Writes each file whose inputs have changed since the `last` run, and removes those that no longer apply."""
    course, assignment = ledger.course, ledger.assignment
    folder, now = ledger.book.folder / assignment.name, datetime.now(UTC)
    for leftover in folder.rglob(".*.partial"):  # From a run that was killed.
        leftover.unlink(missing_ok=True)
    ledger.book.set_revealed(assignment.name, reveal, current_user())
    templates = [
        (str(path), path.stat().st_mtime_ns)  # Upgrading the grader changes these times too.
        for root in (BUNDLE, course.root)
        for path in sorted((root / "templates").rglob("*.*"))
    ]
    shared = _digest(conditions, course.config.title, assignment, templates)
    revealed = {
        each.student for each in standings if reveal and not ledger.policy(each.student).in_extension(now)
    }
    has_written = any(each.checked_max is not None for each in standings)
    # For each file that belongs in the folder, a digest of what it is made from.
    inputs: dict[str, bytes] = {}

    def needs_writing(name: str, digest: bytes) -> bool:
        inputs[name] = digest
        return not (folder / name).exists() or last.files.get(name) != _written(folder / name, digest)

    for standing in standings:
        shown = standing.student in revealed
        own = standing if shown or not has_written else ledger.shown_standing(standing.student, now)
        staff_see_more = _has_faults(standing) or standing.marks.keys() != own.marks.keys()
        for audience in ("reports", "staff") if staff_see_more else ("reports",):
            seen = standing if audience == "staff" else own
            attempt = ledger.counted(seen)
            digest = _digest(shared, seen, attempt and attempt.outcome and attempt.outcome.digest, shown)
            if needs_writing(name := f"{audience}/{safe_name(standing.student)}.html", digest):
                result, for_staff = ledger.result(seen), audience == "staff"
                page = render_report(
                    course,
                    assignment,
                    result,
                    standing=seen,
                    reveal=shown,
                    for_staff=for_staff,
                    answers=None if for_staff else marked_answers(ledger, seen),
                )
                write_file(folder / name, page)
        if not staff_see_more:  # A killed run may have left one that no manifest lists.
            (folder / "staff" / f"{safe_name(standing.student)}.html").unlink(missing_ok=True)

    class_digest = _digest(shared, inputs, standings)
    if needs_writing(
        "grades.csv", _digest(class_digest, [ledger.section(each.student) for each in standings])
    ):
        write_csv_rows(folder / "grades.csv", *grades_table(ledger, standings))
    if needs_writing("results.jsonl", class_digest):
        lines = (_result_line(each, ledger.result(each), each.student in revealed) for each in standings)
        write_file(folder / "results.jsonl", b"".join(lines))
    if needs_writing("index.html", _digest(class_digest, ledger.unmatched, ledger.notices())):
        write_file(folder / "index.html", _class_page(ledger, standings))

    for name in last.files.keys() - inputs.keys():
        (folder / name).unlink(missing_ok=True)
    files = {name: _written(folder / name, digest) for name, digest in inputs.items()}
    manifest = Manifest(conditions=conditions, files=files, grades=reported_grades(standings))
    if manifest != last:
        write_file(folder / MANIFEST_FILE, pack(manifest))


def _has_faults(standing: Standing) -> bool:
    """Whether the checks found fault, so that there are scored inputs for staff to see."""
    if standing.raw_score is None:
        return standing.status == "grader_error" or bool(standing.part_scores)
    return standing.raw_score < (standing.max_score if standing.checked_max is None else standing.checked_max)


def _result_line(standing: Standing, result: Result, reveal: bool) -> bytes:
    after_policy = asdict(standing.exported())
    for staff_only in ("attention", "remarks", "settled"):
        del after_policy[staff_only]
    marked = replace(with_marks(result, standing.part_scores), score=result.score)
    shown = documented_fields(shown_to_student(marked, reveal=reveal))
    if standing.unmarked:  # No program is to take the checked points for the total.
        shown |= {"status": "unmarked", "score": None}
    for key in ("tasks", "questions"):
        shown[key] = [replace(part, score=None) if part.status == "unmarked" else part for part in shown[key]]
    return to_json({**shown, "problem": result.problem, "standing": after_policy}) + b"\n"


def _class_page(ledger: Ledger, standings: list[Standing]) -> str:
    """Also stores any new fingerprints, so that the next run need not read that code again."""
    overview = Overview(ledger.course, ledger.assignment, ledger.files, ledger.teams())
    fingerprints, new_fingerprints = ledger.book.fingerprints(ledger.assignment.name), {}
    for standing in standings:
        result, stored = ledger.result(standing), fingerprints.get(standing.attempt)
        fingerprint = overview.add(standing, result, stored)
        if standing.attempt is not None and result.files and fingerprint != stored:
            new_fingerprints[standing.attempt] = fingerprint
    ledger.book.store_fingerprints(new_fingerprints)
    unmatched, out = [str(each) for each in ledger.unmatched], ledger.book.folder.resolve()
    return render_class_page(overview, unmatched=unmatched, notices=ledger.notices(), out=out)


def _written(path: Path, inputs_digest: bytes) -> WrittenFile:
    status = path.stat()
    return WrittenFile(inputs_digest, status.st_mtime_ns, status.st_size)


def _digest(*records: object) -> bytes:
    return sha256(pack(records)).digest()
