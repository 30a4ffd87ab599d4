"""CPU time and memory to read awkward scripts and notebooks, at one size and at ten times that size.

python benchmarks/reading.py
"""

import json
import time
import tracemalloc
from collections.abc import Callable

from grader.insight.fingerprint import fingerprint_of
from grader.submission.picking import Work

Files = dict[str, bytes]
FUNCTION = "def f(x):\n    return x + 1\n"


def script(text: str) -> Files:
    return {"work.py": (FUNCTION + text).encode()}


def notebook(cells: list[str]) -> Files:
    content = {"cells": [{"cell_type": "code", "source": cell} for cell in cells]}
    return {"work.ipynb": json.dumps(content).encode()}


# Each takes 1 or 10.
INPUTS: dict[str, Callable[[int], Files]] = {
    "500 functions": lambda n: script(FUNCTION * 500 * n),
    "a broken line of 45,000 spaces": lambda n: script(" " * 45_000 * n + "x $"),
    "a broken line of 45,000 letters": lambda n: script("x" * 45_000 * n + " $"),
    "a string of 150,000 characters": lambda n: script(f"s = '{'a ' * 75_000 * n}'"),
    "500 syntax errors": lambda n: script((FUNCTION + "y = = 1\n") * 500 * n),
    "500 open brackets": lambda n: script((FUNCTION + "y = (1,\n") * 500 * n),
    "500 magics": lambda n: script((FUNCTION + "%ls\n") * 500 * n),
    "500 cells": lambda n: notebook([FUNCTION + "\n" * 40] * 500 * n),
    "500 cells that append to a file": lambda n: notebook(["%%writefile -a a.txt\n" + "a" * 300] * 500 * n),
    "20 files": lambda n: {
        f"f{i}.py": (f"import f{i + 1}\n" + FUNCTION * 20).encode() for i in range(20 * n)
    },
}


def read(files: Files) -> str:
    work = Work(files)
    fingerprint_of(candidate.source.text for candidate in work.candidates)
    return " (refused)" if work.unreadable else ""


def measure(files: Files) -> str:
    start = time.process_time()
    remark = read(files)
    seconds = time.process_time() - start
    tracemalloc.start()
    read(files)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{seconds * 1000:,.0f} ms, {peak / 1e6:.1f} MB{remark}"


if __name__ == "__main__":
    read(script(""))
    print("| Input | As stated | Ten times that |\n|---|---|---|")
    for name, make in INPUTS.items():
        print(f"| {name} | {measure(make(1))} | {measure(make(10))} |", flush=True)
