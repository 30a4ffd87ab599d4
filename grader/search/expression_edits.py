"""Small changes to an expression that mend students' code, whatever the task."""

import ast
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import Any

from grader.search.scope import Scope, Site
from grader.search.trees import called_name, changed, expression, name, read_names, renamed, walk

# The sort of slip, the edit's rank, and what takes the expression's place.
Change = tuple[str, int, ast.expr]

_ORDERS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)
_OTHER_COMPARISONS: dict[type, tuple[type, ...]] = {
    **dict.fromkeys(_ORDERS, _ORDERS),
    ast.Eq: (*_ORDERS, ast.In),
    ast.In: (ast.NotIn, ast.Eq),
    ast.NotIn: (ast.In, ast.NotEq),
    ast.Is: (ast.Eq, ast.IsNot),
    ast.IsNot: (ast.NotEq, ast.Is),
}
OTHER_OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Add: (ast.Sub, ast.Mult),
    ast.Sub: (ast.Add, ast.Div),
    ast.Mult: (ast.Div, ast.Add, ast.MatMult, ast.Pow),
    ast.Div: (ast.Mult, ast.FloorDiv, ast.Sub),
    ast.FloorDiv: (ast.Div, ast.Mod),
    ast.Mod: (ast.FloorDiv, ast.Div),
    ast.Pow: (ast.Mult,),
    ast.MatMult: (ast.Mult,),
    ast.BitXor: (ast.Pow,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
}
_ALIKE = [
    group.split()
    for group in (
        "sum mean median size count nunique",
        "sum cumsum prod cumprod",
        "std var",
        "min max",
        "min minimum argmin",
        "max maximum argmax",
        "argmin argmax",
        "idxmin idxmax",
        "idxmax argmax max",
        "idxmin argmin min",
        "minimum maximum",
        "sort argsort",
        "floor ceil round",
        "int round float",
        "log log2 log10 log1p exp",
        "sqrt square abs",
        "sin cos",
        "any all",
        "zeros ones",
        "zeros_like ones_like",
        "hstack vstack column_stack",
        "cdf sf pdf pmf",
        "ppf isf cdf",
        "quantile percentile",
        "cov corrcoef",
        "dot outer",
        "loc iloc",
        "head tail",
        "nlargest nsmallest",
        "ffill bfill",
        "isna notna",
        "sort_values sort_index",
        "keys values items",
        "index values columns",
        "append extend",
        "lower upper",
        "predict predict_proba",
        "transform fit_transform",
        "list tuple set sorted",
        "len sum",
        "triu tril",
    )
]
_REDUCES = {"sum", "mean", "median", "std", "var", "min", "max", "argmin", "argmax", "any", "all", "norm"}
_KEYWORDS: list[tuple[set[str], str, tuple[Any, ...]]] = [
    ({*_REDUCES, "cumsum", "sort", "argsort", "concatenate", "concat", "diff", "drop"}, "axis", (0, 1)),
    (_REDUCES, "keepdims", (True,)),
    ({"std", "var", "cov"}, "ddof", (0, 1)),
    ({"sorted", "sort"}, "reverse", (True,)),
    ({"sort_values", "rank"}, "ascending", (False,)),
    ({"choice", "sample"}, "replace", (False, True)),
    ({"cov", "corrcoef"}, "rowvar", (False,)),
    ({"array", "asarray", "zeros_like", "full", "full_like", "empty_like"}, "dtype", ("float",)),
    ({"value_counts"}, "normalize", (True,)),
    ({"searchsorted"}, "side", ("right",)),
    ({"merge"}, "how", ("left", "outer")),
    ({"enumerate"}, "start", (1,)),
]
# What is often left out around a whole result.
_FINISHES = [
    ("sign", "-it"),
    ("step", "1 - it"),
    ("step", "abs(it)"),
    ("step", "it ** 0.5"),
    ("step", "it ** 2"),
    ("step", "it * 2"),
    ("step", "it / 2"),
    ("step", "it.T"),
    ("step", "it[::-1]"),
    ("step", "np.sum(it)"),
    ("step", "np.mean(it)"),
    ("step", "sorted(it)"),
]


