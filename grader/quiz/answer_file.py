"""The plain text in which a student hands in quiz answers."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from grader.files import printable

# Ends the name of the file in which the server hands in the answers that were saved on its site.
ONLINE_ENDING = "-online-answers.txt"
ESSAY_INSTRUCTION = "Answer in your own words, on as many lines as you need."
# The site starts an essay's further lines with this, so that none can pass for a line of the file's own.
_GOES_ON = "│ "
_CODE_FIELD = re.compile(r"(fingerprint|paper)\s*[:：]\s*[0-9a-f ]{16,}", re.I)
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
    # By a question's number, the lines as they were typed, comments and all. An essay is read from these.
    typed: dict[int, list[str]] = field(default_factory=dict)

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
            text = "\n".join(typed)
            first, *rest = (text if instruction == ESSAY_INSTRUCTION else one_line(text)).splitlines() or [""]
            lines += ["", f"# Question {number}. {instruction}", f"Answer {number}: {first}"]
            lines += [_GOES_ON + line for line in rest]
        lines += ["", "# Leave these two lines as they are.", f"Fingerprint: {self.fingerprint}"]
        return "\n".join([*lines, f"Paper: {self.paper}", ""])

    @classmethod
    def read(cls, text: str) -> "AnswerFile":
        file = cls()
        lines = re.sub(r"[\u200b\ufeff\x00\x1a]", "", text).splitlines()
        headed = {int(found[1]) for line in lines if (found := _HEADING.fullmatch(line.strip())) and found[1]}
        current, typed = file.stray, []
        essay = 0  # The number of the essay that is being read.
        for whole in lines:
            line = whole.strip()
            if essay and not _ends_essay(line, essay, headed, is_open=current is not file.stray):
                typed.append(whole.removeprefix(_GOES_ON[0]).removeprefix(" " * whole.startswith(_GOES_ON)))
            elif found := _FIELD.fullmatch(line):
                setattr(file, found[1].lower(), found[2])
                current, typed, essay = file.stray, [], 0
            elif found := _ANSWER.fullmatch(line):
                current = [_COMMENT.sub("", found[2]).strip() or found[2].lstrip("# ")]
                file.answers.append((int(found[1]), current))
                typed, essay = file.typed.setdefault(int(found[1]), []), essay * (essay == int(found[1]))
                typed.append(found[2])
            elif found := _HEADING.fullmatch(line):
                current, typed, essay = file.stray, [], 0
                if found[1]:
                    file.headings[int(found[1])] = found[2]
                    if (rest := found[2].strip()).startswith(ESSAY_INSTRUCTION):
                        essay = int(found[1])
                        typed = file.typed.setdefault(essay, [])
                        typed.append(rest.removeprefix(ESSAY_INSTRUCTION))
            else:
                typed.append(whole)
                if line and not line.startswith("#"):
                    current.append(_COMMENT.sub("", line))
        return file


def _ends_essay(line: str, essay: int, headed: set[int], *, is_open: bool) -> bool:
    """An essay may well hold a line such as `Paper: Smith (2020)` or `Answer 1: no`."""
    if found := _ANSWER.fullmatch(line):
        number = int(found[1])
        return not is_open if number == essay else number > essay and number not in headed
    if found := _HEADING.fullmatch(line):
        return not found[1] or int(found[1]) > essay or ESSAY_INSTRUCTION in line
    return bool(_CODE_FIELD.fullmatch(line))


def one_line(text: str) -> str:
    return " ".join(printable(text, 20_000).split())
