"""Hands work to a course server."""

import json
import time
from contextlib import suppress
from http.client import HTTPException
from typing import TypeVar
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import HTTPRedirectHandler, Request, build_opener

import msgspec

from grader.errors import GraderError
from grader.files import printable, replacing, user_folder
from grader.practice.submit import Files
from grader.records import unpack
from grader.workflow.upload_protocol import (
    MAX_UPLOAD_MB,
    Receipt,
    ServerVerdict,
    items_of,
    server_address,
    token_in,
    zipped,
)

Reply = TypeVar("Reply")

_TIMEOUT_SECONDS = 120


class NotSignedIn(GraderError):
    pass


class NeedsAgreement(GraderError):
    """The work leaves out tasks that an earlier attempt answered."""


class _NoRedirects(HTTPRedirectHandler):
    """A redirect would drop the work, and might take the token elsewhere."""

    def redirect_request(self, *details: object, **more: object) -> None:
        return None


class Server:
    """A token is kept for the server that it was given for, and is sent to no other."""

    def __init__(self, address: str) -> None:
        self.address = server_address(address)
        self._path = user_folder() / "links.json"
        self.token = self._tokens().get(self.address)

    def use(self, link: str) -> None:
        self.token = token_in(link)
        if self.token is None:
            raise GraderError("That is not a whole personal link. Copy all of it, with the part after the #.")
        if "://" in link and self.address.casefold() not in link.casefold():
            raise GraderError(f"That link is not for {self.address}. Use the one for this course.")

    def remember(self) -> None:
        tokens = {**self._tokens(), self.address: self.token}
        with suppress(OSError), replacing(self._path) as partial:  # At worst, the link is asked for again.
            partial.touch(mode=0o600)
            partial.write_text(json.dumps(tokens))

    def send(self, assignment: str, files: Files, *, despite_dropped: bool = False) -> Receipt:
        if sum(map(len, files.values())) > MAX_UPLOAD_MB * 1_000_000:
            raise GraderError(f"The server takes at most {MAX_UPLOAD_MB} MB. Clear the notebook's outputs.")
        query = "?despite_dropped" * despite_dropped
        receipt = self._ask(f"{quote(assignment)}/attempts{query}", Receipt, zipped(files))
        stored = {item.sha256 for item in receipt.items}
        lost = [item.name for item in items_of(files) if item.sha256 not in stored]
        return msgspec.structs.replace(
            receipt, remarks=receipt.remarks + [f"The server left out {name}." for name in lost]
        )

    def verdict(self, assignment: str, receipt: Receipt, timeout: float = 60) -> ServerVerdict:
        """Waits for the report. Its result is None if that takes longer than `timeout` seconds."""
        start = time.monotonic()
        while True:
            waited = time.monotonic() - start
            time.sleep(min(2, 0.15 + waited / 4))
            verdict = self._ask(f"{quote(assignment)}/attempts/{receipt.attempt}", ServerVerdict)
            if verdict.result or waited > timeout:
                return verdict

    def _ask(self, path: str, kind: type[Reply], body: bytes | None = None) -> Reply:
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/zip"}
        request = Request(f"{self.address}/api/{path}", body, headers)
        again = "Submit again: the same files never cost a second attempt."
        try:
            with build_opener(_NoRedirects).open(request, timeout=_TIMEOUT_SECONDS) as response:
                return unpack(response.read(), kind)
        except HTTPError as refusal:
            with refusal:
                if refusal.headers.get_content_type() != "text/plain":  # From a proxy, not the server.
                    raise GraderError(
                        f"{self.address} answered {refusal.code} {printable(str(refusal.reason), 80)}. {again}"
                    ) from None
                reason = printable(refusal.read(4000).decode(errors="replace"))
            raise {401: NotSignedIn, 409: NeedsAgreement}.get(refusal.code, GraderError)(reason) from None
        except msgspec.MsgspecError:
            raise GraderError(f"{self.address} is not a course server. Check the address.") from None
        except (OSError, HTTPException) as error:
            raise GraderError(
                f"{self.address} did not answer: {getattr(error, 'reason', error)}. {again}"
            ) from None

    def _tokens(self) -> dict[str, str]:
        try:
            return msgspec.json.decode(self._path.read_bytes(), type=dict[str, str])
        except (OSError, msgspec.MsgspecError):
            return {}
