"""How long a student has left, and what handing in now would cost them, in words."""

from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from grader.gradebook.policy import Policy
from grader.records import format_points
from grader.report.wording import count, listed

if TYPE_CHECKING:
    from grader.web.admission import Admission

_MINUTE, _HOUR, _DAY = 60, 3600, 86_400


class TimeLeft(NamedTuple):
    seconds: float
    until: str  # Empty when no limit lies ahead, and work only grows later.
    true_for: float  # The seconds after which the words, or the cost of handing in, may be others.

    @property
    def is_short(self) -> bool:
        return self.seconds < _HOUR

    @property
    def words(self) -> str:
        """Rounded down, so that nobody counts on time that they do not have."""
        days, hours, minutes = (int(self.seconds // unit) for unit in (_DAY, _HOUR, _MINUTE))
        if self.is_short:
            return count(minutes, "minute") if minutes else "under a minute"
        amounts = ((days, "day"), (hours % 24 if days < 7 else 0, "hour"))
        return " ".join(count(number, unit) for number, unit in amounts if number)


def time_left(policy: Policy, now: datetime) -> TimeLeft | None:
    """With the grace. None where time changes nothing."""
    next_day, last = (
        each and max(0, each.timestamp() - now.timestamp())
        for each in (policy.end_of_day_late(now), policy.last_moment)
    )
    changes = [each for each in (next_day, last) if each is not None]
    if not changes:
        return None
    if next_day is not None and not policy.days_late(now):
        seconds, until = min(changes), "to be on time"
    elif last is not None:
        seconds, until = last, "until it closes"
    else:
        seconds, until = min(changes), ""
    # A limit includes its last second.
    return TimeLeft(seconds, until, min(*changes, seconds % _HOUR) + 1)


def cost_of_handing_in(admission: "Admission") -> list[str]:
    """Paragraphs. They tell no score that the student may not see yet."""
    rules, found = admission.assignment, []
    if days := admission.policy.days_late(admission.moment):
        sentences = [f"The deadline has passed. Work handed in now is {count(days, 'day')} late."]
        if not admission.standing.is_set_by_staff:
            slipped = admission.slip_days_at(admission.moment)
            sentences += [*_slip_days(admission, slipped), *_penalty(admission, slipped)]
        found.append(" ".join(sentences))
    if admission.attempts_left == 1:
        both = ", for both the code and the quiz" * bool(rules.topics and rules.quizzes)
        found.append(f"This is your {'last' if admission.attempts else 'only'} attempt{both}.")
    return found


def _slip_days(admission: "Admission", slipped: int) -> list[str]:
    """They are spent in order of deadline, so work that is due later may have to give some up."""
    ledgers, name = admission.ledger.others, admission.assignment.name
    person = ledgers.person(name, admission.student)
    if not slipped or person is None:
        return []
    spent = ledgers.slip_days_spent(person)
    left, losers = ledgers.slip_days(person) - slipped, []
    for other, days in spent.items():
        if other != name:
            left -= days
            losers += [ledgers[other].assignment.title] * bool(days and left < 0)
    uses = "may use" if admission.attempts and admission.assignment.attempt == "best" else "uses"
    sentences = [f"It {uses} {count(slipped, 'slip day')}, which leaves you {max(left, 0)}."]
    if losers:
        sentences.append(
            f"That takes {count(-left, 'slip day')} from {listed(losers)}, where a penalty applies instead."
        )
    return sentences


def _penalty(admission: "Admission", slipped: int) -> list[str]:
    standing, percent = admission.standing, admission.policy.late_percent(admission.moment, slipped)
    if not percent:
        return ["It loses no points."]
    most = standing.max_score * (1 - percent / 100)
    sentences = [
        f"It loses {format_points(percent)}% of its points, so it can earn at most "
        f"{format_points(most)} of {format_points(standing.max_score)}."
    ]
    if not admission.attempts:
        return sentences
    earned = None if admission.quiz_marks_wait else standing.earned
    has_more = earned is not None and earned > most
    if admission.assignment.attempt == "best":
        verdict = "cannot raise" if earned is not None and earned >= most else "cannot lower"
        return [*sentences, f"Your best attempt counts, so it {verdict} your grade."]
    verdict = (
        f"would lower your grade from {format_points(earned or most)}" if has_more else "may lower your grade"
    )
    return [*sentences, f"It takes the place of your earlier attempt, so it {verdict}."]
