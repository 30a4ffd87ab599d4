"""`grader verify` on notebook topics, each of which has faults planted in it."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from grader.authoring.downloads import store_downloads
from tests.authoring.test_authoring import run
from tests.engine.bikes import cells_of, changed, question, write_bikes
from tests.engine.helpers import notebook

HEAD = "import pytest\nfrom grader import close_to\n"


def like_reference(name, variable):
    return f"def test_{name}(student, reference):\n    assert student.{variable} == close_to(reference.{variable})\n"


def verified(root, cells, checks, mistakes="", status=1):
    write_bikes(root, cells, HEAD + checks, mistakes)
    return run("--course", root, "verify", "--write-stubs", "--seeds", "2", status=status)


def assert_each_once(output, *findings):
    assert [finding for finding in findings if output.count(finding) != 1] == [], output


def test_a_new_notebook_topic_is_sound(tmp_path):
    run("new", tmp_path, "--topic", "cafe", "--notebook")
    output = run("--course", tmp_path, "verify", "--mutate", "--seeds", "2")
    assert "(100.0%)" in output
    assert "advice" not in output


def test_files_that_students_would_lack_are_named(tmp_path):
    cells = [
        "import tools",
        "secret = open('private.csv').read()",
        "open('absent.csv')",
        *question("q1", "Count.", "size = len(secret) # SOLUTION"),
    ]
    output = verified(tmp_path, cells, like_reference("q1", "size"))
    assert_each_once(
        output,
        "Cell 1 imports tools.py, which students do not get. Add it to `files`",
        "Cell 2 opens private.csv, which students do not get. Add private.csv to `files`",
        "Cell 3 opens absent.csv, which students do not get. Put it beside the notebook",
        "Problems: 3.",
    )


def test_a_library_that_only_a_function_imports_is_named_and_not_the_file_that_it_would_fetch(tmp_path):
    cells = [
        ("raw", "# ASSIGNMENT CONFIG\nsolution: false"),
        "def fetch(name):\n    import absent_fetcher\n    absent_fetcher.get(name)",
        "fetch('fares.csv')",
        "fares = open('fares.csv').read()",
        *question("q1", "Count.", ("raw", "# PROMPT\nsize = ...")),
    ]
    output = verified(tmp_path, cells, "def test_q1(student):\n    assert student.size == 3\n")
    assert_each_once(output, "Cell 3 needs the library absent_fetcher", "Problems: 1.")
    assert "fares.csv" not in output
    assert store_downloads(tmp_path, "bikes").libraries == {"absent_fetcher"}


def test_a_stored_download_needs_its_server_no_more(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    (tmp_path / "fares.csv").write_text("3")
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    fetch = f"from urllib.request import urlopen\ntext = urlopen('http://127.0.0.1:{server.server_port}/fares.csv').read()"
    cells, root = [fetch, *question("q1", "Read.", "fare = int(text) # SOLUTION")], tmp_path / "course"
    with server:
        output = verified(root, cells, like_reference("q1", "fare"))
        assert_each_once(output, "Cell 1 makes a download", "Run: grader verify --store-downloads")
        assert "as reference/bikes/downloads/fares.csv" in run(
            "--course", root, "verify", "--store-downloads"
        )
        server.shutdown()
    run("--course", root, "verify")


def test_answers_that_change_from_run_to_run_are_found(tmp_path):
    cells = [
        "import datetime, time\nimport numpy as np\nyear = datetime.date.today().year",
        *question("q1", "Draw.", "x = np.random.default_rng().normal() # SOLUTION"),
        *question("q2", "Age.", "age = year - 1990 # SOLUTION"),
        *question("q3", "Time.", "tick = str(time.time_ns()) # SOLUTION"),
        *question("q4", "Add.", "total = 1 + 2 # SOLUTION"),
    ]
    checks = like_reference("q1", "x") + like_reference("q2", "age") + like_reference("q3", "tick")
    output = verified(tmp_path, cells, checks + "def test_q4(student):\n    assert student.total == 4\n")
    assert_each_once(
        output,
        "q1 gives another x on each run",
        "q2 depends on the clock: age rests on the time that cell 1 reads",
        "q3 gives another tick on each run",
        "test_q4 is at fault",
        "Problems: 4.",
    )


def test_weak_and_tight_checks_and_leaks_are_found(tmp_path):
    cells = [
        "import numpy as np\nvalues = np.array([0.1, 0.7, 1.3])",
        *question("q1", "Sort.", "ordered = list(values) # SOLUTION"),
        *question("q2", "Sort in place.", "ordered.sort() # SOLUTION"),
        *question("q3", "Draw.", "x = np.random.normal() # SOLUTION"),
        *question("q4", "Draw so.", "y = np.random.normal() # SOLUTION", seed=3),
        *question("q5", "Root.", "root = np.sqrt(values).sum() # SOLUTION"),
        *question("q6", "Gap.", "gap = (values[1] * 1e9 + values[0]) - 0.7e9 # SOLUTION"),
        *question("q7", "Mean. <!-- mean = values.mean() -->", "mean = values.mean() # SOLUTION"),
        *question("q8", "Unmarked.", "top = values.max()"),
    ]
    names = {"q1": "ordered", "q2": "ordered", "q3": "x", "q4": "y", "q6": "gap", "q7": "mean", "q8": "top"}
    checks = "".join(like_reference(*pair) for pair in names.items())
    checks += "def test_q5(student, reference):\n    assert student.root == reference.root\n"
    mistakes = (
        "from grader import mistake\n"
        "@mistake('q7', says='a')\ndef unseen():\n    return {'other': 1}\n"
        "@mistake('q7', says='b')\ndef adds(values):\n    return {'mean': values.sum()}\n"
        "@mistake('q7', says='c')\ndef twin(values):\n    return {'mean': sum(values)}\n"
    )
    assert_each_once(
        verified(tmp_path, cells, checks, mistakes),
        "Every check of q2 passes on its prompt",
        "q3 is unseeded",
        "test_q5 asks for every last bit",
        "test_q6 is tighter than the reference is stable",
        "The solution of q7 is in the handout: cell 27 has `mean = values.mean()`",
        "Every check of q8 passes on its prompt. It marks no solution",
        "unseen of q7 loses no points",
        "adds of q7 is not diagnosed as itself",
        "twin of q7 is not diagnosed as itself",
        "Problems: 9.",
    )


def test_a_mistake_that_raises_is_named_and_not_blamed_on_the_grader(tmp_path):
    cells = question("q1", "Half.", "half = 1 / 2 # SOLUTION")
    mistakes = "from grader import mistake\n@mistake('q1', says='a')\ndef broken():\n    return {}['half']\n"
    output = verified(tmp_path, cells, like_reference("q1", "half"), mistakes)
    assert "The mistake broken raised KeyError" in output and "grader itself" not in output


def test_an_alternative_may_answer_some_questions_and_must_pass_them(tmp_path):
    cells = [
        *question("q1", "Half.", "half = 1 / 2 # SOLUTION"),
        *question("q2", "Double.", "one = half * 2 # SOLUTION"),
    ]
    course = write_bikes(
        tmp_path, cells, HEAD + like_reference("q1", "half") + like_reference("q2", "one"), ""
    )
    for name, code in {"alternatives": "one = half + half", "alternatives_2": "one = half"}.items():
        filled = notebook(*changed(cells_of(course, solved=False), q2=code))
        (course.reference / "bikes" / f"{name}.ipynb").write_text(filled)
    output = run("--course", tmp_path, "verify", status=1)
    assert_each_once(
        output, "alternatives_2.ipynb fails test_q2", "exercises/bikes.ipynb is out of date", "Problems: 2."
    )


def test_a_notebook_without_a_solution_gets_advice(tmp_path):
    cells = [
        ("raw", "# ASSIGNMENT CONFIG\nsolution: false"),
        *question("q1", "Count.", "size = ..."),
        *question("q2", "Anything.", "word = 'yes'"),
    ]
    checks = "def test_q1(student):\n    assert student.size == 3\n"
    checks += "def test_q2(student):\n    assert student.word != 'no'\n"
    output = verified(tmp_path, cells, checks, status=0)
    assert_each_once(output, "advice: The notebook has no solution", "advice: Every check of q2 passes")
