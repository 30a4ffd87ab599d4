"""A student's notebook as a person reads it: cells with their saved outputs and pasted images."""

import json
import re
from base64 import b64encode
from typing import Any, Literal

from msgspec import Struct

from grader.files import decode_text

IMAGE_TYPES = {f".{kind}": f"image/{kind}" for kind in ("png", "jpeg", "gif", "webp")}
IMAGE_TYPES |= {".jpg": "image/jpeg", ".svg": "image/svg+xml"}
_TERMINAL_CODE = re.compile(r"\x1b\[[0-?]*+[ -/]*+[@-~]")
_WARNING = re.compile(r"^.*?\b\w*Warning: ", re.M)
# What Jupyter prints of a plot's last call, such as `<Axes: xlabel='day'>` or `Text(0.5, 1.0, 'Sales')`.
_PLOT_OBJECT = re.compile(r"[\[(]?<(?:matplotlib\.|seaborn\.|Axes|Figure )[^\n]*+\s*+|Text\([^\n]*+\s*+")
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]{6,16}\b")
_RUNS_A_SCRIPT = re.compile(
    r"application/(?:javascript|vnd\.(?:plotly|vega|bokeh|holoviews|jupyter\.widget))"
)


class Output(Struct, frozen=True):
    # An `interactive` one needs a script to be seen. An image's content is Base64, or SVG's own text.
    kind: Literal["text", "error", "html", "markdown", "image", "interactive"]
    content: str
    media_type: str = ""

    @property
    def address(self) -> str:
        """Of an image. In an `img` element, SVG runs no script and loads nothing."""
        content = b64encode(self.content.encode()).decode() if "svg" in self.media_type else self.content
        return f"data:{self.media_type};base64,{content}"


class Cell(Struct, frozen=True):
    type: Literal["code", "markdown", "raw"]
    source: str
    outputs: list[Output] = []
    images: dict[str, Output] = {}  # Those that its text shows, by the address that it gives.
    id: str = ""
    is_test: bool = False  # One of nbgrader's, which an imported handout lacks.

    @property
    def has_figure(self) -> bool:
        is_pasted = bool(self.images) or "data:image/" in self.source
        return is_pasted or any(
            each.kind in ("image", "interactive") or "data:image/" in each.content for each in self.outputs
        )


def read_cells(content: bytes) -> list[Cell] | None:
    """None if the file is no notebook."""
    try:
        notebook = json.loads(decode_text(content) or "", strict=False)
        saved = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        return [_cell(cell) for cell in saved]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None


def pasted_images(attachments: object) -> dict[str, Output]:
    bundles = {name: _best(bundle) for name, bundle in _mapping(attachments).items()}
    return {f"attachment:{name}": each for name, each in bundles.items() if each and each.kind == "image"}


def saved_figures(outputs: object) -> list[Output]:
    return [each for each in _outputs(outputs) if each.kind == "image"]


def _cell(saved: dict[str, Any]) -> Cell:
    flags = _mapping(_mapping(saved.get("metadata")).get("nbgrader"))
    source = _text(saved.get("source") or saved.get("input"))
    return Cell(
        "code" if saved["cell_type"] == "code" else "raw" if saved["cell_type"] == "raw" else "markdown",
        source,
        _outputs(saved.get("outputs")),
        pasted_images(saved.get("attachments")),
        _text(saved.get("id")),
        # Otter's notebooks often keep such flags from an earlier life, on cells that test nothing.
        bool(flags.get("grade") and not flags.get("solution")) and "assert" in source,
    )


def _outputs(saved: object) -> list[Output]:
    outputs: list[Output] = []
    printed: list[str] = []  # Jupyter cuts a stream into pieces differently on each run.

    def end_stream() -> None:
        if (text := _plain("".join(printed))).strip():
            outputs.append(Output("text", text))
        printed.clear()

    for each in map(_mapping, saved if isinstance(saved, list) else ()):
        if each.get("output_type") == "stream":
            text = _text(each.get("text"))
            # A library's warning is no part of an answer, and its path may name the student.
            if each.get("name") != "stderr" or not _WARNING.search(text[:2000]):
                printed.append(text)
        elif "ename" in each:
            end_stream()
            outputs.append(Output("error", _plain(f"{_text(each['ename'])}: {_text(each.get('evalue'))}")))
        elif output := _best(
            each.get("data") or {"image/png": each.get("png"), "text/plain": each.get("text")}
        ):
            end_stream()
            outputs.append(output)
    end_stream()
    return outputs


def _best(saved: object) -> Output | None:
    """Of the forms in which one output was saved, the one to show."""
    bundle = {kind: content for kind, content in _mapping(saved).items() if content}
    for kind in IMAGE_TYPES.values():
        if kind in bundle:
            content = _text(bundle[kind])
            return Output("image", content if "svg" in kind else "".join(content.split()), kind)
    for kind, content in bundle.items():
        if _RUNS_A_SCRIPT.match(kind):
            return Output("interactive", json.dumps(content, sort_keys=True), kind)
    if "text/html" in bundle:
        return Output("html", _text(bundle["text/html"]))
    for kind in ("text/markdown", "text/latex"):
        if kind in bundle:
            return Output("markdown", _text(bundle[kind]))
    text = _plain(_text(bundle.get("text/plain")))
    return Output("text", text) if text.strip() and not _PLOT_OBJECT.fullmatch(text) else None


def _mapping(saved: object) -> dict[str, Any]:
    return saved if isinstance(saved, dict) else {}


def _text(saved: object) -> str:
    text = "".join(map(str, saved)) if isinstance(saved, list) else str(saved or "")
    # Escapes can spell characters that no page can hold.
    return text.encode(errors="replace").decode().replace("\0", "?").replace("\r\n", "\n")


def _plain(text: str) -> str:
    return _ADDRESS.sub("", _TERMINAL_CODE.sub("", text))
