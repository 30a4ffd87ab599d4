"""What students start from, made from `solution.py`: the lesson, signatures, docstrings and given code.

Nothing else of the solution is copied, so a helper is secret unless it is labelled `given`.
"""

import ast
import re
from itertools import pairwise
from textwrap import fill, indent

from grader.course.folder import Course
from grader.course.notebook_stubs import code_of, notebook_text, written_out
from grader.course.topic import Task, Topic, docstring_of, find_decorator, parse_file
from grader.records import format_points

LINE_WIDTH = 100
RULES = (
    "Replace each `raise NotImplementedError` or `...` with your code, and keep the names. Return results "
    "unrounded, and leave the arguments unchanged. Numbers must agree to about 8 digits unless a task says otherwise."
)
_ALWAYS_IMPORTED = ("numpy", "pandas")
_STRING_OR_BREAK = re.compile(r"(\"{3}|'{3}).*?(\1|\Z)|(?P<break>\n\n\n(?=\S))", re.S)


def stub_script(course: Course, topic_id: str) -> str:
    """For a notebook topic, this is the code of its cells."""
    if course.topic(topic_id).is_notebook:
        return code_of(stub_notebook(course, topic_id))
    if course.handout:
        return course.handout.stubs[course.topic(topic_id).id]
    topic = course.topic(topic_id)
    source, tree = parse_file(course.reference / topic_id / "solution.py")
    lines = source.split("\n")
    blocks = [block for statement in tree.body if (block := _block(statement, topic, lines))]
    imports = _imports(tree, "\n".join(blocks))
    rules = fill(f"{RULES} To see how you are doing, run `grader check`.", LINE_WIDTH)
    header = _docstring("\n\n".join(filter(None, (topic.title, topic.lesson, rules))), "")
    return "\n\n\n".join([f"{header}\n\n{imports}".rstrip(), *blocks]) + "\n"


def stub_notebook(course: Course, topic_id: str) -> str:
    """A script topic becomes the lesson, a cell for each block of its stub, and a cell that checks them."""
    topic = course.topic(topic_id)
    if topic.is_notebook:
        if course.handout:
            return course.handout.stubs[topic_id]
        return written_out(course.master(topic_id), topic_id, solved=False)
    return script_as_notebook(topic, stub_code(course, topic_id))


def stub_code(course: Course, topic_id: str) -> str:
    """A script topic's stub without the lesson that opens it."""
    script = stub_script(course, topic_id)
    return "\n".join(script.split("\n")[ast.parse(script).body[0].end_lineno :]).strip() + "\n"


def script_as_notebook(topic: Topic, code: str) -> str:
    """The code may be a student's, so it is not parsed."""
    breaks = [found.start() for found in _STRING_OR_BREAK.finditer(code) if found["break"]]
    blocks = [code[start:end].strip("\n") for start, end in pairwise([0, *breaks, len(code)])]
    cells: list[dict[str, object]] = [
        {"cell_type": "markdown", "source": f"# {topic.title}\n\n{topic.lesson}\n\n{RULES}"}
    ]
    for block in [*blocks, f'from grader import check\n\ncheck("{topic.id}")']:
        cells.append({"cell_type": "code", "source": block, "execution_count": None, "outputs": []})
    return notebook_text([{"id": f"cell-{at}", "metadata": {}, **cell} for at, cell in enumerate(cells, 1)])


def solution_notebook(course: Course, topic_id: str) -> str:
    """A notebook topic's handout, with the solutions in place of the prompts."""
    course.require_reference()
    return written_out(course.master(topic_id), topic_id, solved=True)


def solution_script(course: Course, topic_id: str) -> str:
    """For a notebook topic, this is the code of its cells."""
    if course.topic(topic_id).is_notebook:
        return code_of(solution_notebook(course, topic_id))
    return parse_file(course.solution_path(topic_id))[0]


def stub_file(course: Course, topic_id: str) -> tuple[str, str]:
    """The name and text of the file in which a topic is meant to be done."""
    if course.topic(topic_id).is_notebook:
        return f"{topic_id}.ipynb", stub_notebook(course, topic_id)
    return f"{topic_id}.py", stub_script(course, topic_id)


def solution_file(course: Course, topic_id: str) -> tuple[str, bytes]:
    """The name and content of the reference, as a student would hand it in."""
    if course.topic(topic_id).is_notebook:
        return f"{topic_id}.ipynb", solution_notebook(course, topic_id).encode()
    return f"{topic_id}.py", course.solution_path(topic_id).read_bytes()


def _block(statement: ast.stmt, topic: Topic, lines: list[str]) -> str | None:
    if decorator := find_decorator(statement, "given"):
        return _given(statement, decorator, lines)
    task = next((task for task in topic.tasks if task.line == statement.lineno), None)
    if task is None:
        return None
    points = f"# {_worth(task)}\n"
    if isinstance(statement, ast.AnnAssign):
        match statement.annotation:
            case ast.Subscript(slice=ast.Tuple(elts=[kind, *_])):
                return f"{points}{task.name}: {ast.unparse(kind)} = ...\n{_docstring(_rules(task), '')}"
    assert isinstance(statement, ast.FunctionDef | ast.ClassDef)
    return points + _hollow(statement, _rules(task), lines)


