"""What `grader submit` and the course server agree on: links, the size of an upload, and the replies."""

import re
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from io import BytesIO
from urllib.parse import urlsplit
from zipfile import ZIP_DEFLATED, ZipFile

from msgspec import Struct

from grader.errors import GraderError
from grader.files import printable
from grader.records import Result
from grader.submission.page_files import PAGE_LIST

MAX_UPLOAD_MB = 25
MEDIA_TYPE = "application/msgpack"


class ReceiptLine(Struct, frozen=True):
    """A line of a receipt."""

    name: str
    size: int
    sha256: str


class Receipt(Struct, frozen=True, kw_only=True):
    attempt: int
    number: int  # Among the student's attempts.
    who: str
    received: str
    items: list[ReceiptLine]
    remarks: list[str]
    page: str  # The report's address.


class ServerVerdict(Struct, frozen=True):
    result: Result | None = None  # None while it waits.
    remarks: list[str] = []


def items_of(files: Mapping[str, bytes]) -> list[ReceiptLine]:
    return [
        ReceiptLine(name, len(content), sha256(content).hexdigest())
        for name, content in sorted(files.items())
        if name != PAGE_LIST
    ]


def zipped(files: Mapping[str, bytes]) -> bytes:
    content = BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        for name, body in files.items():
            archive.writestr(name, body)
    return content.getvalue()


def token_in(link: str) -> str | None:
    """The token of a personal link, as it is pasted from a message."""
    found = re.search(r"(?<![0-9a-z])[0-9a-f]{64}(?![0-9a-z])", "".join(link.lower().split()))
    return found[0] if found else None


def server_address(typed: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(typed.strip())
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not parts.fragment:
            return f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}"
    shown = printable(typed.partition("#")[0], 80)
    raise GraderError(f"{shown} is not a server's address. Write it as in https://grader.example.edu")
