"""A notebook with a written answer, on the site: from the upload through marking to the grade."""

from grader.course.folder import Course
from grader.web.site import Site
from tests.engine.bikes import cells_of, changed, index_of, question, write_bikes
from tests.engine.helpers import notebook
from tests.web.helpers import Served, words
from tests.web.marking_class import submit


def test_the_grade_waits_for_the_mark_and_the_checked_points_do_not(tmp_path):
    root = tmp_path / "course"
    right = cells_of(write_bikes(root))
    with (root / "course.toml").open("a") as file:
        file.write('[assignments.hw]\ntopics = ["bikes"]\n')
    (tmp_path / "class.csv").write_text("id,name\nann,Ann Lee\nbo,Bo Ng\n")
    wrong = notebook(*changed(right, q2="answer = rides['km'].min()  # The shortest"))
    with Site(Course(root), tmp_path / "graded", "http://localhost", jobs=1) as site:
        site.queue.start()
        server = Served(site, tmp_path)
        ann, staff = server.student("ann"), server.staff
        ann.upload("hw", notebook(*right), "bikes.ipynb")
        ann.upload("hw", wrong, "bikes.ipynb")
        server.student("bo").upload("hw", wrong, "bikes.ipynb")
        server.settle("hw")

        attempts = words(ann.get("/assignments/hw"))
        assert "7 of 7 points so far" in attempts and "6 of 7 points so far" in attempts
        report = words(ann.get("/assignments/hw/attempts/2"))
        assert "3 points await marking" in report and "This builds on “Question 2: Longest”" in report
        assert " of 10" not in attempts + report
        page = words(staff.get("/staff/assignments/hw"))
        assert "2 students in Question 2: Longest" in page and "# The shortest" in page

        address = "/staff/assignments/hw/student"
        assert "Question 7: Why? (unmarked, out of 3)" in words(staff.get(address, student="ann"))
        staff.post(f"{address}/override?student=ann", part="bikes/q7", score="2", reason="Marked")
        report = words(ann.get("/assignments/hw/attempts/2"))
        assert "8 of 10 points" in report and "await" not in report
        assert "bo,Bo Ng,unmarked,,10" in staff.get("/staff/assignments/hw/grades.csv").text
        assert "bo,Bo Ng,6,85.71" in staff.get("/staff/term.csv", checked_only=1).text


def test_a_figure_that_was_not_saved_is_drawn_for_the_marker(tmp_path):
    root = tmp_path / "course"
    plot = question("q1", "## Question 1: Draw", "plt.hist([1, 2, 9]) # SOLUTION", manual=True)
    total = question("q2", "## Question 2: Add", "total = 12 # SOLUTION")
    checks = "def test_q2(student):\n    assert student.total == 12\n"
    cells = cells_of(write_bikes(root, ["import matplotlib.pyplot as plt", *plot, *total], checks, ""))
    cells[index_of(cells, "plt.hist")] = ("code", "plt.hist([3, 4])")
    (tmp_path / "class.csv").write_text("id,name\nann,Ann Lee\n")
    with Site(Course(root), tmp_path / "graded", "http://localhost", jobs=1) as site:
        site.queue.start()
        server = Served(site, tmp_path)
        server.student("ann").upload("bikes", notebook(*cells), "bikes.ipynb")
        server.settle("bikes")
        page = server.staff.get("/marking/bikes/next", q="bikes/q1")
        assert "No figure was saved" in page.text and "data:image/png" not in page.text
        page = submit(server.staff, page, action="draw", comment="Label the axes")
        assert "data:image/png" in page.text and "Label the axes</textarea>" in page.text
