"""A written answer, and the notebook around it, as HTML. These parse students' files."""

from base64 import b64encode
from collections.abc import Iterable
from typing import NamedTuple

from markupsafe import Markup
from msgspec.structs import replace

from grader.course.folder import Course
from grader.course.stubs import stub_notebook
from grader.engine.written import template_of
from grader.files import decode_text, printable
from grader.parts import MARKED
from grader.records import PartResult
from grader.report.markup import code_to_html
from grader.report.safe_html import markdown_html, output_html
from grader.submission.alignment import OTTER_MARK
from grader.submission.cells import IMAGE_TYPES, Cell, Output
from grader.submission.written import Papers, image_file
from grader.submission.written_cells import Template
from grader.submission.written_script import find_in_script

MOST_PRINTED = 20_000  # Characters of one output. Its two ends are shown.
MOST_OTHER_FILES = 20
_TEXT_FILES = (".py", ".txt", ".md", ".tex", ".sql")


class AnswerHtml(NamedTuple):
    answer: Markup
    before: Markup = Markup()
    after: Markup = Markup()
    can_draw: bool = False


def answer_html(template: Template, files: dict[str, bytes], part: PartResult) -> AnswerHtml:
    return _answer_in(Papers(files), template, part)


def answers_html(course: Course, files: dict[str, bytes], parts: Iterable[PartResult]) -> dict[str, Markup]:
    """Several answers of one student, by the part's id. Each file is parsed once."""
    papers = Papers(files)
    return {
        part.id: _answer_in(papers, template_of(course, part.topic), part).answer
        for part in parts
        if not part.in_quiz and part.topic in course.topic_ids
    }


def _answer_in(papers: Papers, template: Template, part: PartResult) -> AnswerHtml:
    if part.in_quiz:
        return AnswerHtml(_cells_html([Cell("markdown", part.answer.replace("\n", "  \n"))]))
    find = find_in_script if template.script else Papers.find
    found = find(papers, template, part.name.removesuffix(MARKED), part.written.file if part.written else "")
    if found is None:
        return AnswerHtml(Markup())
    answer = _cells_html(_figure_first(found.cells))
    return AnswerHtml(answer, _cells_html(found.before), _cells_html(found.after), found.can_draw)


def _figure_first(cells: list[Cell]) -> list[Cell]:
    """A marker should not have to scroll past the code to a plot. Several figures stay with their own code."""
    figures = [each for cell in cells for each in cell.outputs if each.kind == "image"]
    if len(figures) != 1:
        return cells
    rest = [replace(cell, outputs=[each for each in cell.outputs if each not in figures]) for cell in cells]
    return [Cell("code", "", figures), *rest]


def notebook_html(files: dict[str, bytes], part: PartResult) -> Markup:
    """The file that holds the answer, and then the others. They go by number, as a name may be the student's."""
    papers, first = Papers(files), part.written.file if part.written else ""
    sections = []
    for number, name in enumerate(
        sorted(files, key=lambda name: (name != first, name not in papers.notebooks)), 1
    ):
        if number > MOST_OTHER_FILES:
            sections.append(_remark(f"There are {len(files) - MOST_OTHER_FILES} more files."))
            break
        if name in papers.notebooks:
            body = _cells_html(papers.notebooks[name], numbered=True)
        elif image := image_file(name, files[name]):
            body = _output_html(image)
        elif (name == first or name.lower().endswith(_TEXT_FILES)) and (text := decode_text(files[name])):
            body = code_to_html(
                printable(text, 10 * MOST_PRINTED), "python" if name.endswith(".py") else "text"
            )
        else:
            body = _remark("This file cannot be shown here. Download the attempt to read it.")
        kind = printable(name.rpartition(".")[2], 10) if "." in name else "no ending"
        heading = Markup("<h2>File {} ({})</h2>").format(number, kind) if len(files) > 1 else ""
        sections.append(Markup('<section class="answer-cells">{}{}</section>').format(heading, body))
    return Markup().join(sections)


def handout_cells_html(course: Course, topic_id: str) -> dict[str, Markup]:
    """A notebook topic's cells as students get them, by id, with the pictures that lie beside it."""
    name, beside = f"{topic_id}.ipynb", course.topic_files(topic_id)
    files = {file: path.read_bytes() for file, path in beside.items() if path.suffix.lower() in IMAGE_TYPES}
    cells = Papers(files | {name: stub_notebook(course, topic_id).encode()}).notebooks.get(name, [])
    return {cell.id: _cell_html(cell) for cell in cells}


def figures_html(images: Iterable[bytes]) -> Markup:
    outputs = [Output("image", b64encode(image).decode(), "image/png") for image in images]
    return _cells_html([Cell("code", "", outputs)])


def _cells_html(cells: list[Cell], *, numbered: bool = False) -> Markup:
    shown = [
        Markup('<div class="cell">{}{}</div>').format(
            Markup('<p class="label">Cell {}</p>').format(number) if numbered else "", html
        )
        for number, cell in enumerate(cells, 1)
        if (html := _cell_html(cell)).strip()
    ]
    return Markup('<div class="answer-cells">{}</div>').format(Markup().join(shown)) if shown else Markup()


def _cell_html(cell: Cell) -> Markup:
    if cell.type == "markdown":
        images = {address: image.address for address, image in cell.images.items()}
        html = markdown_html(OTTER_MARK.sub("", cell.source), images)
        # Some text shows as nothing, such as a lone tag or the definition of a link.
        is_hidden = (
            not (html.striptags() or "<img" in html or "<hr" in html)
            and OTTER_MARK.sub("", cell.source).strip()
        )
        return (
            code_to_html(cell.source, "text")
            if is_hidden
            else Markup('<div class="prose">{}</div>').format(html)
        )
    language = "python" if cell.type == "code" else "text"
    code = code_to_html(cell.source.strip("\n"), language) if cell.source.strip() else Markup()
    return code + Markup().join(map(_output_html, cell.outputs))


def _output_html(output: Output) -> Markup:
    if output.kind == "image":
        return Markup('<img class="figure" alt="A figure of the student\'s" src="{}">').format(output.address)
    if output.kind in ("html", "markdown"):
        html = (output_html if output.kind == "html" else markdown_html)(output.content)
        if html.striptags() or "<img" in html:
            return Markup('<div class="output prose">{}</div>').format(html)
    if output.kind not in ("text", "error"):
        return _remark("This output needs a script, and none is run here.")
    text, half = output.content, MOST_PRINTED // 2
    if len(text) > MOST_PRINTED:
        text = f"{text[:half]}\n… {len(text) - MOST_PRINTED:,} characters are left out …\n{text[-half:]}"
    return Markup('<pre class="output {}" tabindex="0">{}</pre>').format(
        output.kind, printable(text, len(text))
    )


def _remark(text: str) -> Markup:
    return Markup('<p class="muted">{}</p>').format(text)
