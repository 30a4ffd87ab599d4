"""Notebooks in a Jupyter kernel: run plainly, which no grader that runs every cell can beat, or graded by Otter.

Neither confines the code, so both run in a network namespace that has only loopback.
"""

import inspect
import json
import re
import shutil
import sys
from pathlib import Path

from benchmarks.peers.common import activated, on_every_core, shares
from benchmarks.timing import Command, Timing, run, stopwatch
from grader.course.folder import Course
from grader.sandbox.child import downloads

LOOPBACK_ALONE = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
_CALLS_OTTER = re.compile(r"^(import otter|grader = otter\.|grader\.(check|export)).*", re.MULTILINE)
_ANSWER_DOWNLOADS = """
def answer_downloads(copies):
    import pathlib, requests, socket, stored_downloads

    look_up = socket.getaddrinfo
    stored_downloads.Downloads(print).begin({{url: pathlib.Path(path) for url, path in copies.items()}})
    socket.getaddrinfo = look_up  # Otter talks to itself on loopback.

answer_downloads({copies!r})
"""
_RUN = """
import os, sys, nbclient, nbformat

for path in sys.argv[1:]:
    resources = {"metadata": {"path": os.path.dirname(path)}}
    cells = nbclient.NotebookClient(nbformat.read(path, 4), allow_errors=True, resources=resources).execute().cells
    errors = {output.get("ename") for cell in cells for output in cell.get("outputs", ())}
    assert not errors & {"URLError", "ConnectionError"}, f"A download failed in {path}, so its time says nothing."
"""
_GRADE = """
import sys
from otter.api import grade_submission

for path in sys.argv[1:]:
    if not grade_submission(path, "autograder.zip", quiet=True).total:
        print(f"Otter gave no points to {path}, which may so have taken less time.")
"""


def plain_run(course: Course, topic: str, folder: Path, files: list[Path]) -> Timing:
    """Each notebook gets a folder with the course's files, and checks nothing."""
    notebooks = []
    for file in files:
        notebook = json.loads(file.read_bytes())
        notebook["metadata"].pop("kernelspec", None)
        for cell in notebook["cells"]:
            cell["source"] = _CALLS_OTTER.sub("", "".join(cell["source"]))
        _copy_files(course, topic, folder / file.stem)
        notebooks.append(folder / file.stem / file.name)
        notebooks[-1].write_text(json.dumps(notebook))
    return _on_shares(Path(sys.executable), _RUN, course, topic, folder, notebooks)


def otter_run(
    python: Path, source: Path, course: Course, topic: str, folder: Path, files: list[Path]
) -> Timing:
    """`source` is the Otter assignment from which the course was imported. No Docker and no PDF."""
    (folder / "tests").mkdir()
    for test in (source / "tests").glob(
        "*.py"
    ):  # Today's Otter must be told the format that older ones assumed.
        (folder / "tests" / test.name).write_bytes(b"OK_FORMAT = True\n" + test.read_bytes())
    run([python.with_name("otter"), "generate", *_copy_files(course, topic, folder)], cwd=folder)
    notebooks = []
    for file in files:  # Otter looks for the name that the notebook gives itself.
        (folder / file.stem).mkdir()
        notebooks.append(Path(shutil.copy(file, folder / file.stem / f"{topic}.ipynb")))
    return _on_shares(python, _GRADE, course, topic, folder, notebooks)


def _copy_files(course: Course, topic: str, folder: Path) -> list[str]:
    """Returns the names at the top of the folder."""
    folder.mkdir(exist_ok=True)
    names = course.topic(topic).files
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(course.topic_files(topic)[name], folder / name)
    return sorted({name.partition("/")[0] for name in names})


def _on_shares(
    python: Path, program: str, course: Course, topic: str, folder: Path, notebooks: list[Path]
) -> Timing:
    """The kernels' downloads are answered from the course's copies, as ours are."""
    copies = {
        url: str(course.topic_files(topic)[name]) for url, name in course.topic(topic).downloads.items()
    }
    start_up = folder / "ipython" / "profile_default" / "startup"
    start_up.mkdir(parents=True)
    (start_up / "downloads.py").write_text(_ANSWER_DOWNLOADS.format(copies=copies) if copies else "")
    (start_up.parent / "stored_downloads.py").write_text(inspect.getsource(downloads))
    settings = activated(python) | {"IPYTHONDIR": str(folder / "ipython"), "PYTHONPATH": str(start_up.parent)}
    settings["SEABORN_DATA"] = str(folder / "seaborn")

    def timed(parts: list[list[Path]]) -> Timing:
        command: Command = [*LOOPBACK_ALONE, python, "-c", program]
        with stopwatch() as timing:
            said = on_every_core(
                lambda share: run([*command, *share], cwd=folder, codes=(0,), **settings), parts
            )
        sys.stderr.write("".join(said))
        return timing

    # A class would start the program that drives the kernels only once, so that is not charged to the sample.
    whole, idle = timed(shares(notebooks)), timed([[] for _ in shares(notebooks)])
    return Timing(whole.seconds - idle.seconds, whole.cpu_seconds - idle.cpu_seconds)
