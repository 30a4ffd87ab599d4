"""Runs the application under waitress."""

import logging
import socket
import sys
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import waitress

from grader.web.app import MAX_REQUEST_BYTES, create_app
from grader.web.context import RECEIVED_KEY
from grader.web.listening import Listener
from grader.web.practice_judges import MOST_IN_HAND
from grader.web.site import UPLOADS_AT_ONCE, Site
from grader.web.sitting_clock import SittingClock

MOST_CONNECTIONS = 800
PAGES_AT_ONCE = 8
_FILES_PER_CONNECTION = 3  # Its socket, and a temporary file each for a large request and a large reply.
_FILES_PER_JUDGE = 8  # In all of the warm pools.
_OTHER_FILES = 128  # Databases, readers, templates and the course's own.

log = logging.getLogger(__name__)


class RequestDispatcher:
    """Notes when each request arrived, and only then has it wait its turn: waiting is not lateness.

    Waitress calls this once it has the last byte, and has a thread for every connection, so it does so at once.
    Uploads have their own line, and so have runs and checks, so pages and saved answers never wait behind them.
    """

    def __init__(self, app: WSGIApplication, listener: Listener) -> None:
        self._app, self._listener = app, listener
        self._pages, self._uploads = ThreadPoolExecutor(PAGES_AT_ONCE), ThreadPoolExecutor(UPLOADS_AT_ONCE)
        self._runs = ThreadPoolExecutor(MOST_IN_HAND + PAGES_AT_ONCE)  # With room to refuse more.
        self._unanswered: dict[int, float] = {}  # When each request arrived.

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        peer = environ.get("REMOTE_ADDR", ""), environ.get("REMOTE_PORT", "")
        # The clock is read first, so that a pause between the two readings cannot make a request late.
        environ[RECEIVED_KEY] = time.time() - self._listener.seconds_since_data(*peer)
        if environ["PATH_INFO"].endswith("/try"):
            # It changes no work, so the end of a sitting need not wait for it.
            return self._runs.submit(self._app, environ, start_response).result()
        line = self._uploads if environ["PATH_INFO"].endswith("/attempts") else self._pages
        self._unanswered[id(environ)] = environ[RECEIVED_KEY]
        try:
            return line.submit(self._app, environ, start_response).result()
        finally:
            del self._unanswered[id(environ)]

    def answered_until(self) -> float:
        """Every request that arrived before this time has been dealt with."""
        return min([time.time(), *self._unanswered.values()])

    def close(self) -> None:
        self._runs.shutdown(wait=False, cancel_futures=True)  # Those that are going end with their judges.
        for line in (self._pages, self._uploads):
            line.shutdown(cancel_futures=True)


def make_room_for_connections(judges: int) -> int:
    """Raises the limit on open files as far as is wanted and allowed. Returns how many connections fit."""
    if sys.platform == "win32":
        return 500  # Its `select` takes 512 sockets.
    import resource

    reserved = _OTHER_FILES + judges * _FILES_PER_JUDGE
    wanted = reserved + MOST_CONNECTIONS * _FILES_PER_CONNECTION
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if soft != resource.RLIM_INFINITY and soft < allowed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
    connections = max((allowed - reserved) // _FILES_PER_CONNECTION, PAGES_AT_ONCE)
    if allowed < wanted:
        log.warning(
            "With %d open files, %d connections are served at once, and more wait. Allow %d files for %d.",
            *(allowed, connections, wanted, MOST_CONNECTIONS),
        )
    return connections


def serve(site: Site, listener: Listener) -> None:
    """Returns on Ctrl-C."""
    address, connections = (
        urlsplit(site.address),
        make_room_for_connections(site.pools.jobs + site.practice.jobs),
    )
    app = create_app(site)
    reception = RequestDispatcher(app, listener)
    clock = SittingClock(app, site, reception.answered_until)
    clock.start()
    site.lti.start()
    try:
        waitress.serve(
            reception,
            sockets=[listener],
            backlog=socket.SOMAXCONN,
            threads=connections,
            connection_limit=connections,
            channel_timeout=30,
            cleanup_interval=5,
            asyncore_use_poll=True,
            recv_bytes=256 * 1024,  # Large reads, since waitress polls every connection between two.
            inbuf_overflow=64 * 1024,  # Uploads wait on disk.
            # Up to here the application refuses, in its own words. Beyond, the body is not even read.
            max_request_body_size=2 * MAX_REQUEST_BYTES,
            url_scheme=address.scheme,
            url_prefix=address.path,
            ident="grader",
        )
    finally:
        clock.stop()
        reception.close()
