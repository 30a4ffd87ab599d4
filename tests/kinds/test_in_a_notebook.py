"""The examples of docs/notebook-checks.md grade real notebooks."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from grader.course.folder import open_course
from grader.records import to_json
from tests.engine.bikes import cells_of, changed, question
from tests.engine.helpers import grading, notebook, scores, task, told

PAGE = Path(__file__).parents[2] / "docs" / "notebook-checks.md"
TOTALS = "SELECT item, SUM(n) AS total FROM sales GROUP BY item ORDER BY total"
ANSWERS = {
    "q1": "def greet(name):\n    print('Hello,', name)",
    "q2": "def roll(n):\n    return np.random.randint(1, 7, n)",
    "q3": "def squares(n):\n    return [i * i for i in range(n)]\ndef sum_of_squares(n):\n    return sum(squares(n))",
    "q4": "plt.bar(['a', 'b'], [1, 2])\nplt.title('Sales')",
    "q5": "def draw(values):\n    plt.plot(values)",
    "q6": f"rows = %sql {TOTALS}",
    "q7": "query = 'SELECT item FROM sales WHERE n > 2'",
    "q8": "class Model:\n    def predict(self, X):\n        return X['size'] * 10\nmodel = Model()",
    "q9": "test.assign(sold=test['size'] > 2)[['id', 'sold']].to_csv('predictions.csv')",
}
FULL = dict.fromkeys(ANSWERS, 1)
MISTAKES = """
from grader import mistake

@mistake("q7", says="You keep the twos.")
def keeps_twos():
    return {"query": "SELECT item FROM sales WHERE n >= 2"}
"""


def write_database(path, rows):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("CREATE TABLE sales (item TEXT, n INTEGER)")
        connection.executemany("INSERT INTO sales VALUES (?, ?)", rows)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("kinds")
    folder = root / "reference" / "bikes"
    folder.mkdir(parents=True)
    (root / "course.toml").write_text('libraries = ["numpy", "pandas", "matplotlib"]\n')
    cells = [
        ("raw", "# ASSIGNMENT CONFIG\nfiles: [shop.db, test.csv]"),
        "import numpy as np\nimport pandas as pd\nimport matplotlib.pyplot as plt\ntest = pd.read_csv('test.csv')",
        "%load_ext sql\n%sql sqlite:///shop.db",
    ]
    for name, code in ANSWERS.items():
        cells += question(name, f"## Question {name[1]}", f"# BEGIN SOLUTION\n{code}\n# END SOLUTION")
    (folder / "solution.ipynb").write_text(notebook(*cells))
    examples = re.findall(r"```python\n(.*?)```", PAGE.read_text().partition("## Types")[0], re.S)
    (folder / "checks.py").write_text("\n\n".join(examples))
    (folder / "mistakes.py").write_text(MISTAKES)
    (folder / "test.csv").write_text("id,size\n7,1\n3,2\n9,3\n5,4\n")
    (folder / "held_out.csv").write_text("id,size,price,sold\n7,1,11,0\n3,2,19,0\n9,3,31,1\n5,4,42,1\n")
    write_database(folder / "shop.db", [("tea", 1), ("jam", 5), ("tea", 2), ("rye", 3)])
    write_database(folder / "private.db", [("hushed", 9), ("hidden", 2)])
    return open_course(root)


@pytest.fixture(scope="module")
def grade(course):
    with grading(course, "bikes") as grade:
        yield lambda files={}, **answers: grade(
            {"work.ipynb": notebook(*changed(cells_of(course), **answers)), **files}
        )


def test_the_solution_earns_everything(grade):
    assert scores(grade()) == FULL


def test_right_answers_of_another_form_earn_everything(grade):
    result = grade(
        {"predictions.csv": "ID;Sold\r\n5;1\r\n9;1\r\n3;0\r\n7;0\r\n"},
        q3="def squares(n):\n    return np.arange(n) ** 2\ndef sum_of_squares(n, f=squares):\n    return f(n).sum()",
        q4="plt.plot([1, 2])\nplt.show()\npd.Series({'b': 2, 'a': 1}).plot.bar(title='T')\nplt.show()\nplt.close()",
        q5="def draw(values):\n    pd.Series(values).plot()\n    plt.show()\n    plt.close('all')",
        q6="%%sql rows <<\n-- Don't forget; ties.\nSELECT item, SUM(n) FROM sales\nGROUP BY 1 ORDER BY 2, 1 DESC;",
        q7="query = '''select item from sales where n >= 3 order by item; -- done'''",
        q9="print('I made the file elsewhere.')",
    )
    assert scores(result) == FULL


def test_wrong_answers_lose_their_points_and_are_told_why(grade):
    result = grade(
        q1="def greet(name):\n    return f'Hello, {name}'",
        q2="def roll(n):\n    return np.random.randint(1, 6, n)",
        q3="def squares(n):\n    return [0]\ndef sum_of_squares(n):\n    sum(squares(n))\n    return 14",
        q4="plt.barh(['a', 'b'], [1, 2])",
        q5="def draw(values):\n    plt.scatter(range(3), values)",
        q6=f"%%sql\n{TOTALS} DESC",
        q7="query = \"SELECT 'jam' UNION SELECT 'rye'\"",
        q8="class Model:\n    def predict(self, X):\n        return X[['size']].to_numpy() * 14\nmodel = Model()",
        q9="np.savetxt('predictions.csv', [0, 1, 1, 1])",
    )
    assert scores(result) == dict.fromkeys(ANSWERS, 0) | {"q8": 0.5, "q9": 0.5}
    for name, words in {
        "q3": "does not depend on the result",
        "q4": "axes swapped",
        "q5": "wrong kind of mark",
        "q6": "wrong order",
        "q7": "too many rows",
    }.items():
        assert words in told(result, name)


def test_an_earlier_questions_plot_or_query_is_no_answer(grade):
    result = grade(
        q3=f"{ANSWERS['q3']}\n{ANSWERS['q4']}\n%sql {TOTALS}",
        q4="heights = [1, 2]",
        q6="rows = []",
        q9="x = 1",
    )
    assert scores(result) == FULL | {"q4": 0, "q6": 0, "q9": 0}
    assert "Nothing is plotted" in told(result, "q4") and "No query was run" in told(result, "q6")
    assert "There is no file predictions.csv" in told(result, "q9")


def test_closed_figures_do_not_pile_up(grade):
    code = """
