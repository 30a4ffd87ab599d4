"""One student's variant of an assignment's questions."""

import re
import unicodedata
from collections.abc import Mapping
from functools import cached_property
from zlib import crc32

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.course.secret import Secret
from grader.errors import GraderError
from grader.quiz.answer_file import AnswerFile, one_line
from grader.quiz.bank import Variant, assignment_questions

_TAG = 10  # Hexadecimal digits.


class Paper:
    """The questions depend on the secret, the assignment and the student, and on nothing that is handed in.

    The answer file's code is a seal, a tag for each question as it was shown, and a checksum. The seal shows
    whose file it is, the tags that a question still reads as it did, and the checksum that the code is whole.
    """

    def __init__(self, course: Course, assignment: Assignment, secret: Secret, student: str) -> None:
        self.course = course
        self.assignment = assignment
        self.student = student
        self.name = f"{assignment.name}-answers.txt"
        self.page_name = f"{assignment.name}-quiz.html"
        self._secret = secret

    @cached_property
    def questions(self) -> list[Variant]:
        return [
            source.draw(self._seed("variant", source.id))
            for source in assignment_questions(self.course, self.assignment)
        ]

    @property
    def text(self) -> str:
        """The answer file, not yet filled in."""
        return self.filled({})

    def filled(self, answers: Mapping[int, str]) -> str:
        """The answer file with answers by question number, from 1: what a web form hands in."""
        tags = "".join(self._tags)
        code = self._digest("seal", tags) + tags
        file = AnswerFile(
            self.assignment.name,
            self.student,
            self._secret.fingerprint,
            code + _checksum(code),
            [(number, [answers.get(number, "")]) for number in range(1, len(self.questions) + 1)],
        )
        instructions = [variant.question.instruction for variant in self.questions]
        return file.write(self.assignment.title, self.page_name, instructions)

    def sealed(self, file: AnswerFile) -> bool:
        """Whether a file carries a code that was issued for this paper."""
        code = whole_code(file)
        return bool(code) and code[:_TAG] == self._digest("seal", code[_TAG:])

    def numbers_in(self, file: AnswerFile) -> list[int]:
        """The number that each question has in a sealed file. Others may have been dropped since."""
        issued = re.findall(f".{{{_TAG}}}", whole_code(file))[1:]
        for variant, tag in zip(self.questions, self._tags, strict=True):
            if tag not in issued:
                raise GraderError(
                    f"The question {variant.source.id} is not as it was on {one_line(self.student)}'s paper: "
                    "it was changed or added after the release, or numpy now draws other numbers. "
                    f"Restore it, or take it out of the quizzes of {self.assignment.name}."
                )
        return [issued.index(tag) + 1 for tag in self._tags]

    @cached_property
    def _tags(self) -> list[str]:
        # Keys, tolerances and explanations are left out, so that they can be corrected for a regrade.
        tags = []
        for source, question, _ in self.questions:
            layers = question.chart.layers if question.chart else []
            plotted = " ".join(
                f"{value:z.3f}" for layer in layers for value in (*layer.x[:20], *layer.y[:20])
            )
            tags.append(self._digest("tag", source.id, " ".join(question.text.split()), plotted))
        return tags

    def _digest(self, *labels: str) -> str:
        return f"{self._seed(*labels):032x}"[:_TAG]

    def _seed(self, *labels: str) -> int:
        return self._secret.seed("quiz", self.assignment.name, plain_id(self.student), *labels)


def plain_id(student: str) -> str:
    """An id as it survives being a folder's name or a line of text."""
    return one_line(unicodedata.normalize("NFC", student)).casefold()


def whole_code(file: AnswerFile) -> str:
    """A file's code without its checksum; empty if it is absent or damaged."""
    code = "".join(file.paper.lower().split())
    return code[:-8] if code[-8:] == _checksum(code[:-8]) else ""


def _checksum(code: str) -> str:
    return f"{crc32(code.encode(errors='replace')):08x}"
