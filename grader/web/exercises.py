"""One student's exercise on the site: which checks it may use, and where its draft is kept."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from flask import abort, url_for

from grader.gradebook.drafts import CodeDrafts, DraftEdit
from grader.gradebook.stored import WHOLE_COURSE
from grader.practice.work_file import WorkFile
from grader.practice.worksheet import Answers, Worksheet, worksheet
from grader.web.admission import Admission
from grader.web.context import edition, own_admission, person, received, site
from grader.web.open_practice import is_released
from grader.web.practice_judges import Checks
from grader.web.students import own_admissions
from grader.workflow.upload_rules import Files


@dataclass
class Exercise:
    student: str
    sheet: Worksheet
    checks: Checks
    admission: Admission | None  # None in practice.

    @property
    def refusal(self) -> str | None:
        """Why the draft can no longer be changed."""
        return self.admission.refusal if self.admission else None

    @cached_property
    def file(self) -> WorkFile | None:
        """A learner who is alone keeps their draft in a file."""
        folder = site().work_folder
        return WorkFile(edition().course, self.sheet.topic.id, folder) if folder else None

    def address(self, endpoint: str) -> str:
        name = self.admission.assignment.name if self.admission else None
        return url_for(f"exercise.{endpoint}", name=name, topic=self.sheet.topic.id)

    def saved(self) -> dict[str, str]:
        """By a cell's id. It may hold cells that the author has since taken out."""
        return self.file.cells() if self.file else self._drafts.cells(self.student, self.sheet.topic.id)

    def save(self, edits: Mapping[str, DraftEdit]) -> list[str]:
        """Returns the cells that are left as they were, since they hold something that the editor has not seen."""
        if self.file:
            return self.file.save(edits)
        return self._drafts.save_cells(self.student, self.sheet.topic.id, edits, received())

    def files_to_run(self, answers: Answers) -> Files:
        files = self.sheet.files(answers)
        return self.file.with_neighbours(files) if self.file else files

    @property
    def _drafts(self) -> CodeDrafts:
        return CodeDrafts(site().book, self.admission.assignment.name if self.admission else WHOLE_COURSE)


def own_exercise(name: str | None, topic: str) -> Exercise:
    """In an assignment, or with no `name` in practice."""
    course = edition().course
    if name is not None:
        admission = own_admission(name)
        if topic not in admission.assignment.topics:
            abort(404, "This assignment has no such exercise.")
        checks = Checks(edition(), topic, name)
        return Exercise(admission.student, worksheet(course, topic), checks, admission)
    if topic not in course.topic_ids or not course.topic(topic).tasks:
        abort(404, "This course has no such exercise.")
    checks = Checks(edition(), topic, _handout_for_practice(topic))
    return Exercise(person().id, worksheet(course, topic), checks, None)


def assignment_that_takes(topic: str) -> str | None:
    """One in which the student can hand this topic in now."""
    admissions = own_admissions(lambda each: topic in each.topics)
    return next((each.assignment.name for each in admissions if not each.refusal), None)


def _handout_for_practice(topic: str) -> str | None:
    """Until each assignment with this topic is released to the student, practice has only what a handout has."""
    admissions = own_admissions(lambda each: topic in each.topics)
    if all(map(is_released, admissions)):
        return None
    opened = next((each for each in admissions if not each.is_sealed), None)
    return opened.assignment.name if opened else abort(403, "This exercise opens with its assignment.")
