"""Puts the built-in course and the templates inside the wheel's one package."""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BUNDLED = ("course.toml", "reference", "exercises", "templates")


class BundleCourse(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install reads the checkout; a copy would go stale.
        if version == "standard":
            build_data["force_include"].update({name: f"grader/bundled/{name}" for name in BUNDLED})
