"""The Jinja environment behind every page. A course's own `templates/` folder is searched before ours."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from traceback import extract_tb

from jinja2 import (
    Environment,
    FunctionLoader,
    StrictUndefined,
    TemplateError,
    TemplateNotFound,
    TemplateSyntaxError,
)
from jinja2.loaders import split_template_path
from markupsafe import Markup

from grader.charts import Chart
from grader.errors import CourseError
from grader.files import BUNDLE, decode_text
from grader.records import format_points, pack
from grader.report import markup, wording
from grader.report.chart import lay_out

_OUTPUTS_KEPT = 256
_outputs: dict[tuple[object, bytes], Markup] = {}


def _read(course_root: Path, name: str) -> tuple[str, str, None] | None:
    for root in (course_root, BUNDLE):
        path = root.joinpath("templates", *split_template_path(name))
        if path.is_file():
            text = path.read_text("utf-8") if root == BUNDLE else decode_text(path.read_bytes())
            return text or "", str(path), None
    return None


@cache
def environment(course_root: Path = BUNDLE) -> Environment:
    """The templates of the course in a folder, with the filters and functions that they may use."""
    jinja = Environment(
        loader=FunctionLoader(partial(_read, course_root)),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    jinja.filters.update(
        points=format_points,
        markdown=markup.to_html,
        advice=markup.advice_to_html,
        prose=markup.prose_to_html,
        svg=partial(to_svg, course_root=course_root),
    )
    # Jinja copies every global into each render and import, and these pages use only `range`.
    jinja.globals = {
        "range": range,
        "asset": lambda *names: asset(course_root, *names),
        "wording": wording,
        "remembered": _remembered,
    }
    return jinja


def compile_outputs(course_root: Path) -> None:
    """Does now what the reports and the class page would wait for. A template's fault shows when it is rendered."""
    for folder in ("report", "class", "shared"):
        for path in (BUNDLE / "templates" / folder).iterdir():
            if path.suffix in (".html", ".svg"):
                with suppress(TemplateError):
                    environment(course_root).get_template(f"{folder}/{path.name}")


def _remembered(macro: Callable[..., Markup], *records: object) -> Markup:
    """A macro's output, made once for equal arguments: most of a class has the same card for a task."""
    key = (macro, pack(records))
    output = _outputs.get(key)
    if output is None:
        if len(_outputs) >= _OUTPUTS_KEPT:
            _outputs.clear()
        output = _outputs[key] = macro(*records)
    return output


@cache
def asset(course_root: Path, *names: str) -> Markup:
    """Style sheets or scripts of the templates folder, joined: to embed in a page or to serve as a file."""
    jinja = environment(course_root)
    assert jinja.loader is not None
    return Markup("\n".join(jinja.loader.get_source(jinja, name)[0] for name in names))


def to_svg(chart: Chart, course_root: Path = BUNDLE) -> Markup:
    """One `<svg>` element, to put in a page or to save as a file."""
    return Markup(render(course_root, "shared/chart.svg", **lay_out(chart)))


def render(course_root: Path, name: str, **values: object) -> str:
    """A fault in a course's own template becomes an error that names its line."""
    remedy = "Correct the template, or delete it to use the built-in one."
    try:
        return environment(course_root).get_template(name).render(values)
    except TemplateSyntaxError as error:
        raise CourseError(error.filename, error.lineno, f"{error.message} {remedy}") from None
    except (TemplateError, TypeError, ValueError, ArithmeticError) as error:
        folder = course_root / "templates"
        own = [frame for frame in extract_tb(error.__traceback__) if folder in Path(frame.filename).parents]
        if not own or course_root == BUNDLE:
            raise
        cause = f"there is no template {error}" if isinstance(error, TemplateNotFound) else error
        raise CourseError(own[-1].filename, own[-1].lineno, f"{cause}. {remedy}") from None
