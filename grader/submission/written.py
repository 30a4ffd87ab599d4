"""Finds the answers that a person marks in a student's notebook, without running it.

An answer is whatever the student added between its question and the handout's next prose. It is blank only where
nothing else that was handed in could be it. Otherwise it is in doubt, and the marker is told why.
"""

import posixpath
import re
from base64 import b64encode
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property, lru_cache
from hashlib import sha256
from mimetypes import guess_type
from pathlib import PurePosixPath
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import replace

from grader.course.notebook_files import image_addresses
from grader.files import decode_text
from grader.records import Written
from grader.submission.alignment import OTTER_MARK, PLACEHOLDER, Aligner, Given, Placed, squashed
from grader.submission.cells import IMAGE_TYPES, Cell, Output, read_cells
from grader.submission.picking import MAX_CODE_FILES, Work
from grader.submission.written_key import BLANK, cells_key, code_lines, digest

AROUND = 3  # Cells on either side of an answer.
DRAWS = re.compile(r"\b(?:plt|sns|px|pyplot|seaborn|ax\w*+|fig\w*+)\b|plot|\.(?:hist|scatter|barh?|imshow)\b")
_CHECKER_CALL = re.compile(r"^(?:grader\.)?(?:check|check_all|export)\(.*+$", re.M)
_COMMENT = re.compile(r"""#(.*+)|^[ \t]*+(?:\"\"\"|'''|["']|print\(f?["'])(.*+)""", re.M)
_DOCUMENT = re.compile(r"\.(?:pdf|docx?|odt|rtf|pages|tex|md|txt|html?|png|jpe?g|gif|svg|webp|heic|pptx?)$")
_NO_DOCUMENT = re.compile(r"(?:^|/)(?:\.|requirements|licen[cs]e)|-answers[^/]*\.txt$|-quiz[^/]*\.html$")


class Template(Struct, frozen=True, kw_only=True):
    """What students started from on one topic. It holds no solution."""

    cells: tuple[Given, ...] = ()
    script: str = ""  # In place of cells, for a script topic.
    titles: tuple[tuple[str, str], ...] = ()  # The name and title of each task.
    figures: frozenset[str] = frozenset()  # The questions whose solution draws.
    files: frozenset[str] = frozenset()  # The course's own, without their folders.


class Found(Struct, frozen=True, kw_only=True):
    written: Written
    cells: list[Cell] = []  # What the student added, and the outputs that follow from it.
    before: list[Cell] = []
    after: list[Cell] = []
    positions: list[int] = []  # Of the notebook's cells that hold it, from 0.
    can_draw: bool = False  # Its code may draw a figure that was not saved.

    @property
    def text(self) -> str:
        return "\n\n".join(cell.source.strip() for cell in self.cells if cell.source.strip())


