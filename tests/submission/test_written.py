"""A written answer is found wherever it was typed, and is blank only where nothing else could be it."""

import json

import pytest

from grader.course.stubs import stub_notebook
from grader.engine.written import template_of
from grader.submission.written import Papers
from tests.engine.bikes import question, write_bikes

SCRATCH = "# Use this cell for scratch work, if you need one."
SAID = "Most rides are short, and a few are very long."
WRITTEN = ("markdown", "**SOLUTION:** Because.")
CELLS = [
    ("markdown", "# Bikes\n\nA study of the rides that were taken in one town over one summer."),
    ("markdown", "**Collaborators**: *list them here*"),
    *question("q1", "## Question 1\n\nSay what one row of the table stands for.", WRITTEN, manual=True),
    SCRATCH,
    *question(
        "q2", "## Question 2\n\nDraw how the distances are spread.", "plt.hist(km) # SOLUTION", manual=True
    ),
    *question("q3", "## Question 3\n\nDescribe the shape that your figure has.", WRITTEN, manual=True),
    ("markdown", "## Reading\n\nLocal smoothing is another way to see a trend."),
    *question("q4", "## Question 4\n\nWhat would you advise the town to do next?", WRITTEN, manual=True),
    SCRATCH,
]
NAMES = ("q1", "q2", "q3", "q4")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return write_bikes(tmp_path_factory.mktemp("written"), CELLS, checks="", mistakes="")


@pytest.fixture(params=["ours", "without ids", "nbgrader's"])
def cells(course, request):
    cells = json.loads(stub_notebook(course, "bikes"))["cells"]
    if request.param != "ours":
        cells = [cell(each["cell_type"], each["source"]) for each in cells]
    if request.param == "nbgrader's":
        for each in cells:
            if "your answer here" in each["source"]:
                each["source"] = "YOUR ANSWER HERE"
            elif each["source"] == "...":
                each["source"] = "# YOUR CODE HERE\nraise NotImplementedError()"
        cells.insert(0, cell("code", 'NAME = "Ada King"\nCOLLABORATORS = ""'))
    return cells


def cell(kind, source, **more):
    return {"cell_type": kind, "source": source, **more}


def at(cells, text):
    return next(index for index, each in enumerate(cells) if text in each["source"])


def prompt(cells, number):
    return at(cells, f"## Question {number}") + 1


def found(course, cells, **others):
    papers = Papers({"bikes.ipynb": json.dumps({"cells": cells}).encode(), **others})
    return {name: papers.find(template_of(course, "bikes"), name, "bikes.ipynb") for name in NAMES}


def not_blank(answers):
    return [name for name, answer in answers.items() if not answer.written.blank]


def test_untouched_prompts_are_blank_despite_names_and_highlighting(course, cells):
    cells[at(cells, "Collaborators")]["source"] = "**Collaborators**: Ben and Cy"
    reading = cells[at(cells, "## Reading")]
    reading["source"] = reading["source"].replace("Local smoothing", "<mark>Local smoothing</mark>")
    assert not_blank(found(course, cells)) == []


@pytest.mark.parametrize("way", ["prompt", "below the prompt", "new cell", "comment", "question's cell"])
def test_an_answer_is_found_wherever_it_is_typed_in_its_question(course, cells, way):
    place = prompt(cells, 3)
    if way == "prompt":
        cells[place]["source"] = SAID
    elif way == "new cell":
        cells.insert(place + 1, cell("markdown", SAID))
    elif way == "comment":
        cells[place] = cell("code", f"# {SAID}")
    else:
        cells[place - (way == "question's cell")]["source"] += f"\n\n{SAID}"
    answer = found(course, cells)["q3"]
    assert (answer.text.lstrip("# "), answer.written.blank, answer.written.doubt) == (SAID, False, "")


@pytest.mark.parametrize(
    ("below", "stray"),
    [
        ("## Question 2", cell("code", f"plt.hist(km)\n# {SAID}")),
        ("## Reading", cell("markdown", SAID)),
        ("## Question 1", cell("markdown", "Q3: skewed")),
    ],
)
def test_an_answer_that_may_be_elsewhere_is_in_doubt(course, cells, below, stray):
    cells.insert(at(cells, below) + 1, stray)
    answer = found(course, cells)["q3"]
    assert not answer.written.blank
    assert f"cell {cells.index(stray) + 1}" in answer.written.doubt.lower()
    assert answer.before


def test_code_that_is_commented_out_is_no_stray_answer(course, cells):
    cells[prompt(cells, 2)]["source"] = (
        "# days = ['Sun', 'Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat']\nplt.hist(km)"
    )
    assert not_blank(found(course, cells)) == ["q2"]


def test_a_deleted_question_or_a_document_leaves_doubt(course, cells):
    assert not_blank(found(course, cells, **{"report.pdf": b"%PDF"})) == list(NAMES)
    del cells[prompt(cells, 3) - 1 : prompt(cells, 3) + 1]
    assert "not found" in found(course, cells)["q3"].written.doubt


def test_reworded_questions_are_found_between_repeated_cells(course, cells):
    del cells[at(cells, SCRATCH)]
    cells[prompt(cells, 3)]["source"] = SAID
    for each in cells:
        if each["source"].startswith("## "):
            each["source"] = "#" + each["source"]
    answer = found(course, cells)["q3"]
    assert SAID in answer.text
    assert "advise" not in answer.text
    assert "not found" not in answer.written.doubt


def test_the_key_follows_the_words_and_the_figure_and_nothing_else(course, cells):
    def keys(text, png):
        cells[prompt(cells, 3)]["source"] = text
        cells[prompt(cells, 2)] |= {"source": "plt.hist(km)", "outputs": [{"data": {"image/png": png}}]}
        answers = found(course, cells)
        return answers["q2"].written.key, answers["q3"].written.key

    figure, words = keys(SAID, "AAAA")
    cells.insert(0, cell("code", "x = 1"))
    assert keys(SAID.replace(", ", ",\n  "), "AA\nAA") == (figure, words)
    assert {figure, words}.isdisjoint(keys(SAID.replace("short", "not short"), "BBBB"))


def test_the_key_of_an_unsaved_figure_follows_the_code_above_it(course, cells):
    cells[prompt(cells, 2)]["source"] = "plt.hist(km)"
    first = found(course, cells)["q2"]
    cells.insert(0, cell("code", "km = [1]"))
    assert first.can_draw
    assert found(course, cells)["q2"].written.key != first.written.key
