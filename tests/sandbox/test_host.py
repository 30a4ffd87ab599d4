"""What a host says of a call, whichever process it is in."""

import errno
import pickle
from contextlib import contextmanager
from urllib.error import URLError

from grader.sandbox.child.host import Host, no_call_backs
from grader.sandbox.protocol.messages import Request

CALL = Request("f", "call", "f", arguments=pickle.dumps(((), {})))


def host_of(function):
    return Host({"f": function}, "", no_call_backs)


def test_a_wrapped_error_gives_its_cause(tmp_path):
    def reads():
        try:
            (tmp_path / "absent.csv").read_text()
        except OSError:
            raise ValueError("no data") from None

    def downloads():
        raise URLError(PermissionError(errno.EACCES, "refused"))

    def imports():
        raise ImportError("Install it.") from ModuleNotFoundError(name="openpyxl")

    read, download, imported = (host_of(function).answer(CALL) for function in (reads, downloads, imports))
    assert (read.kind, read.errno, read.filename) == (
        "ValueError",
        errno.ENOENT,
        str(tmp_path / "absent.csv"),
    )
    assert (download.errno, download.filename) == (errno.EACCES, None)
    assert (imported.missing_module, imported.errno) == ("openpyxl", None)


def test_the_solution_does_not_run_in_the_room_for_sending():
    events = []

    @contextmanager
    def sending():
        events.append("enter")
        yield
        events.append("leave")

    host = host_of(lambda: events.append("call"))
    host.sending = sending
    host.answer(CALL)
    assert events == ["call", "enter", "leave"]
