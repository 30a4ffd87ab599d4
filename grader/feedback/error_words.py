"""What Python's and the libraries' commonest errors mean, in words for a beginner."""

import re

from grader.sandbox.protocol.messages import Raised

# Each is matched against "Kind: text". The first that fits is used, and may quote its groups.
_MEANINGS = [
    (
        r"for \^=?: |'bitwise_xor'|perform 'r?xor'",
        "In Python `^` is not a power. Write `**`, as in `x ** 2`.",
    ),
    (
        r"truth value of an? (?:empty )?(array|Series|DataFrame|Index)",
        "`if`, `and`, `or`, `not`, `max` and `a < x < b` need one True or False, and here they get a whole {0}. "
        "To work on each element use `&`, `|` and `~` with brackets round each comparison, `np.where` or "
        "`np.maximum`. To ask about the whole, use `.any()` or `.all()`.",
    ),
    (
        r"'bitwise_(?:and|or)'|perform 'r?(?:and|or)_'|for [&|]: '(?:float|str)|for [&|]: '\w+' and '(?:float|str)",
        "`&` and `|` are worked out before `<` and `==`. Put brackets round each comparison: `(a > 0) & (b < 1)`.",
    ),
    (
        r"only (?:length-1|size-1|0-dimensional) arrays can be converted|cannot convert the series to"
        r"|must be real number, not (?:list|Series)",
        "`float`, `int` and the functions of `math` take one number, and here one gets several. "
        "numpy's functions, such as `np.sqrt`, take an array.",
    ),
    (
        r"could not be broadcast together with shapes (\(.*?\)) (\(.*?\))",
        "Arrays of shapes {0} and {1} cannot be combined element by element: their last axes are lined up, "
        "and must be equal or 1. Print the shapes, from the arguments on, to find the first that is not as meant.",
    ),
    (
        r"matmul: Input operand|shapes .* not aligned",
        "In `A @ B`, A needs as many columns as B has rows. "
        "Print the shapes, from the arguments on, to find the first that is not as meant.",
    ),
    (
        r"AxisError: axis (-?\d+) is out of bounds for array of dimension (\d+)",
        "There is no axis {0} in an array with {1} of them. Axes count from 0, and a sum or a mean removes one.",
    ),
    (r"too many indices for array", "There are more indices than the array has axes. Print its `.shape`."),
    (
        r"invalid index to scalar variable|'(?:int|float|numpy.\w+\d\d)' object is not subscriptable",
        "`[...]` is used on a single number. A sum or a mean without `axis` gives one number for the whole array.",
    ),
    (
        r"'NoneType'|not NoneType",
        "A value here is None. That is what a function gives if it ends without `return`, and what `.sort()`, "
        "`.append()` and `inplace=True` give, since they change their object instead.",
    ),
    (
        r"IndexError: (?:\w+ index out of range|index -?\d+ is out of bounds|single positional indexer)",
        "A position is past the end. Positions run from 0 to `len(x) - 1`, and something empty has none.",
    ),
    (
        r"'(?:numpy.)?float\d*' object cannot be interpreted as an integer|indices must be integers.*float"
        r"|slice indices must be integers|arrays used as indices must be of integer",
        "A count or a position must be a whole number. `/` always gives a float, where `//` gives a whole number.",
    ),
    (
        r"(?:list|tuple) indices must be integers or slices, not (tuple|str|list)",
        "A list or tuple is indexed by one position, and here it gets a {0}. `for item in x` gives the items "
        "themselves, not their positions.",
    ),
    (
        r"'(?:builtin_function_or_method|method|function)' object|'(?:builtin_function_or_method|method|function)'",
        "A function is used here without being called. Put `()` after its name.",
    ),
    (
        r"'([\w.]+)' object is not callable",
        "Round brackets follow a value of type `{0}`, so Python tries to call it. Is a `*` missing, should they "
        "be `[]` or left out, or has a variable taken a function's name?",
    ),
    (
        r"'(?:int|float|numpy.\w+\d\d)' object is not iterable|object of type '(?:int|float|numpy.\w+\d\d)' has no len",
        "A single number is used where several values are needed. To count up to it, use `range(n)`.",
    ),
    (
        r"for (?:-|/|\*\* or pow\(\))=?: .*'list'|can't multiply sequence by non-int",
        "A list does no arithmetic on its items. Make it an array first, with `np.array`.",
    ),
    (
        r"can only concatenate (list|tuple) \(not",
        "`+` joins a {0} only to another {0}. A single item needs brackets: `[item]` or `(item,)`.",
    ),
    (
        r"can only concatenate str|'str' and '(?:int|float)'|'(?:int|float)' and 'str'",
        'Text and a number are mixed here. `"3"` is text: `int`, `float` and `str` convert between them.',
    ),
    (
        r"'(tuple|str)' object (?:does not support item|has no attribute '(?:append|sort|insert|remove|pop|extend)')",
        "A `{0}` cannot be changed. Make a list of it first, with `list(x)`.",
    ),
    (
        r"'numpy.ndarray' object has no attribute '(median|abs)'",
        "This value is a numpy array. For one, write `np.{0}(x)`.",
    ),
    (
        r"'numpy.ndarray' object has no attribute '(append|index|count|values|iloc|loc|apply)'",
        "This value is a numpy array, and `{0}` belongs to lists or to pandas.",
    ),
    (
        r"UnboundLocalError: .*?'(\w+)'",
        "`{0}` is read before it has a value. Either the line that sets it did not run, as in a loop over "
        "nothing or an `if` that was false, or it is set only further down in this function.",
    ),
    (r"name '(true|false|none)' is not defined", "Python writes True, False and None with a capital."),
    (
        r"name '(np|pd|plt|math|random|stats|sqrt|exp|log|pi)' is not defined",
        "`{0}` comes from a library, and no import at the top of the file provides it.",
    ),
    (
        r"(?:too many|not enough) values to unpack",
        "The number of names before `=` or after `for` is not the number of values. "
        "For positions too use `enumerate`, and for a dict's pairs `.items()`.",
    ),
    (
        r"(?:No such file or directory|File name too long): '[^']*\\n",
        "Text with line breaks is used as the name of a file. To read the text itself, pass `io.StringIO(text)`.",
    ),
    (
        r"changed size during iteration",
        "The loop changes the collection that it runs over. Loop over a copy.",
    ),
    (
        r"Invalid value '.*' for dtype 'int|Cannot cast ufunc .* to dtype\('int",
        "This array or column holds integers, and cannot take a fraction. Convert it first, with `.astype(float)`.",
    ),
    (
        r"dtype 'str' does not support operation|with string dtype",
        "A column of text is part of this calculation. Select the columns of numbers first.",
    ),
]
# These say what was refused, but not which line made the value so.
_SYMPTOMS = (
    "`{0}` is read before",
    "A value here is None",
    "A position is past",
    "Arrays of shapes",
    "In `A @ B`",
    "There ",
    "`[...]`",
    "A single",
)


def meaning_of(error: Raised) -> tuple[str, bool]:
    """The words, if there are any, and whether they say what to mend."""
    for expression, words in _MEANINGS:
        if found := re.search(expression, f"{error.kind}: {error.text[:300]}"):
            return words.format(*found.groups()), not words.startswith(_SYMPTOMS)
    return "", False
