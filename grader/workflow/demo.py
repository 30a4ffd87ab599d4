"""Two small made-up classes, with the kinds of work that real ones hand in. Each file is named for what it shows."""

import json
from functools import partial
from pathlib import Path
from zipfile import ZipFile

from grader.course.folder import Course
from grader.course.stubs import solution_notebook, stub_notebook, stub_script
from grader.errors import GraderError
from grader.files import BUNDLE, write_file

TOPIC = "simple_regression"
LAB = "lab_food_budgets"
_MARKER = ".grader-demo"
_WRITTEN_ANSWERS = [
    "The elasticity is 0.86, which is below 1. So food takes a **smaller share** of a larger income, as Engel "
    "said. I would report the model on logs: the line's residuals fan out, and its test error is larger.",
    "Engel was wrong. The slope is positive, so richer families spend more on food.",
    "The elasticity is under 1, so the share of food falls as income rises. The log model has the lowest RMSE.",
    "With $b < 1$, the share $y / x = a x^{b - 1}$ falls as $x$ grows. I would report the straight line, "
    "since it is simplest.",
]


def claim_folder(out: Path) -> None:
    if out.is_dir() and any(out.iterdir()) and not (out / _MARKER).exists():
        raise GraderError(f"{out} holds other files. Choose a new or empty folder with --out.")
    write_file(out / _MARKER, "")


def write_notebooks(folder: Path) -> None:
    """Work on `LAB`, whose last question is for a person to mark."""
    course = Course(BUNDLE)
    right = solution_notebook(course, LAB)

    def work(written: str, code: str = right) -> str:
        notebook = json.loads(code)
        for cell in notebook["cells"]:
            if cell["cell_type"] == "markdown" and cell["metadata"].get("grader", {}).get("answer"):
                cell["source"] = written
        return json.dumps(notebook)

    full, wrong, short, formula = _WRITTEN_ANSWERS
    works = {
        "all-right": work(full),
        "wrong-sign": work(short, _changed(right, "(intercept + slope", "(intercept - slope")),
        "forgets-the-root": work(wrong, _changed(right, "np.sqrt(np.mean(", "(np.mean(")),
        "answers-in-formulas": work(formula),
        "same-words": work(wrong),
        "untouched": stub_notebook(course, LAB),
    }
    for name, text in works.items():
        write_file(folder / f"{name}.ipynb", text)


def write_scripts(folder: Path) -> None:
    """Work on `TOPIC`."""
    right = (BUNDLE / "reference" / TOPIC / "alternatives_beginner.py").read_text("utf-8")
    changed = partial(_changed, right)
    cells = [
        "%matplotlib inline\n!pip install seaborn",
        *right.split("\n\n\n"),
        'pd.read_csv("C:/my/data.csv")',
    ]
    notebook = {"nbformat": 4, "cells": [{"cell_type": "code", "source": cell} for cell in cells]}
    works = {
        "all-right.py": right,
        "wrong-denominator.py": changed("np.std(x)\n", "np.std(x, ddof=1)\n"),
        "slope-upside-down.py": changed("np.std(y) / np.std(x)", "np.std(x) / np.std(y)"),
        "prints-the-answer.py": changed("return frame.groupby", "print(frame.groupby").replace(
            '"y"].mean()', '"y"].mean())', 1
        ),
        "rounds-too-early.py": changed("= np.mean(errors**2)", "= round(np.mean(errors**2), 1)"),
        "syntax-error.py": changed("in enumerate(slopes):", "in enumerate(slopes)"),
        "endless-loop.py": changed("    frame = ", "    while len(x) > 0:\n        y = y + 0\n    frame = "),
        "library-shortcut.py": changed(
            "np.mean(standard_units(x) * standard_units(y))", "np.corrcoef(x, y)[0, 1]"
        ),
        "untouched-stub.py": stub_script(Course(BUNDLE), TOPIC),
        "messy-notebook/hw1 (2).ipynb": json.dumps(notebook),
        "half-written.ipynb": json.dumps(notebook)[:400],
    }
    for name, text in works.items():
        write_file(folder / name, text)
    with ZipFile(folder / "zip-from-windows.zip", "w") as archive:
        archive.writestr("homework/answers.py.txt", right.replace("\n", "\r\n").encode("utf-16"))


def _changed(text: str, old: str, new: str) -> str:
    assert old in text, old
    return text.replace(old, new, 1)
