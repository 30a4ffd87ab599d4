"""How long `check("q1")` takes in a Jupyter kernel: the first call, and each question once warm.

Run it from the repository: python -m benchmarks.live_check [NOTEBOOK]
NOTEBOOK is a filled-in notebook in its handout's folder, and is run unconfined. By default it is the sample topic.
"""

import re
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.timing import GRADER
from grader.course.folder import open_course
from grader.course.stubs import solution_notebook

REPEATS = 5
TIMED = """import time as _time
for _ in range({repeats} + 1):
    _start = _time.perf_counter(), _time.process_time()
    {call}
    print("took", _time.perf_counter() - _start[0], _time.process_time() - _start[1])
"""


def sample(folder: Path) -> Path:
    course, handout = folder / "course", folder / "handout"
    for words in (
        ["new", course, "--notebook"],
        ["--course", course, "release", "first_topic", "--out", handout],
    ):
        subprocess.run([*GRADER, *map(str, words)], check=True, capture_output=True)
    path = handout / "first_topic.ipynb"
    path.write_text(solution_notebook(open_course(course), "first_topic"), encoding="utf-8")
    return path


def measure(path: Path) -> None:
    import nbclient
    import nbformat

    notebook: Any = nbformat.read(path, 4)
    calls = [(cell, cell.source) for cell in notebook.cells if re.fullmatch(r'check\(".+"\)', cell.source)]
    for cell, call in calls:
        cell.source = TIMED.format(repeats=REPEATS, call=call)
    nbclient.NotebookClient(notebook, timeout=600, allow_errors=True).execute(cwd=path.parent)
    print(f"{'':18}{'first':>8}{'warm':>8}{'warm CPU':>10}  (ms; warm is the median of {REPEATS})")
    for cell, call in calls:
        printed = "".join(output.get("text", "") for output in cell.outputs)
        first, *warm = [
            (1000 * float(a), 1000 * float(b)) for a, b in re.findall(r"took (\S+) (\S+)", printed)
        ]
        wall, cpu = map(median, zip(*warm, strict=True))
        verdict = next(output.data["text/plain"] for output in cell.outputs if "data" in output)
        print(f"{call:18}{first[0]:8.0f}{wall:8.0f}{cpu:10.0f}  {verdict.splitlines()[0]}")


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        measure(Path(sys.argv[1]).absolute() if sys.argv[1:] else sample(Path(temporary)))
