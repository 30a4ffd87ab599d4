"""A written answer in one notebook: whatever the student added between its question and the handout's next prose."""

import re
from collections import Counter, defaultdict
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import replace

from grader.records import Written
from grader.submission.alignment import OTTER_MARK, PLACEHOLDER, Aligner, Given, Placed, squashed
from grader.submission.cells import Cell
from grader.submission.written_key import BLANK, cells_key, code_lines

AROUND = 3  # Cells on either side of an answer.
_COMMENT = re.compile(r"#.*+")
_DRAWS = re.compile(
    r"\b(?:plt|sns|pyplot|seaborn|ax|axes|fig)\.|plot\w*+[.(]|\.(?:hist|scatter|barh?|imshow)\("
)
_CHECKER_CALL = re.compile(r"""^(?:grader\.(?:check|check_all|export)\(|check\(["')])[^#\n]*+""", re.M)
# The lines of Otter's and nbgrader's handouts that an imported one lacks.
_OLD_HANDOUT = re.compile(
    r"^(?:# Initialize Otter|import otter|grader = otter\.Notebook\(.*+|# Save your notebook first, then run .*+"
    r"|(?:---\n\n)?To double-check your work, the cell below .*+|#++ Submission\n\nMake sure you have run all .*+"
    r"|Before you turn this problem in, make sure .*+|Make sure you fill in any place that says .*+)$",
    re.M,
)
_NAMES = re.compile(
    r"^[^\w\n]*+(?:(?:your|student|full) )?(?:names?|id|collaborators?)\W{0,3}[:=].*+", re.I | re.M
)
_CODE_PROMPTS = {"", "...", "#YOURCODEHERE", "raiseNotImplementedError()", "raiseNotImplementedError"}
_LOOKS_LIKE_CODE = re.compile(r"\w[(\[]|\w *+=|\w\.[a-z]|^\s*+(?:import|from|def|for|if|return|else|class)\b")
# A line that is one string, or bare words. SQL has its keywords in capitals.
_SAID = re.compile(r"""(["'])(?!.*\1\s*+[:,]).*+|(?!.*\b[A-Z]{2})[^\W\d]++(?>[,.' ]++\w++){2,}+\W?""")
_WORD = re.compile(r"[\u3040-\u9fff]{1,2}|[^\W_]++")  # Chinese and Japanese have no spaces.
_PHRASE = re.compile(r"\b[^\W\d_]++(?>,? [^\W\d_]++\b){3,}+|[\u3040-\u9fff]++")
_EMPHASIS = re.compile(r"</?(?:mark|b|i|u|em|strong|font|span)\b[^<>]*+>|[*_=]")
_SENTENCE = 5  # Words. A shorter comment in another question's code is taken to be about that code.
_POINTS_AWAY = re.compile(
    r"\b(?:see|same as|answer\w*+|shown|done)\b.{0,40}?\b(?:above|below|previous|next|cell|q(?:uestion)? ?\d)",
    re.I,
)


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


class _Addition(NamedTuple):
    """Something of the student's own."""

    position: int
    cell: Cell
    is_edit: bool  # It is in a cell that was not meant for an answer.
    lines: str  # Those that the handout's cell lacks.


def draws(code: str) -> bool:
    return bool(_DRAWS.search(_COMMENT.sub("", code)))