def changes_to(site: Site, scope: Scope) -> Iterator[Change]:
    node = site.node
    match node:
        case ast.Compare():
            yield from _comparisons(node)
        case ast.BinOp():
            yield from _arithmetic(node)
        case ast.BoolOp(op, values):
            yield "logic", 1, changed(node, op=ast.Or() if isinstance(op, ast.And) else ast.And())
            for at in range(len(values)):
                rest = _without(values, at)
                yield "condition", 2, changed(node, values=rest) if rest[1:] else rest[0]
            yield "order", 2, changed(node, values=[values[-1], *values[:-1]])
        case ast.UnaryOp(op, operand):
            yield "logic" if isinstance(op, ast.Not | ast.Invert) else "sign", 1, operand
            if isinstance(op, ast.Invert):  # Of integers, it flips every bit.
                yield "logic", 1, filled("1 - it", operand)
            if isinstance(op, ast.Not):
                yield "condition", 2, filled("it is None", operand)
        case ast.IfExp(_, body, orelse):
            yield "order", 1, changed(node, body=orelse, orelse=body)
        case ast.Constant():
            yield from _constants(node, scope)
        case ast.Name(word):
            yield from (("name", 1, name(other)) for other in scope.names if other != word)
        case ast.Call():
            yield from _calls(node, scope)
            yield from _like_its_fellows(node, scope)
        case ast.Attribute(owner, word):
            yield from (("function", 1, changed(node, attr=other)) for other in _alike(word, scope))
            yield "extra", 1 if word == "T" else 2, owner
            yield "call", 1, ast.Call(node, [], [])
        case ast.Subscript():
            yield from _subscripts(node, scope)
        case ast.Slice():
            yield from _slices(node)
        case ast.Tuple(items) | ast.List(items):
            yield from (("order", 1, changed(node, elts=each)) for each in _swaps(items))
        case ast.ListComp(_, [loop]) | ast.GeneratorExp(_, [loop]) if loop.ifs:
            yield "condition", 2, changed(node, generators=[changed(loop, ifs=[])])
    if not isinstance(node, ast.Slice | ast.Tuple):
        yield from _additions(site, scope)


def _comparisons(node: ast.Compare) -> Iterator[Change]:
    for at, op in enumerate(node.ops):
        for other in _OTHER_COMPARISONS[type(op)]:
            if other is not type(op):
                yield "comparison", 1, changed(node, ops=_with(node.ops, at, other()))
    left, right = node.left, node.comparators[0]
    if len(node.ops) == 2:
        yield "condition", 2, ast.Compare(left, node.ops[:1], [right])
        yield "condition", 2, ast.Compare(right, node.ops[1:], node.comparators[1:])
    elif is_empty(right):  # A list is never equal to a tuple.
        yield "empty_test", 1, ast.Compare(filled("len(it)", left), node.ops, [ast.Constant(0)])


def is_empty(node: ast.expr) -> bool:
    match node:
        case ast.List([]) | ast.Tuple([]) | ast.Constant(None | False | ""):
            return True
    return False


