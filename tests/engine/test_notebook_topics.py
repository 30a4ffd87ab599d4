"""A notebook's questions are checked at their places, however the notebook was rearranged."""

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.cli import main
from grader.records import for_student, to_json
from tests.engine.bikes import CELLS, CHECKS, FULL, cells_of, changed, index_of, question, write_bikes
from tests.engine.helpers import grading, notebook, scores, task
from tests.engine.shop import for_staff


@pytest.fixture(scope="module")
def bikes(tmp_path_factory):
    return write_bikes(tmp_path_factory.mktemp("bikes"))


@pytest.fixture(scope="module")
def right(bikes):
    return cells_of(bikes)


@pytest.fixture(scope="module")
def grade_cells(bikes):
    with grading(bikes, "bikes") as grade:
        yield lambda cells, name="work.ipynb": grade({name: notebook(*cells)})


def without(cells, unwanted):
    return [(kind, text) for kind, text in cells if not unwanted(kind, text)]


def test_the_solution_earns_every_checked_point_and_the_written_answer_waits(grade_cells, right):
    result = grade_cells(right)
    assert (scores(result), result.notes, result.score, result.max_score) == (FULL, [], 7, 10)
    assert task(result, "q7").status == "unmarked"
    assert task(result, "q3").title == "Question 3: Shares"


def test_the_prompts_earn_nothing(grade_cells, bikes):
    result = grade_cells(cells_of(bikes, solved=False))
    assert {each.status for each in result.tasks} == {"not_attempted", "unmarked"}


def test_work_on_otters_handout_grades_as_it_is(grade_cells, right):
    cells = [
        (
            kind,
            text.replace("check(", "grader.check(") if kind == "code" else f"<!-- BEGIN QUESTION -->\n{text}",
        )
        for kind, text in without(right, lambda kind, text: "Sets up" in text)
    ]
    setup = ("code", "import otter\ngrader = otter.Notebook('bikes.ipynb')")
    result = grade_cells([setup, *cells, ("code", "grader.check_all()\ngrader.export(pdf=False)")])
    assert (scores(result), result.notes) == (FULL, [])


@pytest.mark.parametrize(
    "unwanted",
    [lambda kind, text: text.startswith("check("), lambda kind, text: kind == "markdown"],
    ids=["check cells", "prose"],
)
def test_either_the_check_cells_or_the_prose_gives_the_places(grade_cells, right, unwanted):
    assert scores(grade_cells(without(right, unwanted))) == FULL


def test_a_script_exported_from_the_notebook_has_places_too(bikes, right):
    script = "\n".join(text for kind, text in right if kind == "code")
    with grading(bikes, "bikes") as grade:
        assert scores(grade({"bikes.py": script})) == FULL


def test_with_no_sign_of_its_place_a_question_is_checked_at_the_end_and_only_there(grade_cells):
    cells = [("code", "answer = 794"), ("code", "answer = 1554")]
    assert scores(grade_cells(cells)) == dict.fromkeys(FULL, 0) | {"q2": 1}


def test_an_answer_in_another_questions_place_earns_nothing(grade_cells, right):
    assert scores(grade_cells(changed(right, q1="answer = ...", q2="answer = 794")))["q1"] == 0


def test_whole_questions_may_change_places(grade_cells, right):
    start, end = index_of(right, "Question 6"), index_of(right, "Question 7")
    first = index_of(right, "Question 1")
    assert scores(grade_cells([*right[:first], *right[start:end], *right[first:start], *right[end:]])) == FULL


@st.composite
def rearranged(draw, cells):
    """Changes after which the notebook still gives every right answer."""
    cells = list(cells)
    for _ in range(draw(st.integers(1, 5))):
        at = draw(st.integers(3, len(cells) - 2))
        kind, text = cells[at]
        is_check, is_prose = text.startswith("check("), kind == "markdown"
        change = draw(st.sampled_from(["scratch", "copy", "to the end", "swap", "edit"]))
        if change == "scratch":
            cells.insert(at, ("code", "trial = np.random.rand() + len(log)"))
        elif change == "copy" and (is_check or is_prose or text.startswith(("answer", "shares", "draws"))):
            cells.insert(at, cells[at])
        elif change == "to the end" and is_check:
            cells.append(cells.pop(at))
        elif (
            change == "swap"
            and is_check
            and cells[at - 1][1].startswith(("shares", "def", "scaled", "draws"))
        ):
            cells[at - 1 : at + 1] = cells[at], cells[at - 1]
        elif change == "edit" and kind == "code":
            cells[at] = (kind, f"{text}\n# Mine." if "doubled" not in text else text)
    return cells


@settings(max_examples=40)
@given(st.data())
def test_added_copied_and_moved_cells_change_no_grade(grade_cells, right, data):
    assert scores(grade_cells(data.draw(rearranged(right)))) == FULL


