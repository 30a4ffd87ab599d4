"""A right answer gets its points however it was handed in."""

import json

import pytest

from tests.engine.helpers import FULL, RIGHT, notebook, scores, script, task, told

STUB = script(mean="...", centre="...", ends="...")


def test_a_notebook_is_graded_from_its_code(grade):
    cells = json.loads(
        notebook(
            ("markdown", "# Homework"),
            "%matplotlib inline\n!touch ran\nimport numpy as np\nnp.mean?",
            "\n%%time\n" + RIGHT["mean"],
            "%%bash\nrm -rf (",
            "broken = (1,",
            "    def centre(x):\n        display(x)\n        return x - (x.mean() + 4\n    % 2)",
            "%%writefile tools.py\nlowest = min",
            "%time from tools import lowest\ndef ends(x):\n    import os\n    assert not os.path.exists('ran')\n"
            "    return lowest(x), max(x)",
        )
    )
    cells["metadata"] = {"kernelspec": {"name": "ir", "language": "R"}}
    cells["cells"][1]["outputs"] = [{"data": {"image/png": "A" * 3_000_000}}]
    result = grade({"hw.ipynb": json.dumps(cells)})
    assert scores(result) == FULL
    assert {(2, 1), (2, 2), (3, 2), (4, 1), (5, 1)} <= {
        (n.place.cell, n.place.line) for n in result.notes if n.place
    }


def test_a_failure_in_a_notebook_names_its_cell_and_line(grade):
    work = notebook("import numpy as np", ("markdown", "text"), "\n\ndef mean(x):\n    return 1 / 0")
    place = task(grade({"hw.ipynb": work}), "mean").place
    assert (place.cell, place.line, place.code) == (3, 4, "return 1 / 0")


def test_an_answer_in_a_markdown_cell_is_told_why(grade):
    result = grade({"hw.ipynb": notebook("import numpy as np", ("markdown", RIGHT["mean"]), RIGHT["centre"])})
    assert scores(result) == {"mean": 0, "centre": 2, "ends": 0}
    assert "cell 2, which is not a code cell" in told(result, "mean")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_change_nothing(grade, encoding, newline):
    text = script("# Zoë’s café", mean="return np.mean(x) * len('é')").replace("    ", "\t")
    assert scores(grade({"basics.py": text.replace("\n", newline).encode(encoding)})) == FULL


def test_a_tab_under_a_stubs_spaces_is_repaired(grade):
    result = grade(script(mean='"""Doc."""\n@return np.mean(x)').replace("    @", "\t"))
    assert scores(result) == FULL
    assert "Tabs and spaces" in result.notes[0].text


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("AB hw1 (2).ipynb", notebook(script())),
        ("hw1.py.txt", script()),
        ("HW1.PY", script()),
        ("hw1.py", notebook(script())),
        ("hw1.ipynb", script()),
        ("hw1.ipynb.json", notebook(script())),
    ],
)
def test_any_name_is_graded_and_reported(grade, name, content):
    result = grade({name: content, "notes.txt": "I enjoyed this. It's fun!", "report.pdf": b"%PDF-1.4"})
    assert (scores(result), result.files) == (FULL, {"basics": name})


@pytest.mark.parametrize(
    "others",
    [
        {"basics.py": STUB},
        {"basics.py": script(centre="...")},
        {"basics.py": script(mean="return None", centre="return", ends="pass")},
        {f"data{number}.txt": "1 2\n" * 300_000 for number in range(3)},
        {"a_copy.ipynb": notebook(script())},
        {"a_test.py": "from work import *\nprint(mean([1]))"},
    ],
)
def test_the_real_work_is_picked_without_troubling_staff(grade, others):
    result = grade({"work.py": script(), **others})
    assert scores(result) == FULL
    assert not any(note.staff_only for note in result.notes)


@pytest.mark.parametrize("name", ["final.py", "basics.py"])
def test_a_real_tie_goes_to_staff(grade, name):
    result = grade({name: script(), "final2.py": script(mean="return 0")})
    assert any(note.kind == "attention" and "final2.py" in note.text for note in result.notes)


@pytest.mark.parametrize(
    ("files", "status", "cause"),
    [
        ({}, "missing", "No file"),
        ({"hw.py": b""}, "unreadable", "is empty"),
        ({"hw.ipynb": notebook(script())[:60]}, "unreadable", "half-written"),
        ({"hw.ipynb": notebook(script())[:60], "basics.py": STUB}, "unreadable", "half-written"),
        ({"hw.pdf": b"%PDF-1.4"}, "unreadable", "hw.pdf"),
        ({"hw.py": b"%PDF-1.4\n"}, "unreadable", "not a Python script"),
        ({"hw.py": bytes(range(256))}, "unreadable", "not a Python script"),
        ({"hw.py": "x = 1\n%ls\n" * 20_000}, "unreadable", "too many syntax errors"),
        ({"hw.py": "x = 1\n" * 400_000}, "unreadable", "2,000,000 characters"),
    ],
)
def test_what_cannot_be_graded_is_not_a_zero(grade, files, status, cause):
    result = grade(files)
    assert (result.status, result.score, result.max_score) == (status, None, 5)
    assert cause in result.problem


def test_an_untouched_stub_is_an_earned_zero(grade):
    result = grade(STUB)
    assert (result.status, result.score) == ("graded", 0)


@pytest.mark.parametrize(
    "line", ["y = " + "(" * 500 + ")" * 500, "y = " + "-" * 20_000 + "1", "y = " + "1 + " * 9000 + "1"]
)
def test_absurd_nesting_costs_only_its_statement(grade, line):
    assert scores(grade(script(line))) == FULL


def test_tasks_may_be_handed_in_as_a_file_each(grade):
    result = grade({f"{name}.py": f"import numpy as np\n{code}" for name, code in RIGHT.items()})
    assert scores(result) == FULL
    assert not any(note.staff_only for note in result.notes)
