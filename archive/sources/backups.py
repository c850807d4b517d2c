"""The files in a backup of GitHub: which hold a thread, and which hold nothing for us."""

import re
from collections.abc import Iterable, Iterator

from archive.originals import Form, Hints, Original
from archive.parsers.github_names import REPO_NAME

_JSON = re.compile(rb'\s*(?:\{\s*["}]|\[\s*[{\]])')
# In a mail that Pony Mail gives as JSON, these quotation marks would be escaped.
_FROM_GITHUB = re.compile(
    rb'"(?:html_)?url"\s*:\s*"https:(?:\\?/){2}(?:api\.)?github\.com|"last_backup"\s*:|\A\s*\[\s*\]\s*\Z'
    # GitHub Enterprise, on any host.
    rb'|"(?:html_)?url"\s*:\s*"https:(?:\\?/){2}[^"/]+(?:/api\\?/v3\\?/|(?:/[^"/]+){2}/(?:pull|issues|discussions)\\?/[0-9])'
)
_THREAD_FILE = re.compile(r"(.*?)(?:(?<=/)|^)(?:issues|pulls|discussions)/[0-9]+\.json(?:\.[a-z0-9]{2,3})?")
_DISCUSSION_FILE = re.compile(rf"(?:^|/)(?:repositories|starred/[^/]+)/({REPO_NAME})/discussions/[^/]+$")
_OTHER_FOLDERS = r"(?:repository|wiki|hooks|labels|milestones|releases|security-advisories)/"
_ALWAYS_OTHER = re.compile(
    rf"(?:^|/)(?:(?:repositories|starred/[^/]+|gists)/[^/]+/{_OTHER_FOLDERS}"
    r"|(?:issues|pulls|discussions)/(?:attachments/[0-9]+/|[0-9]+\.json\.temp$)"
    r"|account/\w+\.json$|(?:reviews_)?last_update$)"
)
_BESIDE_THREADS = re.compile(rf"{_OTHER_FOLDERS}|(?:state\.json|(?:README|LICEN[CS]E|COPYING)(?:\.\w+)?)$")


class Layout:
    """The paths of one folder or archive. A clone in a backup may hold mail, and none of that is the project's."""

    def __init__(self, paths: Iterable[str] = ()) -> None:
        self._repositories: set[str] = set()
        for path in paths:
            self.note(path)

    def note(self, path: str) -> None:
        if found := _THREAD_FILE.fullmatch(path):
            self._repositories.add(found[1])

    def holds_nothing(self, path: str) -> bool:
        """A folder's path ends in a slash."""
        if _ALWAYS_OTHER.search(path):
            return True
        if not self._repositories:
            return False
        starts = (0, *(slash.end() for slash in re.finditer("/", path)))
        return any(path[:start] in self._repositories and _BESIDE_THREADS.match(path, start) for start in starts)


def is_json(head: bytes) -> bool:
    return bool(_JSON.match(head))


def is_from_github(data: bytes) -> bool:
    return bool(_FROM_GITHUB.search(data))


def read(name: str, data: bytes, repo: str = "") -> Iterator[Original]:
    """All its pieces have the file's name. Only an organization's discussion can need `repo`."""
    from archive.parsers.github.backups import files  # Most imports are only mail, and need not load msgspec.

    in_backup = _DISCUSSION_FILE.search(name)
    if file := files.cut(data, in_backup[1] if in_backup else repo.partition("/")[2]):
        hints = Hints(repo=file.repo)
        yield from (Original(name, Form.BACKUP, piece, hints) for piece in file.pieces)
