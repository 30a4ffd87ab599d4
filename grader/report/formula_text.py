"""Formulas as one line of text, for a terminal: `ŷᵢ = (1/n) Σ[i=1..n] xᵢ²`, or the same in ASCII."""

import re
import unicodedata
from xml.etree.ElementTree import Element

from grader.report.formula import is_word, parse
from grader.report.spelling import to_ascii

_RAISED = dict(zip("0123456789+−()nikT⊤′*", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱᵏᵀᵀ′*", strict=True))
_LOWERED = dict(zip("0123456789+−aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True))
_ACCENTS = {
    "ˆ": ("\u0302", "hat"),
    "¯": ("\u0304", "bar"),
    "‾": ("\u0304", "bar"),
    "˜": ("\u0303", "tilde"),
    "˙": ("\u0307", "dot"),
    "→": ("\u20d7", "vec"),
}
_RELATIONS = frozenset("=<>≤≥≠≈∼≡∝∈∉⊂⊆→←⇒⇔⟹⟺↦∣≪≫")
_BINARY = frozenset("+−±∓×·⋅∪∩∘⊙÷")
_LARGE = frozenset("∑∏∫⋃⋂")
_OPENING, _CLOSING = "([{⌊⌈", ")]}⌋⌉"
_SCRIPTS = ("msub", "msup", "msubsup", "munder", "mover", "munderover")
_BRACKETED = re.compile(r"\([^()]*\)|\[[^][]*\]|\{[^{}]*\}|‖[^‖]*‖|\|[^|]*\|")
# What is safe after `/` or `√`: a number, bracket (□), call, acronym or letter, with its scripts.
_FACTOR = re.compile(
    r"√?(?:[0-9.]+|□|[A-Za-z]{3,}□|[A-Z]{3,}|[^\W\d])[\u0300-\u036f⁰-ₜ²³¹ᵀᵏᵢ-ᵥⱼ′!]*(?:[_^][\w□]+)*"
)


def to_text(latex: str, *, ascii_only: bool = False) -> str:
    """A formula that reads without ambiguity on one line; aligned equations take a line each."""
    root = parse(latex)
    if root is None:
        return latex
    text = re.sub(r" *\n *", "\n", re.sub(" +", " ", _FormulaWriter(ascii_only).write(root)))
    text = re.sub(r"(?<=[(\[]) | (?=[)\],])", "", text).strip()
    return to_ascii(text) if ascii_only else text


class _FormulaWriter:
    def __init__(self, ascii_only: bool) -> None:
        self.ascii_only = ascii_only

    def write(self, node: Element) -> str:
        match node.tag, list(node):
            case "mspace", _:
                return "\n" if node.get("linebreak") else "" if "-" in node.get("width", "") else " "
            case "mphantom", _:
                return ""
            case _, []:
                # Few terminal fonts have the bold and script alphabets.
                return "".join(
                    unicodedata.normalize("NFKC", sign) if sign > "\uffff" or sign == "\xa0" else sign
                    for sign in node.text or ""
                )
            case "mfrac", [above, below]:
                if node.get("linethickness") == "0":
                    return f"{self.operand(above)} choose {self.operand(below)}"
                return f"{self.operand(above)}/{self.operand(below, single=True)}"
            case "msqrt", _:
                inside = self.row(node).strip()
                return f"sqrt({inside})" if self.ascii_only else "√" + _bracket(inside, single=True)
            case "mroot", [base, degree]:
                return f"{self.operand(base)}^(1/{self.operand(degree)})"
            case "mover", [base, accent] if accent.text in _ACCENTS:
                return self.accented(self.write(base).strip(), *_ACCENTS[accent.text])
            case (("msub" | "munder"), [base, below]):
                return self.scripted(base, below, None)
            case (("msup" | "mover"), [base, above]):
                return self.scripted(base, None, above)
            case (("msubsup" | "munderover"), [base, below, above]):
                return self.scripted(base, below, above)
            case "mtable", _:
                return self.table(node, " ", "\n")
        return self.row(node)

    def row(self, node: Element) -> str:
        text = ""
        parts = list(node)
        for place, part in enumerate(parts):
            before = text.rstrip()[-1:]
            following = next((later for later in parts[place + 1 :] if later.tag != "mspace"), None)
            ahead = "" if following is None else "".join(following.itertext())[:1]
            if part.tag == "mtable" and before == "{":
                text += self.table(part, ", ", "; ") + ("" if ahead == "}" else "}")
                continue
            if part.tag == "mtable" and before and before in "([|‖":
                text += self.table(part, ", ", "; ")
                continue
            piece = self.write(part)
            head = _unwrap(part[0]) if part.tag in _SCRIPTS and len(part) else part
            follows_operand = bool(before) and not _separates(before) and before not in _OPENING
            has_operand = bool(ahead) and not _separates(ahead) and ahead not in _CLOSING + "."
            if piece in _RELATIONS or (piece in _BINARY and follows_operand):
                piece = f" {piece} "
            elif piece in (",", ";", ":") and part.tag == "mo":
                piece += " "
            elif head.text in _LARGE or is_word(head):
                called = ahead in ("(", "[") and head is part and head.text not in _LARGE
                piece = " " * follows_operand + piece + " " * (not called)
            elif _is_fraction(part) and (follows_operand or has_operand):
                piece = " " * follows_operand + f"({piece})" + " " * has_operand
            elif follows_operand and _would_merge(text, piece):
                piece = " " + piece
            text += piece
        return text

    def table(self, node: Element, between_cells: str, between_rows: str) -> str:
        rows = [[self.write(cell).strip() for cell in row] for row in node]
        return between_rows.join(between_cells.join(filter(None, row)) for row in rows)

    def operand(self, node: Element, *, single: bool = False) -> str:
        return _bracket(self.write(node).strip(), single=single)

    def accented(self, base: str, mark: str, name: str) -> str:
        if len(base) != 1:
            return f"{name}({base})"
        return f"{base}_{name}" if self.ascii_only else unicodedata.normalize("NFC", base + mark)

    def scripted(self, base: Element, below: Element | None, above: Element | None) -> str:
        text = self.write(base).strip()
        low, high = ("" if node is None else self.compact(node) for node in (below, above))
        if text in _LARGE and (high or len(low) > 1):
            return f"{text}[{low}..{high}]" if high else f"{text}[{low}]"
        if is_word(_unwrap(base)) and len(low) > 1 and not low.isdigit():
            return f"{text}[{low}]" + self.script(high, "^", _RAISED)
        if _is_fraction(base):
            text = f"({text})"
        lowered = self.script(low, "_", _LOWERED)
        # Small figures after `_name` would read as part of the name.
        return text + lowered + self.script(high, "^", {} if lowered.startswith("_") else _RAISED)

    def compact(self, node: Element) -> str:
        return re.sub(r" *([-+−=<>≤≥≠∈∣,]) *", r"\1", self.write(node)).strip()

    def script(self, text: str, sign: str, small: dict[str, str]) -> str:
        if not text.strip("′″‴"):
            return text
        # A word is easier to read at full size.
        if not self.ascii_only and set(text) <= small.keys() and not re.search("[a-z]{3}", text):
            return "".join(small[letter] for letter in text)
        plain = len(text) == 1 or text.isdigit() or (sign == "_" and text.isascii() and text.isalnum())
        return sign + (text if plain or _BRACKETED.fullmatch(text) else f"({text})")


def _unwrap(node: Element) -> Element:
    while node.tag in ("mrow", "mstyle") and len(node) == 1:
        node = node[0]
    return node


def _is_fraction(node: Element) -> bool:
    return _unwrap(node).tag == "mfrac" and _unwrap(node).get("linethickness") != "0"


def _separates(sign: str) -> bool:
    return sign in _RELATIONS or sign in _BINARY or sign in ",;:"


def _would_merge(text: str, piece: str) -> bool:
    """Whether a factor would read as part of the script, root or spelt-out name beside it."""
    if not piece or not (piece[0].isalnum() or piece[0] in "√("):
        return False
    scripted = re.search(r"[_^√][\w⊤]+$" if piece[0] != "(" else r"[\^√]\w+$", text)
    return bool(scripted) or (text[-1].isalnum() and re.match(r"sqrt|._[a-z]{3}", piece) is not None)


def _bracket(text: str, *, single: bool) -> str:
    """In brackets unless it is one term; with `single`, unless it is one factor."""
    outline = text
    while (shorter := _BRACKETED.sub("□", outline)) != outline:
        outline = shorter
    bare = _FACTOR.fullmatch(outline) if single else not re.search(r"[ /+−]", outline.removeprefix("−"))
    return text if bare else f"({text})"
