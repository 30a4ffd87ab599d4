"""Which files of an attempt were written on the exercise page.

Such a file is all the work for its topic. Files that go along from an earlier upload, for the other topics, may
hold older answers to it, and those must not count.
"""

from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

PAGE_LIST = ".written-on-the-page"  # One name to a line. An upload cannot bring it, since it is hidden.


def page_files(files: Mapping[str, bytes]) -> dict[str, str]:
    """Their names, by topic."""
    names = files.get(PAGE_LIST, b"").decode(errors="replace").splitlines()
    return {PurePosixPath(name).stem: name for name in names if name in files}


def page_list(names: Iterable[str]) -> dict[str, bytes]:
    return {PAGE_LIST: "\n".join(sorted(names)).encode()}
