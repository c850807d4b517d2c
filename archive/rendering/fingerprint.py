"""Tells whether a page that was stored would be rendered the same by this process."""

from functools import cache
from hashlib import blake2b
from importlib.metadata import version
from pathlib import Path

from django.conf import settings
from django.template import engines

import archive

# Those that change what a page says.
_SETTINGS = ("ARCHIVE_NAME", "ARCHIVE_SHOW_REMOVED", "ARCHIVE_JIRA_URL", "ARCHIVE_GITHUB_URL")
_LIBRARIES = ("comrak", "django", "emoji", "jinja2", "jira2markdown", "nh3", "pagefind-bin", "pygments", "tlds")


def fingerprint() -> str:
    """Of the code, its libraries, the templates and the settings. It is the same on every machine that has the same."""
    values = [getattr(settings, name) for name in _SETTINGS]
    return blake2b(_of_the_code() + repr(values).encode(), digest_size=16).hexdigest()


@cache
def _of_the_code() -> bytes:
    digest = blake2b(repr([version(name) for name in _LIBRARIES]).encode())
    for root in (Path(archive.__path__[0]), *map(Path, engines["jinja2"].template_dirs)):
        for path in sorted(root.rglob("*.*")):
            if "__pycache__" not in path.parts and path.is_file():
                digest.update(path.read_bytes())
    return digest.digest()
