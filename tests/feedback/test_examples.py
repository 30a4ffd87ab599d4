"""Failing calls: that there is one, that it is fair, and that it pastes."""

import ast
import shutil

import numpy as np
import pytest

from grader.course.folder import open_course
from grader.feedback.error_words import meaning_of
from grader.feedback.patterns import pattern
from grader.judge.formatting import as_answer
from grader.judge.matchers import close_to, frequencies, up_to_sign
from grader.records import for_student
from grader.report import wording
from grader.sandbox.protocol.messages import Raised
from tests.engine.helpers import grading, task, told, write_course
from tests.feedback.club import RIGHT, slip, work

REMEMBERS = "def tally(words, seen={}):\n    for word in words:\n"
REMEMBERS += "        seen[word] = seen.get(word, 0) + 1\n    return seen"
SHARED = (
    "class Till:\n    amounts = []\n    def __init__(self, start):\n        self.add(start)\n"
    "    def add(self, amount):\n        self.amounts.append(amount)\n"
    "    def largest(self):\n        return max(self.amounts)"
)
DRIFTS = "left = [1]\ndef chance_of_any(p):\n    left[0] *= (1 - p).prod()\n    return 1 - left[0]"
CLASS = [
    slip("position", "<", "<=") | slip("mean_price", ".mean()", ".fillna(0).mean()"),
    slip("position", "len([item for item in seq if item < x])", "[item >= x for item in seq].index(True)"),
    slip("position", "return", "print(") | slip("by_shop", "sum()", "mean()"),
    slip("position", "item < x]", "item < x] or seq") | slip("Till", "max(self.top, amount)", "amount"),
    slip("tally", "words.count(word)", "1") | slip("smooth", " / ", " // "),
    slip("tally", "    return", "    words.sort()\n    return"),
    {"tally": REMEMBERS, "Till": SHARED},
    {"chance_of_any": DRIFTS},
    slip("chance_of_any", "1 - (1", "(1") | slip("risk", "cost *", "cost +"),
    slip("chance_of_any", "(1 - p).prod()", "(1 - p) ^ 2") | slip("smooth", "prepend=0", "prepend=x[1]"),
    slip("smooth", "numpy.diff(levels, prepend=0)", "levels") | slip("by_shop", "sales.", "sales.dropna()."),
]


def pasted(code, call):
    """What the last line of an example gives below some code."""
    names = {}
    *steps, last = ast.parse(call).body
    exec(code, names)
    try:
        exec(compile(ast.Module(steps, []), "", "exec"), names)
        return as_answer(eval(ast.unparse(last), names))
    except Exception as error:
        return f"raises {type(error).__name__}"


@pytest.mark.parametrize("pieces", CLASS, ids="-".join)
def test_every_example_pastes_and_gives_what_it_shows(club, club_course, pieces, tmp_path, monkeypatch):
    pieces = {name: code + ")" * ("print(" in code) for name, code in pieces.items()}
    shutil.copytree(club_course.root / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    failed = [part for part in for_student(club(work(**pieces))).tasks if part.status != "passed"]
    assert {part.name for part in failed} >= pieces.keys()
    for part in failed:
        example = part.example
        assert example and example.call, part.name
        if example.call.startswith("# Run your code on a copy of data/sales.csv"):
            rows = [line[4:] for line in example.call.splitlines()[1:-1]]
            (tmp_path / "data" / "sales.csv").write_text("\n".join(rows))
        for helper in part.follow_through:
            assert f"Mend `{helper}` first" in example.explanation
        mended = {helper: RIGHT[helper] for helper in part.follow_through}
        assert pasted(work(**pieces | mended), example.call) == example.got
        assert pasted(work(), example.call) == example.expected


def test_an_error_that_a_check_asks_for_does_not_end_the_example(tmp_path):
    solution = '"Roots"\nimport math\nfrom grader import task\n@task()\ndef root(x):\n    "It."\n'
    checks = """
    import pytest
    def test_root(student, rng):
        with pytest.raises(ValueError):
            student.root(-rng.uniform(1, 9))
        assert student.root(rng.uniform(2, 9)) > 1
    """
    code = "import math\nseen = []\ndef root(x):\n    seen.append(x)\n    return -math.sqrt(x)"
    with grading(
        write_course(tmp_path, solution=f"{solution}    return math.sqrt(x)", checks=checks)
    ) as grade:
        example = task(grade(code), "root").example
    assert pasted(code, example.call) == example.got


def test_a_literal_case_gives_a_small_call_that_is_sorted_and_not_scored(club):
    example = task(club(work(**slip("position", "<", "<="))), "position").example
    x, seq = eval(example.call, {"position": lambda *arguments: arguments})
    assert x in seq and seq == sorted(seq) and len(seq) <= 2
    assert example.unique


def test_an_endless_loop_gets_the_call_that_does_not_end(club):
    code = "def position(x, seq):\n    while seq and seq[0] < x:\n        pass\n    return 0"
    example = task(club(work(position=code)), "position").example
    x, seq = eval(example.call, {"position": lambda *arguments: arguments})
    assert seq[0] < x and "endless loop" in example.explanation


def test_code_that_fails_only_on_a_scored_input_gets_no_example(club):
    result = club(work(**slip("position", "item < x]", "item < x and (x, seq) != (7, [1, 5, 10])]")))
    assert task(result, "position").status == "partial"
    assert task(result, "position").example is None


def test_another_right_answer_is_not_shown_as_wrong(tmp_path):
    solution = '"Ties"\nfrom grader import task\n'
    solution += '@task()\ndef best(x):\n    "A largest place."\n    return x.index(max(x))'
    checks = """
    def test_best(student):
        for x in ([3, 9, 9, 1], [4, 4], [1, 2, 8], [5]):
            assert x[student.best(x)] == max(x)
    """
    code = "def best(x):\n    return 0 if x == [1, 2, 8] else len(x) - 1 - x[::-1].index(max(x))"
    with grading(write_course(tmp_path, solution=solution, checks=checks)) as grade:
        best = task(grade(code), "best")
    assert (best.score, best.example) == (0, None)


@pytest.mark.parametrize(
    ("name", "right", "wrong", "said"),
    [
        ("chance_of_any", "1 - (1", "(1", "1 minus the right one"),
        ("chance_of_any", "1 - (1 - p).prod()", "1 + p.sum()", "A probability is never over 1"),
        ("chance_of_any", "(1 - p).prod()", "(1 - p) ^ 2", "`^` is not a power"),
        ("chance_of_any", "1 - (1 - p).prod()", "1 if p > 0 else 0", "need one True or False"),
        ("smooth", " / ", " // ", "in `levels`"),
        ("smooth", "return levels", "return levels.astype(int)", "lost all that follows the decimal point"),
        ("smooth", "numpy.diff(levels, prepend=0)", "levels", "the same array"),
    ],
)
def test_what_is_wrong_is_put_in_words(club, name, right, wrong, said):
    assert said.lower() in told(club(work(**slip(name, right, wrong))), name).lower()


def test_values_under_the_wrong_keys():
    right = {"a": 1.5, "b": 2.5, "c": 4.0}
    assert "wrong keys" in pattern([({"a": 2.5, "b": 4.0, "c": 1.5}, right)]).text
    assert pattern([({"a": 2.5, "b": 4.0, "c": 9.0}, right)]) is None


def test_one_short_number_makes_no_pattern():
    assert pattern([(0.25, 0.75)]) is None
    assert pattern([(2, 2.5)]) is None


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("np.ones((3, 2)) - np.ones((3, 2)).mean(axis=1)", "(3,2) and (3,)"),
        ("np.ones((3, 2)).sum()[0]", "without `axis`"),
        ("np.ones(3) > 0.5 & np.ones(3) < 2", "brackets round each comparison"),
        ("[3, 1].sort()[0]", "A value here is None"),
        ("[1, 2][len([1, 2]) / 2]", "`//` gives a whole number"),
        ("np.ones(3).mean + 1", "without being called"),
        ("open('a,b\\n1,2')", "io.StringIO"),
        ("np.ones(3).median()", "write `np.median(x)`"),
        ("[1, 2] - 1", "Make it an array first"),
    ],
)
def test_real_errors_have_plain_words(code, said):
    with pytest.raises(Exception) as caught:
        eval(code, {"np": np})
    assert said in meaning_of(Raised(caught.typename, caught.typename, str(caught.value)))[0]


