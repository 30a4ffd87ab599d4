"""Marks typed answers, and finds them in a submission."""

import re
from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction

from msgspec.structs import replace

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.course.secret import SECRET_FILE, Secret
from grader.errors import GraderError
from grader.files import printable
from grader.quiz.answer_file import ONLINE_ENDING, AnswerFile, one_line
from grader.quiz.bank import Variant, question_parts
from grader.quiz.base import ANSWER_LIMIT, Unclear
from grader.quiz.essay import ESSAY_LIMIT, Essay
from grader.quiz.finding import answer_files, unread_files
from grader.quiz.lettered import Match, Multiple, Order
from grader.quiz.paper import Paper, plain_id, whole_code
from grader.records import Note, PartResult, PartStatus, Submission, Written
from grader.submission.written_key import BLANK, digest, prose_words

_LINES_OF_WORKING = 10  # How many lines below an answer are searched for a better one.
_WORDS_OF_WORKING = 4
_NONE_FOUND, _MAY_BE_IN = "No quiz answers were found.", "Quiz answers may be in"


def mark_answer(variant: Variant, typed: str) -> PartResult:
    source, question, _ = variant
    result = PartResult.of(
        source.part(),
        "not_attempted",
        prompt=question.text,
        chart=question.chart,
        answer=printable(typed.strip(), ANSWER_LIMIT),
        key=question.key,
        explanation=question.explanation,
    )
    if isinstance(question, Essay):
        text = question.read(typed)
        # The same words may be right for one variant and wrong for another.
        key = digest(prose_words(text), question.prompt.split(), repr(question.chart)) if text else BLANK
        doubt = "It is too long to show whole. The rest is in the file." if len(text) > ESSAY_LIMIT else ""
        written = Written(key=key, blank=not text, doubt=doubt)
        return replace(result, status="unmarked", answer=printable(text, ESSAY_LIMIT), written=written)
    if not typed.strip():
        return result
    try:
        credit, feedback, mistake = question.mark(typed)
    except Unclear as unclear:
        return replace(result, status="unclear", feedback=str(unclear))
    return replace(
        result,
        status=_status(credit),
        score=credit * source.points,
        feedback=feedback,
        mistake=mistake,
    )


def self_marked(result: PartResult, credit: Fraction) -> PartResult:
    """In practice, the learner compares their essay with the model answer."""
    return replace(result, status=_status(credit), score=credit * result.max_score, written=None)


def _status(credit: Fraction) -> PartStatus:
    return "passed" if credit == 1 else "partial" if credit else "failed"


def mark_submission(
    course: Course, assignment: Assignment, secret: Secret, submission: Submission, data: Iterable[str] = ()
) -> tuple[list[PartResult], list[Note]]:
    """Marks the submission's answer file against its own student's variant. `data` is what was handed out.

    Raises GraderError if the file was issued under another secret, or a question has changed since.
    """
    blank = [PartResult.of(part, "not_attempted") for part in question_parts(course, assignment)]
    if not blank or not submission.files:
        return blank, []
    paper = Paper(course, assignment, secret, submission.student)
    notes: list[Note] = []
    written: dict[int, list[list[str]]] = defaultdict(list)  # By the question's place.
    files = answer_files(submission.files)
    marked = [name for name, file in files.items() if _may_be_marked(name, file, paper, secret, notes)]
    numbers = {name: _numbers(files[name], paper) for name in marked}
    online: dict[int, list[list[str]]] = {}
    for name in marked:
        into = online if name == assignment.name + ONLINE_ENDING else written
        essays = [number for number, part in zip(numbers[name], blank, strict=True) if part.needs_a_person]
        answers = [answer for answer in files[name].answers if answer[0] not in essays]
        answers += [(number, ["\n".join(files[name].typed.get(number, [])).strip()]) for number in essays]
        for number, lines in answers:
            if number in numbers[name] and any(lines):
                into.setdefault(numbers[name].index(number), []).append(lines)
    written.update(online)  # What was saved on the site wins over an uploaded file.
    # Text that was not marked matters only while a question has no answer.
    if unanswered := [place for place in range(len(blank)) if place not in written]:
        for name, file in files.items():
            if name not in numbers:
                if _is_for_another(file, paper):
                    notes += _flag(f"{name} is for {printable(file.assignment, 60)}, so it was not marked.")
            elif text := _misplaced(file, paper, {place: numbers[name][place] for place in unanswered}):
                notes += _flag(f"{name} has text that is not after an “Answer”: {printable(text, 80)}")
        others = {name: content for name, content in submission.files.items() if printable(name) not in files}
        if unread := unread_files(assignment, others, data, by_name_only=bool(written)):
            names = ", ".join(printable(name, 100) for name in unread[:5])
            text = f"{_MAY_BE_IN} {names}, but only {paper.name}, saved as plain text, is marked."
            notes.append(Note("advice", text))
            notes.append(Note("attention", f"{text} Mark any by hand with: grader adjust override"))
    is_elsewhere = any(note.kind == "attention" for note in notes)
    if not marked:
        for place, part in enumerate(blank):
            if part.needs_a_person and is_elsewhere:
                essay = replace(mark_answer(paper.questions[place], ""), title=part.title)
                blank[place] = _with_source(essay, "", submission, is_elsewhere=True)
        return blank, notes or [Note("advice", f"{_NONE_FOUND} Hand in {paper.name} too.")]
    # The numbers are those of the student's own paper, which may have had questions that are now dropped.
    results = [
        replace(_mark_lines(variant, written[place]), title=variant.source.part(number).title)
        for place, (variant, number) in enumerate(zip(paper.questions, numbers[marked[0]], strict=True))
    ]
    # Words below another question's answer are taken for working, but may be meant for an essay.
    is_elsewhere |= any(
        len(" ".join(lines[1:]).split()) > _WORDS_OF_WORKING
        for answers in written.values()
        for lines in answers
    )
    results = [_with_source(result, marked[0], submission, is_elsewhere=is_elsewhere) for result in results]
    for name in marked:
        if not paper.sealed(files[name]) and any(result.status != "passed" for result in results):
            notes += _flag(
                f"The last line of {name} is damaged or gone. Its answers were taken by their numbers."
            )
    for result in results:
        if result.status == "unclear":
            text = f"{result.title} ({result.topic}/{result.name}) has no points yet, as “{result.answer}” is unclear."
            notes.append(
                Note("attention", f"{text} Decide it with: grader adjust override --task", part=result.id)
            )
    return results, notes


