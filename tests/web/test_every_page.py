"""Each page as each role in Chromium, at the width of a phone. A new page fails here until `whole_term` lists it."""

from urllib.parse import urlsplit

import pytest
from axe_playwright_python.base import AXE_SCRIPT

from tests.web.helpers import words
from tests.web.term_helpers import listening
from tests.web.whole_term import whole_term

WIDTH = 390
NOT_PAGES = {
    *("entrance.asset", "exports.term", "exports.sheet", "managing.sheet", "rosters.links", "desk.files"),
    *("materials.handout", "materials.work", "quiz.save", "sitting.clock", "staff.state"),
    *("students.rules", "students.state", "api.verdict", "lti.keys", "lti.for_canvas"),
    # These only lead to another page.
    *("desk.next_answer", "practice.next_step"),
    # These need an LMS, so tests/lti opens them.
    *("lti.login", "lti.register"),
}
FAULTS = """async (rules) => {
    const { violations } = await axe.run({ resultTypes: ["violations"], runOnly: rules });
    return violations.map((fault) => `${fault.id}: ${fault.nodes[0].html}`);
}"""
STANDARDS = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "best-practice"]


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    with whole_term(tmp_path_factory.mktemp("whole_term")) as server, listening(server.app) as server.address:
        yield server


def test_every_page_is_listed(term):
    routes = term.app.url_map.bind("localhost")
    paths = {urlsplit(path).path for paths in term.pages.values() for path in paths} - {"/nowhere"}
    listed = {routes.match(path)[0] for path in paths}
    served = {rule.endpoint for rule in term.app.url_map.iter_rules() if "GET" in rule.methods}
    assert served - listed == NOT_PAGES


@pytest.mark.parametrize("role", ["nobody", "student", "assistant", "staff"])
def test_every_page_is_accessible_and_fits_a_phone(term, page, role):
    page.set_viewport_size({"width": WIDTH, "height": 800})
    if visitor := term.visitors.get(role):
        cookie = visitor.client.get_cookie(term.app.config["SESSION_COOKIE_NAME"])
        page.context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": term.address}])
    faults = []
    for path in term.pages[role]:
        page.emulate_media(color_scheme="light")
        assert page.goto(term.address + path).status == (404 if path == "/nowhere" else 200), path
        page.evaluate(AXE_SCRIPT)
        found = page.evaluate(FAULTS, STANDARDS)
        page.emulate_media(color_scheme="dark")
        found += page.evaluate(FAULTS, ["color-contrast"])
        if page.evaluate("document.documentElement.scrollWidth") > WIDTH:
            found.append("scrolls sideways")
        if role != "nobody" and page.locator(".top nav [aria-current]").count() != 1:
            found.append("the navigation does not say where this is")
        faults += [f"{path}: {fault}" for fault in found]
    assert not faults, "\n".join(faults)


def test_an_offline_assignment_speaks_of_scores_and_not_of_work(term):
    offline = words(term.staff.get("/staff/assignments/talk"))
    assert "No score has been entered" in offline and "2 no score" in offline
    assert not [each for each in ("no work", "overridden", "handed in") if each in offline.lower()]


def test_a_notebook_topic_is_not_called_a_script(term):
    assert "2 questions in sums.ipynb" in words(term.visitors["student"].get("/assignments/lab"))