class Sheet:
    """One notebook, laid against the handout."""

    def __init__(self, template: Template, cells: list[Cell]) -> None:
        self._template, self._given = template, template.cells
        self._placed = _aligner(template).place(cells)
        self._seen = {each.given for each in self._placed if each.given is not None}
        self.likeness = len(self._seen)
        self.is_the_handout = any(self._given[at].question for at in self._seen)
        # By the handout's cell, the question to which anything below it belongs; "" for none.
        self._owners = {-1: ""}
        self._own: dict[str, list[int]] = defaultdict(list)
        for at, cell in enumerate(self._given):
            self._owners[at] = cell.question or (self._owners[at - 1] if _leaves_open(cell) else "")
            self._own[cell.question].append(at)
        self._added: dict[str, list[_Addition]] = defaultdict(list)
        self._cut: set[str] = set()  # The questions whose prose has lost lines.
        for position, placed in enumerate(self._placed):
            given = None if placed.given is None else self._given[placed.given]
            if not (given and squashed(given.source) == squashed(placed.cell.source)):
                (self._note_code if placed.cell.type == "code" else self._note_prose)(position, placed, given)

    def find(self, question: str) -> Found:
        # A question with no cells, such as a second test of one function, is about the answer above it.
        names = [name for name, _ in self._template.titles]
        question = next((name for name in names[names.index(question) :: -1] if self._own[name]), question)
        own = self._own[question]
        is_located = not self._seen.isdisjoint(own)
        # Without its own cells, it lies somewhere below the last of the handout's that is there.
        anchor = own if is_located else [max((at for at in self._seen if own and at < own[0]), default=-1)]
        region = {at: each.cell for at, each in enumerate(self._placed) if each.follows in anchor}
        added = self._added[question]
        if not is_located:
            added = [each for some in self._added.values() for each in some if each.position in region]
        shown = {each.position: each.cell for each in added}
        first_code = min((at for at, cell in shown.items() if cell.type == "code"), default=len(self._placed))
        for at, cell in region.items():  # A given cell may show what the student's code has made.
            if at > first_code and cell.outputs and not (cell.is_test or _CHECKER_CALL.search(cell.source)):
                shown.setdefault(at, cell)
        cells, positions = [shown[at] for at in sorted(shown)], sorted({*shown, *region})
        has_figure = any(cell.has_figure for cell in cells)
        code = [cell.source for cell in (*cells, *region.values()) if cell.type == "code"]
        can_draw = first_code in shown and not has_figure
        can_draw = can_draw and (question in self._template.figures or any(map(draws, code)))
        # What such code draws rests on all the code above it.
        above = self._placed[: positions[-1]] if can_draw else []
        rests_on = [
            line for each in above if each.cell.type == "code" for line in code_lines(each.cell.source)
        ]
        first, last = (positions[0], positions[-1]) if positions else (0, -1)
        near = range(max(first - AROUND, 0), min(last + 1 + AROUND, len(self._placed)))
        split = min(shown, default=last + 1)
        return Found(
            written=Written(
                key=cells_key(cells, rests_on) if cells else BLANK,
                blank=not cells,
                doubt=self._doubt(question, added) if is_located else "This question's cells were not found.",
                has_figure=has_figure or can_draw,
            ),
            cells=cells,
            before=[self._placed[at].cell for at in near if at < split],
            after=[self._placed[at].cell for at in near if at >= split and at not in shown],
            positions=positions,
            can_draw=can_draw,
        )

    def _prompts(self, question: str) -> list[str]:
        return [self._given[at].source for at in self._own[question]] if question else []

    def _note_prose(self, position: int, placed: Placed, given: Given | None) -> None:
        cell, owner = placed.cell, self._owners[placed.follows]

        def add(question: str, text: str, *, is_edit: bool) -> None:
            text = _without_prompts(text if question else _NAMES.sub("", text)).strip("\n")
            images = {address: image for address, image in cell.images.items() if address in unquote(text)}
            if text.strip():
                own = replace(cell, source=text, images=images)
                self._added[question].append(_Addition(position, own, is_edit, text))

        if given is None or given.is_answer or given.type == "code":
            prompts = {squashed(_without_prompts(prompt)) for prompt in self._prompts(owner)}
            if squashed(_without_prompts(cell.source)) not in prompts:
                add(owner, cell.source, is_edit=False)
            return
        if not owner and len({squashed(_EMPHASIS.sub("", each.source)) for each in (cell, given)}) == 1:
            return  # Only within a question may highlighting be an answer.
        lines, original = (OTTER_MARK.sub("", each.source).strip().split("\n") for each in (cell, given))
        known, kept = set(map(squashed, original)) - {""}, list(map(squashed, lines))
        if known.difference(kept):
            self._cut.add(given.question)
        # What is typed above the cell's own text ends the answer before it, or else starts this one.
        earlier = self._owners[self._placed[position - 1].follows if position else -1]
        opening = squashed(original[0])
        first = kept.index(opening) if opening in kept and earlier not in ("", owner) else 0
        add(earlier, "\n".join(lines[:first]), is_edit=True)
        add(owner, "\n".join(line for line in lines[first:] if squashed(line) not in known), is_edit=True)

    def _note_code(self, position: int, placed: Placed, given: Given | None) -> None:
        cell, owner = placed.cell, self._owners[placed.follows]
        prompts = [given.source] if given else self._prompts(owner)
        known = {squashed(line) for prompt in prompts for line in _without_prompts(prompt).split("\n")}
        source = _without_prompts(cell.source if owner else _NAMES.sub("", cell.source))
        typed = [line for line in source.split("\n") if squashed(line) not in _CODE_PROMPTS]
        lines = "\n".join(line for line in typed if squashed(line) not in known)
        # Taking a line out may be the whole answer.
        is_untouched = not typed or (not lines and _skeleton(cell.source) in map(_skeleton, prompts))
        if cell.is_test or (is_untouched and (cell.source.strip() or not cell.has_figure)):
            return
        # A given cell below the question was only mended, unless words were added to it.
        question = "" if given and not given.question and not _words(lines) else owner
        own = replace(cell, outputs=[]) if _CHECKER_CALL.match(cell.source) else cell
        self._added[question].append(_Addition(position, own, bool(given and not given.is_answer), lines))

    def _doubt(self, question: str, added: list[_Addition]) -> str:
        own = self._own[question]
        following = next((at for at in range(own[-1] + 1, len(self._given)) if at in self._seen), None)
        if added and any(cell.is_answer for cell in self._given[own[-1] + 1 : following]):
            return "The next question's cells were not found, so some of this may answer that one."
        titles = dict(self._template.titles)
        # Where numbers start afresh in each section, one may stand for another question.
        label = _label(titles[question] if Counter(titles.values())[titles[question]] == 1 else "", question)
        others = [each for name, some in self._added.items() if name != question for each in some]
        if named := next((each for each in others if label.search(each.lines)), None):
            return f"Cell {named.position + 1}, outside this question, names it."
        text = " ".join(each.lines for each in added)
        if len(text) < 100 and _POINTS_AWAY.search(text) and not any(each.cell.has_figure for each in added):
            return "It may refer to something elsewhere in the notebook."
        wanted = {self._given[at].type == "code" for at in own if self._given[at].is_answer}
        filled = {each.cell.type == "code" for each in added if not each.is_edit}
        if filled and wanted <= filled:
            return ""
        if stray := self._stray(question, wants_code=True in wanted - filled):
            return (
                f"The place for the answer is empty, but the student has added to cell {stray.position + 1}."
            )
        if not added and question in self._cut:
            return "Nothing is written here, but some of the question's text was deleted."
        return "" if added or wanted else "The handout has no place for this answer."

    def _stray(self, question: str, *, wants_code: bool) -> _Addition | None:
        """The nearest addition that no other question accounts for."""
        order = [name for name, own in self._own.items() if name and own]
        neighbours = ["", *order[max(order.index(question) - 1, 0) : order.index(question) + 2]]
        letter = re.search(r"\d_?([a-z])$", question, re.I)
        lettered = re.compile(rf"(?im)^\W{{0,4}}{letter[1]}[).:]|\({letter[1]}\)" if letter else "(?!)")
        strays = []
        for name, added in self._added.items():
            places = [
                self._given[at].type == "code" for at in self._own[name] if name and self._given[at].is_answer
            ]
            # The longest cell of code takes a prompt's place, since students try things out in short ones.
            ranked = sorted(added, key=lambda each: -len(each.lines) * _has_code(each.cell))
            for each in ranked if name != question else ():
                is_code, is_near = each.cell.type == "code", name in neighbours
                is_extra = each.is_edit or is_code not in places
                if not is_extra:
                    places.remove(is_code)
                if is_code:
                    words = _words(each.lines)
                    is_stray = (is_near and words >= (1 if is_extra else _SENTENCE)) or (
                        is_extra and words >= _SENTENCE
                    )
                    is_stray |= wants_code and is_extra and (is_near or each.cell.has_figure)
                else:
                    is_stray = bool(
                        _WORD.search(each.lines) if is_extra else is_near and lettered.search(each.lines)
                    )
                strays += [each] * is_stray
        here = next(at for at, each in enumerate(self._placed) if each.given in self._own[question])
        return min(strays, key=lambda each: abs(each.position - here), default=None)


