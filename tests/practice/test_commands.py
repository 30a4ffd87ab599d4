import json
import os
import signal
import subprocess
import sys

import pytest

from grader.errors import GraderError
from grader.practice.progress import Progress
from grader.practice.work import find_work
from grader.quiz.bank import topic_questions
from tests.practice.helpers import AVERAGE, SAMPLE_VARIANCE, VARIANCE
from tests.quiz.helpers import COURSE, small_course

SMALL = small_course()
COMMAND = [sys.executable, "-m", "grader", "--course", str(COURSE)]


def test_start_never_overwrites(grader, desk):
    assert "How far numbers lie" in grader("start", "spread").output
    assert "NotImplementedError" in (desk / "spread.py").read_text()
    (desk / "spread.py").write_text("mine")
    assert "left as it is" in grader("start", "spread").output
    assert (desk / "spread.py").read_text() == "mine"
    assert "Did you mean spread?" in grader("start", "spred").output


def test_work_is_found_by_its_tasks_with_only_the_modules_that_it_imports(desk):
    with pytest.raises(GraderError, match="grader start spread"):
        find_work(SMALL)
    (desk / "lib").mkdir()
    files = {
        "old copy.py": AVERAGE + VARIANCE,
        "lib/sums.py": "from . import deep\n" + AVERAGE,
        "lib/deep.py": "",
        "tools.py": "",
        "homework.py": "import os, tools as t\nfrom lib.sums import average\n" + VARIANCE,
        "scratch.py": "from homework import variance",
    }
    for age, (name, text) in enumerate(files.items()):
        (desk / name).write_text(text)
        os.utime(desk / name, (age, age))
    for named in (None, "spread", "homework.py", "."):
        work = find_work(SMALL, named)
        assert work.topics == ["spread"]
        assert set(work.read()) == {"homework.py", "tools.py", "lib/sums.py", "lib/deep.py"}
    with pytest.raises(GraderError, match="defines no task"):
        find_work(SMALL, "tools.py")
    with pytest.raises(GraderError, match=r"Did you mean homework\.py"):
        find_work(SMALL, "homewrk.py")


def test_check_names_the_mistake_and_hints_come_one_by_one(grader, desk):
    (desk / "hw.py").write_text(AVERAGE + SAMPLE_VARIANCE)
    run = grader("check", "--json")
    result = json.loads(run.stdout)
    assert (run.exit_code, result["score"], result["tasks"][1]["mistake"]) == (1, 1, "sample_variance")
    assert all(check["evidence"] is None for task in result["tasks"] for check in task["checks"])
    assert json.loads(grader("progress", "--json").stdout)[0]["tasks_passed"] == 1
    assert "Average the squared deviations." in grader("hint").output
    assert "no more hints" in grader("hint", "variance").output
    assert ["Then divide" in grader("hint", "average").output for _ in range(2)] == [False, True]


def test_a_verdict_stands_when_progress_cannot_be_saved(grader, desk, monkeypatch):
    (desk / "spread.py").write_text(AVERAGE + VARIANCE)
    monkeypatch.setenv("GRADER_HOME", str(desk / "spread.py"))
    run = grader("check")
    assert run.exit_code == 0 and "3 of 3 points" in run.stdout and "cannot be opened or saved" in run.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_watch_survives_an_endless_loop_and_a_save_by_renaming(desk):
    file = desk / "spread.py"
    file.write_text(AVERAGE + SAMPLE_VARIANCE)
    with subprocess.Popen([*COMMAND, "check", "--watch", "--json"], stdout=subprocess.PIPE) as watcher:
        try:
            scores = [json.loads(watcher.stdout.readline())["score"]]
            for variance in ("def variance(values):\n    while True: pass\n", VARIANCE):
                (desk / "draft").write_text(AVERAGE + variance)
                file.unlink()
                (desk / "draft").rename(file)
                scores.append(json.loads(watcher.stdout.readline())["score"])
        finally:
            watcher.send_signal(signal.SIGINT)
    assert (scores, watcher.returncode) == ([1, 1, 3], 0)


def test_quiz_asks_again_diagnoses_and_records(grader):
    questions = [source.draw(5).question for source in topic_questions(SMALL, "spread")]
    typed = ["1,000", "", str(questions[0].wrong[0].value), "?", *(q.typed_key for q in questions[2:])]
    output = grader("quiz", "spread", "--seed", "5", typing="\n".join(typed) + "\n").output
    for words in (
        "can mean 1000 or 1.000",
        "You divided by n - 1.",
        "σ²",
        "file://",
        "5 of 7 questions right",
    ):
        assert words in output
    assert [answers[0].credit for answers in Progress(SMALL).history().answers.values()] == [0, 0, *[1] * 5]


def test_the_key_is_printed_without_being_recorded(grader):
    assert "Wrong: standard error" in grader("quiz", "spread/name_the_root", "--key").output
    assert not Progress(SMALL).history().answers


def test_everything_works_in_an_ascii_locale_without_a_terminal():
    plain = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    for words, expected in ((["quiz", "spread"], b"sigma"), (["progress"], b"..........   0%")):
        run = subprocess.run(
            [*COMMAND, *words], input=b"\xe9\xff\n?\n", env=plain, capture_output=True, check=True
        )
        assert run.stdout.isascii() and b"\x1b" not in run.stdout and expected in run.stdout


def test_practice_goes_from_exercises_to_questions(grader, desk):
    assert "Write average in spread.py" in grader("practice", typing="quit\n").output
    (desk / "spread.py").write_text(AVERAGE)
    output = grader("practice", "--questions", "1", typing="hint\n\nskip\n?\n").output
    steps = [
        "Add them up.",
        "1 of 1 task passed",
        "Write variance",
        "back tomorrow",
        "new question",
        "0 of 1",
    ]
    assert [output.index(step) for step in steps] == sorted(output.index(step) for step in steps)
    assert "Next is the questions of spread" in grader("progress").output


def test_slips_in_a_commands_name(grader):
    assert "Did you mean check?" in grader("chek").output
    assert grader("help").output == grader("--help").output
    assert "Check your work" in grader("help", "check").output
