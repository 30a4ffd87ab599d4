"""Named mistakes, examples and follow-through."""

import numpy as np
import pytest

from tests.engine.helpers import CONFIG, FULL, grading, scores, script, task, write_course

CALLS_MEAN = "return x - mean(x)"


@pytest.mark.parametrize(
    "body", ["return sum(x) / (len(x) - 1)", "n = x.size\nreturn x.mean() * n / (n - 1)"]
)
def test_a_mistake_is_named_under_any_spelling(grade, body):
    mean = task(grade(script(mean=body)), "mean")
    assert (mean.mistake, mean.feedback) == ("one_short", "You divide by n - 1.")


@pytest.mark.parametrize(
    "body", ["return sum(x) / (len(x) + 1)", "return sum(x) / (len(x) - 1) if len(x) > 9 else np.median(x)"]
)
def test_a_mistake_is_not_named_unless_it_explains_every_call(grade, body):
    assert task(grade(script(mean=body)), "mean").mistake is None


def test_the_example_can_be_pasted(grade):
    example = task(grade(script(mean="return np.median(x)")), "mean").example
    assert eval(example.call, {"np": np, "mean": np.median}) == pytest.approx(float(example.got), rel=1e-5)
    assert eval(example.call, {"np": np, "mean": np.mean}) == pytest.approx(float(example.expected), rel=1e-5)


def test_like_wrong_answers_share_a_behaviour(grade):
    bodies = ["return np.median(x)", "return np.percentile(x, 50)", "return x.max()"]
    one, same, other = (task(grade(script(mean=body)), "mean").behaviour for body in bodies)
    assert one == same != other


@pytest.mark.parametrize(
    "helper", ["return 0", "...", "return (", "while True: pass", "return np.average(x) + 1"]
)
def test_a_wrong_helper_costs_only_its_own_points(grade, helper):
    result = grade(script(mean=helper, centre=CALLS_MEAN))
    assert scores(result) == FULL | {"mean": 0}
    assert task(result, "centre").follow_through == ["mean"]


def test_a_second_mistake_is_explained_on_its_own(grade):
    centre = task(grade(script(mean="return 0", centre="return mean(x) - x")), "centre")
    assert centre.score == 0
    assert "sign is flipped" in centre.example.explanation


def test_empty_functions_that_call_each_other_earn_nothing(grade):
    assert scores(grade(script(mean="return centre(x)", centre="return mean(x)"))) == FULL | {
        "mean": 0,
        "centre": 0,
    }


def test_an_assignment_can_turn_follow_through_off_and_scale_its_points(tmp_path):
    config = CONFIG + '[assignments.strict]\ntopics = ["basics"]\nfollow_through = false\npoints = 100'
    with grading(write_course(tmp_path, config=config), "strict") as grade:
        result = grade(script(mean="return 0", centre=CALLS_MEAN))
    assert (result.score, result.max_score) == (20, 100)


def test_follow_through_copes_with_a_right_helper_that_differs_from_the_references(tmp_path):
    solution = """
    "Signs"
    from grader import task
    @task()
    def axis():
        "1 or -1"
        return 1
    @task(uses=["axis"])
    def project(x):
        "x along the axis"
        return x * axis()
    @task(uses=["axis", "project"], inputs=lambda rng: (rng.normal(),))
    def restore(x):
        "x again, by way of the axis"
        return project(x) * axis() + 1
    """
    checks = """
    def test_axis(student):
        assert student.axis() in (1, -1)
    def test_project(student, rng):
        x = rng.normal()
        assert abs(student.project(x)) == abs(x)
    """
    work = (
        "def axis(): return -1\ndef project(x): return x * 2\ndef restore(x): return project(x) * axis() + 1"
    )
    with grading(write_course(tmp_path, solution=solution, checks=checks)) as grade:
        assert scores(grade(work)) == {"axis": 1, "project": 0, "restore": 1}
