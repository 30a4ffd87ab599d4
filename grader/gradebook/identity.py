"""Which row of a roster is which person. Nothing here reads or writes anything."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import Literal, NamedTuple

from grader.intake.roster import Student, name_words


class OutsideId(NamedTuple):
    kind: Literal["roster", "login", "address", "lms", "staff", "assistant", "lti"]
    value: str


class KnownPerson(NamedTuple):
    number: int
    name: str
    ids: set[OutsideId]
    student: str | None  # Their id where the roster is being replaced, if they have one there.
    is_enrolled: bool = False  # On the roster that is being replaced.


def outside_ids_of(student: Student) -> set[OutsideId]:
    ids = {OutsideId("roster", student.id), OutsideId("lms", student.lms_id)}
    for alias in {*student.aliases, student.email} - {student.id, student.lms_id}:
        ids.add(OutsideId("login", alias) if "@" not in alias else OutsideId("address", alias))
    return {each for each in ids if each.value}


def identify(
    listed: Collection[Student],
    known: Collection[KnownPerson],
    current: Mapping[str, int],
    told: Mapping[str, int | None],
) -> dict[str, int]:
    """The people of a new roster, by its ids. `current` has the ids in use anywhere in the course.

    A row that fits nobody, or fits several people equally well, is left out: it is a new person.
    `told` is staff's own word on some rows, with None for a new person.
    """
    by_value: dict[str, list[KnownPerson]] = {}
    by_mailbox: dict[str, list[KnownPerson]] = {}
    for person in known:
        for value in {
            each.value.casefold() for each in person.ids if each.kind not in ("staff", "assistant", "lti")
        }:
            by_value.setdefault(value, []).append(person)
            if "@" in value:
                by_mailbox.setdefault(value.partition("@")[0], []).append(person)
    here = {person.student: person.number for person in known if person.student is not None}
    values = {each.id: {one.value.casefold() for one in outside_ids_of(each)} for each in listed}
    uses = Counter(value for own in values.values() for value in own)

    def evidence(student: Student) -> list[set[int]]:
        """Who the row may be, from the strongest evidence to the weakest."""
        own = [value for value in values[student.id] if uses[value] == 1]
        # Different kinds of number can be equal by chance, so the names must not contradict a match.
        alike = [
            (person, value)
            for value in own
            for person in by_value.get(value, [])
            if names_agree(person.name, student.name)
        ]
        local = [(person, value) for person, value in alike if person.student is not None]
        namesakes = [(person, value) for person, value in local if _same_name(person.name, student.name)]
        by_login = [
            person
            for login, at, _ in (value.partition("@") for value in own)
            for person in (by_value if at else by_mailbox).get(login, [])
        ]
        return [
            {person.number for person, value in namesakes if "@" in value},
            {person.number for person, value in namesakes if not value.isdecimal()},
            {here[student.id]} if student.id in here else set(),
            {person.number for person, _ in local},
            {current[student.id]} if student.id in current else set(),
            {person.number for person, _ in alike},
            {person.number for person in by_login if _same_name(person.name, student.name)},
        ]

    found = {student: person for student, person in told.items() if person is not None}
    untold = [each for each in listed if each.id not in told]
    for rank in zip(*map(evidence, untold), strict=True):
        taken = set(found.values())
        fits = {each.id: who - taken for each, who in zip(untold, rank, strict=True) if each.id not in found}
        claims = Counter(person for who in fits.values() for person in who)
        found |= {student: min(who) for student, who in fits.items() if len(who) == 1 == claims[min(who)]}
    by_name = _by_name_alone(listed, [each for each in known if each.is_enrolled], found)
    return found | {student: person for student, person in by_name.items() if student not in told}


def _by_name_alone(
    listed: Collection[Student], enrolled: Collection[KnownPerson], found: Mapping[str, int]
) -> dict[str, int]:
    """For a list of the same class with ids of another kind, which is when most of it fits by name alone.

    Otherwise a newcomer who has the name of someone who left is not that person.
    """
    taken = set(found.values())
    old = Counter(_name_key(each.name) for each in enrolled)
    new = Counter(_name_key(each.name) for each in listed)
    left = {_name_key(each.name): each.number for each in enrolled if each.number not in taken}
    joined = {
        each.id: left[name]
        for each in listed
        if each.id not in found and (name := _name_key(each.name)) and name in left
        if old[name] == new[name] == 1
    }
    return joined if 2 * len(joined) > len(enrolled) else {}


def _name_key(name: str) -> tuple[str, ...]:
    return tuple(sorted(name_words(name)))


def _same_name(one: str, other: str) -> bool:
    return bool(one) and _name_key(one) == _name_key(other)


def names_agree(one: str, other: str) -> bool:
    """One has all the words of the other: a shared surname is not enough."""
    first, second = set(name_words(one)), set(name_words(other))
    return first <= second or second <= first
