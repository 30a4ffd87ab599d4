"""Looks for the causes of failures whose grades are stored. The same wrong code is searched once."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from msgspec.structs import replace

from grader.gradebook.causes import store_causes
from grader.gradebook.store import Gradebook
from grader.gradebook.stored import Attempt
from grader.records import Finding, Result, Search, Submission
from grader.search.causes import findings_in, with_causes

Judges = Callable[[Iterable[tuple[None, Submission]]], Iterable[tuple[None, Result]]]


def waiting_for_causes(attempts: Iterable[Attempt]) -> list[Attempt]:
    return [each for each in attempts if each.outcome and each.outcome.unexplained and each.error is None]


def explain(
    book: Gradebook, attempts: list[Attempt], judges: Judges, known: dict[str, Finding | None]
) -> None:
    """`known` has what earlier searches on the same checks have shown, by code, and is added to."""
    asked: set[str] = set()

    def searches() -> Iterator[tuple[None, Submission]]:
        for attempt in attempts:
            assert attempt.outcome
            codes = [code for code in attempt.outcome.unexplained if code not in known and code not in asked]
            if codes and (result := book.result(attempt.id)):
                asked.update(codes)
                yield None, replace(book.submission(attempt), search=Search(parts=result.tasks, codes=codes))

    for _, answer in judges(searches()):
        known |= findings_in(answer)
    known |= dict.fromkeys(asked - known.keys())
    store_causes(book, attempts, partial(with_causes, findings=known))