def for_the_site(note: Note) -> Note:
    """A student of the course server has a quiz page in place of an answer file."""
    advice = "Answer on the assignment's quiz page, and hand in there."
    if note.kind == "advice" and note.text.startswith(_NONE_FOUND):
        return replace(note, text=f"{_NONE_FOUND} {advice}")
    if note.kind == "advice" and note.text.startswith(_MAY_BE_IN):
        return replace(note, text=f"{note.text.rpartition(', but only ')[0]}, which is not marked. {advice}")
    return note


def _mark_lines(variant: Variant, answers: list[list[str]]) -> PartResult:
    """Marks what was written for one question, which may be there twice or go on over several lines."""
    distinct = dict.fromkeys(map(tuple, answers or [[""]]))
    if isinstance(variant.question, Essay):  # The marker sees each version.
        return mark_answer(variant, "\n\n---\n\n".join(text for (text,) in distinct))
    results = [result for lines in distinct for result in _readings(variant, list(lines))]
    if len({(result.status, result.score) for result in results}) == 1:
        return results[0]
    return replace(
        mark_answer(variant, ""),
        status="unclear",
        answer=" | ".join(result.answer for result in results[:5]),
        feedback="There is more than one answer to this question. Give one.",
    )


def _with_source(result: PartResult, file: str, submission: Submission, *, is_elsewhere: bool) -> PartResult:
    """An essay is not blank while there is text that could not be placed."""
    if result.written is None:
        return result
    written = replace(result.written, file=file)
    if written.blank and is_elsewhere:
        doubt = "Nothing follows this question's “Answer”, but other text was handed in."
        key = digest(sorted(submission.files.values()), result.prompt)
        written = replace(written, key=key, blank=False, doubt=doubt)
    return replace(result, written=written)


def _readings(variant: Variant, lines: list[str]) -> list[PartResult]:
    """The verdict on an answer; and a second one if what was taken for working below it would earn more."""
    if isinstance(variant.question, Match | Multiple | Order):
        whole = mark_answer(variant, " ".join(lines))
        if not lines[0] or whole.status != "unclear":
            return [whole]
    first = mark_answer(variant, lines[0] or " ; ".join(lines[1:]))
    if first.status in ("failed", "partial"):
        for count, line in enumerate(lines[1 : _LINES_OF_WORKING + 1], 2):
            for text in (line, " ".join(lines[:count])):
                if (other := mark_answer(variant, text)).score > first.score:
                    return [first, other]
    return [first]


def _numbers(file: AnswerFile, paper: Paper) -> list[int]:
    return paper.numbers_in(file) if paper.sealed(file) else list(range(1, len(paper.questions) + 1))


def _misplaced(file: AnswerFile, paper: Paper, unanswered: dict[int, int]) -> str:
    """Text that may be meant for an unanswered question. Each of those is given by place, with its number."""
    if file.stray:
        return file.stray[0]
    below = [lines[-1] for _, lines in file.answers if len(lines) > 1]
    if below and set(unanswered.values()) - {number for number, _ in file.answers}:  # "Answer" is typed over.
        return below[0]
    for place, number in unanswered.items():
        heading = one_line(file.headings.get(number, ""))
        instruction = one_line(paper.questions[place].question.instruction)
        if heading.casefold().removeprefix(instruction.casefold()) not in ("", heading.casefold()):
            return heading
    return ""


def _is_for_another(file: AnswerFile, paper: Paper) -> bool:
    return bool(file.assignment) and plain_id(file.assignment) != plain_id(paper.assignment.name)


def _may_be_marked(name: str, file: AnswerFile, paper: Paper, secret: Secret, notes: list[Note]) -> bool:
    if paper.sealed(file):
        return True
    if _is_for_another(file, paper):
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
    return True


def _flag(text: str) -> list[Note]:
    """Tells the student, and asks staff to look."""
    return [Note("advice", text), Note("attention", text)]
