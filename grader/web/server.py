"""Runs the application under waitress."""

import socket
import time
from urllib.parse import urlsplit

from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import create_server

from grader.errors import GraderError
from grader.web.app import MAX_REQUEST_BYTES, create_app
from grader.web.context import RECEIVED_HEADER
from grader.web.site import Site

MOST_CONNECTIONS = 800  # Within the usual limit of 1,024 open files.


class _TimedParser(HTTPRequestParser):  # type: ignore[misc]
    """Notes when a request was complete. In a rush it may wait for a thread, and that is not lateness."""

    def received(self, data: bytes) -> int:
        consumed: int = super().received(data)
        if self.completed:
            self.headers[RECEIVED_HEADER] = repr(time.time())
        return consumed


class _TimedChannel(HTTPChannel):  # type: ignore[misc]
    parser_class = _TimedParser


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        raise GraderError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --port or --host."
        ) from None


def local_address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{host}:{port}"


def serve(site: Site, listener: socket.socket) -> None:
    """Returns on Ctrl-C."""
    address = urlsplit(site.address)
    server = create_server(
        create_app(site),
        sockets=[listener],
        threads=8,
        connection_limit=MOST_CONNECTIONS,
        channel_timeout=30,
        cleanup_interval=5,
        asyncore_use_poll=True,
        # Up to here the application refuses, in its own words. Beyond, the body is not even read.
        max_request_body_size=2 * MAX_REQUEST_BYTES,
        url_scheme=address.scheme,
        url_prefix=address.path,
        ident="grader",
    )
    server.channel_class = _TimedChannel
    server.run()
