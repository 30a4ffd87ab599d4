"""The listening socket, which can say how long a connection's last byte has been on this machine."""

import socket
import struct
import sys
from contextlib import suppress
from typing import Any
from weakref import WeakValueDictionary

from grader.errors import GraderError

# `tcpi_last_data_recv` in Linux's `struct tcp_info`, in milliseconds.
_LAST_DATA_RECEIVED = struct.Struct("52xI")


class Listener(socket.socket):
    def __init__(self, descriptor: int) -> None:
        super().__init__(fileno=descriptor)
        self._accepted: WeakValueDictionary[tuple[str, str], socket.socket] = WeakValueDictionary()

    def accept(self) -> tuple[socket.socket, Any]:
        connection, peer = super().accept()
        self._accepted[peer[0], str(peer[1])] = connection
        return connection, peer

    def seconds_since_data(self, host: str, port: str) -> float:
        """The system takes data in while a busy server has yet to accept or read it. 0 if it cannot say."""
        connection = self._accepted.get((host, port))
        if connection and sys.platform == "linux":
            with suppress(OSError):  # The client has gone.
                facts = connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _LAST_DATA_RECEIVED.size)
                return int(_LAST_DATA_RECEIVED.unpack(facts)[0]) / 1000
        return 0


def listen(host: str, port: int) -> Listener:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return Listener(socket.create_server((host, port), family=family, backlog=socket.SOMAXCONN).detach())
    except OSError as error:
        raise GraderError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --port or --host."
        ) from None


def local_address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{host}:{port}"
