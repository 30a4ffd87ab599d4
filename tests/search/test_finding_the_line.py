"""The search points at the line that is at fault, or at none."""

import pytest

from grader.course.folder import Course
from grader.files import BUNDLE
from grader.records import for_student, to_json
from tests.engine.bikes import cells_of, changed, write_bikes
from tests.engine.helpers import notebook, task
from tests.search.helpers import NO_ROOT, lines, searching, work

LOOP = "def position(x, items):\n    for at in range(len(items)):\n        if x {} items[at]:\n            return at\n"
ENDLESS = """def position(x, items):
    at = 0
    while at < len(items) and items[at] < x:
        at + 1
    return at"""
TALLY = """class Tally:
    def __init__(self):
        self.total = 0
    def add(self, x):
        self.total = x
        return self.total"""


@pytest.mark.parametrize(
    ("name", "code", "expected", "words"),
    [
        ("spread", NO_ROOT, ["squares = (x + centre) ** 2"], "an operator"),
        ("position", LOOP.format("<") + "    return len(items)", ["if x < items[at]:"], "the comparison"),
        ("position", LOOP.format("<=") + "        return len(items)", ["return len(items)"], "indentation"),
        ("position", LOOP.format("<") + "    return 0", ["if x < items[at]:", "return 0"], "Two small"),
        ("position", ENDLESS, ["at + 1"], "not kept"),
        ("Tally", TALLY, ["self.total = x"], "added to"),
        (
            "mean_dear",
            "high = prices[prices < 5]\nmean_dear = high.mean()",
            ["high = prices[prices < 5]"],
            "comparison",
        ),
    ],
)
def test_the_line_and_the_sort_of_slip_are_found(search, name, code, expected, words):
    part = task(search(work(**{name: code})), name)
    assert lines(part) == expected
    assert words in part.cause.text


SUMMED = """def spread(x):
    centre = x.mean()
    total = 0
    for value in x:
        total += (value - centre) ** 2
    return total"""


def test_a_loop_is_not_blamed_alone_for_a_step_that_is_missing_after_it(search):
    assert "return total" in lines(task(search(work(spread=SUMMED)), "spread"))


def test_a_loop_is_not_blamed_for_a_later_use_of_its_variable():
    last = "return best, np.mean((test[1] - model.predict(test[0])) ** 2)"
    code = f"""import numpy as np
def select_then_test(models, train, val, test):
    best, least = None, np.inf
    for name, model in models.items():
        model.fit(*train)
        error = np.mean((val[1] - model.predict(val[0])) ** 2)
        if error < least:
            best, least = name, error
    {last}"""
    with searching(Course(BUNDLE), "validation") as search:
        assert lines(task(search({"validation.py": code.encode()}), "select_then_test")) == [last]


def test_a_variable_that_the_reference_has_too_is_not_bent_to_suit_a_later_slip():
    code = """import numpy as np
def design_matrix(X):
    return np.column_stack([np.ones(len(X)), X])
def hat_matrix(X):
    D = design_matrix(X)
    return D @ D.T"""
    with searching(Course(BUNDLE), "ols_geometry") as search:
        assert lines(task(search({"ols_geometry.py": code.encode()}), "hat_matrix")) == ["return D @ D.T"]


def test_a_formula_that_leaves_the_later_lines_idle_is_not_believed():
    last = "return X if np.ndim(X) == 2 and (X[:, 0] == 1).all() else X[..., None]"
    code = f"import numpy as np\ndef design_matrix(X):\n    X = np.asarray(X)\n    {last}"
    with searching(Course(BUNDLE), "ols_geometry") as search:
        found = task(search({"ols_geometry.py": code.encode()}), "design_matrix")
    assert not found.cause or last in lines(found)


def test_a_line_that_uses_the_edited_variable_is_shown_too_where_it_can_be_mended():
    code = """import numpy as np
from scipy import stats
def confidence_intervals(coef, se, df, level):
    alpha = 1 - level
    t = stats.t.ppf(alpha / 2, df)
    return np.column_stack([coef - t * se, coef + t * se])"""
    with searching(Course(BUNDLE), "regression_inference") as search:
        found = task(search({"regression_inference.py": code.encode()}), "confidence_intervals")
    assert "t = stats.t.ppf(alpha / 2, df)" in lines(found)


def test_a_line_that_feeds_the_edited_one_is_shown_too_where_it_can_be_mended():
    code = """def shrink_rates(successes, trials, a, b):
    post_a = a + successes
    post_b = b + trials
    return post_a / (post_a + post_b)"""
    with searching(Course(BUNDLE), "empirical_bayes") as search:
        assert "post_b = b + trials" in lines(
            task(search({"empirical_bayes.py": code.encode()}), "shrink_rates")
        )


def test_a_guard_that_would_serve_anywhere_is_shown_at_the_attempt_to_make_it():
    code = """import numpy as np
def fit_line(x, y):
    spread = x.std()
    if spread == 0:
        raise ValueError("constant")
    slope = np.mean((x - x.mean()) * (y - y.mean())) / spread**2
    return y.mean() - slope * x.mean(), slope"""
    with searching(Course(BUNDLE), "simple_regression") as search:
        assert lines(task(search({"simple_regression.py": code.encode()}), "fit_line")) == ["if spread == 0:"]


