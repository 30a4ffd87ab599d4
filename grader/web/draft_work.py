"""Makes drafts into an upload, which is then admitted like any other."""

from collections.abc import Mapping

from grader.gradebook.drafts import CodeDrafts
from grader.practice.worksheet import Answers, worksheet
from grader.quiz.answer_file import ONLINE_ENDING
from grader.records import Submission
from grader.web.admission import Admission
from grader.web.context import edition, site


def unsent_topics(admission: Admission) -> list[str]:
    """Those whose drafts have changed since the student last handed in code, by any way."""
    if not admission.assignment.topics:
        return []
    unsent = CodeDrafts(site().book, admission.assignment.name).unsent_topics(admission.student)
    return [topic for topic in admission.assignment.topics if topic in unsent]


def upload_of_drafts(admission: Admission, on_page: Mapping[str, Answers]) -> Submission:
    """Each topic is as it is `on_page`, or else as in an unsent draft, or else as in the latest attempt."""
    drafts, student = CodeDrafts(site().book, admission.assignment.name), admission.student
    new = {topic: drafts.cells(student, topic) for topic in unsent_topics(admission)} | dict(on_page)
    files = _kept_files(admission, set(new))
    for topic, answers in new.items():
        files |= worksheet(edition().course, topic).files(answers)
    return Submission(student=student, files=files)


def _kept_files(admission: Admission, new: set[str]) -> dict[str, bytes]:
    """What the latest attempt holds for the other topics."""
    book, others = site().book, set(admission.assignment.topics) - new
    if not (others and admission.attempts):
        return {}
    latest = admission.attempts[-1]
    result = book.result(latest.id) if latest.outcome else None
    graded = result.files if result else {}
    replaced = {
        *(graded.get(topic) for topic in new),
        *(f"{topic}{ending}" for topic in new for ending in (".py", ".ipynb")),
    } - {graded.get(topic) for topic in others}
    files = book.submission(latest).files
    return {name: files[name] for name in files if name not in replaced and not name.endswith(ONLINE_ENDING)}
