"""A clean virtual environment for each tool, outside the repository, with our numerical libraries' versions."""

import json
import sys
from importlib.metadata import version
from pathlib import Path

import click
from platformdirs import user_cache_path

from benchmarks.timing import run

REPOSITORY = Path(__file__).resolve().parent.parent
SHARED_LIBRARIES = ("numpy", "pandas", "scipy", "scikit-learn")

environments_option = click.option(
    "--environments",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    default=user_cache_path("exercise-grader-benchmarks", appauthor=False),
    help="Where the virtual environments are kept between runs. [default: the user's cache]",
)


def installed(folder: Path, *requirements: str) -> Path:
    """The environment's Python. pip compiles the bytecode of all that it installs."""
    python, record = folder / "bin" / "python", folder / "requirements.json"
    wanted = [*requirements, *(f"{name}=={version(name)}" for name in SHARED_LIBRARIES)]
    if not record.exists() or json.loads(record.read_text()) != [sys.version, *wanted]:
        click.echo(f"Installing {' '.join(requirements)} in {folder}", err=True)
        run([sys.executable, "-m", "venv", "--clear", folder])
        run([python, "-m", "pip", "install", *wanted])
        record.write_text(json.dumps([sys.version, *wanted]))
    return python


def installed_wheel(folder: Path) -> Path:
    """The `grader` command as users have it, built from the repository as it is now."""
    python = installed(folder, str(REPOSITORY))
    run([python, "-m", "pip", "install", "--force-reinstall", "--no-deps", REPOSITORY])
    return python.with_name("grader")


def version_in(python: Path, distribution: str) -> str:
    return run([python, "-c", f"import importlib.metadata as m; print(m.version({distribution!r}))"]).strip()
