"""A topic's starter as cells to fill in, and the script or notebook that they make."""

import json
from collections.abc import Mapping
from functools import lru_cache
from typing import Literal, NamedTuple

from grader.course.folder import Course
from grader.course.notebook_stubs import is_checker_cell, notebook_text
from grader.course.stubs import script_as_notebook, stub_code, stub_notebook

SCRIPT = "script"  # The id of a script's one cell.

Answers = Mapping[str, str]  # By a cell's id. A cell that is not in it is as in the starter.


class SheetCell(NamedTuple):
    id: str
    number: int | None  # As in a Place.
    type: Literal["code", "markdown", "raw"]
    starter: str
    is_answer: bool
    question: str = ""
    title: str = ""  # Of its question.


class Worksheet:
    def __init__(self, course: Course, topic_id: str) -> None:
        self.topic = topic = course.topic(topic_id)
        self._ending: Literal["py", "ipynb"] = "ipynb" if topic.is_notebook else "py"
        self.file_name = f"{topic.id}.{self._ending}"
        if not topic.is_notebook:
            self.cells = [SheetCell(SCRIPT, None, "code", stub_code(course, topic_id), True)]
            return
        self._notebook = json.loads(stub_notebook(course, topic_id))
        # Only a question's cells say in the notebook whether they are to be filled in.
        blanks = (
            () if course.handout else [each.id for each in course.master(topic_id).cells if each.is_answer]
        )
        self.cells = []
        for number, cell in enumerate(self._notebook["cells"], 1):
            marks = cell["metadata"].get("grader", {})
            task = topic.task(marks.get("question", ""))
            is_answer = marks.get("answer", False) or cell["id"] in blanks
            if not is_checker_cell(cell["id"]):
                question = (task.name, task.title) if task else ("", "")
                self.cells.append(
                    SheetCell(cell["id"], number, cell["cell_type"], cell["source"], is_answer, *question)
                )

    @property
    def starters(self) -> dict[str, str]:
        """Of the cells that can be changed."""
        return {cell.id: cell.starter for cell in self.cells if cell.is_answer}

    def files(self, answers: Answers) -> dict[str, bytes]:
        """What is checked and handed in."""
        return {self.file_name: self.text(answers, self._ending).encode()}

    def text(self, answers: Answers, ending: Literal["py", "ipynb"]) -> str:
        filled = {cell: answers.get(cell, starter) for cell, starter in self.starters.items()}
        if not self.topic.is_notebook:
            return filled[SCRIPT] if ending == "py" else script_as_notebook(self.topic, filled[SCRIPT])
        if ending == "py":
            return "\n".join(_as_script(cell, filled.get(cell.id, cell.starter)) for cell in self.cells)
        cells = [
            cell | {"source": filled.get(cell["id"], cell["source"])} for cell in self._notebook["cells"]
        ]
        return notebook_text(cells, **self._notebook["metadata"])

    def cell_id(self, number: int | None) -> str | None:
        return next((cell.id for cell in self.cells if cell.number == number), None)


def _as_script(cell: SheetCell, text: str) -> str:
    """With the marks by which editors such as VS Code and Spyder know cells."""
    if cell.type == "code":
        return f"# %%\n{text}\n"
    return "# %% [markdown]\n" + "".join(f"# {line}".rstrip() + "\n" for line in text.split("\n"))


@lru_cache(maxsize=64)
def worksheet(course: Course, topic_id: str) -> Worksheet:
    return Worksheet(course, topic_id)
