"""Makes drafts into an upload, which is then admitted like any other."""

from collections.abc import Mapping

from grader.gradebook.drafts import CodeDrafts
from grader.practice.worksheet import Answers, worksheet
from grader.quiz.answer_file import ONLINE_ENDING
from grader.records import Submission
from grader.submission.page_files import page_files, page_list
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
    topics = set(admission.assignment.topics)
    files = _latest_files(admission) if topics - new.keys() else {}
    written = page_files(files)
    for topic, answers in new.items():
        sheet = worksheet(edition().course, topic)
        files |= sheet.files(answers)
        written[topic] = sheet.file_name
    if topics <= written.keys():  # Nothing is left for an earlier upload to answer.
        files = {name: files[name] for name in written.values()}
    return Submission(
        student=student, files=files | page_list(written.values()) if len(topics) > 1 else files
    )


def _latest_files(admission: Admission) -> dict[str, bytes]:
    """Without the saved quiz answers, which are added anew."""
    files = site().book.submission(admission.attempts[-1]).files if admission.attempts else {}
    return {name: content for name, content in files.items() if not name.endswith(ONLINE_ENDING)}
