from random import Random

import numpy as np
import pytest

from grader.insight.groups import WrongAnswerGroups
from grader.insight.items import ItemAnalysis
from tests.report.helpers import check, question, result, standing, task


def analysed(results):
    analysis = ItemAnalysis()
    for each in results:
        analysis.add(each)
    return analysis


def verdict(right):
    return "passed" if right else "failed"


def able_class(extra=lambda ability, random: []):
    """200 students, each more likely to pass six tasks the abler they are."""
    random = Random(3)
    return [
        result(
            *(task(f"t{number}", verdict(random.random() < 0.2 + 0.8 * ability)) for number in range(6)),
            *extra(ability, random),
            student=f"s{ability}",
        )
        for ability in np.linspace(0, 1, 200)
    ]


def test_difficulty_and_discrimination_agree_with_numpy():
    results = able_class(lambda ability, random: [question(status=verdict(random.random() < ability))])
    scores = np.array([[float(part.score) for part in (*each.tasks, *each.questions)] for each in results])
    items = analysed([*results, result(status="missing")]).items()
    assert [item.key for item in items[-2:]] == ["lines/t5", "lines/quiz/slope"]
    for item, column in zip(items, scores.T, strict=True):
        assert item.students == 200
        assert item.mean_share == pytest.approx(column.mean() / column.max())
        assert item.discrimination == pytest.approx(np.corrcoef(column, scores.sum(axis=1) - column)[0, 1])


def test_no_discrimination_is_claimed_without_evidence():
    assert {item.discrimination for item in analysed(able_class()[:9]).items()} == {None}
    assert analysed(able_class(lambda *_: [task("easy")])).items()[-1].discrimination is None


def test_sound_checks_are_not_suspect():
    assert analysed(able_class()).suspects() == []


def test_a_check_that_strong_students_fail_is_suspect():
    def unfair(ability, random):
        strict = check(verdict(random.random() < 0.2), "test_strict", title="Strict")
        return [task("unfair", "partial", checks=[check(), strict])]

    [suspect] = analysed(able_class(unfair)).suspects()
    assert (suspect.key, suspect.title) == ("lines/unfair", "Strict")
    assert suspect.strong + suspect.others == 200


def test_a_question_that_mostly_the_strong_miss_is_suspect():
    results = able_class(
        lambda ability, random: [question(status=verdict(ability < 0.7 or random.random() < 0.4))]
    )
    [suspect] = analysed(results).suspects()
    assert suspect.key == "lines/quiz/slope" and suspect.strong_failed < suspect.strong / 2


def test_an_unattempted_task_makes_no_check_suspect():
    analysis = analysed(able_class(lambda *_: [task("skipped", "not_attempted")]))
    assert analysis.suspects() == []
    assert analysis.items()[-1].not_attempted == 200


def test_wrong_answers_are_grouped_by_name_or_else_by_behaviour():
    wrong = WrongAnswerGroups()
    for student, part, comments in [
        ("a", task(status="failed", mistake="rare", behaviour="1"), []),
        ("b", task(status="failed", mistake="common", behaviour="2"), []),
        ("c", task(status="partial", mistake="common", behaviour="3"), []),
        ("d", task(status="failed", behaviour="4"), ["For d alone.", "For all."]),
        ("e", task(status="failed", behaviour="4"), ["For all."]),
        ("f", task("fit_line", "failed", behaviour="4"), []),
        ("g", task(status="not_attempted", behaviour="5"), []),
        ("h", task(status="not_attempted", behaviour="5"), []),
    ]:
        graded = result(part, student=student)
        wrong.add(standing(graded, part_comments={"lines/correlation": comments}), graded)
    assert [(each.name, each.students) for each in wrong.mistakes()] == [
        ("common", ["b", "c"]),
        ("rare", ["a"]),
    ]
    assert [(each.students, each.comments) for each in wrong.groups()] == [(["d", "e"], ["For all."])]
    assert wrong.ungrouped() == 1
