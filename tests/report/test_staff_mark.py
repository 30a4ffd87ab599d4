"""A page with keys or scored inputs cannot be taken for a student's."""

from grader.report.class_page import render_class_page
from grader.report.student import render_report
from tests.report.helpers import overview, question, result

LONG = result(*(question(name=f"q{number}", status="failed") for number in range(30)))


def test_staff_pages_are_marked_in_the_title_on_screen_and_in_print(course, page):
    report = render_report(course, course.assignment("lines"), LONG, for_staff=True)
    for html in (report, render_class_page(overview(course, [LONG]))):
        page.emulate_media(media="screen")
        page.set_content(html)
        page.evaluate("scrollTo(0, 600)")
        mark = page.locator(".staff-mark")
        assert page.title().startswith("Staff only") and "Staff only" in mark.inner_text()
        assert 0 <= mark.bounding_box()["y"] < 100
        page.emulate_media(media="print")
        # A browser repeats what is fixed on every sheet.
        assert mark.evaluate("mark => getComputedStyle(mark).position") == "fixed"


def test_a_students_report_is_not_marked_even_with_its_keys(course):
    assert "Staff only" not in render_report(course, course.assignment("lines"), LONG, reveal=True)
