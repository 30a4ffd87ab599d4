"""Markdown and HTML that anyone may have written, as HTML that runs nothing and loads nothing."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from secrets import token_hex
from typing import Any
from urllib.parse import unquote

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from grader.report.formula import to_mathml
from grader.report.markup import code_to_html
from grader.submission.cells import Output

# Past these, text is shown as it was typed: laying it out would hold the marker up.
MOST_MARKDOWN = 50_000
MOST_TAGS = 20_000
MOST_FORMULA = 2000
_TAG_NAMES = """
    a b blockquote br caption center code dd del div dl dt em font h1 h2 h3 h4 h5 h6 hr i img ins kbd li mark ol p
    pre s small span strong sub sup table tbody td tfoot th thead tr tt u ul
"""
_TAGS = set(_TAG_NAMES.split())
_ATTRIBUTES = {"img": {"src", "alt"}, "ol": {"start"}, "span": {"title"}}
_ATTRIBUTES |= {cell: {"colspan", "rowspan"} for cell in ("td", "th")}
_DATA_IMAGE = re.compile(r"data:image/(?:png|jpeg|gif|webp|svg\+xml);base64,[A-Za-z0-9+/=]*+")
_OPENING = re.compile(
    r"<(?:/?(\w++)(?>\s++[\w-]++\s*+=\s*+(?:\"[^\"<]*+\"|'[^'<]*+'|[^\s<>\"']++))*+\s*+/?>)?"
)
_SVG = re.compile(r"<svg\b(?:(?!<svg\b).)*?</svg>", re.S | re.I)
_LOOSE_FORMULA = re.compile(r"\$\$([^$]++)\$\$|\$([^$\n]++)\$")
# The sanitiser writes every tag in this one form, and any `<` in text or in an attribute as `&lt;`.
_CLEAN_TAG = re.compile(r'<(/?)(img|table|h[1-6]|a|pre)((?> \w+="[^"<>]*+")*+)>')


def markdown_html(text: str, images: Mapping[str, str] | None = None) -> Markup:
    """As Jupyter shows it. `images` has a data: address for each one that the text gives."""
    held = _Held(images or {})
    text = held.without_images(text)
    if len(text) > MOST_MARKDOWN:
        return code_to_html(text, "text")
    return held.cleaned(_parser().render(text, {"held": held}))


def output_html(html: str) -> Markup:
    """A cell's HTML output, such as a DataFrame."""
    held = _Held({})
    html = held.without_images(html)
    if html.count("<") > MOST_TAGS:
        return Markup('<p class="muted">This output is too large to show.</p>')
    return held.cleaned(html)


