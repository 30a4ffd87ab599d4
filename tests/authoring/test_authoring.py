"""new, verify, release and list, through the command."""

import json
import re

import nbformat
import pytest
from click.testing import CliRunner

from grader.cli import main
from grader.course.folder import Course
from grader.course.secret import course_secret
from grader.course.stubs import stub_script
from grader.errors import CourseError
from grader.files import BUNDLE
from tests.engine.helpers import CHECKS, MISTAKES, SOLUTION, script, write_course


def run(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def test_a_new_course_works_and_takes_more_topics(tmp_path):
    course = tmp_path / "my course"
    run("new", course, "--topic", "sales")
    run("new", course, "--topic", "costs")
    assert "already" in run("new", course, "--topic", "sales", status=2)
    assert "hide the library" in run("new", course, "--topic", "statistics", status=2)
    assert "(100.0%)" in run("--course", course, "verify", "sales", "--mutate", "--seeds", "2")
    listed = json.loads(run("list", "--json", "--course", course))
    assert [(topic["id"], topic["tasks"], topic["questions"]) for topic in listed] == [
        (name, ["spread", "rescale"], 0) for name in ("costs", "sales")
    ]
    solution = course / "reference" / "costs" / "solution.py"
    solution.write_text(solution.read_text().replace("Costs", "Outgoings"))
    assert "Outgoings" in run("list", "--course", course)


@pytest.mark.parametrize("damage", ["", "null", "[1"])
def test_a_damaged_listing_is_made_again(tmp_path, monkeypatch, damage):
    monkeypatch.setenv("GRADER_HOME", str(tmp_path))
    listed = run("list")
    (kept,) = tmp_path.glob("listings/*")
    kept.write_text(damage)
    assert run("list") == listed


def test_verify_finds_each_kind_of_fault(tmp_path):
    weak = CHECKS.replace(
        "student.centre(x) == close_to(reference.centre(x))", "len(student.centre(x)) == len(x)"
    )
    mistakes = MISTAKES + (
        '\n@mistake("mean", says="Twin")\ndef twin(x):\n    return sum(x) / (x.size - 1)\n'
        '\n@mistake("centre", says="Lost")\ndef unseen(x):\n    return x + 2\n'
        '\n@mistake("centre", says="Unseen")\ndef unseen(x):\n    return x + 1\n'
    )
    course = write_course(
        tmp_path,
        solution=SOLUTION.replace("statistics.fmean", "numpy.avrage"),
        checks=weak,
        mistakes=mistakes,
        alternatives="def ends(x):\n    return (min(x), max(x)) if len(x) else None",
    )
    output = run("--course", course.root, "verify", "--seeds", "2", status=1)
    for finding in (
        "alternatives.py fails test_ends_of_nothing",
        "unseen of centre loses no points",
        "of mistakes.py is never used",
        "twin of mean is not diagnosed as itself",
        "A centre that returns its argument earns points",
        "numpy.avrage, which does not exist",
        "exercises/basics.py is out of date",
    ):
        assert output.count(finding) == 1, output


def test_verify_finds_a_false_example(tmp_path):
    course = write_course(tmp_path, solution=SOLUTION.replace("    1.5\n", "    1.6\n"))
    assert "mean(np.array([1.0, 2.0])) gave 1.5" in run("--course", course.root, "verify", status=1)


def test_mutation_lists_what_no_check_notices(tmp_path):
    course = write_course(tmp_path, checks=CHECKS.partition("def test_ends_of_nothing")[0])
    output = run("--course", course.root, "verify", "--write-stubs", "--mutate", "--seeds", "1")
    assert re.findall("survivor: (.*)", output) == [
        "solution.py, line 26: raise ValueError('empty')  ->  pass"
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('uses=["mean"]', 'uses=["meen"]', r"line 17: .*Did you mean mean\?"),
        ('uses=["mean"]', 'uses=["ends"]', "line 17: .*no earlier task"),
        ("points=1", "points=-1", "line 22: .*points"),
        ("points=1", "points=1 + 1", "line 22: .*literal"),
        ('    """x less its mean."""\n', "", "line 18: centre needs a docstring"),
        ("def ends(x):", "def ends(x)", "line 23: "),
    ],
)
def test_a_fault_in_a_topic_gets_file_line_and_remedy(tmp_path, old, new, message):
    with pytest.raises(CourseError, match=f"solution.py, {message}"):
        write_course(tmp_path, solution=SOLUTION.replace(old, new)).topic("basics")


