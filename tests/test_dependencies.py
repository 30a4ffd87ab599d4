"""A library that is imported directly is declared, so that it does not come and go with another one."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from grader.files import BUNDLE

PROJECT = tomllib.loads((BUNDLE / "pyproject.toml").read_text())["project"]
EXTRAS = PROJECT["optional-dependencies"]


def imported(*folders):
    paths = (path for folder in folders for path in (BUNDLE / folder).rglob("*.py"))
    for node in (node for path in paths for node in ast.walk(ast.parse(path.read_bytes()))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_every_imported_library_is_declared():
    lines = [*PROJECT["dependencies"], *EXTRAS["cluster"]]
    declared = {canonicalize_name(Requirement(line).name) for line in lines}
    providers = packages_distributions()
    # IPython is imported only inside a kernel that is already running.
    modules = set(imported("grader", "reference")) - {*sys.stdlib_module_names, "grader", "IPython"}
    assert not {
        module
        for module in modules
        if declared.isdisjoint(map(canonicalize_name, providers.get(module, [module])))
    }


def test_every_dependency_has_a_minimum():
    assert not [
        line for line in [*PROJECT["dependencies"], *EXTRAS["cluster"], *EXTRAS["test"]] if ">=" not in line
    ]
