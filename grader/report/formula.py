"""LaTeX formulas as MathML. The terminal's form is read off the same tree, so the two cannot disagree."""

import re
from html import escape, unescape
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

# Layout only: `\style`, `\href` and their like would break a content security policy.
_ATTRIBUTES = frozenset(
    {
        *("accent", "accentunder", "columnalign", "depth", "display", "displaystyle", "fence", "form"),
        *("height", "largeop", "linebreak", "linethickness", "lspace", "mathvariant", "maxsize"),
        *("minsize", "movablelimits", "rspace", "scriptlevel", "separator", "stretchy", "width"),
    }
)
# Browsers draw the converter's ASCII accents at full size.
_ACCENTS = {"^": "ˆ", "~": "˜", "¯": "¯", "―": "‾", "˙": "˙", "→": "→"}
_SPELLINGS = {
    r"\\begin\{(aligned|align\*?|split)\}": r"\\begin{array}{rl}",
    r"\\end\{(aligned|align\*?|split)\}": r"\\end{array}",
    r"\\arg\s*(?:\\[,!]\s*)?\\?(min|max)(?![a-zA-Z])": r"\\operatorname{arg\1}",
    r"\\sim(?![a-zA-Z])": "∼",
    r"(?<=\d)\{,\}(?=\d)": r"\\text{,}",
}
_OPERATORS = frozenset("∼≈≤≥≠±−×")
_BEFORE_A_SIGN = frozenset("=<>≈≤≥≠×·([,")


def parse(latex: str, *, display: bool = False) -> Element | None:
    """A formula's MathML tree; None if it is not well formed."""
    grouping = re.sub(r"\\.", "", latex)
    if grouping.count("{") != grouping.count("}"):  # The converter would drop part of the formula.
        return None
    for pattern, replacement in _SPELLINGS.items():
        latex = re.sub(pattern, replacement, latex)
    try:
        root = convert_to_element(latex.strip(), display="block" if display else "inline")
    except Exception:  # The converter's errors have no common base.
        return None
    for node in root.iter():
        node.attrib = {name: value for name, value in node.attrib.items() if name in _ATTRIBUTES}
        node.text = unescape(node.text or "")
    for node in root.iter():
        _typeset(node)
    return root


def to_mathml(latex: str, *, display: bool = False) -> str:
    """A formula as HTML. One that is not well formed is shown as it was typed."""
    root = parse(latex, display=display)
    if root is None:
        return f'<code class="bad-formula">{escape(latex)}</code>'
    return tostring(root, encoding="unicode", method="html")


def is_word(node: Element) -> bool:
    """Whether a node is a named function, such as log or Var."""
    return node.tag in ("mi", "mo") and re.fullmatch(r"\\?[A-Za-z]{2,}", node.text or "") is not None


def _typeset(node: Element) -> None:
    """Supplies the spacing and accents that TeX would, and that browsers leave out."""
    if node.tag == "mover" and len(node) == 2 and node[1].text in _ACCENTS:
        # As a true accent, a bar runs into its letter wherever there is no mathematical font.
        node.set("accent", "false")
        node[1].set("scriptlevel", "+0")
        node[1].text = _ACCENTS[node[1].text]
        node[1].set("stretchy", "true" if len(node[0]) > 1 else "false")
        if node[1].text == "‾":
            node.set("class", "overline")
    for previous, child, following in zip([None, *node], node, [*node[1:], None], strict=False):
        if child.tag == "mi" and child.text in _OPERATORS:
            child.tag = "mo"
        is_sign = child.text == "−" and previous is not None and previous.text in _BEFORE_A_SIGN
        if child.tag == "mo" and (is_sign or child.text in ("|", "/")):
            child.attrib |= {"lspace": "0", "rspace": "0"}
        elif is_word(child):
            child.tag, child.text = "mo", (child.text or "").lstrip("\\")
            opens = following is not None and "".join(following.itertext())[:1] in ("(", "[")
            child.set("lspace", "0" if child is node[0] else "0.12em")
            child.set("rspace", "0" if opens else "0.17em")
