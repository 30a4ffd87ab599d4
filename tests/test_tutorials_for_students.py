"""The tutorials for a learner, a student and an instructor from Otter work, and show what is really printed."""

import json
import re
import shlex
import shutil
import signal
import subprocess
import sys
import textwrap
import urllib.request
import zipfile
from contextlib import chdir, contextmanager
from pathlib import Path

import nbformat
import pytest
from click.testing import CliRunner

from grader.cli import main
from grader.course.folder import Course
from grader.files import BUNDLE
from tests.importing.old_courses import RIGHT, WRONG, grader, handout, results, save, write_master
from tests.practice.test_live_check import Jupyter


class Reader:
    """Follows one tutorial, and keeps all that was printed."""

    def __init__(self, name):
        page = (BUNDLE / "docs" / "tutorials" / f"{name}.md").read_text("utf-8")
        found = re.findall(r"^( *)```(\w+)\n(.*?)^\1```", page, re.MULTILINE | re.DOTALL)
        self._blocks = [(language, textwrap.dedent(text).strip()) for _, language, text in found]
        self._commands = [line for block in self.blocks("sh") for line in block.splitlines()]
        self.seen = ""

    def blocks(self, language):
        return [text for kind, text in self._blocks if kind == language]

    def next_command(self, start):
        command = self._commands.pop(0)
        assert command.startswith(start)
        return shlex.split(command)[1:]

    def run(self, *starts, typed="", exit_code=0):
        for start in starts:
            done = CliRunner().invoke(main, self.next_command(start), typed, catch_exceptions=False)
            assert done.exit_code == exit_code, done.output
            self.seen += done.output

    @contextmanager
    def serving(self, start):
        """Gives the address that the command prints, and ends it with Ctrl-C."""
        with subprocess.Popen(
            [Path(sys.executable).with_name("grader"), *self.next_command(start)],
            stdout=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        ) as server:
            try:
                yield next(found[0] for line in server.stdout if (found := re.search(r"http\S+/", line)))
            finally:
                server.send_signal(signal.SIGINT)
                self.seen += server.communicate()[0]

    def run_cells(self, *sources):
        kernel = Jupyter(Path.cwd())
        try:
            self.seen += "".join(f"{kernel.run(source)}\n" for source in sources)
        finally:
            kernel.client.stop_channels()
            kernel.manager.shutdown_kernel(now=True)

    def assert_finished(self):
        assert self._commands == []
        for line in "\n".join(self.blocks("text")).splitlines():
            assert line.strip() == "..." or " ".join(line.split()) in " ".join(self.seen.split())


def code_cells(path):
    return [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


@pytest.fixture(autouse=True)
def no_window(monkeypatch):
    monkeypatch.setenv("BROWSER", "true")


def test_a_learner_works_in_a_terminal_a_browser_and_a_notebook(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GRADER_HOME", str(tmp_path / ".home"))
    reader = Reader("learner")
    wrong, *cells = reader.blocks("python")
    reader.run("grader practice", typed="quit\n")
    assert [path.name for path in tmp_path.glob("*.py")] == ["arrays_and_frames.py"]

    reader.run("grader start")
    work = tmp_path / "simple_regression.py"
    stub = work.read_text("utf-8")
    work.write_text(stub.replace("    raise NotImplementedError", f"    {wrong}", 1), "utf-8")
    reader.run("grader check", exit_code=1)
    reader.run("grader hint")
    reader.run("grader quiz", "grader progress", typed="?\nquit\n")

    with reader.serving("grader practice --browser") as address:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        assert "Simple linear regression" in direct.open(address).read().decode()

    reader.run("grader start lab_")
    reader.run_cells(*code_cells("lab_election_survey.ipynb")[:2], *cells)
    reader.assert_finished()


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """The instructor's tutorial as far as the handout, where the student's begins."""
    folder, reader = tmp_path_factory.mktemp("otter"), Reader("from-otter")
    write_master(folder / "hw01")
    with chdir(folder):
        reader.run("grader import")
    course = folder / reader.next_command("cd ")[0]
    with chdir(course):
        reader.run("grader verify", "grader release")
    return course, reader


def test_an_instructor_goes_from_an_otter_master_to_grades(released, monkeypatch, page):
    course, reader = released
    monkeypatch.chdir(course)
    topic = Course(course).topic("hw01")
    assert (topic.title, topic.files) == ("Rainfall", ["gauge.png", "rain.txt"])
    assert [task.title for task in topic.tasks] == ["Question 1", "Question 2", "Question 3"]
    assert (course / "reference/hw01/later.txt").is_file()
    for secret in ("sum(rain)", "25.4", "max(rain)", "Wind", "88.9"):
        assert secret not in handout(course, "hw01")
    nbformat.validate(json.loads((course / "reference/hw01/solution.ipynb").read_text()))

    submissions = course.parent / "submissions"
    save(submissions / "ana.ipynb", RIGHT)
    with zipfile.ZipFile(submissions / "ben.zip", "w") as exported:
        exported.write(save(course.parent / "hw01.ipynb", WRONG), "hw01.ipynb")
        for name in ("hw01.pdf", ".OTTER_LOG", "__zip_filename__"):
            exported.writestr(name, "hw01_2026_02_14T10_11_12_131415.zip")
    reader.run("grader grade")
    assert results(course / "graded", "hw01") == {
        "ana": {"q1": 2, "q2": 3, "q3": "unmarked"},
        "ben": {"q1": 1, "q2": 0, "q3": "unmarked"},
    }

    with reader.serving("grader mark") as address:
        page.goto(address)
        page.get_by_role("link", name="Start marking").click()
        for left in (2, 1):
            page.get_by_text(f"{left} of 2 answers left").wait_for()
            page.wait_for_load_state()
            page.keyboard.press("4")
            with page.expect_response(lambda response: response.request.method == "POST"):
                page.keyboard.press("Enter")
    reader.run("grader adjust release", "grader export")
    grades = (course / "graded/hw01/grades.csv").read_text("utf-8")
    assert "ana,,graded,9," in grades and "ben,,graded,5," in grades
    reader.assert_finished()


def test_a_student_checks_a_handout_and_hands_it_in(released, tmp_path, monkeypatch):
    course, reader = released[0], Reader("student")
    monkeypatch.chdir(shutil.copytree(course / "handout", tmp_path / "my work"))
    shutil.rmtree(".grader")  # An upload to JupyterHub or Colab leaves hidden folders behind.
    (install,) = reader.blocks("ipython")
    assert Path(install.split()[-1]).is_file()

    answer, check = reader.blocks("python")
    reader.run_cells(*code_cells("hw01.ipynb")[:2], answer, check)
    notebook = Path("hw01.ipynb")
    notebook.write_text(notebook.read_text("utf-8").replace("amount = ...", answer, 1), "utf-8")
    reader.run("grader check", exit_code=1)
    reader.run("grader submit")
    reader.assert_finished()

    (tmp_path / "class").mkdir()
    shutil.copy("hw01-submission.zip", tmp_path / "class" / "ana.zip")
    grader("--course", course, "grade", "hw01", tmp_path / "class", "--out", tmp_path / "graded")
    assert results(tmp_path / "class", "hw01")["ana"]["q1"] == 2