class Papers:
    """One student's files. Each is read once, whatever the number of questions."""

    def __init__(self, files: dict[str, bytes]) -> None:
        self.files = files
        self._sheets: dict[Template, dict[str, _Sheet]] = {}

    @cached_property
    def notebooks(self) -> dict[str, list[Cell]]:
        names = [name for name in sorted(self.files) if _may_be_notebook(name, self.files[name])]
        read = {name: read_cells(self.files[name]) for name in names[:MAX_CODE_FILES]}
        return {
            name: [self._with_files(name, cell) for cell in cells] for name, cells in read.items() if cells
        }

    @cached_property
    def work(self) -> Work:
        return Work(self.files)

    @cached_property
    def key(self) -> str:
        """Of everything, since a marker in doubt may look anywhere."""
        others = sorted(
            sha256(self.files[name]).digest() for name in self.files.keys() - self.notebooks.keys()
        )
        return digest(sorted(map(cells_key, self.notebooks.values())), others)

    def documents(self, template: Template) -> list[str]:
        """The other files in which a person might find an answer."""
        return [
            name
            for name, content in sorted(self.files.items())
            if content.strip()
            and name not in self.notebooks
            and posixpath.basename(name) not in template.files
            if name.lower().endswith(".ipynb") or _DOCUMENT.search(name.lower())
            if not _NO_DOCUMENT.search(name.lower())
        ]

    def find(self, template: Template, question: str, graded: str) -> Found | None:
        """`graded` names the file that was checked, if any was. None if nothing could hold an answer."""
        if template not in self._sheets:
            self._sheets[template] = {name: _Sheet(template, cells) for name, cells in self.notebooks.items()}
        sheets = self._sheets[template]
        names = sorted(sheets, key=lambda name: (name != graded, -sheets[name].likeness))
        names = [name for name in names if name == graded or sheets[name].is_the_handout]
        documents = self.documents(template)
        if not names:
            elsewhere = [*filter(None, [graded]), *documents, *(name for name in sheets if not graded)]
            doubt = "No notebook with this question was handed in, but other files were."
            return (
                self.doubted(Found(written=Written(key="", file=elsewhere[0])), doubt) if elsewhere else None
            )
        versions = {name: sheets[name].find(question) for name in names}
        filled = [name for name, found in versions.items() if found.cells]
        name = (filled or names)[0]
        found, doubt = versions[name], versions[name].written.doubt
        if len({versions[other].written.key for other in filled}) > 1:
            doubt = "Another notebook that was handed in has a different answer."
        elif not filled:
            doubt = max(each.written.doubt for each in versions.values())
            if documents or (graded and graded not in sheets):
                doubt = doubt or "Nothing is written here, but other files were handed in."
        elif documents and _POINTS_AWAY.search(found.text):
            doubt = doubt or "It may refer to another file that was handed in."
        found = replace(found, written=replace(found.written, file=name))
        return self.doubted(found, doubt) if doubt else found

    def doubted(self, found: Found, doubt: str) -> Found:
        return replace(found, written=replace(found.written, key=self.key, blank=False, doubt=doubt))

    def _with_files(self, notebook: str, cell: Cell) -> Cell:
        """Keeps the images that a cell's text shows, be they pasted or handed in beside the notebook."""
        if cell.type != "markdown":
            return cell
        text = unquote(cell.source)
        images = {address: image for address, image in cell.images.items() if address in text}
        for address in map(unquote, image_addresses(cell.source)):
            path = posixpath.normpath(posixpath.join(posixpath.dirname(notebook), address.replace("\\", "/")))
            if image := self._image(path) or self._image(posixpath.basename(path)):
                images[address] = image
        return replace(cell, images=images)

    @cached_property
    def _image(self) -> Callable[[str], Output | None]:
        return lru_cache(None)(
            lambda name: image_file(name, self.files[name]) if name in self.files else None
        )


_POINTS_AWAY = re.compile(
    r"\b(?:attach\w*+|pdf|docx?|png|jpe?g|separate|(?:see|in) (?:\w++ ){0,2}(?:file|report))\b", re.I
)


def image_file(name: str, content: bytes) -> Output | None:
    kind = guess_type(name)[0]
    if kind not in IMAGE_TYPES:
        return None
    return Output(
        "image", (decode_text(content) or "") if "svg" in kind else b64encode(content).decode(), kind
    )


class _Addition(Struct):
    """Something of the student's own."""

    position: int
    cell: Cell
    is_edit: bool  # It is in a cell that was not meant for an answer.
    lines: str  # Those that the handout's cell lacks.