def _arithmetic(node: ast.BinOp) -> Iterator[Change]:
    left, op, right = node.left, node.op, node.right
    yield from (("operator", 1, changed(node, op=other())) for other in OTHER_OPERATORS.get(type(op), ()))
    if not isinstance(op, ast.Mult):
        yield "order", 1, ast.BinOp(right, op, left)
    is_by_one = isinstance(op, ast.Add | ast.Sub) and isinstance(right, ast.Constant) and right.value == 1
    yield "off_by_one" if is_by_one else "extra", 1 if isinstance(right, ast.Constant) else 2, left
    yield "extra", 1 if isinstance(left, ast.Constant) else 2, right
    if isinstance(left, ast.BinOp):
        yield "brackets", 1, ast.BinOp(left.left, left.op, ast.BinOp(left.right, op, right))
    if isinstance(right, ast.BinOp):
        yield "brackets", 1, ast.BinOp(ast.BinOp(left, op, right.left), right.op, right.right)
    if isinstance(left, ast.Call) and left.args:  # As in sum(x) ** 2 for sum(x ** 2).
        yield "brackets", 1, changed(left, args=_with(left.args, 0, ast.BinOp(left.args[0], op, right)))
    if isinstance(left, ast.Call) and isinstance(method := left.func, ast.Attribute):
        yield "brackets", 1, changed(left, func=changed(method, value=ast.BinOp(method.value, op, right)))
    if isinstance(op, ast.Add):
        yield "operator", 2, filled("np.concatenate(it)", ast.List([left, right], ast.Load()))


def _constants(node: ast.Constant, scope: Scope) -> Iterator[Change]:
    value = node.value
    known = [
        each.value for each in (*scope.model_nodes, *walk(*scope.editable)) if type(each) is ast.Constant
    ]
    others: list[Any]
    if isinstance(value, bool):
        kind, others = "truth", [not value]
    elif isinstance(value, int | float):
        kind, others = "number", [value + 1, value - 1, -value, 0, 1]
        others += [each for each in known if type(each) in (int, float)]
    elif isinstance(value, str):
        kind, others = "text", [each for each in known if isinstance(each, str)]
    else:
        kind, others = "value", [0, False, True]
    yield from ((kind, 1, ast.Constant(other)) for other in dict.fromkeys(others) if other != value)
    # It may be the start of a search for the best.
    if kind == "number" and isinstance(value, int | float) and (value in (0, -1) or abs(value) > 100):
        yield from (("start", 1, expression(text)) for text in ("float('-inf')", "float('inf')"))
    if type(value) is int:
        yield "type", 2, ast.Constant(float(value))
    if not isinstance(value, str | bool):  # A count would pass for a truth value, and hide the slip.
        yield from (("value", 2, name(each)) for each in scope.names)
        yield from (("value", 2, filled("len(it)", name(each))) for each in scope.parameters)


def _calls(node: ast.Call, scope: Scope) -> Iterator[Change]:
    func, args, word = node.func, node.args, called_name(node)
    field = "attr" if isinstance(func, ast.Attribute) else "id"
    if word:
        others = _alike(word, scope) + sorted(scope.own_code - {word}) * (word in scope.own_code)
        yield from (("function", 1, changed(node, func=changed(func, **{field: each}))) for each in others)
    yield from (("order", 1, changed(node, args=each)) for each in _swaps(args))
    yield from (
        ("argument", 2, changed(node, args=_without(args, at))) for at in range(len(args)) if args[1:]
    )
    yield from (("extra", 2, each) for each in args[:2])
    if isinstance(func, ast.Attribute):
        yield "extra", 2, func.value
        if args:
            yield "order", 2, changed(node, func=changed(func, value=args[0]), args=[func.value, *args[1:]])
    if args and isinstance(inner := args[0], ast.BinOp):
        yield "brackets", 1, changed(inner, left=changed(node, args=_with(args, 0, inner.left)))
    if args and isinstance(inner, ast.Call) and inner.args:  # As in abs(mean(x)) for mean(abs(x)).
        within = changed(node, args=_with(args, 0, inner.args[0]))
        yield "order", 1, changed(inner, args=_with(inner.args, 0, within))
    if args and isinstance(inner, ast.Call) and isinstance(method := inner.func, ast.Attribute):
        within = changed(node, args=_with(args, 0, method.value))
        yield "order", 1, changed(inner, func=changed(method, value=within))
    if isinstance(func, ast.Attribute) and _is_another_generator(func.value):
        for each in scope.parameters:
            yield "generator", 1, changed(node, func=changed(func, value=name(each)))
    if word == "zip":
        yield "loop", 2, changed(node, func=expression("__import__('itertools').product"))
    if word == "range" and len(args) == 1:
        yield "off_by_one", 2, changed(node, args=[ast.Constant(1), *args])
        yield "off_by_one", 2, changed(node, args=[ast.Constant(1), filled("it + 1", args[0])])
    for at, keyword in enumerate(node.keywords):
        yield _keyword_kind(keyword.arg), 1, changed(node, keywords=_without(node.keywords, at))
    for functions, key, values in _KEYWORDS:
        for value in values if word in functions else ():
            yield _keyword_kind(key), 1, with_keyword(node, key, ast.Constant(value))


