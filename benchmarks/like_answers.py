"""The decisions that grouping saves, and how often a suggested mark is right, on answers that people marked.

Run it from the repository: python -m benchmarks.like_answers DATA...

Each DATA is Powergrading's studentanswers_grades_698.tsv (Basu, Jacobs and Vanderwende, 2013), or the folder
ShortAnswerGrading_v2.0 (Mohler and Mihalcea, 2011). Every other question is for tuning, and the rest are held out.
"""

import csv
from collections import Counter, defaultdict
from pathlib import Path
from time import process_time

import click

from grader.insight.like_answers import LIKE, LikeAnswers
from grader.submission.written_key import digest, prose_words

Answers = list[tuple[str, str]]  # The text and mark of each student's.


def powergrading(path: Path) -> dict[str, Answers]:
    """The mark is that of most of its three markers."""
    questions = defaultdict(list)
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            if row["G1"] != "-1":
                questions[row["Q#"]].append((row["answer"], sorted([row["G1"], row["G2"], row["G3"]])[1]))
    return questions


def mohler(folder: Path) -> dict[str, Answers]:
    """The mark is the first marker's, out of 5 or 10."""
    questions = {}
    for scores in (folder / "data" / "scores").glob("*/me"):
        lines = (folder / "data" / "raw" / scores.parent.name).read_text("utf-8", "replace").splitlines()
        texts = [line.partition(" ")[2].replace("<br>", "\n") for line in lines]
        questions[scores.parent.name] = list(zip(texts, scores.read_text().split(), strict=True))
    return questions


def mark_in_order(answers: Answers, like: float) -> Counter[str]:
    """Goes through the queue as a marker does, and counts."""
    keys = [digest(prose_words(text)) for text, _ in answers]
    texts = {key: text for key, (text, _) in zip(keys, answers, strict=True)}
    theirs: dict[str, str] = {}
    for key, (_, mark) in zip(keys, answers, strict=True):
        theirs.setdefault(key, mark)
    count = Counter(answers=len(answers), decisions=len(texts))
    count["shared right"] = sum(theirs[key] == mark for key, (_, mark) in zip(keys, answers, strict=True))
    likes, given = LikeAnswers(texts, like=like), dict[str, str]()
    for key in likes.order:
        if (other := likes.suggest(key, given)) and (nearest := likes.nearest(key, given)):
            is_right, is_weak = given[other] == theirs[key], nearest[1] < like + 0.1
            usual = Counter(given.values()).most_common(1)[0][0]
            count.update(offered=1, right=is_right, usual=usual == theirs[key], weak=is_weak)
            count["weak right"] += is_weak and is_right
        given[key] = theirs[key]
    return count


def share(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,} ({part / whole:.1%})" if whole else "none"


@click.command(help=__doc__)
@click.argument("data", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def main(data: tuple[Path, ...]) -> None:
    for path in data:
        questions = [each for _, each in sorted((mohler if path.is_dir() else powergrading)(path).items())]
        tuning, held_out = questions[::2], questions[1::2]
        click.echo(f"{path.name}\n  Tuning, {len(tuning)} questions. Suggestions that were right:")
        for like in (0.2, 0.3, 0.4, 0.5, 0.6):
            total = sum((mark_in_order(each, like) for each in tuning), Counter[str]())
            weakest = share(total["weak right"], total["weak"])
            click.echo(
                f"    from {like}: {share(total['right'], total['offered'])}; below {like + 0.1:.1f}: {weakest}"
            )
        started = process_time()
        counts = [mark_in_order(each, LIKE) for each in held_out]
        total = sum(counts, Counter[str]())
        many = [each for each in counts if each["offered"] >= 5]
        lines = {
            "decisions that identical answers save": share(
                total["answers"] - total["decisions"], total["answers"]
            ),
            "students whose shared mark is the one they were given": share(
                total["shared right"], total["answers"]
            ),
            "decisions with a suggestion": share(total["offered"], total["decisions"]),
            "suggestions that were right": share(total["right"], total["offered"]),
            "the same, for the weakest tenth of likeness": share(total["weak right"], total["weak"]),
            "the commonest mark so far would have been right": share(total["usual"], total["offered"]),
            "questions, with five or more suggestions, on which under 80% were right": share(
                sum(each["right"] < 0.8 * each["offered"] for each in many), len(many)
            ),
            "CPU time": f"{process_time() - started:.1f} s",
        }
        click.echo(f"  Held out, {len(held_out)} questions, from {LIKE}:")
        for name, value in lines.items():
            click.echo(f"    {name}: {value}")


if __name__ == "__main__":
    main()
