"""`grader new`"""

from pathlib import Path

import click


@click.command("new")
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(file_okay=False, path_type=Path))
@click.option("--topic", default="first_topic", show_default=True, help="The id of the topic to make.")
@click.option("--notebook", is_flag=True, help="Write the topic as a Jupyter notebook.")
@click.pass_context
def command(ctx: click.Context, folder: Path | None, topic: str, notebook: bool) -> None:
    """Make a working course in DIR, or add a topic to the course that is there.

    DIR is the working folder unless it is named. Nothing is overwritten.

    \b
    Example:
      grader new shop --topic sales
    """
    from grader.authoring.scaffold import scaffold

    folder = folder or Path(ctx.find_root().params["course"] or ".")
    for path in scaffold(folder, topic, notebook=notebook):
        click.echo(f"Made {path}")
    source = folder / "reference" / topic / ("solution.ipynb" if notebook else "solution.py")
    click.echo(f"\nEdit {source}. Then, in {folder.resolve()}:")
    click.echo(f"  grader verify --write-stubs\n  grader release {topic}\n  grader grade {topic} SUBMISSIONS")
