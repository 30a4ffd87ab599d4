"""Seeded properties, through real children."""

import numpy as np
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.engine.helpers import FULL, scores, script, task

# Each may change what `mean` computes, by a route that the loader must not miss.
PIECES = [
    "K = 1",
    "K = 2",
    "K -= 1",
    "K, J = 1, 2",
    "del K",
    "for K in (3, 1): pass",
    "if True:\n    K = 2",
    "[K := 2 for _ in 'a']",
    "globals()['K'] = 2",
    "exec('K = 2')",
    "from math import pi as K",
    "from numbers import *",
    "def bump():\n    global K\n    K = 2",
    "bump()",
    "T = [1]",
    "T.insert(0, 2)",
    "U = T",
    "U[0] = 3",
    "def factor():\n    return K",
    "def factor():\n    return T[0]",
    "def factor(k=K):\n    return k",
    "def factor(seen=[]):\n    return 1 + len(seen)",
    "factor.__defaults__[0].append(1)",
    "def factor():\n    return getattr(factor, 'value', 1)",
    "factor.value = 2",
    "alias = factor",
    "alias.value = 2",
    "class Box:\n    k = 1\ndef factor():\n    return Box.k",
    "Box.k = 2",
    "import math\ndef factor():\n    return getattr(math, 'k_for_test', 1)",
    "import math as m\nm.k_for_test = 2",
    "factor = lambda: 2",
    "try:\n    1 / 0\nexcept Exception:\n    def factor():\n        return 2",
    "if __name__ == '__main__':\n    K = 2",
    "print(sum(range(10)))",
    # These reach a global by a route that the text does not show.
    "J = 1\ndef factor():\n    return factor.__getattribute__('__glo' + 'bals__')['J']",
    "LEAST = 1\ndef factor():\n    import inspect\n    return inspect.currentframe().f_globals['LEAST']",
    "import functools\n@functools.singledispatch\ndef kind(x):\n    return 2\ndef factor():\n    return kind(0)",
    "kind.register(int, lambda x: 1)",
    "import math\nmath.__setattr__('k_for_test', 2)",
    "import math\ndef factor():\n    return math.k_for_test - 1",
    "def one():\n    return 1\ndef factor():\n    import sys\n    return sys._getframe().f_globals['one']()",
]


@settings(max_examples=250)
@given(st.lists(st.sampled_from(PIECES), max_size=5), st.lists(st.sampled_from(PIECES), max_size=3))
def test_the_grade_is_that_of_a_plain_run_wherever_one_succeeds(grade, before, after):
    import math

    start = ["K = 1", "T = [1]", "def factor():\n    return K"]
    code = script("\n".join(start + before), "\n".join(after), mean="return factor() * np.mean(x)")
    namespace = {"__name__": "__main__"}
    try:
        exec(code, namespace)
        is_right = namespace["mean"](np.array([1.0, 3.0])) == 2
    except Exception:
        assume(False)
    finally:
        vars(math).pop("k_for_test", None)
    assert scores(grade(code)) == FULL | {"mean": 2 * is_right}, code


MESSAGES = st.binary(max_size=40) | st.sampled_from(
    [
        b"\x92\xa8Progress\x01",
        b"\x92\xa6Loaded\x90",
        b"\x93\xa8CallBack\x00\xc4\x00",
        b"\x92\xa8Returned\xc4\x01\xc1",
    ]
)


@settings(max_examples=40)
@given(MESSAGES, st.booleans(), st.booleans())
def test_any_bytes_from_the_child_give_a_clean_verdict(grade, message, is_framed, at_top_level):
    sent = len(message).to_bytes(8) + message if is_framed else message
    forge = (
        "import gc, os, socket\n"
        f"[s.sendall({sent!r}) for s in gc.get_objects() if isinstance(s, socket.socket)], os._exit(0)"
    )
    result = grade(script(f"T = [0]\n{forge}", mean="return T") if at_top_level else script(mean=forge))
    assert result.status == "graded"
    assert task(result, "mean").score == 0
