"""The messages between a judge and a child.

Each is msgpack behind its length. The judge sends `Load` once, and then `Run`s, `Request`s and `Batch`es, which
each get one final reply. Before that reply the child may send `StepStarted` (while loading), `Noticed`, or `CallBack`,
which is answered. Pickles travel only towards the child; whatever comes back is untrusted, and is read as typed,
plain data.
"""

import socket
from typing import Literal

import msgspec
from msgspec import Struct

HEADER_BYTES = 8
LEND = "<lend>"  # The service that pickles one of the reference's values, for follow-through.
SAVE_SHARED = "<save shared>"  # The service that saves what the handout's passages gave.
SHARED_FILE = "shared.pickle"  # Where in the scratch folder it saves them.
PROBE = "__probe__"  # By this name, edited code tells the judge a value, or asks it for one.
LOOK_SECONDS = 0.05  # Of processor time, for which a child watches its loops when it is asked to.
BATCHES_UNTIL = 0.1  # Once a child has used so much processor time, batches would save it little.
BATCH_BYTES = 1 << 18  # Roughly the most that a batch holds, each way.
# These stand in place of a step's index.
BEFORE_ANY_STEP = -2  # The child is set up, and no code of the student's has run.
IN_A_MODULE = -1  # For a step of an imported file.


class Message(Struct, tag=True, array_like=True, frozen=True):
    pass


class Skip(Struct, array_like=True, frozen=True):
    """Steps that may be left out together, if the names that they read are what these say."""

    count: int
    reads: list[str]  # Plain data.
    functions: list[str]  # The notebook's own.
    imported: dict[str, str]  # With the dotted path of each.
    binds: list[str]
    draws: bool


class Passage(Struct, array_like=True, frozen=True):
    """Steps that the handout gives, whose results may have been recorded for the whole class."""

    number: int
    count: int
    reads: list[str]
    binds: list[str]
    defines: list[str]  # By imports and definitions.


class Loop(Struct, array_like=True, frozen=True):
    """A `while` statement without its `else`, by its lines."""

    first: int
    body: int
    last: int
    names: tuple[str, ...]  # The variables and attributes that it reads or sets.
    tallies: tuple[str, ...]  # Variables that it adds or appends to, which is no reading.


class Step(Struct, array_like=True, frozen=True):
    """One top-level statement."""

    line: int
    code: bytes  # Marshalled; empty when the statement is not to run.
    replaces: list[str]  # Names that are unbound if it fails, so that no earlier definition lives on.
    restores: list[str]  # Functions that come back if it overwrites them with data.
    is_quick: bool
    # These are for a notebook topic.
    starts_cell: bool = False
    ends_cell: bool = False
    follows_place: bool = False  # It is the first after a question's place.
    seed: int | None = None  # Set before it runs.
    lent: dict[str, bytes | None] = {}  # Names that are set before it runs, as `Load.helpers` are.
    # These are the shortcuts. The first two are on the first of the steps that they cover.
    skip: Skip | None = None
    passage: Passage | None = None
    needs: list[str] = []  # Those of the names that it reads which a skipped step binds too.


class Load(Message, frozen=True):
    file_name: str  # Like all paths here, it is within the scratch folder. The code runs in its folder.
    imports: list[str]  # Imported first, uncharged.
    files: dict[str, bytes]
    modules: dict[str, list[Step]]  # Those of the files that it imports.
    data: list[str]  # The course's files, which are there already.
    helpers: dict[str, bytes | None]  # Names that the judge answers for, by a pickle or by calling back.
    forbidden: dict[str, list[str]]  # By task.
    memory_mb: int
    file_mb: int
    undoes_checks: bool = False  # Whether each check's effects are undone.
    downloads: dict[str, str] = msgspec.field(default_factory=dict)  # The file that answers each URL.
    records: bool = False  # Whether it is the handout, whose passages are to be recorded.
    loops: list[Loop] = []


class Run(Message, frozen=True):
    """The next top-level statements. It is answered with `Loaded`."""

    first: int
    steps: list[Step]


class Rerun(Message, frozen=True):
    """Undoes the last `Rerun`, and runs edited statements in its place. It is answered with `Reran`."""

    step: Step
    reads: list[str]  # Variables that it gets copies of.
    max_lines: int  # That the student's code may run, here and in each request from now on.


