"""The plain text in which a student hands in quiz answers."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from grader.files import printable

# Ends the name of the file in which the server hands in the answers that were saved on its site.
ONLINE_ENDING = "-online-answers.txt"
_FIELD = re.compile(r"(assignment|student|fingerprint|paper)\s*[:：]\s*(.*)", re.I)
_ANSWER = re.compile(r"[*_>\s]*answer\s*(\d{1,4})\**(?:\s*[:：=)]\**|\.?(?=\s|$))\s*(.*)", re.I)
_HEADING = re.compile(r"#\s*(?:question\s(\d{1,4})|leave\sthese)\.?(.*)", re.I)
_COMMENT = re.compile(r"(?:^|\s)#(?:\s.*|$)")


@dataclass
class AnswerFile:
    assignment: str = ""
    student: str = ""
    fingerprint: str = ""  # Of the secret.
    paper: str = ""  # The code that says whose variant this is, and of which questions.
    # A question's number, and the lines written for it. The first is what stands after the colon.
    answers: list[tuple[int, list[str]]] = field(default_factory=list)
    stray: list[str] = field(default_factory=list)  # Lines that belong to no question.
    headings: dict[int, str] = field(default_factory=dict)  # What follows each "# Question 1."

    def write(self, title: str, paper_name: str, instructions: Iterable[str]) -> str:
        lines = [
            f"# {one_line(title)}: quiz answers",
            f"# Open {paper_name} to read the questions. Write each answer after its colon,",
            "# save this file as plain text, and hand it in with your work.",
            "",
            f"Assignment: {self.assignment}",
            f"Student: {one_line(self.student)}",
        ]
        for (number, typed), instruction in zip(self.answers, instructions, strict=True):
            lines += [
                "",
                f"# Question {number}. {instruction}",
                f"Answer {number}: {one_line(' '.join(typed))}",
            ]
        lines += ["", "# Leave these two lines as they are.", f"Fingerprint: {self.fingerprint}"]
        return "\n".join([*lines, f"Paper: {self.paper}", ""])

    @classmethod
    def read(cls, text: str) -> "AnswerFile":
        file = cls()
        current = file.stray
        for line in re.sub(r"[\u200b\ufeff\x00\x1a]", "", text).splitlines():
            line = line.strip()
            if found := _FIELD.fullmatch(line):
                setattr(file, found[1].lower(), found[2])
                current = file.stray
            elif found := _ANSWER.fullmatch(line):
                current = [_COMMENT.sub("", found[2]).strip() or found[2].lstrip("# ")]
                file.answers.append((int(found[1]), current))
            elif found := _HEADING.fullmatch(line):
                current = file.stray
                if found[1]:
                    file.headings[int(found[1])] = found[2]
            elif line and not line.startswith("#"):
                current.append(_COMMENT.sub("", line))
        return file


def one_line(text: str) -> str:
    return " ".join(printable(text).split())
