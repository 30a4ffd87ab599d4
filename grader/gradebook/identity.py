"""Which row of a roster is which person. Nothing here reads or writes anything."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import Literal, NamedTuple

from grader.intake.roster import Student, name_words


class OutsideId(NamedTuple):
    kind: Literal["roster", "login", "address", "lms", "staff", "lti"]
    value: str


class KnownPerson(NamedTuple):
    number: int
    name: str
    ids: set[OutsideId]
    student: str | None  # Their id where the roster is being replaced, if they have one there.


def outside_ids_of(student: Student) -> set[OutsideId]:
    ids = {OutsideId("roster", student.id), OutsideId("lms", student.lms_id)}
    for alias in {*student.aliases, student.email} - {student.id, student.lms_id}:
        ids.add(OutsideId("login", alias) if "@" not in alias else OutsideId("address", alias))
    return {each for each in ids if each.value}


def identify(
    listed: Collection[Student], known: Collection[KnownPerson], current: Mapping[str, int]
) -> dict[str, int]:
    """The people of a new roster, by its ids. `current` has the ids in use anywhere in the course.

    A row that fits nobody, or fits several people equally well, is left out: it is a new person.
    """
    by_value: dict[str, list[KnownPerson]] = {}
    for person in known:
        for value in {each.value.casefold() for each in person.ids if each.kind not in ("staff", "lti")}:
            by_value.setdefault(value, []).append(person)
    here = {person.student: person.number for person in known if person.student is not None}
    values = {each.id: {one.value.casefold() for one in outside_ids_of(each)} for each in listed}
    uses = Counter(value for own in values.values() for value in own)

    def evidence(student: Student) -> list[set[int]]:
        """Who the row may be, from the strongest evidence to the weakest."""
        # Different kinds of number can be equal by chance, so the names must not contradict a match.
        alike = [
            (person, value)
            for value in values[student.id]
            for person in (by_value.get(value, []) if uses[value] == 1 else [])
            if _names_agree(person.name, student.name)
        ]
        local = [(person, value) for person, value in alike if person.student is not None]
        return [
            {person.number for person, value in local if "@" in value and person.name == student.name != ""},
            {here[student.id]} if student.id in here else set(),
            {person.number for person, _ in local},
            {current[student.id]} if student.id in current else set(),
            {person.number for person, _ in alike},
        ]

    found: dict[str, int] = {}
    for rank in zip(*map(evidence, listed), strict=True):
        taken = set(found.values())
        fits = {each.id: who - taken for each, who in zip(listed, rank, strict=True) if each.id not in found}
        claims = Counter(person for who in fits.values() for person in who)
        found |= {student: min(who) for student, who in fits.items() if len(who) == 1 == claims[min(who)]}
    return found


def _names_agree(one: str, other: str) -> bool:
    """One has all the words of the other: a shared surname is not enough."""
    first, second = set(name_words(one)), set(name_words(other))
    return first <= second or second <= first
