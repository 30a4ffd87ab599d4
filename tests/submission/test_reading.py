"""Text is decoded rightly, and reading code costs work in step with its size."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.files import decode_text
from grader.insight.fingerprint import fingerprint_of
from grader.submission.picking import Work
from grader.submission.source import read_source
from tests.engine.helpers import RIGHT, notebook, scores, script, told

seeded = settings(derandomize=True, deadline=None, max_examples=150)


@seeded
@given(st.text(st.characters(codec="utf-8", exclude_characters="\r\ufeff")))
def test_valid_utf_8_is_utf_8(text):
    assert decode_text(text.encode()) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["R²", "x = 'R² ± ½'\n" * 400, "# coding: latin-1\nname = 'Zoë’s'", "é"])
def test_text_reads_the_same_however_it_was_saved(text, encoding):
    assert decode_text(text.encode(encoding)) == text


@pytest.mark.parametrize(
    "piece",
    ["x = = 1\ny = 2\n", "x = (1,\ny = 2\n", "x = 1\n%ls\n", "s = 'a\n", "case \\\n", "time ", "@a\n", " "],
)
def test_work_grows_in_step_with_the_number_of_faults(piece):
    small, large = (read_source("a.py", f"{piece * n}x $\nlast = 1".encode()) for n in (200, 2000))
    assert large.effort < 12 * small.effort
    assert large.statements[-1].targets[0].id == "last"


def test_far_down_a_notebook_lines_keep_their_numbers():
    source = read_source("a.ipynb", notebook(*["\n" * 60] * 4000, "\nx = 1\ny = = 2\n%ls").encode())
    good, broken, _ = source.statements
    places = [source.place(good.lineno), source.place(broken.line), source.notes[0].place]
    assert [(place.cell, place.line) for place in places] == [(4001, 2), (4001, 3), (4001, 4)]


def test_long_runs_of_blanks_cost_no_points(grade):
    cells = [script(" " * 450_000 + "x $", ends="..."), ("markdown", "\n" * 300_000 + "text")]
    result = grade({"basics.ipynb": notebook(*cells, ("markdown", RIGHT["ends"]))})
    assert scores(result) == {"mean": 2, "centre": 2, "ends": 0}
    assert "not a code cell" in told(result, "ends")


PIECES = [
    *"\n \t\\()[]'\":=x1@#%!?;\f\0\ud800é",
    *('"""', "def f():", "%%time", "%%writefile ", "%run ", "cd ", "-a ", "../", "x.py", "await "),
    *("get_ipython().run_cell_magic('time', '', '", "')"),
]


@seeded
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=15).map("".join), max_size=4))
def test_no_cell_harms_the_next(cells):
    work = Work({"a.ipynb": notebook(*cells, "answer = 1").encode()})
    first = work.candidates[0]
    place = first.source.place(first.statements[-1].line)
    assert (place.cell, place.code) == (len(cells) + 1, "answer = 1")
    assert not any(name.startswith(("/", "../")) for name in work.files)
    assert fingerprint_of([first.source.text])


def test_no_break_spaces_are_spaces_outside_strings():
    source = read_source("a.py", "def f():\n  return 'a b' + 'c'".replace(" ", "\xa0").encode())
    assert source.lines == ["def f():", "  return 'a\xa0b' + 'c'"]
    assert source.statements[0].name == "f"