class Request(Message, frozen=True):
    task: str
    action: Literal["call", "read"]
    target: str | int  # A global name, or a handle.
    attribute: str | None = None
    arguments: bytes = b""  # Pickled `(args, kwargs)`.
    times: int | None = None  # Repeats the call, and returns a list.
    watch: bool = False  # Also returns the arguments as the call left them.
    first: bool = False  # In its check: earlier handles are dropped.
    lazy: bool = False  # An iterator in the reply stays behind a handle, and is not read to its end.
    exact: bool = False  # Whether values keep types such as np.int64.


class Batch(Message, frozen=True):
    """Requests of one task, to be answered in turn. It is answered with `Replies`."""

    requests: list[Request]


class Probe(Message, frozen=True):
    paths: list[bytes]  # Not every name is text.


class Answer(Message, frozen=True):
    """To a `CallBack`: a pickled value, or a pickled exception to raise."""

    content: bytes
    is_error: bool


class Returned(Message, frozen=True):
    value: bytes  # In the wire format, like `arguments`.
    printed: str = ""
    arguments: bytes | None = None


class Raised(Message, frozen=True):
    kind: str
    builtin: str  # The nearest class that the judge can know.
    text: str
    line: int | None = None
    printed: str = ""
    # These come from the exception itself, or from one that caused it.
    missing_module: str | None = None
    errno: int | None = None
    filename: str | None = None


class Undefined(Message, frozen=True):
    pass


class Replies(Message, frozen=True):
    """To the first requests of a `Batch`. The child leaves off once it has used much time or has much to send."""

    replies: list[Returned | Raised | Undefined]


class Forbidden(Message, frozen=True):
    name: str
    line: int | None


class Endless(Message, frozen=True):
    """A loop has come back to a state that it was in before. The child waits at its line."""


NoticeKind = Literal["opened", "wrong_path", "download", "forbidden", "chained", "skipped"]


class Noticed(Message, frozen=True):
    """Something that the code did, which is told at once because an `except` might hide it."""

    # It opened one of the student's own files; opened a file by a wrong path; tried to reach a host; called
    # a forbidden function while loading; assigned to a copy of a part of a frame; or needed a skipped statement.
    kind: NoticeKind
    name: str
    lines: list[int]  # Those of the graded file that were running, innermost first.


class CallBack(Message, frozen=True):
    target: str | int  # A helper's name, or the number of a function that was an argument.
    arguments: bytes


class StepStarted(Message, frozen=True):
    step: int


class Loaded(Message, frozen=True):
    failures: list[tuple[int, Raised]]  # By step.


class Reran(Message, frozen=True):
    # The first four are of the `Rerun` before this one, with the requests that followed it.
    calls: int
    lines: int
    finished_lines: int  # Without those of code that was cut short.
    lines_run: list[int]
    failure: Raised | None


class Opened(Message, frozen=True):
    paths: list[bytes]


Reply = (
    Returned
    | Raised
    | Undefined
    | Replies
    | Forbidden
    | Endless
    | Noticed
    | CallBack
    | StepStarted
    | Loaded
    | Reran
    | Opened
)

_ENCODER = msgspec.msgpack.Encoder()
encode = _ENCODER.encode
decode_order = msgspec.msgpack.Decoder(Load | Run | Rerun | Request | Batch | Probe | Answer).decode
decode_reply = msgspec.msgpack.Decoder(Reply).decode


def frame(message: bytes) -> bytes:
    return len(message).to_bytes(HEADER_BYTES) + message


class Channel:
    """Blocking messages over a socket whose other end is trusted."""

    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection

    def send(self, message: bytes) -> None:
        self.connection.sendall(frame(message))

    def send_reply(self, reply: Message) -> None:
        """Makes one copy of a large answer. Where `encode` would crash for want of memory, this raises."""
        framed = bytearray(HEADER_BYTES)
        _ENCODER.encode_into(reply, framed, HEADER_BYTES)
        framed[:HEADER_BYTES] = (len(framed) - HEADER_BYTES).to_bytes(HEADER_BYTES)
        self.connection.sendall(framed)

    def receive(self) -> bytes:
        return self._read(int.from_bytes(self._read(HEADER_BYTES)))

    def _read(self, size: int) -> bytes:
        parts = []
        while size:
            parts.append(self.connection.recv(size, socket.MSG_WAITALL))
            if not parts[-1]:
                raise EOFError
            size -= len(parts[-1])
        return b"".join(parts)
