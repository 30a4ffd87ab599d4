"""A notebook topic as plain data, read from `solution.ipynb` and the text of `checks.py` without running either."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from zlib import crc32

from grader.course.cell_code import imported_modules, names_in, parse_cell
from grader.course.checks_file import ChecksFile
from grader.course.master import Cell, Master, Question
from grader.course.notebook_files import handed_out, stored_downloads
from grader.course.topic import Task, Topic
from grader.files import decode_text

_SEEDS_ITSELF = re.compile(r"^[^#\n]*\brandom\.seed\(\s*[^\s)]", re.M)
_HEADING = re.compile(r"^ {0,3}#+ +(.+?)[ #]*$", re.M)
_NUMBERED = re.compile(
    r"^[ #]*(?:<\w[^>]*>\s*)*(?:#+ +|\*\*|__|<b>|<strong>)((?:Question|Exercise|Problem|Task|Part) [^*<\n]{1,80})",
    re.M,
)
# A prompt is often no Python yet, so the names that it asks for are found by their look.
_ASKED_FOR = re.compile(r"^(?:def +|class +)?(\w+)(?= *=[^=]| *\(.*:$|:$)", re.M)


@dataclass
class _Flow:
    """The names that one question sets, and the earlier questions that it uses."""

    cells_set: dict[str, None] = field(default_factory=dict)  # By any of its cells, in order.
    sets: dict[str, None] = field(default_factory=dict)  # By its answer, or by given code that reads that.
    uses: set[str] = field(default_factory=set)


def read_notebook_topic(master: Master) -> Topic:
    folder = master.path.parent
    checks, flows = ChecksFile(folder / "checks.py"), _flows(master)
    read: dict[str, set[str]] = {}
    for check in checks.checks:
        read.setdefault(check.question(flows), set()).update(checks.names_read(check))
    title, lesson = title_and_lesson(master)
    files = handed_out(master)
    return Topic(
        id=folder.name,
        title=title,
        lesson=lesson,
        tasks=[_task(master, each, flows, read.get(each.settings.name, set())) for each in master.questions],
        libraries=_libraries(master, files),
        is_notebook=True,
        has_solution=master.settings.solution,
        is_self_marked=master.settings.self_marked,
        files=files,
        downloads=stored_downloads(master),
    )


def title_and_lesson(master: Master) -> tuple[str, str]:
    first = master.questions[0].begins if master.questions else sys.maxsize
    lesson = _prose([cell for cell in master.cells if cell.number < first])
    heading = _HEADING.search(lesson)
    if heading and not lesson[: heading.start()].strip():
        lesson = lesson[heading.end() :].strip()
    return master.settings.title or (heading[1].strip("*_ ") if heading else master.path.parent.name), lesson


def _task(master: Master, question: Question, flows: dict[str, _Flow], read: set[str]) -> Task:
    settings = question.settings
    flow, doc = flows[settings.name], _prose(question.cells)
    numbered = _NUMBERED.search(doc)
    # Where the checks' text does not tell, the names that students are asked for stand in.
    shown = set(re.findall(r"\w+", "\n".join(cell.prompt or "" for cell in question.cells)))
    prompts = "\n".join(cell.prompt or "" for cell in question.cells if cell.type == "code")
    own = flow.cells_set | dict.fromkeys(_ASKED_FOR.findall(prompts))
    return Task(
        name=settings.name,
        kind="written" if settings.manual else "cells",
        points=Fraction(repr(settings.points)),
        marked_points=Fraction(repr(settings.marked_points)),
        doc=doc,
        uses=[name for name in flows if name in flow.uses and name != settings.name],
        hints=settings.hints,
        forbid=settings.forbid,
        line=question.begins,
        title=settings.title or (numbered[1].strip(" .:_#") if numbered else settings.name),
        names=[name for name in own if name in read]
        or [name for name in flow.sets if name in shown]
        or sorted(read),
        sets=list(flow.sets),
        seed=_seed(master, question),
        has_prompt=any(cell.is_answer for cell in question.cells),
    )


def _prose(cells: list[Cell]) -> str:
    text = "\n\n".join(
        cell.prompt for cell in cells if cell.type == "markdown" and cell.prompt and not cell.is_answer
    )
    return re.sub(r"<!--.*?-->", "", text, flags=re.S).strip()


def declared_seed(master: Master, question: Question) -> int | None:
    seeds = (question.settings.seed, *(cell.seed for cell in question.cells), master.settings.seed)
    return next((seed for seed in seeds if seed is not None), None)


def _seed(master: Master, question: Question) -> int | None:
    if (seed := declared_seed(master, question)) is not None:
        return seed
    code = (
        cell.solution or "" for cell in master.cells if cell.type == "code" and cell.number < question.ends
    )
    return None if any(map(_SEEDS_ITSELF.search, code)) else crc32(question.settings.name.encode())


def _flows(master: Master) -> dict[str, _Flow]:
    """Follows each name down the notebook, to learn on which questions' answers its value rests."""
    flows = {question.settings.name: _Flow() for question in master.questions}
    rests_on: dict[str, set[str]] = {}
    late: dict[str, set[str]] = {}  # A function reads its names when it is called.
    modules: set[str] = set()
    for cell in master.cells:
        flow = flows.get(cell.question, _Flow())
        for statement in cell.tree.body if cell.tree else ():
            found = names_in(statement)
            modules = (modules - found.binds) | found.imports
            reads = list(found.reads)
            for name in reads:
                reads += late.get(name, set()).difference(reads)
            sources = {source for name in reads for source in rests_on.get(name, ())}
            written = sorted((found.binds | found.changes) - modules)
            is_own = not cell.secret.isdisjoint(range(statement.lineno, (statement.end_lineno or 0) + 1))
            flow.uses |= sources
            flow.cells_set |= dict.fromkeys(written)
            if cell.question and (is_own or cell.question in sources):
                flow.sets |= dict.fromkeys(written)
                sources = {cell.question}
            for name in found.binds:
                late[name] = found.reads if getattr(statement, "name", None) == name else set()
            rests_on |= dict.fromkeys(written, sources)
    return flows


def _libraries(master: Master, files: list[str]) -> list[str]:
    folder = master.path.parent
    own = {name.partition("/")[0].removesuffix(".py") for name in files} | {
        path.stem for path in folder.glob("*.py")
    }

    def modules() -> Iterator[str]:
        helpers = (
            parse_cell(decode_text((folder / name).read_bytes()) or "")
            for name in files
            if name.endswith(".py")
        )
        for tree in (*(cell.tree for cell in master.cells), *helpers):
            yield from imported_modules(tree) if tree else ()

    known = {*sys.stdlib_module_names, "grader", "otter", *own}
    return sorted({name for name in modules() if name.partition(".")[0] not in known})