import gc, weakref
alive = weakref.WeakSet()
for _ in range(45):
    alive.add(plt.figure())
    plt.close()
gc.collect()
assert len(alive) == 30
"""
    later = (
        "gc.collect()\ncount = len(alive)\ndef greet(name):\n    pass\ndef roll(n):\n    assert count == 0\n"
    )
    result = grade(q1=code + ANSWERS["q1"], q2=later + "    return np.random.randint(1, 7, n)")
    assert (scores(result), result.notes[2:]) == (FULL, [])


def test_private_rows_reach_no_report(grade):
    for query in ("SELECT item || n FROM sales LIMIT 1", "SELECT json_extract('{}', item) FROM sales"):
        result = grade(q7=f"query = {query!r}")
        assert scores(result)["q7"] == 0 and "hushed" not in str(to_json(result))


def test_a_mistake_in_a_query_is_recognised(grade):
    assert (
        task(grade(q7="query = 'SELECT item FROM sales WHERE n >= 2'"), "q7").feedback == "You keep the twos."
    )


def test_each_student_has_a_copy_of_the_database(grade):
    assert scores(grade(q6=f"%sql DELETE FROM sales\n%sql {TOTALS}"))["q6"] == 0
    assert scores(grade()) == FULL


def test_a_sort_that_spills_to_disk_works_in_the_sandbox(grade):
    numbers = "WITH r(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r LIMIT 9000)"
    spills = f"big = %sql {numbers} SELECT i FROM r ORDER BY printf('%900d', -i)"
    assert scores(grade(q7=f"{spills}\nif len(big) == 9000:\n    {ANSWERS['q7']}")) == FULL
