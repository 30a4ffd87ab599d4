"""The pytest plugin that finds a course's checks, for the judge and for plain `pytest reference/`.

Every pytest run in the environment loads it, so it imports nothing more until it meets a course.
"""

from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from grader.course.folder import Course

COURSE: "pytest.StashKey[Course]" = pytest.StashKey()
_FIXTURES = "grader.judge.fixtures"


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Module | None:
    # A file that is named on the command line arrives through the other hook.
    return None if parent.session.isinitpath(file_path) else pytest_pycollect_makemodule(file_path, parent)


def pytest_pycollect_makemodule(module_path: Path, parent: pytest.Collector) -> pytest.Module | None:
    reference = module_path.parent.parent
    if (module_path.name, reference.name) != ("checks.py", "reference"):
        return None
    root = (
        reference.parent.parent if reference.parent.name == ".grader" else reference.parent
    )  # Of a handout.
    if not (root / "course.toml").is_file():
        return None
    from grader.course.folder import Course
    from grader.judge.ready_made import add_ready_made_checks

    config = parent.config
    if not config.pluginmanager.has_plugin(_FIXTURES):
        config.addinivalue_line(
            "markers", "task(name): the task that a check scores, if its name does not say"
        )
        config.addinivalue_line("markers", "weight(number): a check's share of its task; 1 by default")
        config.addinivalue_line("markers", "public: a check of a notebook that goes into its handout")
        config.pluginmanager.import_plugin(_FIXTURES)
    module = pytest.Module.from_parent(parent, path=module_path)
    module.stash[COURSE] = course = Course(root)
    module.obj = course.load(module_path.parent.name, "checks")
    add_ready_made_checks(course, module_path.parent.name, vars(module.obj))
    return module
