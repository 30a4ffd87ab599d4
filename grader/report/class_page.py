"""The staff's page for one assignment, as a file or as a part of the server's page."""

import shlex
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from markupsafe import Markup

from grader.files import safe_name
from grader.insight.drafts import mistake_draft
from grader.insight.excerpts import Excerpt, definition, side_by_side
from grader.insight.groups import Group
from grader.insight.overview import Overview
from grader.insight.scores import class_scores
from grader.insight.similarity import SimilarPair
from grader.parts import PartPath
from grader.report.distribution import distribution
from grader.report.templates import render
from grader.report.wording import STATES

# For `grader.report.templates.asset`.
STYLES = ("shared/base.css", "shared/controls.css", "class/class.css")
SCRIPTS = ("class/class.js",)

# Beyond these, groups and pairs are listed without code, so that the page stays small.
GROUPS_WITH_CODE = 25
PAIRS_WITH_CODE = 40


class CommentForm(NamedTuple):
    """Where the server takes a comment for a group. The form posts `part`, `behaviour` and `comment`."""

    action: str
    hidden: Mapping[str, str]  # More fields, such as a CSRF token.


def render_class_page(
    overview: Overview, *, unmatched: Sequence[str] = (), notices: Sequence[str] = (), out: Path | None = None
) -> str:
    """`index.html`, self-contained. `out` is the gradebook's folder, for the commands that the page offers.

    A student is linked to `staff/<safe_name(student)>.html`, which has the scored inputs, if that file has
    been written, and else to the same name in `reports/`. `unmatched` are sentences about work that is
    nobody's, and `notices` about anything else that concerns no one student.
    """
    staff_folder = out / overview.assignment.name / "staff" if out else None
    staff_pages = {path.name for path in staff_folder.glob("*")} if staff_folder else set()

    def link(student: str) -> str:
        name = f"{safe_name(student)}.html"
        return f"{'staff' if name in staff_pages else 'reports'}/{quote(name)}"

    return render(
        overview.course.root,
        "class/page.html",
        **_values(overview, unmatched, notices, link),
        form=None,
        command=lambda group: _comment_command(overview, group, out),
        styles=STYLES,
        scripts=SCRIPTS,
    )


def render_class_fragment(
    overview: Overview,
    *,
    link: Callable[[str], str],
    form: CommentForm,
    unmatched: Sequence[str] = (),
    notices: Sequence[str] = (),
) -> Markup:
    """The page as one `<div>`, with no inline style or script: serve `STYLES` and `SCRIPTS` with it.

    `link` gives the address of a student's page.
    """
    return Markup(
        render(
            overview.course.root, "class/body.html", **_values(overview, unmatched, notices, link), form=form
        )
    )


def _comment_command(overview: Overview, group: Group, out: Path | None) -> str:
    words = ["grader", "adjust", "comment", overview.assignment.name]
    words += ["--task", group.key, "--group", group.behaviour]
    if not overview.course.is_built_in:
        words += ["--course", str(overview.course.root)]
    return shlex.join([*words, *(["--out", str(out)] if out else [])])


def _values(
    overview: Overview, unmatched: Sequence[str], notices: Sequence[str], link: Callable[[str], str]
) -> dict[str, Any]:
    rows = sorted(overview.rows, key=lambda row: row.standing.student)
    standings = [row.standing for row in rows]
    scores = class_scores(standings)
    code_of = cache(overview.code_of)

    def sample_code(group: Group) -> Excerpt | None:
        if group.sample and (place := group.sample.place) and place.cell and group.sample.in_notebook:
            return overview.cell_at(group.sample_student, place)
        text = code_of(group.sample_student).get(group.sample_file, "")
        return definition(group.sample_file, text, group.sample.name) if group.sample else None

    def draft(group: Group) -> str:
        """A notebook's mistake returns the names that it gets wrong, which its cells do not show."""
        sample = group.sample
        if not sample or not sample.is_nameable or sample.in_notebook:
            return ""
        text = code_of(group.sample_student).get(group.sample_file, "")
        return mistake_draft(text, sample.name, sample.follow_through)

    def compared(match: SimilarPair) -> list[tuple[Excerpt, Excerpt]]:
        other = overview.reference_code if match.other is None else code_of(match.other)
        return side_by_side(code_of(match.student), other, match.shapes)

    items, groups, matches = overview.items.items(), overview.wrong_answers.groups(), overview.matches()
    return {
        "course_title": overview.course.config.title,
        "title": overview.assignment.title or overview.assignment.name,
        "is_offline": overview.assignment.offline,
        "states": STATES | ({"missing": "No score"} if overview.assignment.offline else {}),
        "rows": rows,
        "labels": overview.labels,
        "statuses": Counter(each.status for each in standings),
        "max_score": scores.max_score,
        "checked_only": scores.checked_only,
        "scored": len(scores.scores),
        "titles": overview.titles,
        "unmatched": unmatched,
        "notices": notices,
        "concerns": overview.concerns.listed(),
        "suspects": overview.items.suspects(),
        "scores": distribution(Counter(scores.scores), scores.max_score),
        "items": items,
        "mistakes": overview.wrong_answers.mistakes(),
        "groups": [
            (group, sample_code(group), draft(group)) if place < GROUPS_WITH_CODE else (group, None, "")
            for place, group in enumerate(groups)
        ],
        "groups_with_code": GROUPS_WITH_CODE,
        "loners": overview.wrong_answers.ungrouped(),
        "matches": [
            (match, compared(match) if place < PAIRS_WITH_CODE else []) for place, match in enumerate(matches)
        ],
        "has_names": any(each.name for each in standings),
        "has_code": bool(overview.assignment.topics),
        "part_path": PartPath.parse,
        "many_topics": len({PartPath.parse(item.key).topic for item in items}) > 1,
        "link": cache(link),
    }
