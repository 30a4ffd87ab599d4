"""The file in which a learner who is alone keeps an exercise, so that the browser and the terminal share it."""

import json
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from grader.course.folder import Course
from grader.errors import GraderError
from grader.files import decode_text, write_file
from grader.gradebook.drafts import DraftEdit
from grader.practice.neighbours import Files
from grader.practice.progress import Progress
from grader.practice.work import start_work, surroundings
from grader.practice.worksheet import SCRIPT, worksheet

_WRITING = threading.Lock()


class UnusableFile(GraderError):
    """It is left as it is."""


class WorkFile:
    """The topic's file in `folder`, or where it was last seen, or else one that the first change creates."""

    def __init__(self, course: Course, topic_id: str, folder: Path) -> None:
        self._course, self._sheet, self._progress = course, worksheet(course, topic_id), Progress(course)
        own = folder / self._sheet.file_name
        others = [folder / "exercises" / own.name] if course.handout else []
        others += filter(None, [self._progress.history().files.get(topic_id)])
        self.path = next(
            (path for path in (own, *others) if path.suffix == own.suffix and path.is_file()), own
        )

    def cells(self) -> dict[str, str]:
        if not self.path.exists():
            return {}
        if not self._sheet.topic.is_notebook:
            return {SCRIPT: self._text()}
        return {name: "".join(cell["source"]) for name, cell in self._answers(self._notebook()).items()}

    def save(self, edits: Mapping[str, DraftEdit]) -> list[str]:
        """Returns the cells that are left as they were, since another program has changed them."""
        if not edits:
            return []
        with _WRITING:
            now, topic = self.cells(), self._sheet.topic
            clashes = [
                cell for cell, edit in edits.items() if now.get(cell, "") not in ("", edit.answer, *edit.seen)
            ]
            if taken := {cell: edit.answer for cell, edit in edits.items() if cell not in clashes}:
                if not self.path.exists():
                    start_work(self._course, topic.id, self.path.parent)
                write_file(self.path.resolve(), self._with(taken))
                self._progress.record_visit(topic.id, self.path)
        return clashes

    def with_neighbours(self, files: Files) -> Files:
        """Adds the learner's own modules and data that the code names."""
        return surroundings(self._course, self.path.parent, files, unnamed=False).files

    def _with(self, answers: dict[str, str]) -> str:
        """Cells that the learner has added in Jupyter stay, and so do outputs."""
        if not self._sheet.topic.is_notebook:
            return answers[SCRIPT]
        notebook = self._notebook()
        for name, cell in self._answers(notebook).items():
            cell["source"] = answers.get(name, cell["source"])
        return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"

    def _text(self) -> str:
        text = decode_text(self.path.read_bytes())
        if text is None:
            raise UnusableFile(f"{self.path} is not text. Move it away to start afresh.")
        return text

    def _notebook(self) -> Any:
        try:
            return json.loads(self._text())
        except ValueError:
            raise UnusableFile(f"{self.path} is not a notebook. Move it away to start afresh.") from None

    def _answers(self, notebook: Any) -> dict[str, Any]:
        try:
            # Colab keeps a cell's id in its metadata.
            cells = {cell.get("id") or cell["metadata"].get("id"): cell for cell in notebook["cells"]}
            return {name: cells[name] for name in self._sheet.starters}
        except (KeyError, TypeError, AttributeError):
            raise UnusableFile(
                f"{self.path} lacks some of the answer cells that it began with. Go on with it in Jupyter, "
                "or move it away to start afresh."
            ) from None