def test_a_helper_that_passed_its_own_checks_is_named(search):
    result = search(work(is_large="def is_large(x):\n    return x > 10"))
    assert task(result, "is_large").status == "passed"
    assert "`is_large`" in task(result, "count_large").cause.text
    assert lines(task(result, "count_large")) == ["return x > 10"]


def test_an_edit_that_breaks_another_task_is_not_believed(search):
    shared = "def before(a, b):\n    return a < b\ndef is_large(x):\n    return not before(x, 10)"
    position = "def position(x, items):\n    return sum(before(x, item) for item in items)"
    count = "def count_large(items):\n    return len([item for item in items if not before(item, 10)])"
    result = search(work(is_large=shared, count_large=count, position=position))
    assert lines(task(result, "position")) == ["return sum(before(x, item) for item in items)"]


def test_where_no_edit_mends_it_the_first_wrong_value_is_found(search):
    code = """def spread(x):
    n = len(x)
    middle = (x.max() + x.min()) / 2
    total = np.sum(np.square(np.subtract(x, middle)))
    return (total / n) ** 0.5"""
    assert lines(task(search(work(spread=code)), "spread")) == ["middle = (x.max() + x.min()) / 2"]


def test_two_slips_are_named_in_the_order_of_their_lines(search):
    code = """def position(x, items):
    found = 0
    for at in range(len(items)):
        if items[at] > x:
            found = at
            break
    return found"""
    part = task(search(work(position=code)), "position")
    assert lines(part) == ["found = 0", "if items[at] > x:"]
    assert part.cause.text.endswith(", and at the comparison.")


def test_a_wrong_value_from_the_students_own_helper_shows_the_helper_too(search):
    code = """def middle_of(values):
    low, high = sorted(values)[0], sorted(values)[-1]
    return np.add(low, high).item() / 2
def spread(x):
    n = len(x)
    middle = middle_of(list(x))
    total = np.sum(np.square(np.subtract(x, middle)))
    return (total / n) ** 0.5"""
    found = lines(task(search(work(spread=code)), "spread"))
    assert found == ["def middle_of(values):", "middle = middle_of(list(x))"]


def test_a_right_line_is_not_blamed_because_the_answer_would_serve_in_its_place():
    tools = """import numpy as np
from scipy import stats
def tests(X, y):
    design = np.insert(X, 0, 1, axis=1)
    inverse = np.linalg.inv(design.T @ design)
    theta, left = inverse @ design.T @ y, len(y) - design.shape[1]
    errors = np.sqrt(inverse.diagonal() * np.sum((y - design @ theta) ** 2) / left)
    return 2 * stats.t.sf(abs(theta / errors), left)"""
    code = """from tools import tests
def significant_features(df, target, alpha):
    names = [name for name in df if name != target]
    X = df[names].to_numpy()
    y = df[target].to_numpy()
    return {name for name, p in zip(names, tests(X, y)) if p < alpha}"""
    with searching(Course(BUNDLE), "regression_inference") as search:
        part = task(search({"regression_inference.py": code, "tools.py": tools}), "significant_features")
    assert part.status != "passed"
    assert not part.cause or code.splitlines()[-1].strip() in lines(part)


def test_an_edit_that_fits_only_the_checks_is_not_believed(search):
    code = "def position(x, items):\n    answers = {5: 1, 7: 2, 42: 4, 0: 0}\n    return answers.get(x, 0)"
    assert "small change" not in getattr(task(search(work(position=code)), "position").cause, "text", "")


def test_a_value_that_is_only_written_down_is_not_searched(search):
    part = task(search(work(mean_dear="mean_dear = -9.833333333333334")), "mean_dear")
    assert (part.status, part.cause, part.unexplained) == ("failed", None, None)


def test_the_edit_is_told_only_on_request_and_the_search_repeats(search):
    graded, again = (search(work(spread=NO_ROOT), shows_edits=shown) for shown in (False, True))
    assert task(graded, "spread").cause.edit == ""
    assert "+     squares = (x - centre) ** 2" in task(again, "spread").cause.edit
    assert for_student(graded) == for_student(again)
    assert b"x - centre" not in to_json(for_student(again))


def test_code_that_ends_its_process_when_edited_is_survived(search):
    code = "def spread(x):\n    if x.var() < 0:\n        __import__('os')._exit(1)\n    return x.var() * 7 + x[0]"
    assert task(search(work(spread=code)), "spread").status == "failed"
    assert lines(task(search(work(spread=NO_ROOT)), "spread"))


def test_a_notebooks_variable_is_searched_at_its_place_and_with_follow_through(tmp_path):
    bikes = write_bikes(tmp_path)
    cells = changed(
        cells_of(bikes),
        q2="far = rides['km']\nanswer = far.min()",
        q3="km = rides['km']\nshares = km * answer",
        q4="def scale(x):\n    log.append(x)\n    return x * 4",
    )
    with searching(bikes, "bikes") as search:
        result = search({"work.ipynb": notebook(*cells)})
    assert [lines(task(result, name)) for name in ("q2", "q3", "q4")] == [
        ["answer = far.min()"],
        ["shares = km * answer"],
        ["return x * 4"],
    ]
    assert task(result, "q2").cause.places[0].line == 2
