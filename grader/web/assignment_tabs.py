"""The instructors' pages of one assignment, between which its tabs lead."""

from grader.course.config import Assignment
from grader.gradebook.teams import Teams
from grader.marking.index import questions_of
from grader.web.context import edition, site


def tabs_of(assignment: Assignment) -> dict[str, str]:
    """Each tab's label, by its endpoint."""
    has_teams = assignment.teams or Teams(site().book, assignment).by_student()
    tabs = (
        ("staff.class_page", "Class", True),
        ("marking.overview", "Marking", questions_of(edition().course, assignment)),
        ("teams.overview", "Teams", has_teams),
        ("sittings.overview", "Sittings", assignment.minutes),
        ("staff_leaderboard.by_name", "Leaderboard", edition().has_leaderboard(assignment.name)),
        ("staff.log", "Log", True),
    )
    return {endpoint: label for endpoint, label, applies in tabs if applies}
