"""`grader import`"""

from pathlib import Path

import click


@click.command("import")
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--into",
    "folder",
    metavar="DIR",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The course to make or extend.",
)
@click.option("--topic", metavar="ID", help="The id of the topic to make. [default: the notebook's name]")
@click.option(
    "--solution",
    metavar="FILLED",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A filled copy of a blank Otter notebook.",
)
@click.option(
    "--downloads",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Take the files that the notebook downloads from this folder, and fetch nothing.",
)
@click.option("--no-sandbox", is_flag=True, help="Run the notebook unconfined.")
def command(
    path: Path,
    folder: Path,
    topic: str | None,
    solution: Path | None,
    downloads: Path | None,
    no_sandbox: bool,
) -> None:
    """Move an assignment over from Otter or nbgrader.

    PATH is an Otter Assign master, an Otter student notebook with its tests, or nbgrader's source folder or
    an assignment in it. Nothing is overwritten.

    \b
    Example:
      grader import hw01/hw01.ipynb --into stats
    """
    from grader.importing.moving import import_into
    from grader.importing.summary import summary

    imported = import_into(folder, path, topic, solution, copies=downloads, sandbox=not no_sandbox)
    for line in summary(folder, imported):
        click.echo(line)
