"""Reading and writing files the same way everywhere."""

import os
import re
import sys
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the built-in course and the templates inside the package; a checkout has them beside it.
BUNDLE = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent

_CONTROL_CHARACTERS = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


def decode_text(content: bytes) -> str | None:
    """The text of a file as people save it, with `\\n` line ends; None if it is not text."""
    try:
        text: str | None = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = _decode_other(content)
    return text.replace("\r\n", "\n").replace("\r", "\n") if text and "\r" in text else text


def _decode_other(content: bytes) -> str | None:
    from charset_normalizer import from_bytes

    # With no sample to judge by, and no heed to what the text declares, the first of these that fits is taken.
    # UTF-16 fits only with its BOM.
    match = from_bytes(
        content, steps=1, chunk_size=0, cp_isolation=["utf_8", "utf_16", "cp1252"], preemptive_behaviour=False
    ).best()
    return None if match is None else str(match)


def printable(text: str, limit: int = 2000) -> str:
    """Untrusted text, shortened and without terminal escapes or control characters."""
    cleaned = _CONTROL_CHARACTERS.sub("", text[:limit])
    return cleaned + " …" if len(text) > limit else cleaned


def one_line(text: str) -> str:
    """Text that may hold a student's, made unable to pass for another line of output."""
    return printable(text, 600).replace("\n", " ")


@cache
def _sanitizer() -> Callable[[str], str]:
    from pathvalidate import FileNameSanitizer

    return FileNameSanitizer(max_len=100).sanitize


@lru_cache(maxsize=1024)
def safe_name(identifier: str) -> str:
    """A file name for an opaque id. Distinct ids get distinct names, also where case is ignored."""
    from hashlib import sha256

    plain = re.sub(r"[^\w.@-]+", "_", unicodedata.normalize("NFC", identifier)).strip(".-")
    # A file system that is not UTF-8 cannot hold every letter.
    plain = plain.encode(sys.getfilesystemencoding(), "ignore").decode(sys.getfilesystemencoding())
    name = _sanitizer()(plain)
    if name and name == identifier == identifier.casefold():
        return name
    return f"{name}~{sha256(identifier.encode(errors='surrogatepass')).hexdigest()[:8]}".lstrip("~")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path that takes the place of `path` on success, so that no file is ever half-written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.parent / f".{os.urandom(6).hex()}.partial"
    try:
        yield partial
        partial.replace(path)
    except BaseException as error:
        partial.unlink(missing_ok=True)
        if isinstance(error, OSError) and error.filename in (None, str(partial)):
            error.filename = str(path)  # The file that the user knows.
        raise


def write_file(path: Path, content: str | bytes) -> None:
    """Writes a whole file or nothing."""
    with replacing(path) as partial:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)


def user_folder() -> Path:
    """Where this user's progress and settings live. GRADER_HOME overrides it."""
    from platformdirs import user_data_path

    return Path(os.environ.get("GRADER_HOME") or user_data_path("exercise-grader", appauthor=False))