class _Sheet:
    """One notebook, laid against the handout."""

    def __init__(self, template: Template, cells: list[Cell]) -> None:
        self._template, self._given = template, template.cells
        self._placed = _aligner(template).place(cells)
        self._seen = {each.given for each in self._placed if each.given is not None}
        self.likeness = len(self._seen)
        self.is_the_handout = any(self._given[at].question for at in self._seen)
        # By the handout's cell, the question to which anything below it belongs; "" for none.
        self._owners = {-1: ""}
        for at, cell in enumerate(self._given):
            self._owners[at] = cell.question or (self._owners[at - 1] if _is_quiet(cell) else "")
        self._added: dict[str, list[_Addition]] = defaultdict(list)
        for position, placed in enumerate(self._placed):
            self._note(position, placed)

    def find(self, question: str) -> Found:
        own = [at for at, cell in enumerate(self._given) if cell.question == question]
        is_located = not self._seen.isdisjoint(own)
        # Without its own cells, it lies somewhere below the last of the handout's that is there.
        anchor = own if is_located else [max((at for at in self._seen if own and at < own[0]), default=-1)]
        region = [at for at, each in enumerate(self._placed) if each.follows in anchor]
        added = self._added[question]
        if not is_located:
            added = [each for some in self._added.values() for each in some if each.position in set(region)]
        shown = {each.position: each.cell for each in added if each.cell.source or each.cell.outputs}
        code = [at for at, cell in shown.items() if cell.type == "code"]
        for at in region:  # A given cell may show what the student's code has made.
            cell = self._placed[at].cell
            if code and at > code[0] and cell.outputs and not _CHECKER_CALL.search(cell.source):
                shown.setdefault(at, cell)
        positions = sorted(shown)
        cells = [shown[at] for at in positions]
        has_figure = any(cell.has_figure for cell in cells)
        can_draw = bool(code) and self._lacks_figure(question, cells, region)
        # What such code draws rests on all the code above it.
        above = self._placed[: max([*positions, *region])] if can_draw else []
        rests_on = [code_lines(each.cell.source) for each in above if each.cell.type == "code"]
        doubt = self._doubt(question, own, added) if is_located else "This question's cells were not found."
        first, last = min(region or positions or [0]), max([*region, *positions] or [-1])
        near = [at for at in range(max(first - AROUND, 0), last + 1 + AROUND) if at < len(self._placed)]
        split = positions[0] if positions else last + 1
        return Found(
            written=Written(
                key=cells_key(cells, rests_on) if cells else BLANK,
                blank=not cells,
                doubt=doubt,
                has_figure=has_figure or can_draw,
            ),
            cells=cells,
            before=[self._placed[at].cell for at in near if at < split],
            after=[self._placed[at].cell for at in near if at >= split and at not in shown],
            positions=sorted({*positions, *region}),
            can_draw=can_draw,
        )

    def _lacks_figure(self, question: str, cells: list[Cell], region: list[int]) -> bool:
        if any(cell.has_figure for cell in cells):
            return False
        code = [*cells, *(self._placed[at].cell for at in region)]
        return question in self._template.figures or any(
            DRAWS.search(_COMMENT.sub("", cell.source)) for cell in code if cell.type == "code"
        )

    def _note(self, position: int, placed: Placed) -> None:
        cell, owner = placed.cell, self._owners[placed.follows]
        given = None if placed.given is None else self._given[placed.given]
        if given and squashed(given.source) == squashed(cell.source):
            return
        if cell.type != "code" and given and given.type != "code":
            above, below = _added_lines(cell.source, given.source)
            earlier = self._owners[self._placed[position - 1].follows if position else -1]
            for name, text in (
                ((owner, f"{above}\n{below}"),) if earlier == owner else ((earlier, above), (owner, below))
            ):
                if words := _own_prose(cell, text):
                    self._added[name].append(_Addition(position, words, not given.is_answer, words.source))
            return
        prompts = [each.source for each in self._given if owner and each.question == owner]
        if cell.type != "code":
            prompts = [*prompts, given.source] if given else prompts
            if (words := _own_prose(cell, cell.source)) and squashed(cell.source) not in map(
                squashed, prompts
            ):
                self._added[owner].append(_Addition(position, words, False, words.source))
            return
        source = _CHECKER_CALL.sub("", PLACEHOLDER.sub("", cell.source))
        known = {
            squashed(line) for prompt in ([given.source] if given else prompts) for line in prompt.split("\n")
        }
        lines = "\n".join(line for line in source.split("\n") if squashed(line) not in {*known, "", "..."})
        is_prompt = squashed(source) in ("", "...", *map(squashed, prompts))
        # Taking a line out, or the # from before one, may be the whole answer.
        if (lines or not is_prompt) or (not source.strip() and cell.has_figure):
            is_edit = given is not None and not given.is_answer
            # A given cell below the question is only mended, unless words were added to it.
            name = "" if given and not given.question and not _has_words(lines) else owner
            own = (
                replace(cell, outputs=[])
                if _CHECKER_CALL.search(cell.source) and not source.strip()
                else cell
            )
            self._added[name].append(_Addition(position, own, is_edit, lines))

    def _doubt(self, question: str, own: list[int], added: list[_Addition]) -> str:
        following = next((at for at in range(own[-1] + 1, len(self._given)) if at in self._seen), None)
        if added and any(cell.is_answer for cell in self._given[own[-1] + 1 : following]):
            return "The next question's cells were not found, so some of this may answer that one."
        others = [each for name, some in self._added.items() if name != question for each in some]
        label = _label(dict(self._template.titles).get(question, question), question)
        if named := next((each for each in others if label.search(each.lines)), None):
            return f"Cell {named.position + 1}, outside this question, names it."
        wanted = {self._given[at].type == "code" for at in own if self._given[at].is_answer}
        filled = {each.cell.type == "code" for each in added if not each.is_edit}
        if filled and wanted <= filled:
            return ""
        if stray := self._stray(question, own, wants_code=True in wanted - filled):
            return f"The place for the answer is empty, but cell {stray.position + 1} has something of the student's."
        return ""

    def _stray(self, question: str, own: list[int], *, wants_code: bool) -> _Addition | None:
        """Something of the student's that no other question accounts for."""
        order = list(dict.fromkeys(cell.question for cell in self._given if cell.question))
        at = order.index(question)
        neighbours = order[max(at - 1, 0) : at + 2]
        letter = re.search(r"\d\W*([a-z])\W*$", question, re.I)
        strays = []
        for name, added in self._added.items():
            prompts = [
                cell.type == "code" for cell in self._given if cell.question == name and cell.is_answer
            ]
            for each in added if name != question else ():
                is_code, is_near = each.cell.type == "code", not name or name in neighbours
                is_extra = each.is_edit or is_code not in prompts
                if not is_extra:
                    prompts.remove(is_code)
                if is_code:
                    is_stray = (is_near or is_extra) and _has_words(each.lines)
                    is_stray |= wants_code and is_extra and (is_near or each.cell.has_figure)
                else:
                    is_lettered = (
                        is_near and letter and re.search(rf"(?im)(?:^|\s)\W?{letter[1]}[).:]", each.lines)
                    )
                    is_stray = is_extra or bool(is_lettered)
                strays += [each] * is_stray
        here = next((at for at, each in enumerate(self._placed) if each.given in own), 0)
        return min(strays, key=lambda each: abs(each.position - here), default=None)