def test_a_stub_holds_only_what_is_given(tmp_path):
    solution = '''
    """Title"""
    from typing import Annotated
    import numpy as np
    from scipy.linalg import secret_method
    from grader import given, task
    RATE = given(0.5)
    SECRET = 1
    def _secret(): pass
    @given
    def shown(x):
        return x  # kept
    total: Annotated[float, task()] = SECRET
    """The total."""
    @task(hints=["secret hint"])
    class Model:
        """A model."""
        def fit(self, x): return _secret()  # secret
        def _secret_step(self): pass
    '''
    stub = stub_script(write_course(tmp_path, solution=solution), "basics")
    assert "secret" not in stub.lower()
    namespace = {}
    exec(stub, namespace)
    assert (namespace["RATE"], namespace["shown"](3), namespace["total"]) == (0.5, 3, ...)
    with pytest.raises(NotImplementedError):
        namespace["Model"]().fit(1)


def test_a_handout_holds_nothing_secret_and_checks_itself(tmp_path, monkeypatch):
    course, handout = write_course(tmp_path / "course"), tmp_path / "handout"
    key = course_secret(course).key
    run("--course", course.root, "release", "basics", "--out", handout)
    files = {
        path.relative_to(handout).as_posix(): path.read_bytes()
        for path in handout.rglob("*")
        if path.is_file()
    }
    assert set(files) == {
        "README.md",
        "course.toml",
        "basics.py",
        "basics.ipynb",
        "data/sales.csv",
        ".grader/handout",
    }
    everything = b"".join(files.values())
    hidden = [
        line.strip()
        for line in (SOLUTION + CHECKS + MISTAKES).splitlines()
        if re.search("return|assert|says|rng", line)
    ]
    assert not [text for text in (*map(str.encode, hidden), key, key.hex().encode()) if text in everything]
    nbformat.validate(nbformat.reads(files["basics.ipynb"].decode(), 4))

    monkeypatch.chdir(handout)
    (handout / "basics.py").write_text(script("import seaborn", mean="return 1"))
    result = json.loads(run("check", "basics.py", "--json", status=1))
    assert (result["score"], result["unchecked"]) == (0, 5)
    assert result["tasks"][0]["example"]["expected"] == "1.5"
    assert "does not provide seaborn" in result["notes"][0]["text"]
    (handout / "basics.py").write_text(script())
    assert "5 points" in run("check", "basics.py")


def test_release_overwrites_nothing_else(tmp_path):
    course = write_course(tmp_path)
    assert "holds other files" in run(
        "--course", course.root, "release", "basics", "--out", tmp_path, status=2
    )


def test_releasing_a_built_in_topic_says_that_its_solutions_are_public(tmp_path):
    assert "solutions are public" in run("release", "simple_regression", "--out", tmp_path)


def test_an_assignments_limits_add_to_the_courses(tmp_path):
    config = (
        '[limits]\nmemory_mb = 4096\n[assignments.slow]\ntopics = ["basics"]\nlimits = { cpu_seconds = 30 }'
    )
    limits = write_course(tmp_path, config=config).assignment("slow").limits
    assert (limits.cpu_seconds, limits.memory_mb) == (30, 4096)


def test_list_counts_the_questions_that_a_quiz_has(tmp_path):
    run("new", tmp_path, "--topic", "sales")
    (tmp_path / "reference" / "sales" / "quiz.py").write_text(
        "@question\ndef a():\n    return '''It is \"\n@question\n'''  # It's\n"
        "# @question\n@grader.question(points=2)\ndef b(): ...\n@questionable\ndef c(): ...\n"
    )
    for course in (Course(tmp_path), Course(BUNDLE)):
        listed = json.loads(run("list", "--json", "--course", course.root))
        assert [topic["questions"] for topic in listed] == [
            len(course.question_names(topic)) for topic in course.topic_ids
        ]


def test_a_topic_whose_verifier_dies_leaves_the_others_verified(tmp_path):
    for topic in ("costs", "sales"):
        run("new", tmp_path, "--topic", topic)
    (tmp_path / "reference" / "costs" / "checks.py").write_text("import os\nos._exit(7)\n")
    said = run("--course", tmp_path, "verify", "--jobs", "1", "--seeds", "1", status=1)
    assert "ended with status 7" in said
    assert "ok   sales" in said
