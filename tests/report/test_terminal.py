import io
import subprocess
import sys
from fractions import Fraction

import pytest
from msgspec.structs import replace
from rich.console import Console

from grader.records import Example, Note, Place
from grader.report.terminal import show_result
from tests.report.helpers import EXAMPLE, HOSTILE, PLACE, check, question, result, task

WRONG = task(status="failed", mistake="m", feedback="Divide by n – not n − 1.", place=PLACE, example=EXAMPLE)


def shown(of, encoding="utf-8", width=80, terminal=False, **options):
    stream = io.TextIOWrapper(io.BytesIO(), encoding=encoding)
    show_result(Console(file=stream, width=width, force_terminal=terminal), of, **options)
    stream.flush()
    return stream.buffer.getvalue().decode(encoding)


def test_a_result_without_colour():
    assert shown(result(task("standard_units"), WRONG)) == (
        "lines (work.py)\n"
        "  ✓ standard_units  2/2  passed\n"
        "  ✗ correlation     0/2  failed\n"
        "\n"
        "correlation: failed\n"
        "  Divide by n – not n − 1.\n"
        "  work.ipynb, cell 2, line 4 (counting text cells too): return total / len(x)\n"
        "  ✗ Agrees on noisy lines\n"
        "\n"
        f"  Try this:   {EXAMPLE.call}\n"
        "  You got:    0.333333\n"
        "  Expected:   0.5\n"
        "  Too small by a factor of 2/3.\n"
        "\n"
        "2 of 4 points: 1 of 2 tasks passed.\n"
    )


def test_ascii_only():
    text = shown(result(WRONG, question(status="failed", prompt=r"Find $\sigma$.")), "ascii")
    assert "x correlation" in text and "Divide by n - not n - 1." in text and "Find sigma." in text


def test_a_call_can_be_pasted_from_a_narrow_terminal():
    call = "model = fit(" + "1, " * 40 + ")\nmodel.predict(2)"
    assert f"\n{call}\n" in shown(result(replace(WRONG, example=replace(EXAMPLE, call=call))), width=30)


def test_only_the_first_failure_is_explained_on_request():
    graded = result(WRONG, task("fit_line", "failed", feedback="The second cause."))
    assert "The second cause." in shown(graded)
    brief = shown(graded, first_failure_only=True)
    assert "Divide by n" in brief and "fit_line" in brief and "The second cause." not in brief


def test_nothing_for_staff_is_shown():
    evidence = Example(call="SECRET", got="", expected="", explanation="")
    graded = result(
        task(status="failed", checks=[check("failed", evidence=evidence)]), notes=[Note("refused", "SECRET")]
    )
    assert "SECRET" not in shown(graded)


@pytest.mark.parametrize("terminal", [False, True])
def test_a_students_text_cannot_style_or_escape(terminal):
    text = HOSTILE + "\x1b]0;title\x07\r\x9b:smile:"
    place = Place(text, 1, code=text)
    example = Example(call=text, got=text, expected=text, explanation=text * 2, printed=text)
    graded = result(
        task(status="failed", feedback=text, place=place, example=example),
        question(status="unclear", answer=text),
        files={"lines": text},
        notes=[Note("repair", text, place)],
    )
    output = shown(graded, width=400, terminal=terminal)
    assert not any(escape in output for escape in ("\x1b[2J", "\x1b]", "\x07", "\r", "\x9b"))
    assert output.count("[bold red]x[/]") == output.count(":smile:") == 14


def test_a_handout_says_what_it_could_not_check():
    text = shown(result(task(score=Fraction(0), max_score=Fraction(0)), unchecked=Fraction(9)))
    assert "passed on the public examples" in text and "9 points could not be checked" in text
    assert "0/0" not in text


def test_unreadable_work_has_a_cause_and_no_score():
    assert (
        shown(result(status="unreadable", problem="hw.pdf is not Python."))
        == "Unreadable. hw.pdf is not Python.\n"
    )


def test_it_imports_nothing_heavy():
    code = "import sys, grader.report.terminal; print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"jinja2", "markdown_it", "pygments", "numpy", "latex2mathml"} & set(modules)


def test_follow_through_is_explained_once_and_an_untouched_task_not_at_all():
    followed = [task(name, follow_through=["correlation"]) for name in ("a", "b")]
    text = shown(result(*followed, task("c", "not_attempted", feedback="Not attempted.", place=PLACE)))
    assert text.count("passed, with follow-through") == 2 and text.count("With follow-through:") == 1
    assert text.lower().count("not attempted") == 1
