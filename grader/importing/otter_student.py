"""Reads a notebook as Otter gives it to students, blank or filled in."""

import re
from pathlib import Path
from typing import Any

from grader.errors import GraderError
from grader.importing import answers, beside
from grader.importing.code import has_blank
from grader.importing.draft import Cell, Draft, Question, fault, identifier, read_settings
from grader.importing.otter_tests import as_points, read_tests
from grader.importing.titles import question_heading

_CHECK = re.compile(r"""^\w+\.check\(\s*["'](?:tests/)?([^"']+?)(?:\.py)?["'].*\n?""", re.M)
_OTTER = re.compile(
    r"^(?:import otter *$|\w+ *= *otter\.Notebook\(.*|grader\.(?:check_all|export|to_pdf)\(.*|[%!]pip .*otter.*)\n?",
    re.M,
)
_SETTINGS = re.compile(r"(?:<!--|```)\s*BEGIN QUESTION *\n(.*?)(?:-->|```)", re.S)
_BEGIN, _END = "<!-- BEGIN QUESTION -->", "<!-- END QUESTION -->"
# These introduce Otter's last two cells, which are left out.
_CLOSING = ("---\n\nTo double-check your work", "## Submission\n\nMake sure you have run all cells")


def read_student_notebook(
    path: Path, cells: list[Cell], metadata: dict[str, Any], topic: str, filled: Path | None
) -> Draft:
    if test := next((cell for cell in cells if re.match(r"## *(hidden )?test *##", cell.source, re.I)), None):
        raise fault(
            path,
            test,
            "this is a master in the format of Otter 3 or earlier. Run that Otter's `otter assign` on it, and "
            "import the student's notebook beside the autograder's tests folder, with --solution.",
        )
    tests = read_tests(path, metadata)
    draft = Draft(path, topic, [])
    ends = _checked(path, cells, tests) + _manual(path, cells, tests)
    if not ends:
        raise GraderError(
            f"{path} has no questions. Import an Otter master, an Otter notebook with its tests (in tests/ "
            "beside it, or inside it), or a notebook from nbgrader's source folder."
        )
    done = 0
    for end, question in sorted(ends, key=lambda pair: pair[0]):
        start = done + _start(path, cells[done:end], question)
        question.cells = cells[start:end]
        draft.body += [*cells[done:start], question]
        done = end
    draft.body += cells[done:]
    _name_the_nameless(draft)
    if filled:
        answers.take_from(draft, filled, _without_otter)
    unused = {cell for cell in draft.cells if not _without_otter(cell)}
    draft.body = [item for item in draft.body if item not in unused]
    for question in draft.questions:
        question.cells = [cell for cell in question.cells if cell not in unused]
    if not filled:
        answers.infer(draft)
    draft.files = beside.students_had(draft, filled)
    return draft


def _checked(path: Path, cells: list[Cell], tests: dict[str, Question]) -> list[tuple[int, Question]]:
    """Each test, with the number of cells that run before it. One that no cell checks runs at the end."""
    ends = dict.fromkeys(tests, len(cells))
    for cell in cells:
        named = _CHECK.findall(cell.source) if cell.kind == "code" else []
        for name in [*named, *(cell.metadata.get("otter") or {}).get("tests", [])]:
            if name not in tests:
                raise fault(
                    path,
                    cell,
                    f"there is no test for {name}. Put {name}.py in the folder tests beside the notebook, or "
                    "delete this cell.",
                )
            ends[name] = cell.number
    return [(end, tests[name]) for name, end in ends.items() if tests[name].cases]


def _manual(path: Path, cells: list[Cell], tests: dict[str, Question]) -> list[tuple[int, Question]]:
    found = []
    prose = [cell for cell in cells if cell.kind == "markdown"]
    for cell in prose:
        settings = _settings(path, cell)
        if not (_BEGIN in cell.source or settings.get("manual")):
            continue
        later = (other for other in prose if other.number > cell.number)
        closing = next((other for other in later if _END in other.source or _BEGIN in other.source), None)
        if _BEGIN not in cell.source:
            end = min(cell.number + 1, len(cells))  # With no marks around it, the answer is the next cell.
        else:
            end = closing.number - 1 if closing else len(cells)
        within = cells[cell.number - 1 : end]
        settings = next(filter(None, (_settings(path, other) for other in within)), {})
        name = str(settings.get("name") or "")
        checked = any(other.kind == "code" and _CHECK.search(other.source) for other in within)
        if checked or (name in tests and tests[name].cases) or (settings and not settings.get("manual")):
            continue  # The marks only put it into Otter's PDF.
        stated = re.search(r"_Points:_ *(\d+(?:\.\d+)?)", "\n".join(other.source for other in within))
        try:
            points = as_points(settings.get("points", float(stated[1]) if stated else 1))
        except ValueError as error:
            raise fault(path, cell, f"{error}. Correct the question's points.") from None
        found.append((end, Question(name, points=points)))
    return found


def _settings(path: Path, cell: Cell) -> dict[str, Any]:
    found = _SETTINGS.search(cell.source) if cell.kind == "markdown" else None
    return read_settings(path, cell, found[1]) if found else {}


def _start(path: Path, cells: list[Cell], question: Question) -> int:
    """Which of the cells since the last question is this one's first."""
    signs = (
        [str(_settings(path, cell).get("name")) == question.name for cell in cells],
        [bool(question_heading(cell)) for cell in cells],
        [_BEGIN in cell.source for cell in cells],
    )
    for sign in signs:
        if any(sign):
            return len(sign) - 1 - sign[::-1].index(True)
    code = [
        index for index, cell in enumerate(cells) if cell.kind == "code" and not _CHECK.match(cell.source)
    ]
    answer = next(
        (index for index in code if has_blank(cells[index].source)), code[-1] if code else len(cells)
    )
    return max((index for index in range(answer) if cells[index].kind == "markdown"), default=answer)


def _name_the_nameless(draft: Draft) -> None:
    taken = {question.name for question in draft.questions}
    for count, question in enumerate(draft.questions, 1):
        if not question.name:
            heading = next(filter(None, map(question_heading, question.cells)), "")
            number = re.search(r"\d[\w.]*", heading)
            name = identifier(f"q{number[0]}", "q") if number else ""
            question.name = name if name and name not in taken else f"written_{count}"
            taken.add(question.name)


def _without_otter(cell: Cell) -> bool:
    """Takes Otter's own lines out of a cell, and says whether anything of use is left."""
    if cell.kind != "code":
        return not cell.source.startswith(_CLOSING)
    source = _OTTER.sub("", _CHECK.sub("", cell.source))
    if source == cell.source:
        return True
    cell.source = source.strip("\n")
    return bool(re.sub(r"(?m)^\s*#.*", "", source).strip() or cell.prompt)
