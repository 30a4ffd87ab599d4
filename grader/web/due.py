"""How long a student has left, and what handing in now would cost them, in words."""

from datetime import datetime
from fractions import Fraction
from typing import NamedTuple

from grader.gradebook.ledger import Ledger
from grader.gradebook.policy import Policy
from grader.gradebook.standing import Standing
from grader.records import format_points
from grader.report.wording import count, listed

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
        max(0, each.timestamp() - now.timestamp()) if each else None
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


def cost_of_lateness(ledger: Ledger, standing: Standing, now: datetime, *, may_tell_grade: bool) -> str:
    """For work that is handed in now. Empty while that is on time."""
    policy = ledger.policy(standing.student)
    if not (days := policy.days_late(now)):
        return ""
    sentences = [f"The deadline has passed. Work handed in now is {count(days, 'day')} late."]
    if not standing.is_set_by_staff:
        slipped = policy.slip_days(now, ledger.slip_days_for(standing.student))
        percent = policy.late_percent(now, slipped)
        sentences += _slip_days(ledger, standing, slipped)
        sentences += _penalty(ledger, standing, percent, standing.earned if may_tell_grade else None)
    return " ".join(sentences)


def _slip_days(ledger: Ledger, standing: Standing, slipped: int) -> list[str]:
    """They are spent in order of deadline, so work that is due later may have to give some up."""
    others, name = ledger.others, ledger.assignment.name
    person = others.person(name, standing.student)
    if not slipped or person is None:
        return []
    left, losers = others.slip_days(person) - slipped, []
    for other, days in others.slip_days_spent(person).items():
        if other != name:
            left -= days
            losers += [others[other].assignment.title] * bool(days and left < 0)
    uses = "may use" if standing.attempts and ledger.assignment.attempt == "best" else "uses"
    sentences = [f"It {uses} {count(slipped, 'slip day')}, which leaves you {max(left, 0)}."]
    if losers:
        taken = count(-left, "slip day")
        sentences.append(f"That takes {taken} from {listed(losers)}, where a penalty applies instead.")
    return sentences


def _penalty(ledger: Ledger, standing: Standing, percent: Fraction, earned: Fraction | None) -> list[str]:
    if not percent:
        return ["It loses no points for lateness."]
    most = standing.max_score * (1 - percent / 100)
    loss = (
        f"It loses {format_points(percent)}% of its points, so it can earn at most "
        f"{format_points(most)} of {format_points(standing.max_score)}."
    )
    if not standing.attempts:
        return [loss]
    if ledger.assignment.attempt == "best":
        effect = "raise" if earned is not None and earned >= most else "lower"
        return [loss, f"Your best attempt counts, so it cannot {effect} your grade."]
    effect = "may lower your grade"
    if earned is not None and earned > most:
        effect = f"would lower your grade from {format_points(earned)}"
    return [loss, f"It takes the place of your earlier attempt, so it {effect}."]
