from fractions import Fraction

import pytest
from msgspec.structs import replace

from grader.report.class_page import SCRIPTS, STYLES, CommentForm, render_class_fragment, render_class_page
from grader.report.student import render_fragment, render_report
from grader.report.templates import asset
from tests.report.helpers import CHART, EXAMPLE, HOSTILE, PLACE, overview, question, result, task

PHONE = {"width": 360, "height": 740}
LONG = "a_very_long_name_" * 8
SPILLS = "document.documentElement.scrollWidth > innerWidth"


def awkward(student):
    example = replace(EXAMPLE, call=LONG * 2, got=f"{LONG}\n{LONG}", printed=HOSTILE)
    prompt = "$$" + r"\frac{x^2}{y} + " * 30 + "1$$\n\n" + "|column" * 12 + "|\n" + "|-" * 12 + "|"
    return result(
        task(LONG, "failed", feedback=HOSTILE, example=example, place=PLACE, behaviour="b"),
        question(status="failed", prompt=prompt, chart=CHART, answer=LONG),
        student=student,
        files={"lines": LONG},
    )


def roll(page, column=1):
    return page.locator(f".roll tbody td:nth-child({column})").all_inner_texts()


@pytest.fixture(scope="module")
def large_class(course):
    results = [
        result(task(score=Fraction(n % 13), max_score=Fraction(12)), student=f"s{n}") for n in range(600)
    ]
    results.append(result(student="absent", status="missing", max_score=Fraction(12)))
    return overview(course, results, standings={"s599": {"name": "Zoë Ångström"}})


@pytest.mark.parametrize("kind", ["report", "class page"])
def test_a_page_fits_a_phone_and_loads_nothing(course, page, tmp_path, kind):
    if kind == "report":
        html = render_report(course, course.assignment("lines"), awkward(LONG))
    else:
        html = render_class_page(overview(course, [awkward(LONG), awkward(HOSTILE)]))
    (path := tmp_path / "page.html").write_text(html, "utf-8")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size(PHONE)
    page.goto(path.as_uri())
    assert page.get_by_role("img", name=CHART.description).first.is_visible()
    assert not page.evaluate(SPILLS)
    assert requests == [path.as_uri()]
    assert "The lesson" in page.title()


def test_short_answers_stay_side_by_side_on_a_phone(course, page):
    page.set_viewport_size(PHONE)
    page.set_content(
        render_report(course, course.assignment("lines"), result(task(status="failed", example=EXAMPLE)))
    )
    got, expected = (page.locator(side).bounding_box() for side in (".got", ".expected"))
    assert got["y"] == expected["y"] and got["x"] + got["width"] <= expected["x"]


def test_an_embedded_report_leaves_its_host_alone(course, page):
    host = "<h1>Host</h1><pre class='card label'>x</pre>"
    looks = "[...document.querySelectorAll('body>h1, body>pre')].map(e => [e.offsetHeight, getComputedStyle(e).font])"
    page.set_content(host)
    before = page.evaluate(looks)
    page.set_content(
        host + str(render_fragment(course, course.assignment("lines"), result(task()), styled=True))
    )
    assert page.evaluate(looks) == before


def test_the_list_sorts_searches_and_pages_by_keyboard(large_class, page):
    page.set_content(render_class_page(large_class))
    assert len(roll(page)) == 50
    score = page.get_by_role("button", name="Score")
    score.press("Enter")
    assert roll(page, 3)[0] == "0"
    score.press("Enter")
    assert roll(page, 3)[0] == "12"  # As a number: as text, 9 would lead.
    for _ in range(2):
        page.get_by_role("button", name="Show more").press("Enter")
    assert len(roll(page)) == 601 and roll(page)[-1] == "absent"
    page.get_by_label("Search").fill("angstrom zoe")
    assert roll(page) == ["s599"]
    assert page.get_by_role("status").inner_text() == "1 shown of 1 matching"


def test_everyone_is_listed_without_scripts(large_class, browser):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.set_content(render_class_page(large_class))
        assert page.get_by_role("link", name="s599").is_visible()


def test_both_work_under_a_strict_content_security_policy(course, page, tmp_path):
    gathered = overview(course, [awkward("a"), awkward("b")])
    (tmp_path / "all.css").write_text(asset(course.root, *STYLES, "report/report.css"), "utf-8")
    (tmp_path / "all.js").write_text(asset(course.root, *SCRIPTS), "utf-8")
    (tmp_path / "page.html").write_text(
        "<!doctype html><meta charset=utf-8>"
        "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src file:; script-src file:\">"
        "<link rel=stylesheet href=all.css><script src=all.js></script>"
        + str(render_class_fragment(gathered, link=str, form=CommentForm("comment", {})))
        + str(render_fragment(course, course.assignment("lines"), awkward("a"))),
        "utf-8",
    )
    page.goto((tmp_path / "page.html").as_uri())
    page.get_by_label("Search").fill("no such student")
    assert roll(page) == []
    assert page.get_by_label("Comment for all 2").is_visible()
    assert page.evaluate("getComputedStyle(document.querySelector('.card')).borderRadius") == "10px"
