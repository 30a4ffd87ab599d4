"""Puts a submission's tasks and questions together as its Result."""

from fractions import Fraction
from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import replace

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.course.secret import Secret
from grader.errors import GraderError
from grader.parts import Part
from grader.records import CheckResult, Note, PartResult, Result, Status, Submission

if TYPE_CHECKING:
    from grader.engine.code_grading import CodeGrader
    from grader.sandbox.parent.launcher import Launcher

Item = TypeVar("Item", PartResult, CheckResult)


def grade(
    course: Course,
    assignment: Assignment,
    secret: Secret,
    judge: "CodeGrader",
    launcher: "Launcher",
    submission: Submission,
) -> Result:
    """The one way from a Submission to a Result: for self-check, a class, the server and a cluster."""
    student = submission.student
    if submission.problem:
        return ungraded(course, assignment, student, "unreadable", submission.problem)
    if not submission.files:
        return ungraded(course, assignment, student, "missing", "No file was handed in.")
    questions: list[PartResult] = []
    notes: list[Note] = []
    if assignment.quizzes and not course.handout:
        from grader.quiz.marking import mark_submission

        try:
            questions, notes = mark_submission(course, assignment, secret, submission, launcher.data)
        except GraderError as error:  # Never this student's zero, and one forged file must not stop a class.
            failed = ungraded(
                course, assignment, student, "grader_error", "The quiz answers could not be marked."
            )
            return replace(failed, notes=[Note("attention", str(error))])
    judgement = judge.judge(submission)
    tasks = judgement.tasks
    if any(part.needs_a_person for topic in assignment.topics for part in course.topic(topic).parts):
        from grader.engine.written import with_answers

        tasks = with_answers(course, submission.files, judgement.files, tasks)
    parts = [*tasks, *questions]
    has_work = any(map(_is_work, parts))
    if not has_work and (judgement.unreadable or not (judgement.files or _has_paper(submission, questions))):
        names = ", ".join(sorted(submission.files)[:5])
        problem = (
            " ".join(judgement.unreadable) or f"Nothing that was handed in answers this assignment: {names}."
        )
        return replace(ungraded(course, assignment, student, "unreadable", problem), notes=notes)
    # Work may be lost in a file that could not be read, unless everything else earned its points.
    is_complete = all(task.status != "not_attempted" for task in tasks)
    notes += [Note("advice", text) for text in judgement.unreadable]
    notes += [Note("attention", text) for text in judgement.unreadable if not is_complete]
    result = Result(
        student=student,
        status="graded",
        score=None,
        max_score=Fraction(0),
        parts=parts,
        files=judgement.files,
        used=sorted(judgement.used),
        notes=[*judgement.notes, *notes],
        sandbox=launcher.sandbox if judgement.files else None,
    )
    return _totalled(course, assignment, result)


def ungraded(course: Course, assignment: Assignment, student: str, status: Status, problem: str) -> Result:
    return Result(
        student=student,
        status=status,
        score=None,
        max_score=total_points(course, assignment),
        problem=problem,
    )


def total_points(course: Course, assignment: Assignment) -> Fraction:
    if course.handout:
        return Fraction(course.handout.points)
    if assignment.points is not None:
        return Fraction(assignment.points)
    return sum((part.max_score for part in assignment_parts(course, assignment)), Fraction(0))


def assignment_parts(course: Course, assignment: Assignment) -> list[Part]:
    """With the points that their author gave them, before any scaling."""
    parts = [part for topic in assignment.topics for part in course.topic(topic).parts]
    if assignment.quizzes:
        from grader.quiz.bank import question_parts

        parts += question_parts(course, assignment)
    return parts


def _is_work(part: PartResult) -> bool:
    """An answer that may be in some other file is none, so that an upload of the wrong file is still refused."""
    if part.written:
        return bool(part.answer) or part.written.has_figure
    return part.status != "not_attempted"


def _has_paper(submission: Submission, questions: list[PartResult]) -> bool:
    """Whether an answer file is among the files, though it may be blank or someone else's."""
    if not questions:
        return False
    from grader.quiz.finding import answer_files

    return bool(answer_files(submission.files))


def _totalled(course: Course, assignment: Assignment, result: Result) -> Result:
    worth = sum((item.max_score for item in result.parts), Fraction(0))
    if course.handout:  # Public examples decide no points.
        unchecked = Fraction(course.handout.points) if assignment.name == course.handout.assignment else worth
        result = replace(_scaled(result, Fraction(0)), unchecked=unchecked)
    elif assignment.points is not None and worth:
        result = _scaled(result, Fraction(assignment.points) / worth)
    result = replace(result, max_score=sum((item.max_score for item in result.parts), Fraction(0)))
    if faulty := [task.name for task in result.parts if task.status == "grader_error"]:
        problem = f"A check of {', '.join(faulty)} is at fault, not this work. Staff: run grader verify."
        return replace(result, status="grader_error", problem=problem)
    return replace(result, score=sum((item.score for item in result.parts), Fraction(0)))


def _scaled(result: Result, factor: Fraction) -> Result:
    def scaled(item: Item, **changes: object) -> Item:
        return replace(item, score=item.score * factor, max_score=item.max_score * factor, **changes)

    return replace(result, parts=[scaled(part, checks=[*map(scaled, part.checks)]) for part in result.parts])
