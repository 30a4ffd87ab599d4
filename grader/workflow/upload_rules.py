"""Refuses files that cannot be a student's work, for the server and for `grader submit` alike."""

from contextlib import suppress
from difflib import get_close_matches
from functools import lru_cache
from typing import NamedTuple

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.course.stubs import stub_file
from grader.course.topic import Topic
from grader.errors import GraderError
from grader.files import decode_text
from grader.quiz.answer_file import AnswerFile
from grader.records import Submission
from grader.submission.picking import Candidate, Work
from grader.submission.started_notebook import is_started

Files = dict[str, bytes]

_MOST_ANSWER_FILE_BYTES = 256 * 1024  # A larger text file is data.
_LIKENESS_OF_A_MISSPELLING = 0.75


class Expected(NamedTuple):
    """What an assignment asks for, as plain data that another process can be sent."""

    topics: list[Topic]
    stubs: tuple[str, ...]
    has_quiz: bool
    other_tasks: list[set[str]]  # Of each of the course's other topics.


class Findings(NamedTuple):
    """What some files hold."""

    no_code: str  # Why none of them is code for the assignment; empty if one is.
    code_gaps: list[str]
    tasks: set[tuple[str, str]]  # Those that are attempted, each with its topic.
    answer_files: list[str]  # Those with at least one answer.
    questions: set[int]
    answered: set[int]

    def gaps(self, expected: Expected) -> list[str]:
        """What is still to do."""
        if expected.has_quiz and not self.answered:
            return [*self.code_gaps, "No quiz question is answered."]
        blank = sorted(self.questions - self.answered)
        return [*self.code_gaps, *(f"Question {number} of the quiz has no answer." for number in blank)]


def require_work(course: Course, assignment: Assignment, submission: Submission) -> list[str]:
    """Raises if the files are absent, unreadable, untouched or for other work. Returns what is still to do."""
    if submission.problem:
        raise GraderError(submission.problem)
    expected = expected_for(course, assignment)
    findings = look_through(submission.files, expected)
    if findings.no_code and not findings.answer_files:
        raise GraderError(findings.no_code)
    return findings.gaps(expected)


def expected_for(course: Course, assignment: Assignment) -> Expected:
    other_tasks = []
    for topic in set(course.topic_ids) - set(assignment.topics) if assignment.topics else ():
        with suppress(GraderError):  # A fault in another topic must not stop this one's work.
            other_tasks.append({task.name for task in course.topic(topic).tasks})
    return Expected(
        [course.topic(topic) for topic in assignment.topics],
        tuple(stub_file(course, topic)[1] for topic in assignment.topics),
        bool(assignment.quizzes),
        other_tasks,
    )


def look_through(files: Files, expected: Expected) -> Findings:
    """Parses a student's text, so a server calls it in another process."""
    work = Work(files if expected.topics else {})
    gaps = [
        f"No task of {topic.id} is attempted."
        for topic, stub in zip(expected.topics, expected.stubs, strict=True)
        if not any(
            is_started(each, topic, stub) if topic.is_notebook else work.attempted(each, topic)
            for each in work.candidates_for(topic)
        )
    ]
    answers = {name: _answers(name, content) for name, content in files.items() if expected.has_quiz}
    filled = {name: {number for number, lines in own if any(lines)} for name, own in answers.items()}
    has_code = any(_is_for(expected, candidate) for candidate in work.candidates)
    return Findings(
        no_code="" if has_code else _why_no_code(files, work, expected),
        code_gaps=[*work.unreadable, *gaps],
        tasks={
            (topic.id, task)
            for topic in expected.topics
            for each in work.candidates_for(topic)
            for task in work.attempted(each, topic)
        },
        answer_files=[name for name, numbers in filled.items() if numbers],
        questions={number for own in answers.values() for number, _ in own},
        answered={number for numbers in filled.values() for number in numbers},
    )


def _is_for(expected: Expected, candidate: Candidate) -> bool:
    """Whether a file tries a task. A misspelt task is work too, and its report says so."""
    pairs = zip(expected.topics, expected.stubs, strict=True)
    if any(topic.is_notebook and is_started(candidate, topic, stub) for topic, stub in pairs):
        return True
    tasks = {task.name for topic in expected.topics if not topic.is_notebook for task in topic.tasks}
    imported = {name for statement in candidate.statements if statement.is_import for name in statement.binds}
    own = (candidate.attempted - _given(expected.stubs)) | (imported & tasks)
    lower_case = [task.lower() for task in tasks]

    def resembling(names: set[str]) -> set[str]:
        return {
            name
            for name in names
            if get_close_matches(name.lower(), lower_case, n=1, cutoff=_LIKENESS_OF_A_MISSPELLING)
        }

    tried = own & tasks or resembling(own)
    if any(all(task.name in candidate.mentioned for task in topic.tasks) for topic in expected.topics):
        return bool(tried)
    # Two topics may share a task's name. The file is the other's if that accounts for all of this, and more.
    ours = tried | (candidate.mentioned & tasks)
    return bool(tried) and not any(ours < other & candidate.mentioned for other in expected.other_tasks)


@lru_cache(maxsize=32)
def _given(stubs: tuple[str, ...]) -> set[str]:
    """The names that the starter files define in full."""
    work = Work({f"{number}.py": stub.encode() for number, stub in enumerate(stubs)})
    return {name for stub in work.candidates for name in stub.attempted}


def _why_no_code(files: Files, work: Work, expected: Expected) -> str:
    if not files:
        return "There is no file to hand in."
    if work.unreadable:
        return " ".join(work.unreadable)
    names = ", ".join([candidate.source.name for candidate in work.candidates][:5] or sorted(files)[:5])
    question = "Is it saved, and is it the file that you worked on?"
    if not work.candidates:
        return f"There is no code and no answer in {names}. {question}"
    tasks = [task.name for topic in expected.topics for task in topic.tasks]
    wanted = ", ".join(tasks[:5]) + " and more" * (len(tasks) > 5)
    return f"No task has been started in {names}. This assignment asks for {wanted}. {question}"


def _answers(name: str, content: bytes) -> list[tuple[int, list[str]]]:
    is_text = name.lower().endswith(".txt") and len(content) <= _MOST_ANSWER_FILE_BYTES
    return AnswerFile.read((decode_text(content) if is_text else None) or "").answers
