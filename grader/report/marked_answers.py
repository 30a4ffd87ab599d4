"""The written answers that a student's report shows beside their marks."""

from markupsafe import Markup

from grader.gradebook.ledger import Ledger
from grader.gradebook.standing import Standing
from grader.report.answer import answers_html


def marked_answers(ledger: Ledger, standing: Standing) -> dict[str, Markup]:
    """With their figures, by the part's id. While nothing is marked, no file is read."""
    marked = [part for part in ledger.result(standing).parts if part.id in standing.marks]
    return answers_html(ledger.course, ledger.files(standing), marked) if marked else {}
