"""One picture is the same whichever library draws it, and any other picture is not."""

from importlib.util import find_spec

import matplotlib
import pytest

from grader import same_plot
from grader.errors import GraderError
from grader.judge.plots import Plots
from grader.judge.proxies import Solution

matplotlib.use("Agg")
pytestmark = pytest.mark.filterwarnings("ignore")

DATA = """
import matplotlib.pyplot as plt, numpy as np, pandas as pd
x, y = np.array([1.0, 2, 4, 7]), np.array([3.0, 1, 5, 2])
t = pd.DataFrame({"x": x, "y": y, "c": list("abcd"), "g": list("ppqq"), "year": [2019, 2020, 2021, 2022]})
t["day"], t["month"] = pd.date_range("2020-01-01", periods=4), pd.date_range("2020-01-31", periods=4, freq="ME")
long = t.melt(["c", "year"], ["x", "y"])
v = np.random.default_rng(0).normal(size=60)
many = pd.DataFrame({"v": v, "g": ["p", "q"] * 30})
"""
# The first of each list is the expected picture. Then come the same picture, and other pictures.
PICTURES = {
    "line": (
        [
            "plt.plot(x, y)",
            "t.plot('x', 'y')",
            "sns.lineplot(t, x='x', y='y')",
            "plt.plot(x[::-1], y[::-1], 'ro-')",
        ],
        [
            "plt.plot(y, x)",
            "plt.plot(y)",
            "plt.scatter(x, y)",
            "plt.semilogy(x, y)",
            "plt.plot(x, y, x, x)",
            "pass",
        ],
    ),
    "lines": (
        [
            "plt.plot(t.year, x, label='x'); plt.plot(t.year, y, label='y'); plt.legend()",
            "t.plot('year', ['y', 'x'])",
            "sns.lineplot(long, x='year', y='value', hue='variable')",
            "plt.plot(t.year, y); plt.plot(t.year, x)",
        ],
        ["plt.plot(t.year, y, t.year, x); plt.legend(['x', 'y'])", "plt.plot(t.year, x, t.year, x)"],
    ),
    "days": (
        ["plt.plot(t.day, y)", "t.plot('day', 'y')", "sns.lineplot(t, x='day', y='y')"],
        ["plt.plot(t.day + pd.Timedelta(days=1), y)", "t.plot('month', 'y')"],
    ),
    "months": (
        ["t.plot('month', 'y')", "plt.plot(t.month, y)"],
        ["plt.plot(t.month + pd.Timedelta(days=9), y)"],
    ),
    "line over names": (
        ["plt.plot(t.c, y)", "t.plot('c', 'y')", "sns.lineplot(t, x='c', y='y')"],
        ["plt.plot(list('abdc'), y)", "plt.plot(y)"],
    ),
    "points": (
        [
            "plt.scatter(x, y)",
            "t[::-1].plot.scatter('x', 'y', c='year')",
            "sns.scatterplot(t, x='x', y='y', hue='g')",
            "sns.relplot(t, x='x', y='y')",
            "plt.plot(x, y, 'o')",
            "plt.scatter(x[2:], y[2:]); plt.scatter(x[:2], y[:2]); plt.xticks([0, 5], ['low', 'high'])",
        ],
        [
            "plt.scatter(y, x)",
            "plt.scatter(x, y[::-1])",
            "plt.scatter(x[1:], y[1:])",
            "plt.scatter(x, y + 1e-3)",
        ],
    ),
    "bars": (
        [
            "plt.bar(t.c, y)",
            "t[::-1].plot.bar('c', 'y')",
            "sns.barplot(t, x='c', y='y')",
            "sns.barplot(t, x='c', y='y', hue='c', legend=True)",
            "sns.barplot(pd.concat([t.assign(y=y - 1), t.assign(y=y + 1)]), x='c', y='y', capsize=0.2)",
            "sns.barplot(pd.concat([t.assign(y=y - 1), t.assign(y=y + 1)]), x='c', y='y')",
            "plt.bar(range(4), y, yerr=1, capsize=3); plt.xticks(range(4), t.c)",
        ],
        ["plt.barh(t.c, y)", "plt.bar(t.c, y[::-1])", "plt.bar(range(4), y)", "plt.plot(t.c, y)"],
    ),
    "counts": (
        ["t.g.value_counts().plot.barh()", "sns.countplot(t, y='g')", "plt.barh(['q', 'p'], [2, 2])"],
        ["sns.countplot(t, x='g')"],
    ),
    "bars over years": (
        ["plt.bar(t.year, y)", "t.plot.bar('year', 'y')", "sns.barplot(t, x='year', y='y')"],
        ["t.y.plot.bar()"],
    ),
    "bars over days": (["plt.bar(t.day, y)", "t.plot.bar('day', 'y')"], ["t.plot.bar('month', 'y')"]),
    "grouped bars": (
        [
            "t.plot.bar('year', ['x', 'y'])",
            "sns.barplot(long, x='year', y='value', hue='variable')",
            "plt.bar(t.year - 0.2, y, 0.4); plt.bar(t.year + 0.2, x, 0.4)",
        ],
        ["t.plot.bar('year', ['x', 'y'], stacked=True)", "t.plot.bar('year', ['y', 'x']).legend(['x', 'y'])"],
    ),
    "stacked bars": (
        ["t.plot.bar('c', ['x', 'y'], stacked=True)", "plt.bar(t.c, y); plt.bar(t.c, x, bottom=y)"],
        ["plt.bar(t.c, y); plt.bar(t.c, x)"],
    ),
    "histogram": (
        [
            "plt.hist(v, 8)",
            "many.v.plot.hist(bins=8)",
            "many.hist(bins=8, rwidth=0.8)",
            "sns.histplot(v, bins=8)",
            "plt.hist(v, 8); plt.xticks(range(-3, 4), [str(n) for n in range(-3, 4)])",
        ],
        ["plt.hist(v, 9)", "plt.hist(v, 8, density=True)", "plt.hist(v + 0.1, 8)"],
    ),
    "boxes": (
        [
            "sns.boxplot(many, x='g', y='v')" if find_spec("seaborn") else "many.boxplot('v', by='g')",
            "many.boxplot('v', by='g')",
            "plt.boxplot([v[1::2], v[::2]], tick_labels=['q', 'p'])",
        ],
        ["plt.boxplot([v[1::2], v[::2]], tick_labels=['p', 'q'])", "sns.boxplot(many, y='g', x='v')"],
    ),
    "box": (["plt.boxplot(v)", "many.v.plot.box()", "sns.boxplot(y=v)"], ["plt.boxplot(v, whis=0.5)"]),
    "pie": (
        ["plt.pie(y, labels=t.c)", "t[::-1].set_index('c').y.plot.pie()"],
        ["plt.pie(x, labels=t.c)", "plt.pie(y[::-1], labels=t.c)"],
    ),
    "grid": (["plt.imshow([x, y]); plt.colorbar()", "sns.heatmap([x, y])"], ["plt.imshow([y, x])"]),
    "rule": (
        ["plt.hist(v); plt.axvline(0.5)", "plt.axvline(0.5, 0, 0.5); many.v.hist()"],
        ["plt.hist(v)", "plt.hist(v); plt.axvline(0.6)", "plt.hist(v); plt.axhline(0.5)"],
    ),
    "fit": (
        [
            "plt.scatter(x, y); g = np.linspace(1, 7, 100); plt.plot(g, np.polyval(np.polyfit(x, y, 1), g))",
            "sns.regplot(t, x='x', y='y', n_boot=5)",
            "plt.scatter(x, y); plt.plot(x, np.polyval(np.polyfit(x, y, 1), x))",
        ],
        ["plt.scatter(x, y); plt.plot(x, x)"],
    ),
    "means": (
        ["plt.plot(['p', 'q'], [v[::2].mean(), v[1::2].mean()])", "sns.pointplot(many, x='g', y='v')"],
        ["plt.step(['p', 'q'], [v[::2].mean(), v[1::2].mean()])"],
    ),
    "polar": (["plt.polar(x, y)", "plt.polar(x[::-1], y[::-1])"], ["plt.polar(x, y + 1)"]),
    "area": (["plt.fill_between(x, y)", "plt.stackplot(x, y)"], ["plt.fill_between(x, y + 1)"]),
    "panels": (
        [
            "t.plot('year', ['x', 'y'], subplots=True)",
            "plt.plot(t.year, y); plt.figure(); plt.plot(t.year, x)",
        ],
        ["t.plot('year', ['x', 'y'])", "t.plot('year', 'x'); t.plot('year', 'x')"],
    ),
}


