"""A git checkout of the demo's repository, in which to try `why`. Its hashes are the same on every machine."""

import subprocess
from datetime import datetime
from pathlib import Path

from archive.demo import story

# The line that a review changed.
PLACE = f"{story.RETRY}:46"

_BEFORE = '''\
class RetryPolicy:
    def __init__(self, base: float = 0.2, cap: float = 30.0):
        self.base = base
        self.cap = cap

    def next_delay(self, attempt: int) -> float:
        """Doubles with each attempt."""
        return min(self.cap, self.base * 2**attempt)
'''
_AFTER = '''\
class RetryPolicy:
    def __init__(self, base: float = 0.2, cap: float = 30.0):
        self.base = base
        self.cap = cap
        self._random = random.Random()

    def next_delay(self, attempt: int) -> float:
        """Doubles with each attempt, spread so that clients do not move in step."""
        ceiling = min(self.cap, self.base * 2**attempt)
        return self._random.uniform(ceiling / 2, ceiling)
'''
_ABOVE = "import random\n" + "#\n" * 35


def write(folder: Path) -> None:
    history = _commit("2021-06-01T09:00Z", "Haruki Mori", "Retry lost connections", _BEFORE) + _commit(
        "2024-03-07T16:20Z", "Priya Nair", story.MERGE_MESSAGE, _AFTER
    )
    folder.mkdir()
    _git(folder, "init", "--quiet", "--initial-branch=main", "--object-format=sha1")
    _git(folder, "remote", "add", "origin", f"https://github.com/{story.REPO}.git")
    _git(folder, "fast-import", "--quiet", given=history)
    _git(folder, "reset", "--quiet", "--hard")


def _commit(when: str, author: str, message: str, code: str) -> str:
    """In the language of `git fast-import`."""
    return (
        f"commit refs/heads/main\n"
        f"committer {author} <someone@people.example> {datetime.fromisoformat(when).timestamp():.0f} +0000\n"
        f"data <<END\n{message}\nEND\n"
        f"M 644 inline {story.RETRY}\ndata <<END\n{_ABOVE}{code}END\n"
    )


def _git(folder: Path, *arguments: str, given: str = "") -> None:
    subprocess.run(["git", *arguments], cwd=folder, input=given.encode(), capture_output=True, check=True)