def _is_another_generator(node: ast.expr) -> bool:
    if isinstance(node, ast.Call):
        return called_name(node) in ("default_rng", "RandomState")
    return ast.unparse(node) in ("np.random", "random")


def _like_its_fellows(node: ast.Call, scope: Scope) -> Iterator[Change]:
    """What is done to one argument, or in one of two calls, is often forgotten in the other."""
    calls = (site.node for site in scope.values if isinstance(site.node, ast.Call))
    # An argument of a call around this one would put the call inside itself.
    twins = [each for each in calls if called_name(each) == called_name(node) and node not in walk(each)]
    for at, argument in enumerate(node.args):
        if isinstance(argument, ast.Name):
            fellows: list[ast.expr] = [
                changed(each, value=argument) for each in node.args if isinstance(each, ast.Subscript)
            ]
            others = (each for twin in twins for each in twin.args[at : at + 1])
            fellows += [each for each in others if argument.id in read_names(each)]
            yield from (("argument", 1, changed(node, args=_with(node.args, at, each))) for each in fellows)


def with_keyword(call: ast.Call, key: str, value: ast.expr) -> ast.expr:
    others = [each for each in call.keywords if each.arg != key]
    return ast.Call(call.func, call.args, [*others, ast.keyword(key, value)])


def _keyword_kind(key: str | None) -> str:
    return "axis" if key in ("axis", "keepdims", "rowvar") else "argument"


def _alike(word: str, scope: Scope) -> list[str]:
    """Those that are confused with it, and those that the model has and the student lacks."""
    own = set(scope.words(scope.editable))
    used = [
        each.attr if isinstance(each, ast.Attribute) else called_name(each)
        for each in scope.model_nodes
        if isinstance(each, ast.Attribute | ast.Call)
    ]
    alike = [other for group in _ALIKE if word in group for other in group]
    alike += [other for other in used if other not in own and word not in used]
    return [other for other in dict.fromkeys(alike) if other and other != word]


def _subscripts(node: ast.Subscript, scope: Scope) -> Iterator[Change]:
    yield "index", 2, node.value
    yield "index", 2, node.slice
    yield from (("name", 2, name(each)) for each in scope.computed)
    if isinstance(node.value, ast.Attribute) and node.value.attr == "shape":
        return
    if isinstance(node.slice, ast.Constant) and node.slice.value == 0:
        yield "index", 1, changed(node, slice=ast.Constant(-1))
    if not isinstance(node.slice, ast.Tuple | ast.Constant):
        yield "axis", 2, changed(node, slice=ast.Tuple([ast.Slice(), node.slice], ast.Load()))


def _slices(node: ast.Slice) -> Iterator[Change]:
    yield "index", 1, changed(node, lower=node.upper, upper=node.lower)
    if (end := node.lower or node.upper) and not (node.lower and node.upper):  # As in x[1:] for x[:-1].
        other = end.operand if isinstance(end, ast.UnaryOp) else ast.UnaryOp(ast.USub(), end)
        yield "index", 1, changed(node, lower=node.upper and other, upper=node.lower and other)
    if node.lower and node.upper:  # The right length, from the wrong start.
        yield "index", 1, changed(node, lower=None, upper=ast.BinOp(node.upper, ast.Sub(), node.lower))
        yield "index", 1, changed(node, upper=ast.BinOp(node.lower, ast.Add(), node.upper))
    for field, default in (("lower", 1), ("upper", -1), ("step", -1)):
        yield "index", 1, changed(node, **{field: None if getattr(node, field) else ast.Constant(default)})


