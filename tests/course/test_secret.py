"""The course's secret."""

import errno
import os
import sys

from grader.course.folder import Course
from grader.course.secret import SECRET_FILE, course_secret


def test_it_is_made_on_a_drive_that_has_no_links(tmp_path, monkeypatch):
    def link(*paths):
        raise OSError(errno.ENOTSUP, "Operation not supported")

    monkeypatch.setattr(os, "link", link)
    assert course_secret(Course(tmp_path)).key == course_secret(Course(tmp_path)).key
    (path,) = tmp_path.iterdir()
    assert path.name == SECRET_FILE
    assert sys.platform == "win32" or path.stat().st_mode & 0o077 == 0