def test_a_split_cell_and_a_prompt_left_below_the_answer_change_no_grade(grade_cells, right):
    cells = changed(right, q6="draws = ...")
    at = index_of(cells, "draws = ...")
    cells[at:at] = [
        ("code", "one = np.random.normal(size=1)"),
        ("code", "draws = np.append(one, np.random.normal(size=2))"),
    ]
    assert scores(grade_cells(cells)) == FULL


@pytest.mark.parametrize(
    ("answers", "lost"),
    [
        ({"q2": "answer = rides['km'].min()"}, "q2"),
        ({"q2": "answer = rides['miles'].max()"}, "q2"),
        ({"q4": "def scale(x):\n    log.append(x)\n    return x + 3", "q5": "scaled = scale(2) + 1"}, "q4"),
    ],
)
def test_one_mistake_costs_points_once(grade_cells, right, answers, lost):
    result = grade_cells(changed(right, **answers))
    assert scores(result) == FULL | {lost: 0}
    assert [each.follow_through for each in result.tasks if each.follow_through] == [
        [task(result, lost).title]
    ]


def test_mistakes_are_named_and_a_function_gets_an_example(grade_cells, right):
    result = grade_cells(changed(right, q1="answer = rides['km'].count()", q4="scale = lambda x: 3 + x"))
    assert (task(result, "q1").mistake, task(result, "q4").mistake) == ("counts", "adds")
    assert task(result, "q4").example.call.startswith("scale(")


def test_the_statement_that_failed_is_shown(grade_cells, right):
    result = grade_cells(changed(right, q3="km = rides['miles']\nshares = km / answer"))
    found = task(result, "q3")
    assert (found.place.code, found.feedback) == ("km = rides['miles']", "This line raised KeyError: 'miles'")


def test_a_wrong_file_is_not_traced_to_an_import(tmp_path):
    cells = [
        "from math import pi",
        *question("q1", "Write it.", "print(pi, file=open('a.csv', 'w')) # SOLUTION"),
    ]
    checks = "import math\ndef test_q1(predictions):\n    assert predictions('a.csv', [0.0])[0] == math.pi\n"
    course = write_bikes(tmp_path, cells, checks, "")
    work = changed(cells_of(course), q1="print(3.5, file=open('a.csv', 'w'))")
    with grading(course, "bikes") as grade:
        found = task(grade({"work.ipynb": notebook(*work)}), "q1")
    assert found.status == "failed"
    assert not (found.place and "import" in found.place.code)


def test_a_public_check_shows_the_students_own_value_and_never_the_references(grade_cells, right):
    result = grade_cells(changed(right, q1="answer = -5"))
    example = task(result, "q1").example
    assert (example.got, example.explanation) == ("-5", "A distance is never negative.")
    assert "794" not in to_json(for_student(result)).decode()


@pytest.mark.parametrize(
    "answers",
    [
        {"q4": "def scale(x):\n    np.seen = x\n    return 0", "q5": "scaled = {}[np.seen]"},
        {"q2": "answer = 1", "q3": "shares = {}[answer]"},
        {"q3": "shares = open('private.csv').read()"},
    ],
)
def test_no_later_cell_can_pass_on_a_secret(grade_cells, right, answers):
    shown = to_json(for_student(grade_cells(changed(right, **answers)))).decode()
    assert not any(secret in shown for secret in ("777", "1554", "secret"))


@pytest.mark.parametrize(
    ("answer", "points"),
    [
        ("total = np.nansum(rides['km'])\nanswer = total", 0),
        ("print(np.nansum([1]))\nanswer = rides['km'].sum()", 1),
    ],
)
def test_a_forbidden_call_costs_a_question_that_rests_on_it(grade_cells, right, answer, points):
    assert scores(grade_cells(changed(right, q1=answer))) == FULL | {"q1": points}


@pytest.mark.parametrize("answer", ["def scale(x):\n    import os; os._exit(0)", "while True: pass"])
def test_the_notebook_goes_on_after_a_question_has_stopped_it(grade_cells, right, answer):
    result = grade_cells(changed(right, q4=answer, q5="scaled = 7"))
    assert scores(result) == FULL | {"q4": 0}


def test_staff_are_told_of_a_missing_library_that_cost_a_question(grade_cells, right):
    result = grade_cells(
        changed(right, q6="import absent\ndraws = absent.normal(3)", q5="import other\nscaled = 7")
    )
    assert for_staff(result) == [("missing_library", "absent")]


def test_a_solution_that_fails_is_no_students_zero(tmp_path, right):
    cells = [each.replace(".max()", ".biggest()") if isinstance(each, str) else each for each in CELLS]
    with grading(write_bikes(tmp_path, cells), "bikes") as grade:
        result = grade({"bikes.ipynb": notebook(*right)})
    assert (result.status, result.score) == ("grader_error", None)
    assert "biggest" in task(result, "q2").checks[0].evidence.explanation


