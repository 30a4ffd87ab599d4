"""Work that is right where its author ran it gets its points here."""

import pytest

from grader.authoring.release import release
from grader.course.folder import open_course
from grader.records import for_student, to_json
from tests.engine import helpers
from tests.engine.helpers import grading, notebook, scores, task, write_course
from tests.engine.shop import FULL, MEAN_PRICE, RIGHT, SALES, for_staff, work, write_shop

BURN = """import time
def burn(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end: pass"""


@pytest.mark.parametrize(
    ("before", "body"),
    [
        ("LEAST = 1", "pd.DataFrame({'x': x, 'q': 1}).query('q >= @LEAST').x.mean()"),
        ("def same(x):\n    return x", "pd.DataFrame({'x': x}).eval('@same(x)').mean()"),
        ("pd.api.extensions.register_series_accessor('middle')(lambda s: s.mean())", "pd.Series(x).middle"),
    ],
)
def test_a_statement_that_only_a_string_or_a_library_needs_is_run(grade, before, body):
    result = grade(helpers.script(f"import pandas as pd\n{before}", mean=f"return {body}"))
    assert scores(result) == helpers.FULL
    assert not [note for note in result.notes if "Did not run" in note.text]


@pytest.mark.parametrize(
    "load",
    [
        'sales = pd.read_csv("sales.csv")',
        'sales = pd.read_csv("Data/Sales.CSV")',
        r'sales = pd.read_csv(r"data\sales.csv")',
        r'sales = pd.read_csv("C:\\Users\\me\\hw" + "\\sal" + "es.csv")',
        'sales = pd.read_csv("~/Downloads/sales.csv")',
        'sales = pd.read_csv("../data/sales.csv")',
        "from google.colab import drive\ndrive.mount('/content/drive')\n"
        "sales = pd.read_csv('/content/drive/MyDrive/sales.csv')",
        "import io, pathlib\npath = pathlib.Path('/Users/me') / 'sales.csv'\nassert path.exists()\n"
        "sales = pd.read_csv(io.StringIO(path.read_text()))",
        "sales = pd.DataFrame(np.genfromtxt('sales.csv', delimiter=',', names=True))",
        "sales = pd.read_csv(open(file='sales.csv'))",
    ],
)
def test_a_path_that_ends_in_a_course_files_name_opens_it(shop, load):
    result = shop(work(load=load))
    assert scores(result) == FULL
    assert [note.kind for note in result.notes if "so data/sales.csv was opened" in note.text] == ["repair"]
    assert for_staff(result) == []


def test_a_working_path_gets_no_note_and_a_written_file_is_not_redirected(shop):
    load = "from pathlib import Path\nfolder = Path('data')\nsales = pd.read_csv(folder / 'sales.csv')"
    after = "sales[:1].to_csv('sales.csv')\nmean_price *= len(pd.read_csv('sales.csv'))"
    result = shop(work(load=load, after=after))
    assert (scores(result), result.notes) == (FULL, [])


def test_a_name_that_two_course_files_share_needs_its_folder(tmp_path):
    config = helpers.CONFIG + '[assignments.both]\ntopics = ["basics"]\ndata = ["*/n.txt"]'
    course = write_course(tmp_path, config=config)
    for folder, number in (("one", 1), ("two", 2)):
        (tmp_path / "data" / folder).mkdir()
        (tmp_path / "data" / folder / "n.txt").write_text(str(number))
    with grading(course, "both") as grade:
        told_apart, unclear = (
            grade(helpers.script(mean=f"return x.mean() * np.loadtxt('{path}')"))
            for path in ("C:/One/n.txt", "n.txt")
        )
    assert scores(told_apart) == helpers.FULL
    assert for_staff(unclear) == [("missing_file", "n.txt")]


@pytest.mark.parametrize(
    "cell",
    [
        "import asyncio\nasync def get():\n    await asyncio.sleep(0)\n    return sales\nsales = await get()",
        "import asyncio\nasync def get():\n    return await asyncio.to_thread(sales.copy)\nsales = asyncio.run(get())",
        "sales.assign(one=1).to_csv('data/sales.csv', index=False)\nassert 'one' in pd.read_csv('data/sales.csv')",
        "sales.to_excel('out.xlsx')\ndel sales\nsales = pd.read_excel('out.xlsx', engine='calamine')",
        "import mimetypes, os, pathlib, shutil\nmimetypes.init()\npathlib.Path('a').touch()\nos.chmod('a', 0o600)\n"
        "shutil.copytree('data', 'copy')\nshutil.rmtree('copy')\nos.remove('a')",
    ],
)
def test_what_runs_in_jupyter_or_python_runs_here(shop, cell):
    answers = [code for name, code in RIGHT.items() if name != "load"]
    result = shop({"shop.ipynb": notebook("import pandas as pd", RIGHT["load"], cell, *answers)})
    assert (scores(result), result.notes) == (FULL, [])


