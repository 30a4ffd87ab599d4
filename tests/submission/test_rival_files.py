"""Right work does not lose to another of the student's files."""

import pytest

from tests.engine.helpers import FULL, RIGHT, notebook, scores, script

WRONG = script(mean="return 0", centre="return 0", ends="return 0, 0")


def for_staff(result):
    return [note.text for note in result.notes if note.staff_only]


def test_the_topics_own_file_is_not_displaced_by_a_fuller_but_worse_one(grade):
    result = grade({"basics.py": script(ends="..."), "draft.py": WRONG})
    assert (scores(result), result.files) == (FULL | {"ends": 0}, {"basics": "basics.py"})
    assert not for_staff(result)


@pytest.mark.parametrize("draft", ["basics.py", "a.py", "old/basics.py"])
def test_a_better_file_counts_whatever_the_names(grade, draft):
    result = grade({draft: WRONG, "final.py": script(ends="...")})
    assert (scores(result), result.files) == (FULL | {"ends": 0}, {"basics": "final.py"})
    assert f"Graded final.py, which does better than {draft}." in [note.text for note in result.notes]
    assert not for_staff(result)


def test_staff_are_told_when_each_file_is_better_somewhere(grade):
    result = grade({"basics.py": script(ends="return 0, 0"), "b.py": script(mean="return 0", centre="...")})
    assert scores(result) == FULL | {"ends": 0}
    assert "b.py may do better" in for_staff(result)[0]


def test_staff_are_told_of_versions_that_were_not_graded(grade):
    result = grade({f"v{n}.py": f"def mean(x):\n    return {n}" for n in range(6)})
    assert "v5.py may do better" in for_staff(result)[0]


def test_the_same_script_with_a_better_module_counts(grade):
    main = script("from tools import OFFSET", mean="return np.mean(x) + OFFSET")
    files = {"a/hw.py": main, "a/tools.py": "OFFSET = 1", "b/hw.py": main, "b/tools.py": "OFFSET = 0"}
    assert scores(grade(files)) == FULL


@pytest.mark.parametrize(("upload", "cell"), [(script(), WRONG), (WRONG, script())])
def test_a_file_and_a_cell_that_writes_it_are_rivals(grade, upload, cell):
    assert scores(grade({"basics.py": upload, "a.ipynb": notebook("%%writefile basics.py\n" + cell)})) == FULL


def test_a_near_name_in_one_part_does_not_hide_the_answer_in_another(grade):
    first = f"import numpy as np\nend = 1\n{RIGHT['mean']}{RIGHT['centre']}"
    assert scores(grade({"part1.py": first, "part2.py": RIGHT["ends"]})) == FULL


def test_deep_expressions_can_be_compared(grade):
    deep = script(mean="return np.mean(x)" + " + 0" * 400)
    assert scores(grade({"a.py": deep, "b.py": script()})) == FULL
