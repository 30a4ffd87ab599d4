"""A student's function, or the top-level code of an answer, beside its counterpart in the reference."""

import ast
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from grader.search.trees import Function, Slot, called_name, children, parameters, set_names, walk


class Site(NamedTuple):
    slot: Slot
    node: Any
    statement: ast.stmt  # The innermost one that holds it, which may be the node itself.


@dataclass(eq=False)
class Scope:
    owner: Function | ast.Module
    editable: list[ast.stmt]  # Of the owner's body.
    outer_data: list[str]  # The student's global variables.
    own_code: set[str]  # The student's functions and classes.
    model: list[ast.stmt]  # The reference's code for the same job. It may be empty.
    model_function: Function | None  # The one whose body that is, if it takes the same arguments.
    model_context: list[ast.stmt]  # The reference's top-level statements that the model needs.

    def __post_init__(self) -> None:
        self._words: dict[ast.AST, tuple[str, ...]] = {}

    @cached_property
    def parameters(self) -> list[str]:
        return parameters(self.owner)

    @cached_property
    def computed(self) -> list[str]:
        return set_names(*self.editable)

    @cached_property
    def names(self) -> list[str]:
        """The variables that an edit may use."""
        inner = [node.arg for node in walk(*self.editable) if isinstance(node, ast.arg)]
        return list(dict.fromkeys([*self.parameters, *self.computed, *inner, *self.outer_data]))

    @cached_property
    def model_nodes(self) -> list[ast.AST]:
        raised = {part for node in walk(*self.model) if isinstance(node, ast.Raise) for part in walk(node)}
        return [node for node in walk(*self.model) if node not in raised]

    @cached_property
    def sites(self) -> list[Site]:
        def below(slot: Slot, node: ast.AST, statement: ast.stmt) -> Iterator[Site]:
            statement = node if isinstance(node, ast.stmt) else statement
            yield Site(slot, node, statement)
            if not isinstance(node, ast.Raise):
                for inner, child in children(node):
                    if inner.field != "decorator_list":
                        yield from below(inner, child, statement)

        return [
            site
            for slot, node in children(self.owner)
            if node in self.editable or isinstance(node, ast.arguments)
            for site in below(slot, node, self.editable[0])
        ]

    @cached_property
    def values(self) -> list[Site]:
        """The expressions that stand for a value: no target, function's name or module."""
        return [site for site in self.sites if is_value(site.slot, site.node, self.names)]

    def words(self, node: Any) -> tuple[str, ...]:
        """What a piece of code is made of, apart from its variables, in no order."""
        if isinstance(node, list):
            return tuple(word for item in node for word in self.words(item))
        if node not in self._words:
            below = (word for _, child in children(node) for word in self.words(child))
            self._words[node] = (*_own_words(node), *below)
        return self._words[node]

    @cached_property
    def _lacking(self) -> Counter[str]:
        """How many more of each word the model has. It is below zero where the student has more."""
        counts = Counter(self.words(self.model))
        counts.subtract(self.words(self.editable))
        return counts

    def gain(self, old: Any, new: Any) -> int:
        """How much closer to the model a change brings the code."""
        change: dict[str, int] = {}
        for word in self.words(new):
            change[word] = change.get(word, 0) + 1
        for word in self.words(old):
            change[word] = change.get(word, 0) - 1
        lacking = self._lacking
        return sum(abs(lacking[word]) - abs(lacking[word] - more) for word, more in change.items() if more)


def is_value(slot: Slot, node: ast.AST, variables: list[str]) -> bool:
    if not isinstance(node, ast.expr) or not isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
        return False
    if slot.field == "func" or isinstance(node, ast.Starred | ast.FormattedValue):
        return False
    is_owner = isinstance(slot.parent, ast.Attribute) and isinstance(node, ast.Name | ast.Attribute)
    root = node
    while isinstance(root, ast.Attribute):
        root = root.value
    return not (is_owner and isinstance(root, ast.Name) and root.id not in variables)


def words_in(code: Any) -> list[str]:
    """As `Scope.words`, for a node or a list of them."""
    return [word for node in walk(*code if isinstance(code, list) else [code]) for word in _own_words(node)]


def _own_words(node: ast.AST) -> tuple[str, ...]:
    match node:
        case ast.Constant(value):
            return (repr(float(value) if type(value) is int and abs(value) < 1e15 else value),)
        case ast.Attribute(attr=word) | ast.keyword(arg=str(word)):
            return (word,)
        case ast.Call(ast.Name()):
            return (called_name(node),)
        case ast.operator() | ast.cmpop() | ast.boolop() | ast.unaryop() | ast.Subscript() | ast.IfExp():
            return (type(node).__name__,)
    return ()
