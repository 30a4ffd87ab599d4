"""Markdown for a rich console, with its formulas written out."""

from typing import ClassVar

from markdown_it.token import Token
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import Heading, Markdown, MarkdownElement, TableElement
from rich.table import Table
from rich.text import Text

from grader.files import printable
from grader.report.markup import parser
from grader.report.spelling import to_ascii

_INDENT = "    "


class _Heading(Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Text(self.text.plain, style="bold")


class _Table(TableElement):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for table in super().__rich_console__(console, options):
            for column in table.columns if isinstance(table, Table) else ():
                column.overflow = "fold"  # By default, a word that is too long for its cell is cut.
            yield table


class TerminalMarkdown(Markdown):
    elements: ClassVar[dict[str, type[MarkdownElement]]] = {
        **Markdown.elements,
        "heading_open": _Heading,
        "table_open": _Table,
    }

    def __init__(self, markdown: str) -> None:
        # The terminal's own colours suit both dark and light backgrounds. A link shows its address.
        super().__init__("", code_theme="ansi_dark", hyperlinks=False)
        self.markup = markdown

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        self.parsed = _written_out(parser().parse(self.markup), options.ascii_only)
        for segment in super().__rich_console__(console, options):
            for part in console.render(segment, options) if not isinstance(segment, tuple) else [segment]:
                # Bullets and rules are rich's own.
                yield part._replace(text=to_ascii(part.text)) if options.ascii_only else part


def _written_out(tokens: list[Token], ascii_only: bool) -> list[Token]:
    written = []
    for token in tokens:
        if token.type.startswith("math_"):
            written += _formula(token, ascii_only)
            continue
        # After parsing, because an entity such as `&#27;` is a control character too.
        token.content = printable(token.content, len(token.content))
        if ascii_only:
            token.content = to_ascii(token.content)
        if token.children:
            token.children = _written_out(token.children, ascii_only)
        written.append(token)
    return written


def _formula(token: Token, ascii_only: bool) -> list[Token]:
    from grader.report.formula_text import to_text  # Most text has no formula.

    text = to_text(token.content, ascii_only=ascii_only)
    text = printable(text, len(text))
    if token.type != "math_inline":
        text = _INDENT + text.replace("\n", "\n" + _INDENT)
    if token.type == "math_inline_double":
        text = f"\n{text}\n"
    shown = Token("text", "", 0, content=text)
    if token.type == "math_block":
        return [Token("paragraph_open", "p", 1), shown, Token("paragraph_close", "p", -1)]
    return [shown]
