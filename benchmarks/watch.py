"""From save to verdict in `grader check --watch`, and a cold `grader check`, against pytest on the same checks.

Run it from the repository: python -m benchmarks.watch [TOPIC]
"""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import IO

from benchmarks.timing import GRADER, timed
from grader.course.folder import open_course
from grader.files import BUNDLE

SAVES = 20
COLD_RUNS = 7
CHECK = [*GRADER, "--course", str(BUNDLE), "check"]


def verdict(output: IO[bytes]) -> bytes:
    """The line with the score, once a whole report has been printed."""
    lines = []
    while not (line := output.readline()).startswith(b"Checked at"):
        if not line:
            sys.exit("The watcher stopped.")
        lines.append(line)
    return lines[-1]


def watch(file: Path, versions: dict[str, str], environment: dict[str, str]) -> dict[str, list[float]]:
    seconds: dict[str, list[float]] = {kind: [] for kind in versions}
    with subprocess.Popen(
        [*CHECK, "--watch"], cwd=file.parent, env=environment, stdout=subprocess.PIPE
    ) as run:
        assert run.stdout is not None
        try:
            full_points = verdict(run.stdout)
            for save in range(SAVES):
                for kind, code in versions.items():
                    time.sleep(0.1)
                    start = time.perf_counter()
                    file.write_text(f"{code}\n# Save {save}\n", encoding="utf-8")
                    assert (verdict(run.stdout) == full_points) == (kind == "all tasks pass")
                    seconds[kind].append(time.perf_counter() - start)
        finally:
            run.send_signal(signal.SIGINT)
    return seconds


def main(topic_id: str = "simple_regression") -> None:
    course = open_course(BUNDLE)
    right = (course.reference / topic_id / "solution.py").read_text(encoding="utf-8")
    right = right.replace("from grader import task", "def task(**_): return lambda function: function")
    last = course.topic(topic_id).tasks[-1].name
    wrong = f"{right}\ndef {last}(*args, **kwargs):\n    return 0\n"
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        file = folder / f"{topic_id}.py"
        file.write_text(right, encoding="utf-8")
        # pytest gets no plugin but ours, so that whatever else is installed does not slow it down.
        settings = {"GRADER_HOME": str(folder / "home"), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        pytest = [
            sys.executable,
            "-m",
            "pytest",
            "-q",
            "-p",
            "grader.judge.discovery",
            "-p",
            "no:cacheprovider",
        ]
        pairs = [
            (
                timed([*pytest, f"reference/{topic_id}"], expect="passed", cwd=BUNDLE, **settings).seconds,
                timed(CHECK, expect="", cwd=folder, **settings).seconds,
            )
            for _ in range(1 + COLD_RUNS)
        ][1:]
        times = {"pytest": [pair[0] for pair in pairs], "grader check, cold": [pair[1] for pair in pairs]}
        watched = watch(file, {"one task fails": wrong, "all tasks pass": right}, os.environ | settings)
    times |= {f"save to verdict, {kind}": seconds for kind, seconds in watched.items()}
    print(f"{topic_id:36}{'median':>10}{'worst':>10}{'against pytest':>16}")
    for name, seconds in times.items():
        ratio = median(times["pytest"]) / median(seconds)
        print(f"{name:36}{1000 * median(seconds):7.0f} ms{1000 * max(seconds):7.0f} ms{ratio:15.1f}x")


if __name__ == "__main__":
    main(*sys.argv[1:])