def test_a_notebook_with_no_solution_is_graded_by_its_checks_alone(tmp_path, right):
    cells = [("raw", f"{CELLS[0][1]}\nsolution: false"), *CELLS[1:]]
    checks = CHECKS.replace("reference.answer", "794").replace("reference.", "student.")
    with grading(write_bikes(tmp_path, cells, checks, ""), "bikes") as grade:
        result = grade({"bikes.ipynb": notebook(*changed(right, q5="scaled = 8"))})
    assert scores(result) == FULL | {"q5": 0}
    assert task(result, "q5").example is None


@pytest.mark.parametrize(
    ("prompt", "answer"),
    [
        ("def count():\n    ...\nrows = ...", "def count():\n    return 3\nrows = count()"),
        ("query = ...\nrows = len(rides.query(query))", "query = 'km > 0'\nrows = len(rides.query(query))"),
    ],
)
def test_an_answer_below_its_check_counts_where_the_topic_has_only_prompts(tmp_path, prompt, answer):
    cells = [
        ("raw", f"{CELLS[0][1]}\nsolution: false"),
        *CELLS[1:3],
        *question("q1", "## Question 1", ("raw", f"# PROMPT\n{prompt}")),
        *question("q2", "## Question 2", "rows = None"),
    ]
    checks = "def test_q1(student):\n    assert student.rows == 3\n"
    checks += "def test_q2(student):\n    assert student.rows is None\n"
    course = write_bikes(tmp_path, cells, checks, "")
    work = cells_of(course, solved=False)
    del work[index_of(work, prompt)]
    work.insert(index_of(work, 'check("q1")') + 1, ("code", answer))
    with grading(course, "bikes") as grade:
        assert scores(grade({"bikes.ipynb": notebook(*work)})) == {"q1": 1, "q2": 1}


def test_what_a_student_adds_to_the_cell_that_sets_up_check_is_run(grade_cells, right):
    cells = changed(right, q5="scaled = math.floor(7.5)")
    at = index_of(cells, "# Sets up check()")
    cells[at] = ("code", f"{cells[at][1]}\nimport math")
    assert scores(grade_cells(cells)) == FULL


def test_a_stray_script_leaves_nothing_to_mark(bikes):
    with grading(bikes, "bikes") as grade:
        assert task(grade({"bikes.py": "print(1)\n"}), "q7").status == "not_attempted"


@pytest.mark.parametrize(
    ("source", "kind", "advice"),
    [
        ("'absent.csv'", "attention", "opens absent.csv"),
        ("'http://localhost:9/a.csv'", "missing_download", "--store-downloads"),
    ],
)
def test_what_the_handouts_own_code_lacks_holds_the_grade_and_verify_names_it(tmp_path, source, kind, advice):
    cells = [
        ("raw", "# ASSIGNMENT CONFIG\nsolution: false"),
        f"import pandas as pd\nrides = pd.read_csv({source})",
        *question("q1", "## Question 1", ("raw", "# PROMPT\nrows = ...")),
    ]
    course = write_bikes(tmp_path, cells, "def test_q1(student):\n    assert student.rows == 3\n", "")
    with grading(course, "bikes") as grade:
        result = grade(
            {"bikes.ipynb": notebook(*changed(cells_of(course, solved=False), q1="rows = len(rides)"))}
        )
    assert [note.kind for note in result.notes if note.staff_only] == [kind]
    verified = CliRunner().invoke(main, ["--course", str(tmp_path), "verify", "--write-stubs"])
    assert advice in " ".join(verified.output.split())


def test_a_change_in_place_below_its_check_counts_after_a_written_question(tmp_path):
    cells = [
        *CELLS[:3],
        *question("q1", "## Question 1", "rides['m'] = 1 # SOLUTION"),
        *question("q2", "## Question 2", "print(rides.mean()) # SOLUTION", manual=True),
        *question("q3", "## Question 3", "rides['n'] = 2 # SOLUTION"),
        ("markdown", "That is all."),
    ]
    checks = "def test_q1(student):\n    assert 'm' in student.rides\n"
    course = write_bikes(tmp_path, cells, checks + checks.replace("q1", "q3").replace("'m'", "'n'"), "")
    work = cells_of(course)
    work.insert(index_of(work, 'check("q3")'), work.pop(index_of(work, "rides['n']")))
    assert index_of(work, "rides['n']") > index_of(work, 'check("q3")')
    with grading(course, "bikes") as grade:
        assert scores(grade({"bikes.ipynb": notebook(*work)})) == {"q1": 1, "q2": 0, "q3": 1}


def test_the_seed_is_set_before_the_draws_that_a_later_cell_adds_to(tmp_path):
    answer = "total = np.random.rand() + 1 # SOLUTION"
    cells = ["import numpy as np", *question("q1", "## Question 1", answer, seed=7)]
    checks = "def test_q1(student, reference):\n    assert student.total == reference.total\n"
    course = write_bikes(tmp_path, cells, checks, "")
    cells = changed(cells_of(course), q1="total = np.random.rand()")
    cells.insert(index_of(cells, 'check("q1")'), ("code", "total += 1"))
    with grading(course, "bikes") as grade:
        assert scores(grade({"bikes.ipynb": notebook(*cells)})) == {"q1": 1}
