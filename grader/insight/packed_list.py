"""A list with a record for each student that costs a few bytes for each."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import Generic, TypeVar

RECORDS_PER_PAGE = 256

Record = TypeVar("Record")


class PackedList(Generic[Record]):
    """Each full page is kept compressed. Reading is quick in order, and slow at random."""

    def __init__(
        self,
        dump: Callable[[list[Record]], bytes],
        load: Callable[[bytes], list[Record]],
        pages: Iterable[bytes] = (),
    ) -> None:
        """`pages` are those of an earlier list, to be read through."""
        self._dump, self._load = dump, load
        self._pages = list(pages)
        self._newest: list[Record] = []
        self._open: tuple[int, list[Record]] = (-1, [])

    def append(self, record: Record) -> None:
        self._newest.append(record)
        if len(self._newest) == RECORDS_PER_PAGE:
            self._pages, self._newest = self.pages(), []

    def pages(self) -> list[bytes]:
        return [*self._pages, zlib.compress(self._dump(self._newest), 1)]

    def __getitem__(self, index: int) -> Record:
        page, place = divmod(index, RECORDS_PER_PAGE)
        return self._page(page)[place]

    def __iter__(self) -> Iterator[Record]:
        for page in range(len(self._pages) + 1):
            yield from self._page(page)

    def _page(self, number: int) -> list[Record]:
        if number == len(self._pages):
            return self._newest
        if number != self._open[0]:
            self._open = (number, self._load(zlib.decompress(self._pages[number])))
        return self._open[1]
