"""A lesson with code, from its author's file to its readers."""

import json

import nbformat
import pytest
from click.testing import CliRunner

from grader.cli import main
from grader.course.folder import Course
from grader.engine.conditions import conditions
from grader.errors import GraderError
from grader.lessons.reading import lesson_of, run_apart
from grader.lessons.review import lesson_problems
from grader.lessons.running import run_lesson
from grader.lessons.stored import store, stored_lesson
from tests.authoring.test_authoring import run
from tests.engine.helpers import write_course

LESSON = """\
What is typical?

```{python}
import pandas as pd

prices = pd.read_csv("data/prices.csv")
print("rows:", len(prices))
prices.set_index("item")
```

The mean is $m = `{python} prices["price"].mean()`$.

```{python}
#| echo: false
#| fig-alt: Three bars, the last the tallest.
#| fig-cap: The dearest costs `{python} prices["price"].max()`.
prices.plot.bar()
```

That is all.
"""


@pytest.fixture
def course(tmp_path):
    course = write_course(tmp_path / "course")
    (course.root / "data").mkdir(exist_ok=True)
    (course.root / "data" / "prices.csv").write_text("item,price\na,1\nb|c,2\nd,7\n")
    write(course, LESSON)
    return course


def write(course, text, **how):
    (course.reference / "basics" / "lesson.md").write_text(text, **how)


def test_numbers_tables_and_figures_come_from_the_run_and_are_stored_whole(course):
    lesson = run_lesson(course, "basics")
    text, figure, end = lesson.blocks
    assert "```output\nrows: 3\n```\n\n| item | price |\n| --- | --: |\n| a | 1 |\n| b\\|c | 2 |" in text
    assert text.endswith("$m = 3.333$.")
    assert (figure.alt, figure.caption) == ("Three bars, the last the tallest.", "The dearest costs 7.")
    assert figure.png.startswith(b"\x89PNG")
    assert end == "That is all."
    store(course, "basics", lesson)
    assert stored_lesson(course, "basics") == lesson


def test_a_lesson_saved_on_windows_is_the_same(course):
    clean = run_lesson(course, "basics")
    write(course, LESSON.rstrip(), encoding="utf-8-sig", newline="\r\n")
    assert run_lesson(course, "basics") == clean


def test_verify_fails_when_the_data_moves_a_number(course):
    assert "--write-stubs" in run("--course", course.root, "verify", "--seeds", "1", status=1)
    store(course, "basics", run_lesson(course, "basics"))
    assert not list(lesson_problems(course, "basics"))
    (course.root / "data" / "prices.csv").write_text("item,price\na,1\nb|c,2\nd,9\n")
    (problem,) = lesson_problems(course, "basics")
    assert "has 7 where the lesson's code now gives 9" in problem


def test_an_edited_lesson_is_run_afresh_and_causes_no_regrade(course):
    store(course, "basics", run_lesson(course, "basics"))
    before = conditions(course, course.assignment("basics"))
    write(course, "Six sevens are `{python} 6 * 7`.")
    assert lesson_of(course, "basics").blocks == ["Six sevens are 42."]
    assert conditions(Course(course.root), course.assignment("basics")) == before


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("One\n\n```{python}\nx = 1\nx / 0\n```\n", "line 5: ZeroDivisionError"),
        ("One\ntwo `{python} nothing`\n", "line 2: NameError"),
        ("One\n```{python}\nx = 1\n", "line 2: this cell is not closed"),
        ("```{python}\n#| fig-alt: Bars: three\n1\n```\n", "in quotes"),
        ("```{python}\n#| alt: Bars\n1\n```\n", "unknown field `alt`"),
        ("```{python}\nimport matplotlib.pyplot as plt\nplt.plot([1])\n```\n", "fig-alt"),
        ("```{python}\nimport warnings\nwarnings.warn('going', FutureWarning)\n```\n", "FutureWarning"),
        ("```{python}\ndef centre(x):\n    return x\n```\n", "definition of centre"),
        ("So $ x = 1$.", "malformed"),
        ("![A photo](photo.png)", "links an image"),
        ("1. Step\n\n   ```{python}\n   1\n   ```\n", "not run"),
    ],
)
def test_verify_names_each_fault(course, text, said):
    write(course, text)
    assert said in next(lesson_problems(course, "basics"))


def test_a_lesson_that_ends_its_process_is_an_error(course):
    write(course, "```{python}\nimport os\nos._exit(3)\n```\n")
    with pytest.raises(GraderError, match="ended with status 3"):
        run_apart(course.root, "basics")


def test_a_learner_reads_it_in_the_terminal_and_the_notebook_but_the_stub_stays_short(
    course, tmp_path, monkeypatch
):
    store(course, "basics", run_lesson(course, "basics"))
    monkeypatch.chdir(tmp_path)
    shown = run("--course", course.root, "start", "basics", "--notebook")
    assert "m = 3.333" in shown
    assert "Three bars, the last the tallest." in shown
    assert "basics.1.png" in shown
    notebook = json.loads((tmp_path / "basics.ipynb").read_text())
    nbformat.validate(notebook)
    kinds = {"code": "", "markdown": ""}
    for cell in notebook["cells"]:
        kinds[cell["cell_type"]] += cell["source"]
    assert "![Three bars, the last the tallest.](data:image/png;base64," in kinds["markdown"]
    assert "prices" not in kinds["code"]
    run("--course", course.root, "start", "basics")
    assert "What is typical?" not in (tmp_path / "basics.py").read_text()


def test_practice_shows_the_lesson_once_before_a_topics_first_question():
    def practise():
        arguments = ["practice", "simple_regression", "--no-exercises", "--questions", "1"]
        return CliRunner().invoke(main, arguments, input="?\n").output

    first = practise()
    assert first.index("Ernst Engel") < first.index("new question")
    assert "Ernst Engel" not in practise()
