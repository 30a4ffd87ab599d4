"""The code editor, Ace. It comes in the django-ace package, of which nothing is imported."""

import re
from functools import cache
from importlib.metadata import distribution

_FOLDER = "django_ace/static/django_ace/ace"
_FILES = {"exercise.js": ("ace.js", "mode-python.js"), "exercise.css": ("css/ace.css",)}
_PICTURE = re.compile(r'url\("\./[\w.-]+"\)')  # The content security policy would refuse these.


@cache
def editor_part(asset: str) -> str:
    """What goes before the site's own text in one of its scripts or style sheets."""
    paths = (distribution("django-ace").locate_file(f"{_FOLDER}/{name}") for name in _FILES.get(asset, ()))
    return _PICTURE.sub("none", "".join(f"{path.read_text(encoding='utf-8')}\n" for path in paths))
