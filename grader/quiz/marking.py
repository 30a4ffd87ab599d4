"""Marks typed answers, and finds them in a submission."""

import re
from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from pathlib import PurePosixPath

from msgspec.structs import replace

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.course.secret import SECRET_FILE, Secret
from grader.errors import GraderError
from grader.files import decode_text, printable
from grader.quiz.answer_file import AnswerFile
from grader.quiz.bank import Source, Variant, assignment_questions
from grader.quiz.base import ANSWER_LIMIT, Unclear
from grader.quiz.lettered import Match, Multiple, Order
from grader.quiz.paper import Paper, plain_id, whole_code
from grader.records import Note, QuestionResult, Submission

_FILE_LIMIT = 256 * 1024
_TEXT_ENDINGS = ("", ".txt", ".text", ".md")
_DOCUMENT_ENDINGS = (*_TEXT_ENDINGS, ".rtf", ".doc", ".docx", ".odt", ".pages", ".pdf", ".html")


def blank_questions(course: Course, assignment: Assignment) -> list[QuestionResult]:
    """An assignment's questions, none attempted. No quiz is run for this."""
    return [_blank(source) for source in assignment_questions(course, assignment)]


def mark_answer(variant: Variant, typed: str) -> QuestionResult:
    source, question, _ = variant
    result = replace(
        _blank(source),
        prompt=question.text,
        chart=question.chart,
        answer=printable(typed.strip(), ANSWER_LIMIT),
        key=question.key,
        explanation=question.explanation,
    )
    if not typed.strip():
        return result
    try:
        credit, feedback, mistake = question.mark(typed)
    except Unclear as unclear:
        return replace(result, status="unclear", feedback=str(unclear))
    return replace(
        result,
        status="passed" if credit == 1 else "partial" if credit else "failed",
        score=credit * source.points,
        feedback=feedback,
        mistake=mistake,
    )


def mark_submission(
    course: Course, assignment: Assignment, secret: Secret, submission: Submission
) -> tuple[list[QuestionResult], list[Note]]:
    """Marks the submission's answer file against its own student's variant.

    Raises GraderError if the file was issued under another secret, or a question has changed since.
    """
    blank = blank_questions(course, assignment)
    if not blank or not submission.files:
        return blank, []
    paper = Paper(course, assignment, secret, submission.student)
    notes: list[Note] = []
    written: dict[int, list[list[str]]] = defaultdict(list)  # By the question's place.
    found = False
    for name, file in _answer_files(submission, notes):
        if not _may_be_marked(name, file, paper, secret, notes):
            continue
        found = True
        numbers = paper.numbers_in(file) if paper.sealed(file) else list(range(1, len(blank) + 1))
        for number, lines in file.answers:
            if number in numbers and any(lines):
                written[numbers.index(number)].append(lines)
        if file.stray and len(written) < len(blank):
            notes += _flag(f"{name} has text that is not after an “Answer”: {printable(file.stray[0], 80)}")
    if not found:
        if not notes and any(name.lower().endswith((".py", ".ipynb")) for name in submission.files):
            notes.append(Note("advice", f"No quiz answers were found. Hand in {paper.name} with your code."))
        return blank, notes
    results = [_mark_lines(variant, written[place]) for place, variant in enumerate(paper.questions)]
    for number, result in enumerate(results, 1):
        if result.status == "unclear":
            text = f"Question {number} ({result.topic}/{result.name}) has no points yet, as “{result.answer}”"
            notes.append(
                Note("attention", f"{text} is unclear. Decide it with: grader adjust override --task")
            )
    return results, notes


def _blank(source: Source) -> QuestionResult:
    return QuestionResult(
        topic=source.topic,
        name=source.name,
        status="not_attempted",
        score=Fraction(0),
        max_score=source.points,
    )


def _mark_lines(variant: Variant, answers: list[list[str]]) -> QuestionResult:
    """Marks what was written for one question, which may be there twice or go on over several lines."""
    typed = []
    for lines in answers:
        if isinstance(variant.question, Match | Multiple | Order):
            whole = " ".join(lines).strip()
            if not lines[0] or mark_answer(variant, whole).status != "unclear":
                lines = [whole]
        typed.append(lines[0] or " ; ".join(lines[1:]))  # What follows an answer is taken for working.
    results = [mark_answer(variant, text) for text in dict.fromkeys(typed or [""])]
    if len({(result.status, result.score) for result in results}) == 1:
        return results[0]
    return replace(
        mark_answer(variant, ""),
        status="unclear",
        answer=" | ".join(result.answer for result in results[:5]),
        feedback="There is more than one answer to this question. Give one.",
    )


def _answer_files(submission: Submission, notes: list[Note]) -> Iterator[tuple[str, AnswerFile]]:
    """Answer files are known by what they hold, because editors and browsers rename them."""
    for name, content in sorted(submission.files.items()):
        path = PurePosixPath(name.lower())
        if path.suffix not in _DOCUMENT_ENDINGS or any(part[0] in ".~#" for part in path.parts):
            continue
        is_text = path.suffix in _TEXT_ENDINGS and len(content) <= _FILE_LIMIT
        text = decode_text(content) if is_text and not content.startswith(rb"{\rtf") else None
        file = AnswerFile.read(text or "")
        named_so = "-answers" in path.name
        if whole_code(file) or (file.answers and (named_so or file.fingerprint or file.assignment)):
            yield printable(name), file
        elif named_so:
            notes += _flag(f"No answers could be read in {printable(name)}. It must be saved as plain text.")


def _may_be_marked(name: str, file: AnswerFile, paper: Paper, secret: Secret, notes: list[Note]) -> bool:
    if paper.sealed(file):
        return True
    if file.assignment and plain_id(file.assignment) != plain_id(paper.assignment.name):
        notes += _flag(f"{name} is for {printable(file.assignment, 60)}, so it was not marked.")
        return False
    if (
        re.fullmatch("[0-9a-f]{16}", file.fingerprint.lower())
        and file.fingerprint.lower() != secret.fingerprint
    ):
        raise GraderError(
            f"{printable(paper.student)}'s {name} was issued under another secret ({file.fingerprint}, not "
            f"{secret.fingerprint}), so its questions are not known. Grade with the {SECRET_FILE} file that "
            "was in place for the release. If no other student's file is like this, it is not from that "
            "release: take it out."
        )
    is_named = plain_id(file.student) == plain_id(paper.student)
    if whole_code(file) or (file.student and not is_named):
        owner = "someone else" if is_named or not file.student else printable(file.student, 60)
        notes.append(Note("advice", f"{name} was issued to someone else, so it earns nothing."))
        notes.append(Note("attention", f"{name} was issued to {owner}, so it was not marked."))
        return False
    notes += _flag(f"The last line of {name} is damaged or gone. Its answers were taken by their numbers.")
    return True


def _flag(text: str) -> list[Note]:
    """Tells the student, and asks staff to look."""
    return [Note("advice", text), Note("attention", text)]
