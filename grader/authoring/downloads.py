"""Stores with a notebook topic each file that its solution downloads, so that grading needs no network."""

import json
import re
from collections.abc import Iterator
from contextlib import closing
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from string import punctuation
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit
from urllib.request import urlopen

import yaml

from grader.course.folder import Course
from grader.course.master import split_mark
from grader.course.stubs import solution_notebook, stub_notebook
from grader.engine.failures import temporary_folder
from grader.engine.worker import make_launcher
from grader.errors import GraderError
from grader.files import decode_text, safe_name, write_file
from grader.judge.reference_limits import UNLIMITED
from grader.sandbox.parent.launcher import Launcher
from grader.sandbox.parent.notebook_program import prepare_notebook, read_handout
from grader.sandbox.parent.session import IMPORT_SECONDS, LOAD_REPLY_BYTES, Observed, Session
from grader.sandbox.parent.supervision import Allowance, Stopped
from grader.submission.picking import Work

FOLDER = "downloads"
MAX_ROUNDS = 10  # One download may lead to the next.
MAX_BYTES = 1 << 30
_SECONDS_TO_ANSWER = 30
_SETTINGS = "ASSIGNMENT CONFIG"


class StoredDownloads(NamedTuple):
    stored: dict[str, str]  # The file beside the notebook, by URL.
    missing: dict[str, str]  # What to do, by URL.
    libraries: set[str]  # Those that the run lacked, so that it may not have come to every download.


def store_downloads(
    root: Path, topic_id: str, copies: Path | None = None, *, confined: bool = True
) -> StoredDownloads:
    """With `copies`, nothing is fetched: each file is taken from that folder, by the name that its URL ends in."""
    course = Course(root.resolve())
    with temporary_folder() as folder:
        folder.chmod(0o711)
        # One for all rounds, since importing the libraries often takes longer than the notebook.
        with closing(make_launcher(course, course.assignment_of(topic_id), folder, confined)) as launcher:
            return _store_all(course.root, topic_id, copies, launcher)


def _store_all(root: Path, topic_id: str, copies: Path | None, launcher: Launcher) -> StoredDownloads:
    found = StoredDownloads({}, {}, set())
    for _ in range(MAX_ROUNDS):
        course = Course(root)
        path, new = course.solution_path(topic_id), {}
        observed = _run_solution(course, topic_id, launcher)
        found.libraries.update(
            each.text for _, each in observed.load_incidents if each.kind == "missing_library"
        )
        refused = {url for url in observed.downloads if re.match("https?://", url)}
        for url in sorted(refused - found.missing.keys()):
            name = next(each for each in _names_for(url) if not (path.parent / each).exists())
            try:
                write_file(path.parent / name, _copy(url, copies) if copies else _fetched(url))
                new[url] = name
            except (OSError, GraderError) as error:
                # The author may have saved it already, and only not listed it.
                listed = [*course.topic(topic_id).downloads.values(), *new.values()]
                name = next(each for each in _names_for(url) if each not in listed)
                found.missing[url] = (
                    f"{str(getattr(error, 'reason', error)).rstrip('.')}. Save it as reference/{topic_id}/{name}, and "
                    f"list it under # {_SETTINGS} in the notebook, as in: downloads: {json.dumps({url: name})}"
                )
        if not new:
            break
        _declare(path, new)
        found.stored.update(new)
    return found


def _run_solution(course: Course, topic_id: str, launcher: Launcher) -> Observed:
    topic = course.topic(topic_id)
    work = Work({f"{topic_id}.ipynb": solution_notebook(course, topic_id).encode()})
    handout = read_handout(topic, stub_notebook(course, topic_id))
    program = prepare_notebook(work, work.candidates[0], topic, handout, topic.libraries, launcher.data)
    # What was stored after the launcher started goes along as the notebook's own files.
    stored = course.topic_files(topic_id)
    program.files |= {name: stored[name].read_bytes() for name in stored.keys() - launcher.data.keys()}
    try:
        with Session(launcher, program, UNLIMITED) as session:
            session.begin(Allowance(IMPORT_SECONDS, LOAD_REPLY_BYTES))
    except Stopped as stop:
        raise GraderError(f"The solution of {topic_id} could not be run. {stop.text}") from None
    return session.observed


def _file_name(url: str) -> str:
    return PurePosixPath(unquote(urlsplit(url).path)).name or "index.html"


def _names_for(url: str) -> Iterator[str]:
    name = _file_name(url) if re.fullmatch(r"\w[\w. -]*", _file_name(url)) else safe_name(_file_name(url))
    return (f"{FOLDER}/{f'{number}/' if number > 1 else ''}{name}" for number in range(1, 1000))


def _copy(url: str, copies: Path) -> bytes:
    found = [path for path in copies.rglob("*") if path.name == _file_name(url) and path.is_file()]
    if len(found) != 1:
        raise GraderError(f"{copies} has {len(found) or 'no'} files named {_file_name(url)}")
    return found[0].read_bytes()


def _fetched(url: str) -> bytes:
    try:
        # Libraries such as requests accept spaces and accents in a URL, but urllib does not.
        with urlopen(quote(url, safe=punctuation), timeout=_SECONDS_TO_ANSWER) as response:
            content: bytes = response.read(MAX_BYTES + 1)
            still_due = response.length
    except (HTTPException, ValueError) as error:
        raise GraderError(f"It could not be fetched ({error!r})") from None
    if len(content) > MAX_BYTES:
        raise GraderError(f"It is larger than {MAX_BYTES >> 20} MB")
    if still_due:  # A read with a limit does not raise when the connection closes early.
        raise GraderError("The server sent only a part of it")
    return content


def _declare(path: Path, downloads: dict[str, str]) -> None:
    """Adds them to the notebook's settings, and changes no other cell."""
    notebook = json.loads(decode_text(path.read_bytes()) or "")
    cells = notebook["cells"]
    raw = (each for each in cells if each["cell_type"] == "raw")
    cell = next((each for each in raw if split_mark("".join(each["source"]))[0] == _SETTINGS), None)
    if cell is None:
        ids = {"id": "settings"} if notebook.get("nbformat_minor", 0) >= 5 else {}
        cells.insert(0, cell := {"cell_type": "raw", **ids, "metadata": {}, "source": ""})
    settings = yaml.safe_load("".join(cell["source"])) or {}
    settings["downloads"] = settings.get("downloads", {}) | downloads
    cell["source"] = (
        f"# {_SETTINGS}\n{yaml.safe_dump(settings, sort_keys=False, allow_unicode=True, width=1000)}".rstrip()
    )
    write_file(path, json.dumps(notebook, indent=1, ensure_ascii=False) + "\n")
