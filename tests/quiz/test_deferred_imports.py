"""Putting a library's import off changes when it happens, and nothing else."""

import subprocess
import sys
from textwrap import dedent

import pytest

from grader.course.deferring import deferred_imports
from grader.errors import CourseError
from grader.files import BUNDLE
from grader.quiz.bank import topic_questions
from tests.quiz.helpers import copied_course

EVERY_QUESTION = """
import sys
from contextlib import nullcontext
from grader.course.deferring import deferred_imports
from grader.course.folder import Course
from grader.files import BUNDLE
from grader.quiz.bank import topic_questions
from grader.quiz.marking import mark_answer

course = Course(BUNDLE)
with deferred_imports() if sys.argv[1] == "deferred" else nullcontext():
    for topic in course.topic_ids:
        for source in topic_questions(course, topic):
            variant = source.draw(1)
            wrong = [(str(each.value), each.says) for each in getattr(variant.question, "wrong", ())]
            print(ascii((variant.question.prompt, variant.question.options, wrong, mark_answer(variant, ""))))
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Loads `code` as a file of a course. The library `slow` is installed, and not yet imported."""
    library = tmp_path / "site/slow"
    library.mkdir(parents=True)
    (library / "__init__.py").write_text("class Model: ...\nround = pi = 'slow'\n")
    (library / "one.py").write_text("number = 1\n")
    (library / "two.py").write_text("number = 2\n")
    monkeypatch.syspath_prepend(library.parent)
    course = copied_course(tmp_path)

    def run(code, name="file"):
        (course.reference / f"spread/{name}.py").write_text(dedent(code))
        with deferred_imports():
            return course.load("spread", name)

    yield run
    for name in ("slow", "slow.one", "slow.two"):
        sys.modules.pop(name, None)


def test_a_library_is_imported_when_its_name_is_first_used(load):
    module = load('''
        """A title"""
        from slow import Model

        def add(model: Model): return 1 + 1
        def make(): return Model()
    ''')
    assert module.add(None) == 2
    assert "slow" not in sys.modules
    assert type(module.make()) is sys.modules["slow"].Model


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("from slow import Model\nclass Mine(Model): ...\nf = lambda: Mine.__base__.__name__", "Model"),
        ("import slow.one\nimport slow.two\nf = lambda: slow.one.number + slow.two.number", 3),
        ("import slow.one as a, slow.two as b\nf = lambda: a.number + b.number", 3),
        ("from slow import round\nf = lambda: round", "slow"),
        ("from math import pi\nfrom slow import pi\nf = lambda: pi", "slow"),
        ("from math import *\nfrom slow import pi\nf = lambda: pi", "slow"),
        ("pi = 3\nfrom slow import pi\nf = lambda: pi", "slow"),
        ("from slow import Model, pi\npi = 3\nf = lambda: Model and pi", 3),
        ("import sys\nfrom slow import two\nf = lambda: 'slow.two' in sys.modules", True),
    ],
)
def test_names_mean_what_they_would_have_meant(load, code, expected):
    assert load(code).f() == expected


@pytest.mark.parametrize("names", ["pi", "*"])
def test_another_file_can_take_a_name_that_is_still_waiting(load, names):
    load("from slow import pi\nf = lambda: pi")
    assert load(f"from .file import {names}\nvalue = pi", "other").value == "slow"


def test_an_unknown_name_is_still_an_error(load):
    module = load("from slow import pi\nf = lambda: pi\ng = lambda: tau")
    assert not hasattr(module, "tau")
    with pytest.raises(NameError, match="tau"):
        module.g()


def test_a_library_that_is_not_installed_is_reported_at_once(load):
    with pytest.raises(CourseError, match=r"file\.py, line 2.*Install it"):
        load("import math\nimport not_installed\nf = lambda: not_installed")


def test_a_bad_import_is_reported_at_its_own_line(load, tmp_path):
    course = copied_course(tmp_path / "other")
    quiz = "from grader.quiz import question\nfrom slow import absent\n@question\ndef q(): return absent"
    (course.reference / "spread/quiz.py").write_text(quiz)
    with deferred_imports(), pytest.raises(CourseError, match=r"quiz\.py, line 2.*absent"):
        topic_questions(course, "spread")[0].draw(0)


def test_the_built_in_questions_are_the_same_either_way():
    plain, deferred = (
        subprocess.check_output([sys.executable, "-c", EVERY_QUESTION, way], text=True).splitlines()
        for way in ("plain", "deferred")
    )
    assert len(plain) > 8 * 36
    assert deferred == plain


def test_a_first_question_imports_no_library_that_it_does_not_use(tmp_path, monkeypatch):
    monkeypatch.setenv("GRADER_HOME", str(tmp_path))
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "grader",
        "--course",
        BUNDLE,
        "quiz",
        "model_selection",
    ]
    done = subprocess.run(command, input="", capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "Question 1 of" in done.stdout
    assert imported & {"numpy", "pandas", "scipy", "sklearn"} == {"numpy"}