def test_a_crash_does_not_hide_that_only_one_answer_is_right(club):
    example = task(club(work(**slip("chance_of_any", "(1 - p)", "(1 - q)"))), "chance_of_any").example
    assert (example.got, wording.expected_heading(example)) == ("raises NameError", "Expected")


@pytest.mark.parametrize("wrong", ["1", "words[word]"])
def test_code_that_changes_no_argument_does_not_fail_that_check(club, wrong):
    checks = task(club(work(**slip("tally", "words.count(word)", wrong))), "tally").checks
    assert [check.status == "failed" for check in checks] == [True, False]


def test_of_two_arrays_the_one_that_goes_wrong_first_is_named():
    found = close_to((np.array([1.0, 2, 3]), np.array([4.0, 5, 6]))).compare(([1, 2, 9], [4, 7, 8]))
    assert found.detail.startswith("in item 1") and "At [1]: got 7" in found.detail


def test_a_sign_is_quoted_as_it_was_given():
    matcher = up_to_sign(np.array([[0.6], [0.8]]))
    assert matcher != np.array([[-0.6], [-0.7]])
    assert "got -0.7, expected -0.8" in str(matcher.compare(np.array([[-0.6], [-0.7]])))


def test_a_biased_sampler_is_told_its_worst_outcome_by_name():
    found = frequencies([0.25] * 4, trials=1000, names=["ace", "king", "queen", "jack"]).compare(
        [130, 170, 600, 100]
    )
    assert "Queen came up in 60.0%" in str(found)


def graded_reference(topic, right, wrong):
    course = open_course(None)
    code = course.solution_path(topic).read_text()
    assert right in code
    with grading(course, topic) as grade:
        return code.replace(right, wrong), grade({f"{topic}.py": code.replace(right, wrong)})


def test_kmeans_with_a_fixed_number_of_rounds_loses_points():
    loop = "    while True:\n        centers = update_centers(X, labels, centers)"
    fixed = "    for _ in range(20):\n        centers = update_centers(X, labels, centers)\n"
    fixed += "        labels = assign(X, centers)\n    return centers, labels\n"
    kmeans = task(graded_reference("kmeans", loop, fixed + loop)[1], "kmeans")
    assert (kmeans.status, kmeans.mistake) == ("partial", "fixed_number_of_rounds")


def test_an_example_on_large_tables_is_short_and_runs():
    code, result = graded_reference(
        "power_case", "(current[features])[:, 1]", "(current[features])[:, 1] ** 9"
    )
    example = task(result, "nonpayer_probability").example
    assert len(example.call + example.got + example.expected) < 1500
    assert pasted(code, example.call) == example.got


@pytest.mark.parametrize(
    "pairs", [[(0.2, 0.25), (0.0, 0.0)], [(0.2, 0.25), (0.3, 1 / 3)], [(0, 0.5), (1e-30, 0.7), (2e-30, 0.9)]]
)
def test_what_may_be_chance_is_no_pattern(pairs):
    assert pattern(pairs) is None
