import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.console import Console

from grader.report.formula_text import to_text
from grader.report.markup import advice_to_html, prose_to_html, to_html
from grader.report.terminal_markdown import TerminalMarkdown
from tests.report.helpers import Parsed


def printed(markdown, encoding="utf-8"):
    stream = io.TextIOWrapper(io.BytesIO(), encoding=encoding)
    Console(file=stream, width=70).print(TerminalMarkdown(markdown))
    stream.flush()
    return stream.buffer.getvalue().decode(encoding)


@pytest.mark.parametrize(
    ("latex", "unicode", "ascii"),
    [
        (r"\frac{a+b}{2c}", "(a + b)/(2c)", "(a + b)/(2c)"),
        (r"\frac{1}{n(n-1)}", "1/(n(n − 1))", "1/(n(n - 1))"),
        (r"\frac{1}{2\sigma^2}", "1/(2σ²)", "1/(2 sigma^2)"),
        (r"\frac{s}{\sqrt{n}}", "s/√n", "s/sqrt(n)"),
        (r"\frac{\frac{a}{b}}{c}", "(a/b)/c", "(a/b)/c"),
        (r"{\frac{a}{b}}^2", "(a/b)²", "(a/b)^2"),
        (
            r"\frac1n\sum_{i=1}^n (y_i-\hat y_i)^2",
            "(1/n) ∑[i=1..n] (yᵢ − ŷᵢ)²",
            "(1/n) sum[i=1..n] (y_i - y_hat_i)^2",
        ),
        (r"\hat\beta_0 = \bar y - b\bar{x}", "β̂₀ = ȳ − bx̄", "beta_hat_0 = y_bar - b x_bar"),
        (r"(X^\top X)^{-1}X^\top y", "(XᵀX)⁻¹Xᵀy", "(X^T X)^(-1)X^T y"),
        (r"e^{-\lambda t}", "e^(−λt)", "e^(-lambda t)"),
        (r"S_{t-1}", "Sₜ₋₁", "S_(t-1)"),
        (r"\mathrm{SS}_\text{res}", "SS_res", "SS_res"),
        (r"\sqrt{p(1-p)}", "√(p(1 − p))", "sqrt(p(1 - p))"),
        (r"x\log x \le \operatorname{Var}(\mathbf{X})", "x log x ≤ Var(X)", "x log x <= Var(X)"),
        (r"\binom{n}{k}", "(n choose k)", "(n choose k)"),
        (r"\begin{pmatrix}1&2\\3&4\end{pmatrix}", "(1, 2; 3, 4)", "(1, 2; 3, 4)"),
        (r"\begin{aligned}a&=b\\&=c\end{aligned}", "a = b\n= c", "a = b\n= c"),
        (r"2\frac{1}{3}", "2 (1/3)", "2 (1/3)"),
    ],
)
def test_formulas_read_without_ambiguity(latex, unicode, ascii):
    assert to_text(latex) == unicode
    assert to_text(latex, ascii_only=True) == ascii


@pytest.mark.parametrize("text", ["$5 and $10", "from $5-$10", "costs $5, or $ 6", "US$5/US$6"])
def test_money_stays_text(text):
    assert to_html(text) == f"<p>{text}</p>\n"
    assert printed(text).strip() == text


def test_money_beside_a_formula():
    assert printed(r"Pay $5 for $x^2$, or \$3.").strip() == "Pay $5 for x², or $3."


def test_formulas_tables_and_code_need_no_inline_style():
    html = to_html("$a<b$\n\n$$\n\\frac{1}{2}\n$$\n\n|n|\n|-:|\n|1|\n\n```python\nreturn 1\n```")
    page = Parsed(html)
    assert {"math", "mfrac", "table", "pre"} <= set(page.tags)
    assert "style" not in page.attributes
    assert '<td class="right">' in html
    assert '<span class="code-k">return</span>' in html


@pytest.mark.parametrize(
    "markdown",
    [
        "<script>alert(1)</script>",
        r"$\text{<script>alert(1)</script>}$",
        r"$\text{&lt;script&gt;}$",
        r"$\href{javascript:alert(1)}{x} \style{color:red}{x}$",
        "[x](javascript:alert(1))",
        "```<script>\n<script>\n```",
        r"$\frac{<script>$",
    ],
)
def test_markup_cannot_carry_html(markdown):
    page = Parsed(to_html(markdown))
    assert "script" not in page.tags
    assert not page.attributes & {"href", "style"}


def test_an_image_is_not_loaded():
    assert "img" not in Parsed(to_html("![a](https://example.org/a.png)")).tags


def test_a_broken_formula_is_shown_as_typed():
    assert r'<code class="bad-formula">\frac{1</code>' in to_html(r"$\frac{1$")
    assert printed(r"$\frac{1$").strip() == r"\frac{1"


def test_plain_text_keeps_its_stars():
    assert prose_to_html("`a<b` is not a*b*c") == "<code>a&lt;b</code> is not a*b*c"
    assert advice_to_html("Use a*b*c.") == "Use a*b*c."
    assert "<msup>" in advice_to_html("Use $x^2$.")


@pytest.mark.parametrize("encoding", ["ascii", "latin-1", "cp437"])
def test_a_terminal_that_is_not_utf8(encoding):
    text = printed("# Spread\n\n- $\\sigma^2 \\ge 0$ – always\n\n> μ\n\n|a|\n|-|\n|$\\bar x$|", encoding)
    assert text.isascii()
    assert "sigma^2 >= 0 - always" in text
    assert "mu" in text and "x_bar" in text


def test_markdown_cannot_send_escapes_to_a_terminal():
    assert printed("a\x1b[2J &#27;[2J [red]b[/red] `\x07`").split() == ["a", "\ufffd[2J", "[red]b[/red]"]


PIECES = [
    *"{}^_&x2()|,-",
    r"\frac",
    r"\sqrt",
    r"\hat",
    r"\sum",
    r"\left(",
    r"\right)",
    r"\\",
    r"\text",
    r"\log",
]


@settings(max_examples=200)
@given(st.lists(st.sampled_from([*PIECES, r"\begin{cases}", r"\end{cases}", " "]), max_size=10).map("".join))
def test_any_formula_gives_some_text(latex):
    assert to_text(latex, ascii_only=True).isascii()
    assert "style" not in Parsed(to_html(f"${latex}$")).attributes


def test_an_empty_corner_is_not_a_heading():
    html = "".join(to_html("| | a |\n|---|---|\n| x | |").split())
    assert "<tr><td></td><th>a</th></tr>" in html and "<tr><td>x</td><td></td></tr>" in html


def test_a_long_word_in_a_narrow_table_is_not_cut():
    word = "x" * 90
    assert printed(f"| a | b |\n|---|---|\n| {word} | y |").count("x") == len(word)
