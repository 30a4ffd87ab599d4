"""What a student may practise now, and where their progress is kept."""

from grader.course.folder import Course
from grader.practice.progress import Progress
from grader.web.admission import Admission
from grader.web.context import edition, first_id, person, site
from grader.web.site import PROGRESS_FILE
from grader.web.students import own_admissions


def own_progress() -> Progress:
    if site().work_folder:
        return Progress(edition().course)  # The terminal's.
    return Progress(edition().course, site().folder / PROGRESS_FILE, first_id(person().id))


def open_part() -> Course:
    """Practice shows keys, so a topic's questions wait while any of them is in a quiz that is not released."""
    admissions = own_admissions()
    quizzes = {topic for each in admissions if not is_released(each) for topic in each.assignment.quiz_topics}
    return edition().without(frozenset(unopened_topics(admissions)), frozenset(quizzes))


def unopened_topics(admissions: list[Admission]) -> set[str]:
    """Those that are only in assignments which have not opened, or which the student has yet to start."""
    sealed: dict[bool, set[str]] = {True: set(), False: set()}
    for each in admissions:
        sealed[each.is_sealed].update(each.assignment.topics)
    return sealed[True] - sealed[False]


def may_see_solution(topic: str) -> bool:
    """A solution may also work out a quiz's answers, so it waits for those too."""
    course = edition().course
    admissions = own_admissions(lambda each: topic in each.topics or topic in each.quiz_topics)
    return not course.handout and course.topic(topic).has_solution and all(map(is_released, admissions))


def is_released(admission: Admission) -> bool:
    return admission.sees_everything and not admission.is_sealed
