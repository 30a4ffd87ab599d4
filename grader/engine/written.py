"""The parts that a person marks: what was asked, and what each student wrote."""

import json
import re
from fractions import Fraction
from functools import lru_cache
from itertools import dropwhile
from posixpath import basename
from urllib.parse import unquote

from msgspec import Struct

from grader.course.folder import Course
from grader.course.master import Cell
from grader.course.notebook_files import image_addresses
from grader.course.rubric import Rubric, read_entry
from grader.course.stubs import stub_notebook, stub_script
from grader.files import printable
from grader.parts import MARKED, Part
from grader.records import PartResult
from grader.submission.alignment import OTTER_MARK, PLACEHOLDER, Given
from grader.submission.cells import pasted_images, saved_figures
from grader.submission.page_files import page_files
from grader.submission.written import Papers, image_file
from grader.submission.written_cells import Found, Template, draws
from grader.submission.written_script import definition, find_in_script

TEXT_LIMIT = 4000  # Characters of an answer that its result holds.


class WrittenQuestion(Struct, frozen=True, kw_only=True):
    text: str  # Markdown, with its images in it.
    model_answer: str  # Likewise. Empty if the course has none.
    rubric: Rubric
    points: Fraction  # As the author gave them, like the rubric's: before an assignment scales them.
    template: Template


def written_question(course: Course, part: Part) -> WrittenQuestion:
    """A generated quiz question is given in one of its variants."""
    entry, name = read_entry(course, part), part.name.removesuffix(MARKED)
    if part.in_quiz:
        from grader.quiz.bank import topic_questions

        source = {each.name: each for each in topic_questions(course, part.topic)}[name]
        variant = source.draw(0).question
        text, model, points = variant.text, variant.key, source.points
    else:
        topic = course.topic(part.topic)
        points = {each.name: each.max_score for each in topic.parts}[part.name]
        if topic.is_notebook:
            cells = [cell for cell in course.master(topic.id).cells if cell.question == name]
            asked = [cell for cell in cells if cell.prompt and (cell.type != "code" or not cell.is_answer)]
            text = "\n\n".join(_markdown(course, topic.id, cell, cell.prompt) for cell in asked)
            model = _model_answer(course, topic.id, cells)
        else:
            task = topic.task(name)
            text, model = task.doc if task else "", _fenced(definition(course, topic.id, name))
    return WrittenQuestion(
        text=text.strip(),
        model_answer=f"{(entry.answer or model).strip()}\n\n{entry.notes}".strip(),
        rubric=entry.rubric,
        points=points,
        template=Template() if part.in_quiz else template_of(course, part.topic),
    )


@lru_cache(maxsize=64)
def template_of(course: Course, topic_id: str) -> Template:
    topic = course.topic(topic_id)
    titles = tuple((task.name, task.title or task.name) for task in topic.tasks)
    if not topic.is_notebook:
        return Template(script=stub_script(course, topic_id), titles=titles)
    given = []
    for cell in json.loads(stub_notebook(course, topic_id))["cells"]:
        role = cell["metadata"].get("grader", {})
        given.append(
            Given(cell["cell_type"], cell["source"], role.get("question", ""), "answer" in role, cell["id"])
        )
    cells = [] if course.handout else course.master(topic_id).cells
    return Template(
        cells=tuple(given),
        titles=titles,
        figures=frozenset(
            cell.question
            for cell in cells
            if cell.is_answer and cell.type == "code" and draws(cell.solution or "")
        ),
        files=frozenset(map(basename, course.topic_files(topic_id))),
    )


def with_answers(
    course: Course, files: dict[str, bytes], graded: dict[str, str], results: list[PartResult]
) -> list[PartResult]:
    """Adds the written parts to the checked ones, in the topics' order. `graded` names each topic's file."""
    papers, checked = Papers(files), {result.id: result for result in results}
    from_page = {topic: Papers({name: files[name]}) for topic, name in page_files(files).items()}
    parts = [
        part for topic in dict.fromkeys(each.topic for each in results) for part in course.topic(topic).parts
    ]

    def answered(part: Part) -> PartResult:
        if course.handout and part.topic in graded:  # Nobody marks a self-check.
            return PartResult.of(part, "unmarked")
        template, name = template_of(course, part.topic), part.name.removesuffix(MARKED)
        find = find_in_script if template.script else Papers.find
        found: Found | None = find(
            from_page.get(part.topic, papers), template, name, graded.get(part.topic, "")
        )
        if found is None:
            feedback = f"No file answers any question of {part.topic}."
            return PartResult.of(part, "not_attempted", feedback=feedback)
        text = re.sub(r"data:image/[^\s)\"']++", "", found.text)
        return PartResult.of(part, "unmarked", answer=printable(text, TEXT_LIMIT), written=found.written)

    return [answered(part) if part.needs_a_person else checked[part.id] for part in parts]


def _model_answer(course: Course, topic_id: str, cells: list[Cell]) -> str:
    """The figures come first, since a marker compares those. A given cell may show what the solution made."""

    def is_solved(cell: Cell) -> bool:
        return cell.is_answer and cell.solution != cell.prompt

    figures = [
        f"![The solution's figure]({figure.address})"
        for cell in dropwhile(lambda cell: not is_solved(cell), cells)
        for figure in saved_figures(cell.outputs)
    ]
    solved = [_markdown(course, topic_id, cell, cell.solution) for cell in cells if is_solved(cell)]
    return "\n\n".join([*figures, *solved])


def _markdown(course: Course, topic_id: str, cell: Cell, source: str | None) -> str:
    text = source or ""
    if cell.type == "code":
        return _fenced(text)
    text = PLACEHOLDER.sub("", OTTER_MARK.sub("", text))
    pasted, folder = pasted_images(cell.attachments), course.reference / topic_id
    for address in set(image_addresses(text)):
        path, image = folder / unquote(address), pasted.get(unquote(address))
        if (
            not image
            and ":" not in address
            and path.resolve().is_relative_to(folder.resolve())
            and path.is_file()
        ):
            image = image_file(path.name, path.read_bytes())
        if image:
            text = re.sub(rf"(?<=[(\"'=<]){re.escape(address)}(?=[)\"'\s>])", image.address, text)
    return text


def _fenced(code: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}python\n{code.strip(chr(10))}\n{fence}" if code.strip() else ""
