"""What becomes of a variable that an edit changes. The edit may only make up for a slip in the lines that use it."""

import ast
from dataclasses import dataclass
from functools import cached_property

from grader.search.scope import words_in
from grader.search.trees import Edit, Function, Slot, line_of, name, read_names, walk

_CONVERSIONS = {"array", "asarray", "bool", "float", "int", "item", "list", "tolist", "tuple"}


@dataclass
class LaterUse:
    function: Function
    assignment: ast.stmt
    variable: str
    readers: list[ast.stmt]  # The statements after it that read the variable.

    @cached_property
    def lines(self) -> set[int]:
        return set(map(line_of, walk(*self.readers)))

    def without_the_rest(self) -> Edit | None:
        """An edit that returns the variable at once. None where the code does little more than that anyway."""
        body = self.function.body
        if _CONVERSIONS.issuperset(words_in(self.readers)):
            return None
        shorter = [*body[: body.index(self.assignment) + 1], ast.Return(name(self.variable))]
        return Edit("", 0, [self.assignment], [(Slot(self.function, "body"), shorter)])


def later_use(tree: ast.Module, edit: Edit) -> LaterUse | None:
    """For an edit within one assignment in a function's own body."""
    for function in (node for node in walk(tree) if isinstance(node, Function)):
        for at, node in enumerate(function.body):
            match node:
                case ast.Assign([ast.Name(variable)], value) if set(edit.blames) <= set(walk(value)):
                    readers = [each for each in function.body[at + 1 :] if variable in read_names(each)]
                    return LaterUse(function, node, variable, readers)
    return None
