"""`grader practice --browser`"""

import os
from pathlib import Path
from urllib.parse import urlencode

import click

from grader.course.folder import Course
from grader.engine.failures import temporary_folder
from grader.web.app import create_app
from grader.web.local import LocalServer
from grader.web.sign_in import User
from grader.web.site import Local, Site

_JUDGES = 2  # A check need not wait for the search that the last one began.


def practise_in_browser(course: Course, topic: str | None, *, exercises: bool) -> None:
    """Work stays in the learner's files and progress, so the site's own folder lasts no longer than it does."""
    choices = ({"only": course.topic(topic).id} if topic else {}) | ({} if exercises else {"questions": "1"})
    start = f"practice/next?{urlencode(choices)}" if choices else ""
    local = Local(User("student", "you"), [], Path.cwd())
    with (
        temporary_folder() as out,
        LocalServer() as server,
        # As in `grader check`, the learner's own code is not confined, which works on any system.
        Site(course, out, server.origin, jobs=_JUDGES, sandbox=False, local=local) as site,
    ):
        click.secho(f"Practice is at {server.address}{start}", bold=True)
        click.echo(f"Your work is saved in {local.work_folder}")
        click.echo("Keep that address to yourself: whoever has it can run code as you. Ctrl-C stops.")
        os.chdir(course.root)  # A quiz opens `data/...`.
        server.serve(create_app(site), open_browser=True, start=start)
