"""Serves pages to the one person who started the command, and to nobody else.

Every address begins with a secret that lasts as long as the process. A cookie would not do, since a browser sends
cookies to every port of a host, and another user of the machine may listen on one.
"""

import logging
import secrets
import signal
import tempfile
import webbrowser
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path
from threading import Thread
from typing import Self
from wsgiref.types import StartResponse, WSGIEnvironment

import waitress
from flask import Flask, Response

from grader.web.listening import listen, local_address

_REFUSAL = "Open the whole address that the command printed. It is a new one each time."


class LocalServer:
    """The application's pages must not pass their address on: give them `Referrer-Policy: same-origin`."""

    def __init__(self, port: int = 0) -> None:
        logging.getLogger("waitress").setLevel(logging.ERROR)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        self._listener = listen("127.0.0.1", port)
        self._prefix = f"/{secrets.token_hex(16)}"
        self.origin = local_address(self._listener)
        self.address = f"{self.origin}{self._prefix}/"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._listener.close()

    def serve(self, app: Flask, *, open_browser: bool, start: str = "") -> None:
        """Returns on Ctrl-C. The browser opens at `start`, a path below the address."""
        app.config["SESSION_COOKIE_PATH"] = self._prefix

        def guarded(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
            path, length = environ["PATH_INFO"], len(self._prefix)
            has_secret = secrets.compare_digest(path[: length + 1].encode(), f"{self._prefix}/".encode())
            if not has_secret:
                return Response(_REFUSAL, 403, mimetype="text/plain")(environ, start_response)
            environ.update(SCRIPT_NAME=self._prefix, PATH_INFO=path[length:])
            return app(environ, start_response)

        with self._doorway(self.address + start) as doorway:
            if open_browser:  # A browser in the terminal would otherwise wait for us, and we for it.
                Thread(target=webbrowser.open, args=[doorway.as_uri()], daemon=True).start()
            waitress.serve(guarded, sockets=[self._listener], threads=8, ident="grader")

    @contextmanager
    def _doorway(self, address: str) -> Iterator[Path]:
        """A private file that leads to the address, since every user can read a browser's command line."""
        with tempfile.TemporaryDirectory(prefix="grader-") as folder:
            path = Path(folder, "open.html")
            path.write_text(f'<!doctype html><meta http-equiv="refresh" content="0;url={escape(address)}">')
            yield path
