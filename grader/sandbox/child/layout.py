"""Lays out a fork server's memory so that its children cost little. Nothing here changes what code computes.

Forking and ending a child take time for each mapping and each small page. The libraries bring some 1,300
mappings, and Python's own memory lies scattered between them, in pieces too small for a huge page.
Whatever a kernel declines here costs only speed.
"""

import ctypes
import gc
import mmap
import re
import sys
from collections.abc import Callable
from pathlib import Path
from types import CodeType, FunctionType

_ARENA_BYTES = 1 << 20
_BLOCK_BYTES = 512  # The largest object that Python keeps in an arena.
_HUGE_PAGE_BYTES = 2 << 20
_POOL_BYTES = 1 << 14
_MOST_GAP_BYTES = 1 << 19  # Of one size.
_MADV_COLLAPSE = 25
_ANONYMOUS = re.compile(r"^(\w+)-(\w+) rw-p \w+ 00:00 0 ", re.MULTILINE)
# One library: its tables, its code, its constants, what the loader has filled in, and its variables.
_LIBRARY = re.compile(
    r"^(?P<start>\w+)-(\w+) r--p \w+ (?P<file>\S+ [1-9]\d*) .*\n"
    r"\2-(\w+) r-xp \w+ (?P=file) .*\n"
    r"\4-(?P<filled>\w+) r--p \w+ (?P=file) .*\n"
    r"(?P=filled)-(\w+) r--p \w+ (?P=file) .*\n"
    r"\6-(?P<end>\w+) rw-p \w+ (?P=file) ",
    re.MULTILINE,
)

_anchors: list[object] = []
_set_aside: list[list[bytes]] = []  # A few pools of each size of object, for `gather_free_memory`.


def reserve_arenas(megabytes: int) -> None:
    """Has Python take its memory in one piece, before libraries are mapped. One object keeps each arena."""
    for size in range(48, _BLOCK_BYTES + 1, 16):
        _set_aside.append([bytes(size - sys.getsizeof(b"")) for _ in range(3 * _POOL_BYTES // size)])
    per_arena = _ARENA_BYTES // _BLOCK_BYTES
    blocks = [bytes(_BLOCK_BYTES - 40) for _ in range(megabytes * per_arena)]
    _anchors.extend(blocks[:: per_arena // 2])


def gather_code(run: Callable[[], object]) -> None:
    """Gives each function that `run` calls a fresh copy of its bytecode, so that the copies share few pages.

    A call writes to the bytecode's reference count, and a child copies the whole page for that.
    """
    called: dict[int, CodeType] = {}
    sys.setprofile(lambda frame, event, argument: called.setdefault(id(frame.f_code), frame.f_code))
    try:
        run()
    finally:
        sys.setprofile(None)
    copies = {address: code.replace() for address, code in called.items()}
    for function in [each for each in gc.get_objects() if type(each) is FunctionType]:
        if copy := copies.get(id(function.__code__)):
            function.__code__ = copy
    _anchors.extend(called.values())  # Freed, they would leave holes all over for a child to write in.


def gather_free_memory() -> None:
    """Importing leaves gaps everywhere, and each that a child uses costs a page. Fresh memory is to come first."""
    libc = ctypes.CDLL(None)
    libc.malloc.restype = libc.sbrk.restype = ctypes.c_size_t
    libc.malloc.argtypes = libc.sbrk.argtypes = [ctypes.c_size_t]
    end_of_heap = libc.sbrk(0) - _HUGE_PAGE_BYTES
    # The C heap's gaps are taken for good, the largest first.
    for size in (1 << 16, 1 << 13, 1 << 11, *range(1032, 23, -16)):
        for _ in range(_MOST_GAP_BYTES // size):
            if libc.malloc(size) > end_of_heap:
                break
    gc.collect()  # It empties Python's lists of spare objects.
    # Python allocates next from the pools that were last to get room.
    _anchors.extend([blocks[:: len(blocks) // 6] for blocks in _set_aside])
    _set_aside.clear()


def consolidate() -> None:
    """Joins each library's five mappings into two, and moves the heap into huge pages.

    The loader's tables become writable. That gives a child nothing: it may call `mprotect` itself.
    """
    libc = ctypes.CDLL(None)
    libc.mprotect.argtypes = libc.madvise.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]
    maps = Path("/proc/self/maps").read_text(errors="replace")
    for library in _LIBRARY.finditer(maps):
        start, filled, end = (int(library[name], 16) for name in ("start", "filled", "end"))
        libc.mprotect(start, filled - start, mmap.PROT_READ | mmap.PROT_EXEC)
        libc.mprotect(filled, end - filled, mmap.PROT_READ | mmap.PROT_WRITE)
    for bounds in _ANONYMOUS.findall(maps):
        start, end = (int(bound, 16) for bound in bounds)
        libc.madvise(start, end - start, _MADV_COLLAPSE)
