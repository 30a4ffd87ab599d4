"""Decides which top-level statements must run for the graded names to be what a plain run makes them.

Only where the text shows that the rest cannot matter is it left out. In any doubt, everything runs. The text
does not show everything, such as a name inside a query's string, so a selection can only confirm a pass.
"""

import sys
from collections.abc import Collection

from grader.submission.statements import Statement

REACHES_ANY_NAME = {
    *(
        "exec",
        "eval",
        "globals",
        "locals",
        "vars",
        "setattr",
        "delattr",
        "__setattr__",
        "builtins",
        "__builtins__",
    ),
    *(
        "__dict__",
        "__globals__",
        "__code__",
        "__defaults__",
        "__main__",
        "__import__",
        "modules",
        "importlib",
    ),
}
_CHANGES_A_SETTING = {
    *(
        "seterr",
        "set_option",
        "set_config",
        "set_printoptions",
        "setrecursionlimit",
        "set_int_max_str_digits",
    ),
    *("getcontext", "setcontext", "setlocale", "simplefilter", "filterwarnings", "chdir", "environ"),
}
_READS_A_FILE = ("open", "read", "load", "genfromtxt", "fromfile", "exists", "listdir", "glob", "connect")
_WRITES_A_FILE = ("open", "write", "to_", "save", "dump", "tofile", "mkdir", "makedirs", "shutil", "connect")


def package_of(module: str) -> str:
    return module.partition(".")[0]


def reached_by(names: Collection[str], statements: list[Statement]) -> tuple[set[str], list[Statement]]:
    """The global names that some names lead to, and the statements that bind or assign into any of them."""
    setters: dict[str, list[int]] = {}
    for index, statement in enumerate(statements):
        for name in statement.binds | statement.alters:
            setters.setdefault(name, []).append(index)
    reached, waiting, found = set(names), list(names), set[int]()
    while waiting:
        for index in setters.get(waiting.pop(), ()):
            if index not in found:
                found.add(index)
                waiting += statements[index].reads - reached
                reached |= statements[index].reads
    return reached, [statements[index] for index in sorted(found)]


def select(
    statements: list[Statement], graded: Collection[str], own_modules: set[str], libraries: set[str]
) -> list[Statement]:
    reached, needed = reached_by(graded, statements)
    packages = {package_of(module) for statement in needed for module in statement.imports}
    used = {name for statement in statements for name in statement.reads}
    # An import can matter without its name being read: it adds a submodule, or registers something.
    kept = {id(statement) for statement in needed} | {
        id(statement)
        for statement in statements
        if statement.is_import
        for package in map(package_of, statement.imports)
        if package in packages
        or not (statement.binds & used or package in libraries or package in sys.stdlib_module_names)
    }
    selected = [statement for statement in statements if id(statement) in kept]
    rest = [statement for statement in statements if id(statement) not in kept]
    functions = {name for statement in needed if statement.is_definition for name in statement.binds}
    shared = {*packages, "numpy", "pandas", "sys"}
    library_names = {
        name
        for statement in statements
        if shared & set(map(package_of, statement.imports)) and statement.is_import
        for name in statement.binds
    }
    guarded = reached | library_names
    doubtful = (
        any(not statement.is_stateless or statement.looks_into & functions for statement in needed)
        or any(
            statement.has_star_import
            or statement.words & REACHES_ANY_NAME
            or statement.alters & guarded
            or own_modules & set(map(package_of, statement.imports))
            for statement in statements
        )
        or _leaves_state(rest, {word for statement in needed for word in statement.words})
    )
    return statements if doubtful else selected


def _leaves_state(rest: list[Statement], needed_words: set[str]) -> bool:
    """Whether the other statements may leave a setting, a seed or a file that the graded code meets."""
    words = {word for statement in rest if not _is_cosmetic(statement) for word in statement.words}
    return bool(
        words & _CHANGES_A_SETTING
        or {"sys", "path"} <= words
        or ("seed" in words and any("random" in word for word in needed_words))
        or (
            any(word.startswith(_READS_A_FILE) for word in needed_words)
            and any(word.startswith(_WRITES_A_FILE) for word in words)
        )
    )


def _is_cosmetic(statement: Statement) -> bool:
    """One call that silences warnings or changes how frames print."""
    texts = [text for _, text in statement.strings]
    return len(statement.words) <= 3 and any(
        text == "ignore" or text.startswith("display.") for text in texts
    )
