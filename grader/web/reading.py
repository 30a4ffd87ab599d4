"""Students' code as the similarity search and staff's pages want it, read by `Readers`."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from grader.gradebook.ledger import Ledger
from grader.insight.fingerprint import Files, fingerprint, fingerprint_of, graded_sources, is_current
from grader.insight.overview import Overview
from grader.records import Result
from grader.submission.source import Source
from grader.web.readers import Readers, TooCostly

_SECONDS_FOR_A_PAGE = 1  # For each student whose code it shows.

log = logging.getLogger(__name__)


def read_fingerprint(readers: Readers, result: Result, files: Files) -> bytes:
    if not result.files:
        return fingerprint_of([])
    try:
        return readers.run(fingerprint, result, _only(result.files.values(), files))
    except TooCostly as error:
        log.warning("The work of %s is left out of the similarity search. %s", result.student, error)
        return fingerprint_of([])


def read_sources(readers: Readers, graded: Iterable[str], files: Files) -> dict[str, Source]:
    """Code that is too costly to show is left out. Staff can still download it."""
    try:
        return readers.run(_sources, _only(graded, files), seconds=_SECONDS_FOR_A_PAGE)
    except TooCostly:
        return {}


class LiveOverview(Overview):
    """Of the whole class as it now stands."""

    def __init__(self, ledger: Ledger, readers: Readers) -> None:
        super().__init__(ledger.course, ledger.assignment, ledger.files, ledger.teams())
        self._read_sources = partial(read_sources, readers)
        fingerprints = ledger.book.fingerprints(ledger.assignment.name)
        for standing, result in ledger.results():
            stored = fingerprints.get(standing.attempt)
            if stored is None or not is_current(stored):
                stored = read_fingerprint(readers, result, ledger.files(standing) if result.files else {})
            self.add(standing, result, stored)


def _only(names: Iterable[str], files: Files) -> dict[str, bytes]:
    return {name: files[name] for name in names if name in files}


def _sources(files: Files) -> dict[str, Source]:
    sources = graded_sources(files, files)
    # The page cuts its excerpts with the same scanner, so this shows that doing so is quick.
    fingerprint_of(source.text for source in sources.values())
    return {name: replace(source, statements=[]) for name, source in sources.items()}
