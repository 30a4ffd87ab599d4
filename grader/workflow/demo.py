"""A small made-up class, with the kinds of work that real ones hand in."""

import json
from pathlib import Path
from zipfile import ZipFile

from grader.course.folder import Course
from grader.course.stubs import stub_script
from grader.errors import GraderError
from grader.files import BUNDLE, write_file

TOPIC = "simple_regression"
_MARKER = ".grader-demo"


def write_class(out: Path) -> Path:
    """Returns the folder of submissions. Each is named for what it shows."""
    if out.is_dir() and any(out.iterdir()) and not (out / _MARKER).exists():
        raise GraderError(f"{out} holds other files. Choose a new or empty folder with --out.")
    write_file(out / _MARKER, "")
    right = (BUNDLE / "reference" / TOPIC / "alternatives_beginner.py").read_text("utf-8")

    def changed(old: str, new: str) -> str:
        assert old in right, old
        return right.replace(old, new, 1)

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
    folder = out / "submissions"
    for name, text in works.items():
        write_file(folder / name, text)
    with ZipFile(folder / "zip-from-windows.zip", "w") as archive:
        archive.writestr("homework/answers.py.txt", right.replace("\n", "\r\n").encode("utf-16"))
    return folder
