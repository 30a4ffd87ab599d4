"""Answers downloads from the copies that are stored with the course. Any other is refused, and noticed."""

import mimetypes
import socket
import sys
import urllib.request
from collections.abc import Callable
from email.message import Message
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import unquote, urlsplit
from urllib.response import addinfourl

_REFUSAL = "Nothing can be downloaded where your work is graded"


class Downloads:
    """Making one takes over `urllib`, which pandas, seaborn and scikit-learn use, and the look-up of hosts."""

    def __init__(self, on_refusal: Callable[[str], None]) -> None:
        self._on_refusal = on_refusal
        self._copies: dict[str, Path] = {}
        self._url: str | None = None  # That of the request which is being made.
        open_url = urllib.request.AbstractHTTPHandler.do_open

        def do_open(handler: Any, connection: Any, request: Any, **options: Any) -> Any:
            if not (copy := self._copy_of(request.full_url)):
                return open_url(handler, connection, request, **options)
            response: Any = addinfourl(copy.open("rb"), _headers(copy), request.full_url, 200)
            response.msg = response.reason = "OK"
            response.getheader = response.headers.get
            return response

        urllib.request.AbstractHTTPHandler.do_open = do_open  # type: ignore[method-assign, assignment]
        vars(socket)["getaddrinfo"] = self._refuse_host

    def begin(self, copies: dict[str, Path]) -> None:
        self._copies = {_key(url): path for url, path in copies.items()}
        self._take_over_requests()

    def _take_over_requests(self) -> None:
        adapters = sys.modules.get("requests.adapters")
        if adapters is None:
            return
        send_on = adapters.HTTPAdapter.send

        def send(adapter: Any, request: Any, *args: Any, **options: Any) -> Any:
            if not (copy := self._copy_of(request.url)):
                return send_on(adapter, request, *args, **options)
            raw = sys.modules["urllib3"].HTTPResponse(
                copy.open("rb"), dict(_headers(copy).items()), 200, reason="OK", preload_content=False
            )
            return adapter.build_response(request, raw)

        adapters.HTTPAdapter.send = send

    def _copy_of(self, url: str) -> Path | None:
        copy = self._copies.get(_key(url))
        self._url = None if copy else url
        return copy

    def _refuse_host(self, host: object, *args: Any, **kwargs: Any) -> NoReturn:
        """Confinement would refuse the connection anyway, with an error that does not say what was wanted."""
        url, self._url = self._url, None
        self._on_refusal(ascii(url or host).removeprefix("b").strip("'"))
        raise socket.gaierror(socket.EAI_NONAME, _REFUSAL)


def _key(url: str) -> str:
    """The same for addresses that differ only in their scheme, their escapes or what follows `#`."""
    parts = urlsplit(url)
    return unquote(f"{parts.netloc.lower()}{parts.path}?{parts.query}")


def _headers(copy: Path) -> Message:
    headers = Message()
    headers["Content-Length"] = str(copy.stat().st_size)
    kind = mimetypes.types_map.get(copy.suffix, "application/octet-stream")
    headers["Content-Type"] = f"{kind}; charset=utf-8" if kind.startswith("text/") else kind
    return headers
