"""Which edits are tried, and which lines they would blame."""

import ast

import pytest

from grader.search.candidates import candidates
from grader.search.scope import Scope
from grader.search.trees import line_of


def edits_of(code):
    """Each edit's sort of slip, the lines that it blames, and the code that it makes."""
    tree = ast.parse(code)
    scope = Scope(tree.body[0], [*tree.body[0].body], [], set(), [], None, [])
    for batch in candidates([scope], set(range(99))):
        for edit in batch:
            with edit.applied():
                text = ast.unparse(tree)
            yield edit.kind, {line_of(node) for node in edit.blames}, text


@pytest.mark.parametrize(
    ("wrong", "mended"),
    [
        ("return x[1:k + 1]", "x[:k + 1 - 1]"),
        ("return x[k:2]", "x[k:k + 2]"),
        ("return x.sum()", "x.sum() / len(x)"),
        ("return fit(x[keep], k)", "fit(x[keep], k[keep])"),
        ("return f(x[0], k - 1) + f(x[1], k)", "f(x[1], k - 1)"),
        ("return default_rng(0).choice(x)", "k.choice(x)"),
        ("s = zeros(k)\n    return s", "s[0] = x[0]"),
        ("return min(2 * min(x, k), 1)", "max(x, k)"),
        ("return x + 1", "x + 1 - k"),
        ("return (~x).sum()", "(1 - x).sum()"),
        ("return [each for each in x]", "in sorted(x)"),
        ("s = max(x)\n    return x[0] + k", "return s + k"),
        ("for s in x:\n        if s > k:\n            at = s", "k = s\n            at = s"),
        ("return x - 1 < k", "abs(x - 1) < k"),
        ("return 1 if k else x", "if k is not None"),
        ("return argmax(k)", "x[argmax(k)]"),
        ("return x[k // 2]", "sorted(x)[k // 2]"),
    ],
)
def test_common_slips_have_an_edit(wrong, mended):
    texts = [text for _, _, text in edits_of(f"def f(x, k):\n    {wrong}")]
    assert any(mended in text for text in texts)


def test_no_edit_passes_over_the_line_that_sets_a_variable():
    code = "def f(x):\n    s = ones(len(x))\n    s[1] = s[0]\n    return s"
    assert all(len(blamed) == 1 for kind, blamed, _ in edits_of(code) if kind == "name")


@pytest.mark.parametrize(("test", "line"), [("x == ()", 2), ("len(x) < 0", 2), ("not x", 2), ("x[0] > 1", 1)])
def test_a_missing_case_is_blamed_on_the_attempt_to_handle_it(test, line):
    code = f"def f(x):\n    if {test}:\n        return -1\n    return x[0]"
    assert {each for kind, blamed, _ in edits_of(code) if kind == "empty" for each in blamed} == {line}
