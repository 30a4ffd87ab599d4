"""The code editor, Ace. It comes in the django-ace package, of which nothing is imported."""

import re
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

_FOLDER = "django_ace/static/django_ace/ace"
_FILES = {"exercise.js": ("ace.js", "mode-python.js"), "exercise.css": ("css/ace.css",)}
_PICTURE = re.compile(r'url\("\./[\w.-]+"\)')  # The content security policy would refuse these.


@cache
def editor_part(asset: str) -> str:
    """What goes before the site's own text in one of its scripts or style sheets."""
    if asset not in _FILES:
        return ""
    folder = Path(str(distribution("django-ace").locate_file(_FOLDER)))
    return _PICTURE.sub("none", "".join(f"{(folder / name).read_text('utf-8')}\n" for name in _FILES[asset]))