class _Held:
    """What we make ourselves goes round the sanitiser, behind names that no text can guess."""

    def __init__(self, images: Mapping[str, str]) -> None:
        self._token, self._images = token_hex(8), dict(images)
        self._pieces: dict[str, str] = {}

    def piece(self, html: str) -> str:
        # It is a whole element, so it cannot come back within an attribute, where its quotes would be escaped.
        stand_in = f'<span title="{self._token}-{len(self._pieces)}"></span>'
        self._pieces[stand_in] = html
        return stand_in

    def without_images(self, text: str) -> str:
        def name(address: str) -> str:
            self._images[name := f"{self._token}-{len(self._images)}"] = address
            return name

        def drawing(found: re.Match[str]) -> str:
            svg = (
                found[0] if "xmlns=" in found[0] else f'<svg xmlns="http://www.w3.org/2000/svg"{found[0][4:]}'
            )
            return f'<img src="{name(Output("image", svg, "image/svg+xml").address)}">'

        return _DATA_IMAGE.sub(lambda found: name(found[0]), _SVG.sub(drawing, text))

    def cleaned(self, html: str) -> Markup:
        # The sanitiser drops an address such as attachment:a.png before we could put the image in its place.
        schemes = {address.partition(":")[0].lower() for address in self._images}
        clean = nh3.clean(
            html,
            tags=_TAGS,
            attributes=_ATTRIBUTES,
            link_rel=None,
            attribute_filter=self._attribute,
            url_schemes=schemes,
        )
        clean = _CLEAN_TAG.sub(self._finished, clean)
        return Markup(re.sub(r'<span title="[\w-]++"></span>', lambda it: self._pieces.get(it[0], ""), clean))

    def _attribute(self, tag: str, name: str, value: str) -> str | None:
        if name == "src":
            address = self._images.get(unquote(value), "")
            return address if _DATA_IMAGE.fullmatch(address) else None
        return None if name == "title" and not value.startswith(self._token) else re.sub("[<>]", "", value)

    def _finished(self, found: re.Match[str]) -> str:
        closes, tag, attributes = found.groups()
        if tag == "img":
            if ' src="' not in attributes:
                return '<span class="muted">[An image that was not handed in]</span>'
            return found[0] if re.search(' alt="[^"]', attributes) else f'<img alt="An image"{attributes}>'
        if tag == "table":
            return "</table></div>" if closes else '<div class="scrolls" tabindex="0"><table>'
        if tag == "pre":
            return "</pre>" if closes else '<pre tabindex="0">'
        # A student's headings are no part of the page's outline.
        return "" if tag == "a" else "</p>" if closes else '<p class="subhead">'


@cache
def _parser() -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"html": True}).enable(["table", "strikethrough"])
    markdown.use(dollarmath_plugin, allow_labels=False, allow_digits=False, double_inline=True).use(
        amsmath_plugin
    )
    for rule in ("math_inline", "math_inline_double", "math_block", "amsmath"):
        markdown.add_render_rule(rule, _formula)
    for rule in ("html_inline", "html_block"):
        markdown.add_render_rule(rule, _raw)
    for rule, show in (("fence", _code), ("image", _image), ("link_open", _link), ("link_close", _link)):
        markdown.add_render_rule(rule, show)
    return markdown


def _mathml(latex: str, held: _Held, *, display: bool) -> str:
    if len(latex) > MOST_FORMULA:
        return f"<code>{escape(latex)}</code>"
    formula = to_mathml(latex, display=display)
    return held.piece(f'<span class="formula scrolls" tabindex="0">{formula}</span>' if display else formula)


def _formula(renderer: Any, tokens: Sequence[Token], index: int, _: Any, env: dict[str, Any]) -> str:
    return _mathml(tokens[index].content, env["held"], display=tokens[index].type != "math_inline")


def _raw(renderer: Any, tokens: Sequence[Token], index: int, _: Any, env: dict[str, Any]) -> str:
    """What is no plain tag stays as text, so that neither `a<b and c>d` nor a comment hides an answer."""
    html = _OPENING.sub(
        lambda tag: tag[0] if (tag[1] or "").lower() in _TAGS else str(escape(tag[0])), tokens[index].content
    )
    return _LOOSE_FORMULA.sub(lambda it: _mathml(it[1] or it[2], env["held"], display=bool(it[1])), html)


def _code(renderer: Any, tokens: Sequence[Token], index: int, _: Any, env: dict[str, Any]) -> str:
    language = "python" if tokens[index].info.strip().lower() in ("python", "py") else "text"
    return str(env["held"].piece(code_to_html(tokens[index].content, language)))


def _image(renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    token = tokens[index]
    return f'<img src="{escape(token.attrs["src"])}" alt="{escape(token.content or "An image")}">'


def _link(renderer: Any, tokens: Sequence[Token], index: int, _: Any, env: dict[str, Any]) -> str:
    """A link is shown with its address, and leads nowhere."""
    if tokens[index].nesting > 0:
        env["link"] = "" if tokens[index].markup == "autolink" else tokens[index].attrs["href"]
        return ""
    return f" <small>({escape(env['link'])})</small>" if env["link"] else ""
