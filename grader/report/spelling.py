"""Mathematical and typographic signs spelt out, for terminals that are not UTF-8."""

import re
import unicodedata

_SPELT = {
    "−": "-", "–": "-", "—": "--", "‘": "'", "’": "'", "“": '"', "”": '"', "′": "'", "″": "''",
    "×": "*", "·": "*", "⋅": "*", "∗": "*", "÷": "/", "±": "+/-", "∓": "-/+", "⋯": "...", "•": "*",
    "≤": "<=", "≥": ">=", "≠": "!=", "≈": "~=", "∼": "~", "≡": "==", "≪": "<<", "≫": ">>",
    "→": "->", "←": "<-", "↦": "->", "⇒": "=>", "⟹": "=>", "⇔": "<=>", "⟺": "<=>",
    "∑": "sum", "∏": "product", "∫": "integral", "√": "sqrt", "∞": "infinity", "∂": "d", "∇": "grad",
    "∈": "in", "∉": "not in", "∪": "or", "∩": "and", "⊂": "subset of", "⊆": "subset of",
    "∝": "proportional to", "‖": "||", "∥": "||", "∣": "|", "⊤": "T", "⊥": "_|_", "⟂": "_|_",
    "⌊": "floor(", "⌋": ")", "⌈": "ceil(", "⌉": ")", "⟨": "<", "⟩": ">", "°": " deg", "λ": "lambda",
    "²": "^2", "³": "^3", "ᵀ": "^T", "ŷ": "y_hat", "\u0302": "_hat", "\u0304": "_bar",
    "ϵ": "epsilon", "Λ": "Lambda", "£": "GBP ", "€": "EUR ", "▌": "|",
}  # fmt: skip


def to_ascii(text: str) -> str:
    """`σ² ≤ 1` becomes `sigma^2 <= 1`. A sign with no spelling becomes its escape, never a bare `?`."""
    return re.sub(r"[^\x00-\x7f]", _spell, text)


def _spell(match: re.Match[str]) -> str:
    sign = match[0]
    greek = re.fullmatch(r"GREEK (?:(SMALL|CAPITAL) LETTER )?(\w+)(?: SYMBOL)?", unicodedata.name(sign, ""))
    if sign in _SPELT:
        spelt = _SPELT[sign]
    elif greek:
        spelt = greek[2].capitalize() if greek[1] == "CAPITAL" else greek[2].lower()
    else:
        spelt = unicodedata.normalize("NFKD", sign).encode("ascii", "ignore").decode()
        return spelt or sign.encode("ascii", "backslashreplace").decode()
    if not greek:
        return spelt
    # A name must not run into the letters beside it.
    before, after = match.string[: match.start()][-1:], match.string[match.end() :][:1]
    return " " * before.isalnum() + spelt + " " * (after.isascii() and after.isalpha())