@pytest.mark.parametrize(
    "before", ["import sys\nsys.path.append('../src')", "import sys\nsys.path.append('C:/me/src')"]
)
def test_a_project_keeps_its_folders(shop, before):
    load = "from tools import read\nsales = read('../data/sales.csv')[json.load(open('../columns.json'))]"
    result = shop(
        {
            "hw/notebooks/work.py": work(f"import json\n{before}", load=load),
            "hw/src/tools.py": "import absent_library\nimport pandas as pd\nread = pd.read_csv",
            "hw/data/sales.csv": SALES,
            "hw/columns.json": '["price", "quantity"]',
            "hw/notes.txt": "",
        }
    )
    assert (scores(result), for_staff(result)) == (FULL, [])
    assert result.used == ["hw/columns.json", "hw/data/sales.csv", "hw/notebooks/work.py", "hw/src/tools.py"]


@pytest.mark.parametrize(
    "answer",
    [
        "burn(9)\nmean_price = burn(0.3) or sales.price.mean()",
        "burn(0.4)\nburn(0.4)\nmean_price = burn(0.3) or sales.price.mean()",
        "if __name__ == '__main__':\n    mean_price = sales.price.mean()\n    sum(range(10**12))",
        "if True:\n    with open('log', 'w'):\n        while True: pass\n        mean_price = sales.price.mean()",
        "if __name__ == '__main__':\n    mean_price = sales.price.mean()\n    input()",
    ],
)
def test_code_that_an_answer_does_not_need_costs_it_nothing(shop, answer):
    result = shop(work(BURN, mean_price=answer))
    assert (scores(result), for_staff(result)) == (FULL, [])


def test_a_loop_that_never_ends_gives_no_answer(shop):
    assert (
        scores(shop(work(mean_price="while True:\n    mean_price = sales.price.mean()")))["mean_price"] == 0
    )


LARGE = '''
"""Large"""
from typing import Annotated
import numpy as np
from grader import given, task

table = given(np.ones(({rows}, 4)))
column: Annotated[object, task()] = table[:, 0] * 2
"""Twice the first column."""
'''


@pytest.mark.parametrize(
    ("rows", "beside"),
    [(6_000_000, ""), (400_000, "other = np.ones(13_600_000)")],
    ids=["more than the limit, as the reference needs", "within the limit until it is sent"],
)
def test_a_large_right_answer_gets_its_points(tmp_path, rows, beside):
    with grading(write_course(tmp_path, solution=LARGE.format(rows=rows), checks="")) as grade:
        result = grade(
            f"import numpy as np\ntable = np.ones(({rows}, 4))\n{beside}\ncolumn = 2 * table[:, 0]"
        )
    assert (scores(result), result.notes) == ({"column": 1}, [])


def test_a_load_may_take_as_long_as_the_references(tmp_path):
    slow = f"import numpy as np\n{BURN}\nburn(0.7)\ntable = np.ones((3, 4))\n"
    solution = LARGE.format(rows=3).replace("import numpy as np\n", slow)
    with grading(write_course(tmp_path, solution=solution, checks="")) as grade:
        assert scores(grade(f"{BURN}\ncolumn = burn(0.7) or [2, 2, 2]")) == {"column": 1}


@pytest.mark.parametrize(
    ("answer", "points"),
    [
        ("spread = np.ptp(sales.price)", 0),
        ("width = np.ptp(sales.price)\nspread = width", 0),
        ("found = []\nfor _ in 'a':\n    found.append(np.ptp(sales.price))\nspread = found[0]", 0),
        (f"{RIGHT['spread']}\nspread = np.ptp(sales.price)", 0),
        (f"if __name__ == '__main__':\n    print(np.ptp(sales.price))\n    {RIGHT['spread']}", 1),
        (f"{RIGHT['spread']}\nassert spread == np.ptp(sales.price)", 1),
        (f"spread = np.ptp(sales.price)\n{RIGHT['spread']}", 1),
    ],
)
def test_a_forbidden_call_costs_a_variable_only_if_its_value_rests_on_it(shop, answer, points):
    result = shop(work(spread=answer))
    assert scores(result) == FULL | {"spread": points}
    assert ("does not allow" in task(result, "spread").feedback) == (not points)


