"""What a fork server is told, and the orders that it takes. None of it is secret."""

from msgspec import Struct


class Setup(Struct, frozen=True):
    preload: list[str]
    forbidden: list[str]
    confined: bool
    readable: list[str]
    hidden: list[str]


class Ready(Struct, frozen=True):
    sandbox: str
    refusal: str = ""  # Why this machine cannot confine.


class Fork(Struct, tag=True, frozen=True):
    """Comes with the new child's socket, and is answered with its pid."""

    scratch: str


class Clone(Struct, tag=True, frozen=True):
    """Comes with the socket of a new fork server that has these modules too."""

    modules: list[str]
    shared: str = ""  # A file of recorded passages to load. The new server's first message says that it has.


class Reap(Struct, tag=True, frozen=True):
    """Kills a child, and is answered with its exit code."""

    pid: int


Order = Fork | Clone | Reap
