"""The manual's commands run, its examples work and its links lead somewhere."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import click
import pytest

from grader.cli import main
from grader.files import BUNDLE

PAGES = {
    path.relative_to(BUNDLE).as_posix(): path.read_text("utf-8")
    for path in (*BUNDLE.glob("*.md"), *BUNDLE.glob("docs/**/*.md"))
}
ENVIRONMENT = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}"}
ASSIGNMENTS = """
[assignments.hw1]
topics = ["simple_regression"]
"""


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.MULTILINE | re.DOTALL)


def commands(page):
    return [line for block in blocks(page, "sh") for line in block.splitlines() if line.startswith("grader ")]


def shell(command, folder, typed=""):
    done = subprocess.run(
        command,
        shell=True,
        cwd=folder,
        env=os.environ | ENVIRONMENT,
        input=typed,
        text=True,
        capture_output=True,
    )
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout


@pytest.fixture
def term(tmp_path):
    """A course with the assignments, rosters and submissions that the manual speaks of."""
    for name in ("simple_regression", "sampling"):
        shutil.copytree(BUNDLE / "reference" / name, tmp_path / "reference" / name)
    for shared in (BUNDLE / "reference").glob("*.py"):
        shutil.copy(shared, tmp_path / "reference")
    (week3,) = (block for block in blocks("docs/quizzes.md", "toml") if "week3" in block)
    (tmp_path / "course.toml").write_text(ASSIGNMENTS + week3)
    shutil.copytree(BUNDLE / "exercises" / "lessons", tmp_path / "exercises" / "lessons")
    shutil.copy(BUNDLE / "exercises" / "simple_regression.py", tmp_path / "exercises")
    for name in ("class.csv", "gradebook.csv"):
        (tmp_path / name).write_text("Username\ns1\ns2\n")
    (tmp_path / "submissions").mkdir()
    right = (BUNDLE / "reference" / "simple_regression" / "alternatives_beginner.py").read_text()
    for student in ("s1", "s2"):
        (tmp_path / "submissions" / f"{student}.py").write_text(
            right.replace("* np.std(y)", "* 2 * np.std(y)")
        )
    shutil.make_archive(str(tmp_path / "submissions"), "zip", tmp_path / "submissions")
    return tmp_path


def test_the_instructors_commands_run(term):
    shown = [
        line
        for page in ("instructors", "lms", "quizzes", "gradescope")
        for line in commands(f"docs/{page}.md")
    ]
    # Those that settle something need a class that has it, which tests/workflow has.
    for command in dict.fromkeys(shown):
        shell(
            f"{command.partition('#')[0]} --help"
            if re.search("adjust (settle|give|dismiss)", command)
            else command,
            term,
        )
    (comment,) = commands("docs/class-page.md")
    (group,) = set(re.findall(r"--group (\w+)", (term / "graded" / "hw1" / "index.html").read_text()))
    shell(re.sub(r"--group \w+", f"--group {group}", comment), term, "Look at the slope.\n")
    assert "Look at the slope." in (term / "graded" / "hw1" / "reports" / "s2.html").read_text()


def test_the_servers_commands_run(term):
    serve, backup, _ = commands("docs/server.md")
    command = [*shlex.split(serve), "--port", "0"]
    with subprocess.Popen(
        command, cwd=term, env=os.environ | ENVIRONMENT, stdout=subprocess.DEVNULL
    ) as server:
        try:
            link = term / "graded" / "staff-link.txt"
            while not (link.exists() and link.read_text()) and server.poll() is None:
                time.sleep(0.1)
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert direct.open(link.read_text().split()[-1]).status == 200
            shell(backup.replace("/backups", "backups"), term)
        finally:
            server.terminate()
    assert list(term.glob("backups/*/gradebook.sqlite"))


def test_the_authors_page_leads_from_an_empty_folder_to_a_graded_class(tmp_path):
    new, release, grade = commands("docs/authors.md")
    shell(new, tmp_path)
    solution = blocks("docs/authors.md", "python")[0]
    (tmp_path / "shop" / "reference" / "sales" / "solution.py").write_text(solution)
    rows = [f"{'NSEW'[row % 4]},{row * 0.75 + 1},{row % 7 + 1}" for row in range(60)]
    (tmp_path / "shop" / "data" / "sales.csv").write_text("\n".join(["region,price,quantity", *rows]))
    shell("grader verify --write-stubs --seeds 2", tmp_path / "shop")
    shell(release, tmp_path)
    stub = (tmp_path / "handout" / "sales.py").read_text()
    right = stub.replace("= ...", "= max(sales.price)").replace(
        "raise NotImplementedError", "return df.assign(r=df.price * df.quantity).groupby('region').r.sum()"
    )
    (tmp_path / "class").mkdir()
    for student, work in {"right": right, "wrong": right.replace(".sum()", ".mean()"), "blank": stub}.items():
        (tmp_path / "class" / f"{student}.py").write_text(work)
    shutil.make_archive(str(tmp_path / "submissions"), "zip", tmp_path / "class")
    shell(grade, tmp_path)
    results = map(json.loads, (tmp_path / "graded" / "sales" / "results.jsonl").read_text().splitlines())
    assert {result["student"]: result["score"] for result in results} == {"right": 3, "wrong": 1, "blank": 0}


@pytest.mark.parametrize("page", PAGES)
def test_every_command_and_option_that_is_mentioned_exists(page):
    for mention in [*re.findall(r"`(grader [^`]+)`", PAGES[page]), *commands(page)]:
        words = re.sub(r"--course \S+|#.*", "", mention).split()[1:]
        command, context = main, click.Context(main)
        while isinstance(command, click.Group) and words and re.fullmatch("[a-z][a-z-]*", words[0]):
            command = command.get_command(context, words.pop(0))
            assert command, mention
        options = {"--help", *(name for parameter in command.params for name in parameter.opts)}
        assert set(re.findall(r"--[a-z-]+", " ".join(words))) <= options, mention


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", PAGES[page], flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = (BUNDLE / page).parent / path if path else BUNDLE / page
        assert target.is_file(), path
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


def test_every_command_has_an_example_in_its_help():
    context = click.Context(main)
    for name in main.list_commands(context):
        assert f"grader {name}" in main.get_command(context, name).help.partition("Example")[2]


@pytest.mark.parametrize(
    ("typed", "offered"), [("grader ver", "verify"), ("grader start simple_r", "simple_regression")]
)
def test_the_shell_completes_commands_and_topics(tmp_path, typed, offered):
    asking = f"COMP_WORDS='{typed}' COMP_CWORD={typed.count(' ')} _GRADER_COMPLETE=bash_complete grader"
    assert shell(asking, tmp_path).split() == [f"plain,{offered}"]
