"""Refuses files that cannot be a student's work, for the server and for `grader submit` alike."""

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.course.stubs import stub_script
from grader.errors import GraderError
from grader.files import decode_text
from grader.quiz.answer_file import AnswerFile
from grader.records import Submission
from grader.runner.picking import Work

Files = dict[str, bytes]

# No stub is this large, and parsing more would keep a server from its other students.
_MOST_BYTES_TO_INSPECT = 500_000


def require_work(course: Course, assignment: Assignment, submission: Submission) -> list[str]:
    """Raises if the files are absent, unreadable or as they were handed out. Returns what is still to do."""
    if submission.problem:
        raise GraderError(submission.problem)
    files = submission.files
    if not files:
        raise GraderError("There is no file to hand in.")
    if sum(map(len, files.values())) > _MOST_BYTES_TO_INSPECT:
        return []
    work = Work(files if assignment.topics else {})
    topics = [course.topic(topic) for topic in assignment.topics]
    stubs = Work({f"{topic.id}.py": stub_script(course, topic.id).encode() for topic in topics})
    given = {name for stub in stubs.candidates for name in stub.attempted}
    answered = bool(assignment.quizzes) and any(map(has_answers, files.items()))
    # Any name of the student's own will do: a misspelt task is work too, and its report says so.
    if not answered and not any(candidate.attempted - given for candidate in work.candidates):
        if work.unreadable:
            raise GraderError(" ".join(work.unreadable))
        names = ", ".join([candidate.source.name for candidate in work.candidates][:5] or sorted(files)[:5])
        state = "No task has been started in" if work.candidates else "There is no code and no answer in"
        raise GraderError(f"{state} {names}. Is it saved, and is it the file that you worked on?")
    gaps = [
        f"No task of {topic.id} is attempted."
        for topic in topics
        if not any(work.attempted(candidate, topic) for candidate in work.candidates)
    ]
    return [
        *work.unreadable,
        *gaps,
        *(_quiz_gaps(files) if answered else ["No quiz question is answered."] * bool(assignment.quizzes)),
    ]


def _quiz_gaps(files: Files) -> list[str]:
    answers = [answer for file in files.items() for answer in _answers(file)]
    blank = {number for number, _ in answers} - {number for number, lines in answers if any(lines)}
    return [f"Question {number} of the quiz has no answer." for number in sorted(blank)]


def has_answers(file: tuple[str, bytes]) -> bool:
    return any(any(lines) for _, lines in _answers(file))


def _answers(file: tuple[str, bytes]) -> list[tuple[int, list[str]]]:
    name, content = file
    text = decode_text(content) if name.lower().endswith(".txt") else None
    return AnswerFile.read(text or "").answers
