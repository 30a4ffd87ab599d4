import nbformat
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from grader import check
from grader.practice.progress import Progress
from tests.practice.helpers import AVERAGE, SAMPLE_VARIANCE, VARIANCE
from tests.quiz.helpers import copied_course


def test_check_shows_feedback_in_a_real_kernel(grader, tmp_path):
    course = copied_course(tmp_path)
    grader("start", "spread", "--notebook")
    notebook = nbformat.read("spread.ipynb", 4)
    last = len(notebook.cells) - 1
    cells = ["%time x = 1", AVERAGE, "def variance(values:", SAMPLE_VARIANCE, "check()", VARIANCE, "check()"]
    notebook.cells += [new_code_cell(cell) for cell in [*cells, 'check("spred")']]
    NotebookClient(notebook, timeout=60, allow_errors=True).execute(cwd=course.root)

    untouched, wrong, right, misspelt = (notebook.cells[last + step].outputs for step in (0, 5, 7, 8))
    assert "0 of 2 tasks passed" in untouched[0].data["text/plain"]
    assert "You divided by n - 1." in wrong[0].data["text/html"]
    assert len(right) == 1 and "3 of 3 points" in right[0].data["text/plain"]
    assert (
        right[0].data["text/plain"].count(", cell ") == 1
    )  # The magic is noted, and the mended cell is not.
    assert "Did you mean spread?" in misspelt[0].text
    assert Progress(course).history().tasks["spread", "variance"].passed


def test_check_does_nothing_outside_a_notebook(capsys):
    check("spread")
    assert "grader check" in capsys.readouterr().err