@lru_cache(maxsize=32)
def _aligner(template: Template) -> Aligner:
    return Aligner(list(template.cells))


def _is_quiet(cell: Given) -> bool:
    """Whether a cell of the handout leaves the question above it open: only prose starts something new."""
    return (cell.type == "code" and not cell.is_answer) or not squashed(cell.source)


def _added_lines(text: str, given: str) -> tuple[str, str]:
    """The lines that a cell has gained above the handout's text, and elsewhere."""
    lines, original = (OTTER_MARK.sub("", each).strip().split("\n") for each in (text, given))
    known = set(map(squashed, original)) - {""}
    first = next((at for at, line in enumerate(lines) if squashed(line) == squashed(original[0])), 0)
    return "\n".join(lines[:first]), "\n".join(line for line in lines[first:] if squashed(line) not in known)


def _own_prose(cell: Cell, text: str) -> Cell | None:
    text = PLACEHOLDER.sub("", OTTER_MARK.sub("", text)).strip("\n")
    images = {address: image for address, image in cell.images.items() if address in unquote(text)}
    return replace(cell, source=text, images=images) if text.strip() else None


def _has_words(code: str) -> bool:
    """Whether code has a comment or a lone string that reads as words."""
    said = (found[1] or found[2] or "" for found in _COMMENT.finditer(code))
    return any(re.search(r"\w", text) and not re.search(r"\w[(\[]|\w *= *\S", text) for text in said) or any(
        re.fullmatch(r"(?:[^\W\d]++[,.' ]++){4,}\w*+", line.strip()) for line in code.split("\n")
    )


def _label(title: str, name: str) -> re.Pattern[str]:
    """Matches a line that starts as `Q5b`, `# Question 5(b):` or `Answer to 5b` does."""
    number = re.search(r"\d[\w.()]*", title) or re.search(r"\d\w*", name)
    pieces = re.findall(r"\d+|[^\W\d_]+", number[0] if number else name)
    spelt = r"[ ._(]{0,2}".join(map(re.escape, pieces)) or re.escape(name)
    word = r"(?:q|question|exercise|problem|task|part|answer(?: to| for)?(?: q| question)?)[ .]{0,2}"
    bare = "?" if re.fullmatch(r"\d+[a-z]+", "".join(pieces), re.I) else ""
    return re.compile(rf"^[^\w\n]{{0,9}}(?:{word}){bare}{spelt}(?![\w(]|\.\d)", re.I | re.M)


def _may_be_notebook(name: str, content: bytes) -> bool:
    path = PurePosixPath(name.lower())
    is_hidden = any(part.startswith(".") for part in path.parts)
    is_named = ".ipynb" in path.suffixes or path.suffix in ("", ".json", ".txt", ".py")
    return is_named and not is_hidden and b"{" in content[:1000]
