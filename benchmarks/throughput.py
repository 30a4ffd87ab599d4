"""The same class graded by this product and by its peers, on the same cores, with their verdicts compared.

Run it from the repository: python -m benchmarks.throughput --wheel
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import click

from benchmarks.environments import environments_option, installed, installed_wheel, version_in
from benchmarks.peers import nbgrader_autograde, otter_api, plain_pytest
from benchmarks.peers.common import Peer, Verdicts
from benchmarks.timing import GRADER, Command, Timing, machine, print_table, stopwatch, timed, typical
from benchmarks.workload import ASSIGNMENT, SIGNATURES, copy_course, write_class
from grader.processes import usable_cores

PEERS: dict[str, Peer] = {"pytest": plain_pytest, "nbgrader": nbgrader_autograde, "otter": otter_api}
FORMS = ("scripts", "notebooks")


def ours(grader: Command, scratch: Path, files: list[Path]) -> tuple[Timing, Verdicts]:
    """The whole command, with its own course, home, temporary folder and --out: nothing is kept from a run before."""
    folder = Path(mkdtemp(dir=scratch))
    course = copy_course(folder)
    command = [*grader, "grade", ASSIGNMENT, files[0].parent, "--course", course, "--out", folder / "graded"]
    timing = timed(command, cwd=folder, GRADER_HOME=str(folder / "home"), TMPDIR=mkdtemp(dir=folder))
    outputs = folder / "graded" / ASSIGNMENT
    results = [json.loads(line) for line in (outputs / "results.jsonl").read_bytes().splitlines()]
    if any(result["sandbox"] in (None, "none") for result in results):
        raise click.ClickException("Some submissions were not graded under confinement.")
    if len(list((outputs / "reports").iterdir())) != len(files):
        raise click.ClickException("Some reports were not written.")
    # The peers have no follow-through: there, a task fails with the helper that it calls.
    verdicts = {
        result["student"]: {
            task["name"]
            for task in result["tasks"]
            if task["status"] == "passed" and not task["follow_through"]
        }
        for result in results
    }
    faulty = {student for student, passed in verdicts.items() if passed != set(SIGNATURES)}
    if odd := faulty ^ {file.stem for file in files[::3]}:
        raise click.ClickException(
            f"Every third student has a mistake, but not by our verdict on {min(odd)}."
        )
    return timing, verdicts


def theirs(
    peer: Peer, python: Path, scratch: Path, files: list[Path], sample: int
) -> tuple[Timing, Verdicts]:
    """Beyond the sample, each further submission is charged its own time only, and none of the start-up."""

    def measure(some: list[Path]) -> tuple[Timing, Verdicts]:
        # Two Jupyter kernels that start at once may pick the same port. That is not held against the peer.
        with suppress(click.ClickException):
            return measure_once(some)
        return measure_once(some)

    def measure_once(some: list[Path]) -> tuple[Timing, Verdicts]:
        grade = peer.prepare(python, Path(mkdtemp(dir=scratch)), some)
        with stopwatch() as timing:
            verdicts = grade()
        return timing, verdicts

    few = usable_cores()
    sample = -(-max(sample, 2 * few) // few) * few  # No core is left idle at the end.
    measure(files[:few])  # The disk's cache is warm for them, as it is for us.
    timing, verdicts = measure(files[:sample])
    if len(files) > sample:
        start_up = measure(files[:few])[0]
        further = (len(files) - sample) / (sample - few)
        timing.seconds += further * (timing.seconds - start_up.seconds)
        timing.cpu_seconds += further * (timing.cpu_seconds - start_up.cpu_seconds)
    return timing, verdicts


def compare(
    grader: Command, pythons: dict[str, Path], scratch: Path, files: list[Path], sample: int, repeat: int
) -> Iterator[list[str]]:
    def figures(timing: Timing) -> list[str]:
        return [f"{timing.seconds:.1f}", f"{1000 * timing.cpu_seconds / len(files):.1f}"]

    our_timings: list[Timing] = []
    their_timings: dict[str, list[Timing]] = {
        name: [] for name in pythons if files[0].suffix in PEERS[name].SUFFIXES
    }
    # The tools take turns, because a shared machine's speed drifts from one minute to the next.
    for _ in range(repeat):
        timing, our_verdicts = ours(grader, scratch, files)
        our_timings.append(timing)
        for name, timings in their_timings.items():
            timing, verdicts = theirs(PEERS[name], pythons[name], scratch, files, sample)
            timings.append(timing)
            for student, passed in verdicts.items():
                if disputed := passed ^ our_verdicts[student]:
                    raise click.ClickException(f"{name} and grader disagree on {student}: {sorted(disputed)}")
    our_timing = typical(our_timings)
    yield ["grader", *figures(our_timing), "", "", "", ""]
    for name, timings in their_timings.items():
        timing, distribution = typical(timings), PEERS[name].DISTRIBUTION
        ratios = [other.seconds / own.seconds for other, own in zip(timings, our_timings, strict=True)]
        yield [
            f"{distribution} {version_in(pythons[name], distribution)}",
            *figures(timing),
            f"{timing.seconds / our_timing.seconds:.1f}x",
            f"{min(ratios):.1f} to {max(ratios):.1f}",
            f"{timing.cpu_seconds / our_timing.cpu_seconds:.1f}x",
            f"{len(verdicts)} timed, all agree",
        ]


@click.command()
@click.option("--students", multiple=True, default=(500, 30), show_default=True, type=click.IntRange(min=1))
@click.option("--form", "forms", multiple=True, default=FORMS, show_default=True, type=click.Choice(FORMS))
@click.option("--peer", "peers", multiple=True, default=list(PEERS), type=click.Choice([*PEERS, "none"]))
@click.option("--sample", default=30, show_default=True, help="Peers are timed on this many submissions.")
@click.option(
    "--repeat",
    default=3,
    show_default=True,
    type=click.IntRange(min=1),
    help="Rounds; the median of each tool.",
)
@click.option("--unique-answers", is_flag=True, help="No two students' results agree to the last digit.")
@click.option("--wheel", is_flag=True, help="Time the built wheel in a clean environment, not this checkout.")
@environments_option
def main(
    students: tuple[int, ...],
    forms: tuple[str, ...],
    peers: tuple[str, ...],
    sample: int,
    repeat: int,
    unique_answers: bool,
    wheel: bool,
    environments: Path,
) -> None:
    """--students, --form and --peer may be given more than once."""
    grader: Command = [installed_wheel(environments / "grader")] if wheel else GRADER
    pythons = {
        name: installed(environments / name, *PEERS[name].REQUIREMENTS) for name in peers if name in PEERS
    }
    click.echo(machine())
    with TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        ours(grader, scratch, write_class(scratch / "warm-up", 2, notebooks=True))
        for size in students:
            for form in forms:
                files = write_class(
                    Path(mkdtemp(dir=scratch)),
                    size,
                    notebooks=form == "notebooks",
                    unique_answers=unique_answers,
                )
                click.echo()
                print_table(
                    [
                        f"{size} {form}",
                        "seconds",
                        "CPU ms each",
                        "against ours",
                        "by round",
                        "by CPU",
                        "verdicts",
                    ],
                    compare(grader, pythons, scratch, files, sample, repeat),
                )


if __name__ == "__main__":
    main()
