"""Markdown with tables and `$formulas$`, for a page. Raw HTML in it stays text."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

CODE_SPAN = re.compile(r"`([^`\n]+)`")


@lru_cache(maxsize=4096)
def to_html(markdown: str, *, inline: bool = False) -> Markup:
    """HTML with formulas as MathML and no inline styles; `inline` leaves out the paragraph around it.

    It is styled by `shared/base.css` inside an element of class `grader`. A formula that is not well
    formed is shown as typed, in an element of class `bad-formula`.
    """
    return Markup(parser().renderInline(markdown) if inline else parser().render(markdown))


@lru_cache(maxsize=4096)
def prose_to_html(text: str) -> Markup:
    """Plain text that may quote a student's: only `backticks` mean anything in it."""
    return Markup(CODE_SPAN.sub(r"<code>\1</code>", str(escape(text))))


def advice_to_html(text: str) -> Markup:
    """An author's sentence about a mistake. It is Markdown only if it has a formula, so `a*b*c` is safe."""
    return to_html(text, inline=True) if "$" in text else prose_to_html(text)


def code_to_html(code: str, language: str) -> Markup:
    """Long code is not coloured, which would hold a page up."""
    if len(code) > 20_000 or language == "text":
        return Markup('<pre tabindex="0"><code>{}</code></pre>').format(code)
    return Markup(_highlight(code, language, ""))


@cache
def parser() -> MarkdownIt:
    # Images are off because a page must load nothing from elsewhere.
    markdown = MarkdownIt("commonmark", {"html": False, "highlight": _highlight}).disable("image")
    markdown.enable(["table", "strikethrough"])
    # No space inside the dollars and no figure outside them, so that "$5 and $10" is money.
    markdown.use(
        dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True
    )
    for rule in ("math_inline", "math_inline_double", "math_block"):
        markdown.add_render_rule(rule, _formula)
    for rule in ("th_open", "th_close", "td_open"):
        markdown.add_render_rule(rule, _cell)
    markdown.add_render_rule("table_open", lambda *_: '<div class="scrolls" tabindex="0"><table>\n')
    markdown.add_render_rule("table_close", lambda *_: "</table></div>\n")
    return markdown


def _formula(renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    from grader.report.formula import to_mathml  # Most text has no formula.

    token = tokens[index]
    if token.type == "math_inline":
        return to_mathml(token.content)
    return f'<span class="formula scrolls" tabindex="0">{to_mathml(token.content, display=True)}</span>'


def _cell(renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    token = tokens[index]
    # A cell's text lies between its two tokens. An empty corner heads nothing, so it is an ordinary cell.
    tag = token.tag if tokens[index + token.nesting].content else "td"
    if token.nesting < 0:
        return f"</{tag}>\n"
    alignment = str(token.attrs.get("style", "")).removeprefix("text-align:")
    return f'<{tag} class="{alignment}">' if alignment else f"<{tag}>"


def _highlight(code: str, language: str, _: str) -> str:
    if language == "output":  # What a lesson's code printed.
        return f'<pre class="output" tabindex="0"><samp>{escape(code)}</samp></pre>'
    try:
        lexer = get_lexer_by_name(language or "text")
    except ClassNotFound:
        lexer = get_lexer_by_name("text")
    coloured = highlight(code, lexer, HtmlFormatter(nowrap=True, classprefix="code-"))
    return f'<pre tabindex="0"><code>{coloured}</code></pre>'