@pytest.fixture
def drawn(solution_of):
    def draw(code):
        imports = "import seaborn as sns\n" * ("sns." in code)
        return Plots.drawn_by(Solution(solution_of(f"{imports}{DATA}\ndef draw():\n    {code}")).draw)

    return draw


@pytest.mark.parametrize("name", PICTURES)
def test_only_the_same_picture_passes(drawn, name):
    (first, *same), others = PICTURES[name]
    expected = drawn(first)
    tried = [code for code in (*same, *others) if "sns." not in code or find_spec("seaborn")]
    verdicts = {code: drawn(code) == same_plot(expected) for code in tried}
    assert verdicts == {code: code in same for code in tried}


def test_a_failure_says_what_differs(drawn):
    expected = drawn("plt.bar(t.c, y); plt.xlabel('Unit price')")
    for code, words in {
        "plt.bar(t.c, [3, 1, 6, 2])": "wrong data in its bars. Got (c, 6.0), expected (c, 5.0).",
        "plt.plot(t.c, y)": "Got line, expected bars.",
        "plt.bar(t.c, y)": "has no x label",
        "plt.bar(t.c, y); plt.xlabel('Cost'); plt.figure(); plt.plot(x)": "wrong x label",
    }.items():
        matcher = same_plot(expected, labels=True)
        assert not drawn(code) == matcher and words in str(matcher.difference)  # noqa: SIM201
    assert drawn("plt.bar(t.c, y); plt.xlabel('unit_price'); plt.title('A')") == same_plot(
        expected, labels=True
    )


def test_extras_may_be_drawn_but_replace_nothing(drawn):
    expected = drawn("plt.plot(x, y)")
    fuller = drawn("plt.plot(x, x); plt.plot(x, y); plt.axhline(0); plt.scatter(x, x)")
    assert fuller == same_plot(expected, extras=True)
    assert fuller != same_plot(expected)
    for code in ("plt.plot(x, x); plt.axhline(0)", "plt.scatter(x, y)", "plt.plot(x, x); plt.semilogy(x, y)"):
        assert drawn(code) != same_plot(expected, extras=True)


def test_a_loose_tolerance_does_not_loosen_names(drawn):
    assert drawn("plt.bar(list('abce'), y)") != same_plot(drawn("plt.bar(t.c, y)"), rtol=0.9)


def test_axes_and_figures_can_be_compared_as_they_are(solution_of):
    code = "def one():\n    return t.plot('x', 'y')\n"
    code += "def two():\n    f, a = plt.subplots(2)\n    a[1].plot(x, y)\n    return f, a"
    student, reference = (Solution(solution_of(DATA + code)) for _ in range(2))
    assert student.one() == same_plot(reference.two())
    assert student.two() == same_plot(reference.one().figure)
    assert student.x != same_plot(reference.one())
    with pytest.raises(GraderError, match="no plot"):
        same_plot([])