def _additions(site: Site, scope: Scope) -> Iterator[Change]:
    node, (parent, field, _) = site.node, site.slot
    is_whole = parent is site.statement and field == "value"
    if field in ("test", "ifs") or isinstance(parent, ast.BoolOp) or isinstance(node, ast.Compare):
        yield "logic", 2, ast.UnaryOp(ast.Not(), node)
        if isinstance(node, ast.Name | ast.Subscript | ast.Call):  # 0 counts as false too.
            yield "condition", 2, filled("it is not None", node)
    elif not isinstance(node, ast.Constant | ast.List | ast.Dict | ast.ListComp | ast.GeneratorExp):
        if not isinstance(parent, ast.Attribute) and not (
            isinstance(parent, ast.Subscript) and field == "value"
        ):
            yield from (("off_by_one", 2, filled(text, node)) for text in ("it + 1", "it - 1"))
        if is_whole:
            yield from ((kind, 3, filled(text, node)) for kind, text in _FINISHES)
            for each in scope.parameters[:1]:  # A total for a mean.
                yield "step", 3, ast.BinOp(node, ast.Div(), filled("len(it)", name(each)))
        if is_whole and isinstance(node, ast.BinOp):  # A term that is left out.
            for each, op in product(scope.parameters, (ast.Add, ast.Sub, ast.Mult, ast.Div)):
                yield "step", 4, ast.BinOp(node, op(), name(each))
        if is_whole and not isinstance(node, ast.BinOp):
            yield "copy", 1, filled("it.copy()", node)
            yield "type", 2, filled("np.array(it, dtype=float)", node)
            yield "type", 2, filled("list(it)", node)
    if isinstance(node, ast.Name) and isinstance(parent, ast.Compare | ast.Call):
        yield from (("index", 2, filled(text, node)) for text in ("it[0]", "it[1]"))
    if isinstance(node, ast.Name) and node.id in scope.computed and not isinstance(parent, ast.Attribute):
        for each in scope.parameters:  # An item for its position, or the other way round.
            yield "index", 3, ast.Subscript(name(each), node, ast.Load())
    if isinstance(node, ast.Call) and called_name(node) in ("argmax", "argmin"):
        yield from (("index", 2, ast.Subscript(name(each), node, ast.Load())) for each in scope.names)
    if isinstance(parent, ast.Compare) and isinstance(node, ast.BinOp | ast.Name):
        yield "step", 2, filled("abs(it)", node)
    if isinstance(parent, ast.Subscript) and field == "value" and getattr(node, "id", "") in scope.parameters:
        yield "step", 3, filled("sorted(it)", node)
    if field == "iter":
        yield "loop", 2, filled("range(len(it))", node)
        yield "loop", 2, filled("enumerate(it)", node)
        yield "loop", 2, filled("range(it)", node)
        yield "copy", 2, filled("list(it)", node)
        yield "order", 1, filled("sorted(it)", node)
        yield "order", 2, filled("list(it)[::-1]", node)
    if is_whole and isinstance(parent, ast.AugAssign):
        yield "type", 2, filled("(it,)", node)
    if is_whole and isinstance(parent, ast.Return) and is_empty(node):
        yield "value", 1, ast.Constant(0)


def filled(text: str, node: ast.expr) -> ast.expr:
    """The expression `text`, with the node in place of `it`."""
    new: ast.expr = renamed(_template(text), {"it": node})
    return new


_template = cache(expression)


def _swaps(items: list[ast.expr]) -> Iterator[list[ast.expr]]:
    for one in range(len(items) if len(items) <= 4 else 0):
        for other in range(one):
            yield _with(_with(items, one, items[other]), other, items[one])


def _with(items: list[Any], at: int, item: Any) -> list[Any]:
    return [*items[:at], item, *items[at + 1 :]]


def _without(items: list[Any], at: int) -> list[Any]:
    return items[:at] + items[at + 1 :]