def _worth(task: Task) -> str:
    total = task.points + task.marked_points
    points = f"{format_points(total)} point{'' if total == 1 else 's'}"
    if task.marked_points:
        return f"{points}, {format_points(task.marked_points)} of them marked by a person"
    return f"{points}, marked by a person" if task.kind == "written" else points


def _rules(task: Task) -> str:
    rules = []
    if task.forbid:
        rules.append(f"Work it out yourself: do not call {', '.join(task.forbid)}.")
    margins = [f"{task.atol:g}"] if task.atol else []
    margins += [f"{100 * task.rtol:g}% of the right value"] if task.rtol else []
    if margins:
        rules.append(f"Each number may be off by {' plus '.join(margins)}.")
    elif task.rtol is not None:
        rules.append("Numbers must agree exactly." if task.atol == 0 else "Each number may be off by 1e-09.")
    return "\n\n".join([task.doc, *(fill(rule, LINE_WIDTH - 4) for rule in rules)])


def _hollow(definition: ast.FunctionDef | ast.ClassDef, doc: str | None, lines: list[str]) -> str:
    """A definition's header and docstring. A class keeps its fields and its public methods."""
    margin = " " * (definition.col_offset + 4)
    decorators = [
        f"{margin[4:]}@{ast.unparse(decorator)}"
        for decorator in definition.decorator_list
        if decorator is not find_decorator(definition, "task")
    ]
    parts = [*decorators, _header(definition, lines), *([_docstring(doc, margin)] if doc else [])]
    if isinstance(definition, ast.FunctionDef):
        return "\n".join([*parts, f"{margin}raise NotImplementedError"])
    for member in definition.body:
        if decorator := find_decorator(member, "given"):
            parts += ["", _given(member, decorator, lines)]
        elif isinstance(member, ast.FunctionDef) and not re.fullmatch(r"_[^_]\w*", member.name):
            parts += ["", _hollow(member, ast.get_docstring(member), lines)]
        elif isinstance(member, ast.AnnAssign) and member.value is None:
            parts.append(margin + ast.unparse(member))
    return "\n".join(parts)


def _header(definition: ast.FunctionDef | ast.ClassDef, lines: list[str]) -> str:
    """As the author laid it out, where the body starts on a line of its own with a docstring."""
    first = definition.body[0]
    header = lines[definition.lineno - 1 : first.lineno - 1]
    if docstring_of(first) and header and header[-1].endswith(":") and "#" not in "".join(header):
        return "\n".join(header)
    bare = type(definition)(**{**vars(definition), "decorator_list": [], "body": [ast.Pass()]})
    return " " * definition.col_offset + ast.unparse(bare).rpartition("\n")[0]


def _given(statement: ast.stmt, decorator: ast.expr, lines: list[str]) -> str:
    if isinstance(statement, ast.Assign | ast.AnnAssign) and isinstance(decorator, ast.Call):
        source = "\n".join(lines)
        whole, wrapped, value = (
            ast.get_source_segment(source, node) or "" for node in (statement, decorator, decorator.args[0])
        )
        return whole.replace(wrapped, value)
    first = min(decorator.lineno for decorator in getattr(statement, "decorator_list", [statement]))
    numbers = range(first, (statement.end_lineno or first) + 1)
    return "\n".join(lines[number - 1] for number in numbers if number != decorator.lineno)


def _imports(tree: ast.Module, shown: str) -> str:
    """Only what the stub itself mentions: the solution's other imports would give its method away."""
    words = set(re.findall(r"\w+", shown))
    groups: list[list[str]] = [[]]
    previous_end = 0
    for statement in tree.body:
        if not isinstance(statement, ast.Import | ast.ImportFrom):
            continue
        if statement.lineno > previous_end + 1:
            groups.append([])
        previous_end = statement.end_lineno or statement.lineno
        if (getattr(statement, "module", None) or statement.names[0].name).partition(".")[0] == "grader":
            continue
        names = [
            alias
            for alias in statement.names
            if alias.name in _ALWAYS_IMPORTED or (alias.asname or alias.name).partition(".")[0] in words
        ]
        if names:
            groups[-1].append(ast.unparse(type(statement)(**{**vars(statement), "names": names})))
    return "\n\n".join("\n".join(group) for group in groups if group)


def _docstring(text: str, margin: str) -> str:
    prefix = "r" if "\\" in text else ""
    closing = f"\n{margin}" if "\n" in text or text.endswith(('"', "\\")) else ""
    body = indent(text.replace('"""', "'''"), margin).lstrip()
    return f'{margin}{prefix}"""{body}{closing}"""'