@lru_cache(maxsize=32)
def _aligner(template: Template) -> Aligner:
    return Aligner(list(template.cells))


def _leaves_open(cell: Given) -> bool:
    """Whether the question above a cell of the handout goes on below it: only prose starts something new."""
    return (cell.type == "code" and not cell.is_answer) or not squashed(cell.source)


def _without_prompts(text: str) -> str:
    for pattern in (OTTER_MARK, _OLD_HANDOUT, PLACEHOLDER, _CHECKER_CALL):
        text = pattern.sub("", text)
    return text


def _skeleton(code: str) -> list[str]:
    return [line for line in map(squashed, _without_prompts(code).split("\n")) if line not in _CODE_PROMPTS]


def _has_code(cell: Cell) -> bool:
    return cell.type == "code" and bool(_LOOKS_LIKE_CODE.search(_COMMENT.sub("", cell.source)))


def may_answer(script: str) -> bool:
    """Whether a script says or draws anything, as one that was exported from a notebook would."""
    return bool(_words(script)) or draws(script)


def _words(code: str) -> int:
    """How many words of prose some lines of code hold: in comments, in lone or printed strings, or bare."""
    count = 0
    for line in code.split("\n"):
        code_part, _, comment = line.partition("#")
        said = code_part.strip().removeprefix("print(")
        is_said = _SAID.fullmatch(said) is not None and not _LOOKS_LIKE_CODE.search(said)
        count += len(_WORD.findall(said)) * is_said
        phrases = _PHRASE.findall(comment) if _LOOKS_LIKE_CODE.search(comment) else [comment]
        count += len(_WORD.findall(" ".join(phrases)))
    return count


def _label(title: str, name: str) -> re.Pattern[str]:
    """Matches a line that starts as `Q5b`, `# Question 5(b):` or `Answer to 5b` does."""
    number = re.search(r"\d[\w.()]*", title) or re.search(r"\d\w*", name)
    pieces = re.findall(r"\d+|[^\W\d_]+", number[0] if number else name)
    spelt = r"[ ._(]{0,2}".join(map(re.escape, pieces)) or re.escape(name)
    word = r"(?:q|question|exercise|problem|task|part|answer(?: to| for)?(?: q| question)?)[ .]{0,2}"
    bare = "?" if re.fullmatch(r"\d+[a-z]+", "".join(pieces), re.I) else ""
    return re.compile(rf"^[^\w\n]{{0,9}}(?:{word}){bare}{spelt}(?![\w(]|\.\d)", re.I | re.M)