@pytest.mark.parametrize(
    "premium",
    [
        "def premium(price):\n    print(mean_price)\n    return 0",
        "def premium(price):\n    return mean_price",
        "def premium(price):\n    raise ValueError(mean_price)",
        "def premium(price):\n    return price",  # The expected answer is the price less the mean.
        "premium = {}[mean_price]",
    ],
)
def test_no_report_shows_the_value_of_a_variable_that_was_missed(shop, premium):
    result = shop(work(mean_price="mean_price = 1", premium=premium))
    assert scores(result) == FULL | {"mean_price": 0, "premium": 0}
    assert task(result, "premium").example is None
    assert MEAN_PRICE not in to_json(for_student(result)).decode()


def test_follow_through_reaches_a_name_that_a_failed_helper_left_undefined(shop):
    result = shop(
        work(mean_price="mean_price = 1 / 0", premium="premium = (lambda m: lambda p: p - m)(mean_price)")
    )
    assert scores(result) == FULL | {"mean_price": 0}


def test_the_first_error_is_why_a_variable_is_undefined(shop):
    result = shop(work(mean_price="mean_price = 2\nmean_price = mean_pric + 1\nmean_price = mean_price * 2"))
    assert "'mean_pric'" in task(result, "mean_price").feedback


def test_a_handout_tells_a_task_that_is_absent_or_broken_from_one_that_it_cannot_check(tmp_path):
    course = write_shop(tmp_path / "course")
    release(course, course.assignment("basics"), tmp_path / "handout")
    with grading(open_course(tmp_path / "handout"), sandbox=False) as grade:
        result = grade(
            {"one.py": work(spread="", revenue="def revenue(:", premium=""), "two.py": RIGHT["premium"]}
        )
    assert [each.status for each in result.tasks] == ["not_checked", "not_attempted", "failed", "not_checked"]


PASSING = """
from grader import close_to

def test_total(student, reference, rng):
    path, factor = "data/hidden/sales.csv", rng.uniform(1, 2)
    assert student.total(path, factor) == close_to(reference.total(path, factor))
"""
TOTAL = (
    "import glob, os\nimport numpy as np\ndef total(path, factor):\n    return np.loadtxt(path) * factor\n"
)


@pytest.fixture(scope="module")
def grade_passing(tmp_path_factory):
    root = tmp_path_factory.mktemp("passing")
    solution = (
        '"Paths"\nimport numpy as np\nfrom grader import task\nSALES = np.loadtxt("data/sales.csv")\n'
        '@task()\ndef total(path, factor):\n    "The number in a file."\n    return np.loadtxt(path) * factor'
    )
    course = write_course(root, solution=solution, checks=PASSING)
    (root / "data/hidden").mkdir()
    (root / "data/hidden/sales.csv").write_text("777123\n")
    with grading(course) as grade:
        yield grade


@pytest.mark.parametrize(
    "after",
    ["os.chdir('data')", "assert os.listdir('data') == ['sales.csv']", "assert np.loadtxt('sales.csv') == 1"],
)
def test_a_file_that_a_check_passes_is_there_only_for_the_check(grade_passing, after):
    result = grade_passing(f"{TOTAL}T = [total]\n{after}\ntotal = T[0]")
    assert scores(result) == {"total": 1}
    assert not [note for note in result.notes if "Went on past" in note.text]


@pytest.mark.parametrize(
    "code",
    [
        "raise ValueError(open('data/hidden/sales.csv').read())",
        "def total(path, factor):\n    print(open(path).read())",
        "def total(path, factor):\n    raise ValueError([open(name).read() for name in glob.glob('data/*/*')])",
        "def total(path, factor):\n    return np.loadtxt('C:/me/sales.csv') * factor",
    ],
)
def test_a_file_that_a_check_passes_reaches_no_report(grade_passing, code):
    result = grade_passing(f"{TOTAL}T = [0]\n{code}\nf = total\ntotal = lambda *a: f(*a) * T[0]")
    assert scores(result) == {"total": 0}
    assert "777123" not in to_json(for_student(result)).decode()
