"""Similarity's hits, false alarms and time, on made-up classes with planted copies.

Run it from the repository: python -m benchmarks.similarity
"""

from collections import Counter
from fractions import Fraction
from random import Random
from time import process_time
from typing import NamedTuple

import click

from benchmarks.similar_class import DISGUISES, disguised, honest_bodies, script, stub
from grader.insight.fingerprint import fingerprint, fingerprint_of
from grader.insight.similarity import find_matches
from grader.records import Result

COPIED_SHARE = 0.06
REFERENCE = "reference"


class Trial(NamedTuple):
    planted: Counter[str]
    found: Counter[str]
    false_alarms: int
    fingerprint_seconds: float
    matching_seconds: float
    stored_bytes: int


def trial(size: int, seed: int, skew: float = 1.0) -> Trial:
    random = Random(seed)
    copies = max(round(size * COPIED_SHARE), len(DISGUISES))
    leaks = max(copies // 6, 1)
    reference = honest_bodies(random, skew)
    bodies = {f"honest{number}": honest_bodies(random, skew) for number in range(size - copies - leaks)}
    texts = {student: script(own) for student, own in bodies.items()}
    origins: dict[str, str] = {}
    kinds: dict[str, str] = {}
    for number, source in enumerate([*random.sample(sorted(bodies), copies), *[REFERENCE] * leaks]):
        student = f"copy{number}"
        disguise = "all three" if source == REFERENCE else DISGUISES[number % len(DISGUISES)]
        texts[student] = disguised(bodies.get(source, reference), disguise, random)
        origins[student], kinds[student] = source, REFERENCE if source == REFERENCE else disguise

    graded = Result(student="", status="graded", score=None, max_score=Fraction(0), files={"": "work.py"})
    fingerprint(graded, {"work.py": b"pass"})  # Imports are paid once in a run, whatever its size.
    started = process_time()
    stored = {student: fingerprint(graded, {"work.py": text.encode()}) for student, text in texts.items()}
    fingerprinted = process_time()
    matches = find_matches(stored, fingerprint_of([stub()]), fingerprint_of([script(reference)]))
    finished = process_time()

    pairs = [(match.student, match.other or REFERENCE) for match in matches]
    true = [pair for pair in pairs if len({origins.get(name, name) for name in pair}) == 1]
    found = Counter(kinds[name] for name in {name for pair in true for name in pair} & kinds.keys())
    return Trial(
        Counter(kinds.values()),
        found,
        len(pairs) - len(true),
        fingerprinted - started,
        finished - fingerprinted,
        sum(map(len, stored.values())),
    )


@click.command()
@click.option("--sizes", default="30,500,5000", show_default=True, help="Class sizes, between commas.")
@click.option("--students", default=5000, show_default=True, help="Classes of a size repeat up to this many.")
@click.option("--skew", default=1.0, show_default=True, help="Higher makes honest solutions more alike.")
@click.option("--seed", default=1000, show_default=True)
def main(sizes: str, students: int, skew: float, seed: int) -> None:
    for size in map(int, sizes.split(",")):
        trials = [trial(size, seed + number, skew) for number in range(max(students // size, 1))]
        planted = sum((each.planted for each in trials), Counter[str]())
        found = sum((each.found for each in trials), Counter[str]())
        total = size * len(trials)
        click.echo(f"{len(trials)} classes of {size}")
        for kind in planted:
            click.echo(f"  {kind:32} {found[kind]:4} of {planted[kind]} found")
        click.echo(f"  false alarms: {sum(each.false_alarms for each in trials)} pairs in all")
        click.echo(
            f"  for each submission: {sum(each.fingerprint_seconds for each in trials) / total * 1000:.2f} ms "
            f"to fingerprint, {sum(each.matching_seconds for each in trials) / total * 1000:.2f} ms to match "
            f"(CPU), {sum(each.stored_bytes for each in trials) // total} bytes stored"
        )


if __name__ == "__main__":
    main()
