"""A class of distinct submissions to the course beside this file: 5 functions, 20 checks, a third with a mistake."""

import json
import random
import shutil
from pathlib import Path

COURSE = Path(__file__).resolve().parent / "course"
ASSIGNMENT = "workload"
IMPORTS = "import numpy as np\nimport pandas as pd\nfrom sklearn.linear_model import Ridge"

SIGNATURES = {
    "z_scores": "x",
    "correlation": "x, y",
    "group_means": "df",
    "least_squares": "X, y",
    "ridge_predictions": "X, y, alpha",
}
# `$` is a variable that each student names differently. The last line is the result.
RIGHT = {
    "z_scores": [
        "(x - x.mean()) / x.std()",
        "$ = x - np.sum(x) / len(x)\n$ / np.sqrt(np.mean($**2))",
        "$ = np.std(x)\nx / $ - np.mean(x) / $",
        "$ = x - x.mean()\n$ * len(x) ** 0.5 / np.linalg.norm($)",
    ],
    "correlation": [
        "np.mean(z_scores(x) * z_scores(y))",
        "$ = np.cov(x, y)\n$[0, 1] / np.sqrt($[0, 0] * $[1, 1])",
        "$ = np.mean(x * y) - x.mean() * y.mean()\n$ / x.std() / y.std()",
        "$ = (x - x.mean()) @ (y - y.mean())\n$ / (len(x) * np.std(x) * np.std(y))",
    ],
    "group_means": [
        'df.groupby("group")["value"].mean()',
        '$ = df.groupby("group")["value"]\n$.sum() / $.count()',
        '$ = sorted(set(df["group"]))\npd.Series({g: df.loc[df["group"] == g, "value"].mean() for g in $})',
        '$ = df.groupby("group").mean()\n$["value"]',
    ],
    "least_squares": [
        "$ = np.column_stack([np.ones(len(X)), X])\nnp.linalg.lstsq($, y, rcond=None)[0]",
        "$ = np.c_[np.ones(len(X)), X]\nnp.linalg.solve($.T @ $, $.T @ y)",
        "$ = np.hstack([np.ones((len(X), 1)), X])\nnp.linalg.inv($.T @ $) @ $.T @ y",
        "$ = np.insert(X, 0, 1, axis=1)\nnp.linalg.pinv($) @ y",
    ],
    "ridge_predictions": [
        "Ridge(alpha=alpha).fit(X, y).predict(X)",
        "$ = Ridge(alpha)\n$.fit(X, y)\n$.predict(X)",
        "$ = Ridge(alpha=alpha).fit(X, y)\n$.intercept_ + X @ $.coef_",
        '$ = Ridge(alpha=alpha, solver="svd").fit(X, y)\n$.predict(X)',
    ],
}
# The first of each is a named mistake; the course knows nothing of the others.
WRONG = {
    "z_scores": [
        "(x - x.mean()) / x.std(ddof=1)",
        "(x - np.median(x)) / x.std()",
        "$ = x.std()\nx - x.mean() / $",
    ],
    "correlation": [
        "np.cov(x, y)[0, 1] / (x.std() * y.std())",
        "round(np.corrcoef(x, y)[0, 1], 2)",
        "np.cov(x, y)",
    ],
    "group_means": [
        'df.groupby("group")["value"].sum()',
        'df.groupby("group")["value"].median()',
        'df.groupby("Group")["value"].mean()',
    ],
    "least_squares": [
        "np.linalg.lstsq(X, y, rcond=None)[0]",
        "$ = np.column_stack([X, np.ones(len(X))])\nnp.linalg.lstsq($, y, rcond=None)[0]",
        "np.linalg.inv(X.T * X) * X.T * y",
    ],
    "ridge_predictions": [
        "Ridge().fit(X, y).predict(X)",
        "Ridge(alpha=alpha, fit_intercept=False).fit(X, y).predict(X)",
        "Ridge(alpha=alpha).fit(X, y).coef_",
    ],
}
# This loop never repeats a state, so only the time limit stops it: the dearest kind.
ENDLESS = "$ = 0\nwhile $ < len(df):\n    $ = $ - 1\n$"
_NAMES = ["tmp", "part", "step", "work", "aux", "first", "inner", "piece", "helper", "value", "stuff", "mid"]


def cells(number: int, *, endless: bool = False, unique_answers: bool = False) -> list[str]:
    """One student's code. `unique_answers` moves each result in its last digits, so that no two students' agree."""
    rng = random.Random(number)
    wrong = rng.choice(list(SIGNATURES)) if number % 3 == 0 else None
    blocks = [f"# Student {number}\n{IMPORTS}"]
    for task, signature in SIGNATURES.items():
        body = (
            ENDLESS
            if endless and task == "group_means"
            else rng.choice((WRONG if task == wrong else RIGHT)[task])
        )
        *steps, result = body.replace("$", f"{rng.choice(_NAMES)}_{rng.randrange(100)}").split("\n")
        if unique_answers:
            result = f"({result}) * {1 + (number + 1) * 1e-14!r}"
        blocks.append("\n    ".join([f"def {task}({signature}):", *steps, f"return {result}"]))
    return blocks


def script(blocks: list[str]) -> str:
    return "\n\n\n".join(blocks) + "\n"


def notebook(blocks: list[str], padding_bytes: int = 0) -> str:
    """`padding_bytes` is the size of a saved plot."""
    plot = {
        "output_type": "display_data",
        "metadata": {},
        "data": {"image/png": "iVBO" * (padding_bytes // 4)},
    }
    code: list[dict[str, object]] = [
        {
            "cell_type": "code",
            "id": f"c{at}",
            "metadata": {},
            "execution_count": None,
            "outputs": [],
            "source": block,
        }
        for at, block in enumerate(blocks)
    ]
    code[-1]["outputs"] = [plot] if padding_bytes else []
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return json.dumps({"cells": code, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5})


def copy_course(folder: Path, course: Path = COURSE) -> Path:
    """A run makes a secret and bytecode in its course's folder, so each has a copy."""
    return shutil.copytree(course, folder / "course", ignore=shutil.ignore_patterns(".*", "__pycache__"))


def write_class(
    folder: Path,
    size: int,
    *,
    notebooks: bool = False,
    padding_bytes: int = 0,
    endless_every: int = 0,
    unique_answers: bool = False,
) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for number in range(size):
        endless = bool(endless_every) and number % endless_every == 1
        blocks = cells(number, endless=endless, unique_answers=unique_answers)
        paths.append(folder / f"s{number:05}.{'ipynb' if notebooks else 'py'}")
        paths[-1].write_text(notebook(blocks, padding_bytes) if notebooks else script(blocks), "utf-8")
    return paths
