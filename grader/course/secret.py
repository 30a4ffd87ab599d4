"""The one secret from which all scored inputs and quiz variants derive."""

import hmac
import os
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import mkstemp

from grader.course.folder import Course
from grader.errors import GraderError
from grader.files import user_folder

SECRET_FILE = ".grader-secret"


class Secret:
    def __init__(self, key: bytes) -> None:
        self.key = key

    @classmethod
    def fresh(cls) -> "Secret":
        """A throwaway secret, for practice."""
        return cls(os.urandom(32))

    @property
    def fingerprint(self) -> str:
        """Identifies the secret without revealing it."""
        return f"{self.seed('fingerprint'):032x}"[:16]

    def seed(self, *labels: str) -> int:
        """A 128-bit seed from which neither the secret nor any other seed can be worked out."""
        message = "".join(f"{len(label)}:{label}" for label in labels).encode(errors="surrogatepass")
        return int.from_bytes(hmac.digest(self.key, message, "sha256")[:16])


def secret_path(course: Course) -> Path:
    return (user_folder() if course.is_built_in else course.origin) / SECRET_FILE


def course_secret(course: Course) -> Secret:
    """The course's secret, made on first use."""
    path = secret_path(course)
    if not path.exists():
        _create(path)
    try:
        key = bytes.fromhex(path.read_text(encoding="utf-8-sig"))
    except ValueError:
        key = b""
    if len(key) != 32:
        raise GraderError(
            f"{path} is damaged. Restore it from a backup: a new secret would change every input."
        )
    return Secret(key)


def _create(path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = mkstemp(dir=path.parent, prefix=SECRET_FILE)
    try:
        with os.fdopen(descriptor, "w") as file:
            file.write(Secret.fresh().key.hex() + "\n")
            file.flush()
            os.fsync(descriptor)
        # A link fails if the name exists, so two first uses at once agree on one secret.
        with suppress(FileExistsError):
            try:
                os.link(draft, path)
            except OSError:  # Each file system without links, such as a shared drive, has its own error.
                with open(path, "xb", opener=partial(os.open, mode=0o600)) as copy:
                    copy.write(Path(draft).read_bytes())
    finally:
        Path(draft).unlink()
