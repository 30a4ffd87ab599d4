"""`grader practice --browser`, with requests in place of the browser."""

import json
import os
import re
import subprocess
import sys

import psutil
import pytest
import requests

from grader.course.folder import Course
from grader.gradebook.drafts import DraftEdit
from grader.practice.progress import Progress
from grader.practice.work import start_work
from grader.practice.work_file import UnusableFile, WorkFile
from tests.web.exercise_course import write_exercises
from tests.web.helpers import RIGHT, words


def test_a_learner_alone_shares_files_and_progress_with_the_terminal_and_with_nobody_else(tmp_path):
    root, work = write_exercises(tmp_path), tmp_path / "my wörk"
    work.mkdir()
    (work / "mine.py").write_text("total = sum\n")
    command = [sys.executable, "-m", "grader", "practice", "free", "--browser", "--course", root]
    environment = os.environ | {"BROWSER": "true"}
    with subprocess.Popen(command, cwd=work, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            start, address, origin = re.search(
                r"(((http://.+?)/\w+/)\S*)", process.stdout.readline()
            ).groups()
            assert {each.laddr.ip for each in psutil.Process(process.pid).net_connections()} == {"127.0.0.1"}
            learner, exercise = requests.Session(), f"{address}exercises/free"
            opened = learner.get(start)
            assert opened.url == exercise and list(work.iterdir()) == [work / "mine.py"]
            token = {"csrf_token": re.search(r'name="csrf_token" value="(.+?)"', opened.text)[1]}
            code = "from mine import total\n" + RIGHT.replace("sum(", "total(")
            form = {"action": "check", "cell:script": code}
            assert learner.post(f"{origin}/exercises/free/try", form | token).status_code == 403
            assert requests.post(f"{exercise}/try", form | token).status_code == 400
            assert learner.get(f"{address}assignments").status_code == 404

            assert learner.post(f"{exercise}/try", form | token).json()["passed"]
            assert learner.post(f"{exercise}/draft", form | token).json()["clashes"] == []
            assert (work / "free.py").read_text() == code
            assert "2 of 2 tasks passed" in words(learner.get(address))
            assert "sum(values)" in words(learner.get(f"{exercise}/solution"))
            history = Progress(Course(root)).history()
            assert history.tasks["free", "variance"].passed and history.files["free"] == work / "free.py"

            (work / "free.py").write_bytes("x = 'é'\r\n".encode("utf-8-sig"))
            stale = {"cell:script": "y = 1", "seen:script": code}
            reply = learner.post(f"{exercise}/draft", stale | token).json()
            assert (reply["clashes"], reply["saved"]) == (["script"], {"script": "x = 'é'\n"})
        finally:
            process.terminate()
    assert process.returncode == 0
    assert not (root / ".grader-secret").exists()


def test_a_notebook_file_keeps_what_jupyter_added_and_one_that_does_not_fit_is_left_alone(tmp_path):
    course = Course(write_exercises(tmp_path))
    path, _ = start_work(course, "sums", tmp_path)
    notebook = json.loads(path.read_text())
    notebook["cells"].insert(
        0, {"id": "own", "cell_type": "markdown", "metadata": {}, "source": ["My notes"]}
    )
    path.write_text(json.dumps(notebook))
    file = WorkFile(course, "sums", tmp_path)
    cell, starter = next(iter(file.cells().items()))
    assert file.save({cell: DraftEdit("total = 6", [starter])}) == []
    assert file.cells()[cell] == "total = 6" and "My notes" in path.read_text()
    for broken in ("{", '{"cells": []}'):
        path.write_text(broken)
        with pytest.raises(UnusableFile, match="start afresh"):
            file.save({cell: DraftEdit("total = 7", [])})
        assert path.read_text() == broken
