"""This very installation as a wheel, so that an autograder or a student runs the code that the author tried."""

from base64 import urlsafe_b64encode
from functools import cache
from hashlib import sha256
from importlib.metadata import distribution
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from grader.files import BUNDLE, PACKAGE

DISTRIBUTION = "exercise-grader"
_WHEEL = "Wheel-Version: 1.0\nGenerator: grader\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


@cache
def own_wheel() -> tuple[str, bytes]:
    """Its file name and content. All solutions are left out: the built-in course, and the sample topics."""
    installed = distribution(DISTRIBUTION)
    stem = f"{DISTRIBUTION.replace('-', '_')}-{installed.version}"
    about = f"{stem}.dist-info"
    files = {
        **_tree(PACKAGE, "grader", leave_out=PACKAGE / "bundled"),
        **_tree(BUNDLE / "templates", "grader/bundled/templates", leave_out=BUNDLE / "templates" / "new"),
        f"{about}/WHEEL": _WHEEL.encode(),
    }
    for name in ("METADATA", "entry_points.txt", "licenses/LICENSE"):
        if text := installed.read_text(name):
            files[f"{about}/{name}"] = text.encode()
    record = [f"{name},sha256={_digest(content)},{len(content)}\n" for name, content in files.items()]
    files[f"{about}/RECORD"] = "".join([*record, f"{about}/RECORD,,\n"]).encode()
    wheel = BytesIO()
    with ZipFile(wheel, "w") as archive:
        for name, content in files.items():
            entry = ZipInfo(name)  # It has no date, so that the same code gives the same file.
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, ZIP_DEFLATED)
    return f"{stem}-py3-none-any.whl", wheel.getvalue()


def _tree(folder: Path, prefix: str, leave_out: Path | None = None) -> dict[str, bytes]:
    return {
        f"{prefix}/{path.relative_to(folder).as_posix()}": path.read_bytes()
        for path in sorted(folder.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts and leave_out not in path.parents
    }


def _digest(content: bytes) -> str:
    return urlsafe_b64encode(sha256(content).digest()).decode().rstrip("=")
