"""What each lesson of the built-in course must have. `grader verify` runs their code."""

import ast
import builtins

import pytest

from grader.course.folder import Course
from grader.files import BUNDLE
from grader.lessons.reading import has_own_lesson
from grader.lessons.source import CodeCell, read_source
from grader.lessons.stored import source_path, stored_lesson

COURSE = Course(BUNDLE)
TOPICS = [topic for topic in COURSE.topic_ids if has_own_lesson(COURSE, topic)]


@pytest.mark.parametrize("topic", TOPICS)
def test_it_has_figures(topic):
    assert len(stored_lesson(COURSE, topic).figures) >= 2


@pytest.mark.parametrize("topic", TOPICS)
def test_the_code_that_is_shown_needs_no_hidden_cell(topic):
    cells = [cell for cell in read_source(source_path(COURSE, topic)) if isinstance(cell, CodeCell)]
    shown = "\n".join(cell.code for cell in cells if cell.options.echo)
    used, defined = set(), set(vars(builtins))
    for node in ast.walk(ast.parse(shown)):
        match node:
            case ast.Name(id=name, ctx=ast.Load()):
                used.add(name)
            case ast.alias():
                defined.add((node.asname or node.name).partition(".")[0])
            case ast.Name(id=name) | ast.arg(arg=name) | ast.FunctionDef(name=name):
                defined.add(name)
    assert used
    assert used <= defined
    assert "solution" not in shown.split()
    assert "reference/" not in shown
