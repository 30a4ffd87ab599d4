"""Results made by hand, and a small course to show them with."""

from fractions import Fraction
from html.parser import HTMLParser

from benchmarks.similar_class import GIVEN, TASKS, script
from grader.charts import Chart, Layer
from grader.course.folder import open_course
from grader.gradebook.standing import Standing
from grader.insight.overview import Overview
from grader.records import CheckResult, Example, PartResult, Place, Result

HOSTILE = '<img src=x onerror="document.title=1">&amp;[bold red]x[/]\x1b[2J{{7*7}}'
CHART = Chart("A line that misses its points", [Layer.of("points", [1, 2, 3], [2, 6, 4], "Data")], "x", "y")
EXAMPLE = Example(
    call="correlation(np.array([1.0, 2.0, 3.0]), np.array([2.0, 6.0, 4.0]))",
    got="0.333333",
    expected="0.5",
    explanation="Too small by a factor of 2/3.",
    chart=CHART,
)
PLACE = Place("work.ipynb", 4, 2, "return total / len(x)")


def make_course(folder, bodies=None):
    """One topic, `lines`, with the tasks of the similarity benchmark."""
    text = script(bodies or ["return 0"] * len(TASKS)).replace(GIVEN, GIVEN.replace("def ", "@given\ndef "))
    text = text.replace("import numpy as np\n", "import numpy as np\n\nfrom grader import given, task\n")
    for signature in TASKS:
        text = text.replace(f"def {signature}", f"@task(points=2)\ndef {signature}")
    (folder / "reference/lines").mkdir(parents=True)
    (folder / "reference/lines/solution.py").write_text(text)
    (folder / "course.toml").write_text('title = "Statistics 1"\n')
    return open_course(folder)


def check(status="passed", name="test_main", **fields):
    fields.setdefault("title", "Agrees on noisy lines")
    return CheckResult(
        name=name, status=status, score=Fraction(status == "passed"), max_score=Fraction(1), **fields
    )


def task(name="correlation", status="passed", **fields):
    fields.setdefault("checks", [check("passed" if status == "passed" else "failed")])
    fields.setdefault("score", Fraction({"passed": 2, "partial": 1}.get(status, 0)))
    fields.setdefault("max_score", Fraction(2))
    return PartResult(topic="lines", name=name, kind="task", title=name, status=status, **fields)


def question(name="slope", status="passed", **fields):
    score = Fraction(status == "passed")
    return PartResult(
        kind="question",
        title="Question 1",
        topic="lines",
        name=name,
        status=status,
        score=score,
        max_score=Fraction(1),
        **fields,
    )


def result(*parts, student="ada", **fields):
    fields.setdefault("status", "graded")
    fields.setdefault(
        "score", sum((part.score for part in parts), Fraction(0)) if fields["status"] == "graded" else None
    )
    fields.setdefault("max_score", sum((part.max_score for part in parts), Fraction(0)))
    fields.setdefault("files", {"lines": "work.py"} if parts else {})
    return Result(student=student, parts=list(parts), **fields)


def standing(of, **fields):
    plain = {"status": of.status, "score": of.score, "raw_score": of.score, "max_score": of.max_score}
    return Standing(student=of.student, **(plain | fields))


def overview(course, results, code=None, standings=None):
    """`code` and `standings` are by student."""
    code, standings = code or {}, standings or {}
    gathered = Overview(
        course, course.assignment("lines"), lambda own: {"work.py": code.get(own.student, "x = 1").encode()}
    )
    for each in results:
        gathered.add(standing(each, **standings.get(each.student, {})), each)
    return gathered


class Parsed(HTMLParser):
    """A page's tags, attribute names and visible words."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self._words = [], set(), []
        self.feed(html)
        self.text = " ".join("".join(self._words).split())

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes.update(name for name, _ in attrs)
        if tag in ("dd", "td", "li", "p", "pre"):
            self._words.append(" ")

    def handle_data(self, data):
        if self.tags[-1:] not in (["style"], ["script"]):
            self._words.append(data)
