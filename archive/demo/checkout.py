"""A git checkout of the demo's repository. Its hashes are the same on every machine, and are those in the story."""

from datetime import datetime
from pathlib import Path

from archive.demo import code, story
from archive.git.program import Git

# The line that a review changed.
PLACE = f"{story.RETRY}:46"


def write(folder: Path) -> None:
    def latest(*paths: str) -> dict[str, str]:
        return {path: code.LATEST[path] for path in paths}

    history = (
        _commit("2021-06-01T09:00Z", "Haruki Mori", "Begin with a broker and a client", code.FIRST),
        _commit("2022-02-18T12:00Z", "Inés Ortega", story.FSYNC_MESSAGE, latest(story.COMPACTOR)),
        _copy_branch_to("refs/tags/v2.3.0"),
        _commit("2024-03-07T16:20Z", "Priya Nair", story.MERGE_MESSAGE, latest(story.RETRY, story.RETRY_TEST)),
        _copy_branch_to("refs/tags/v2.4.0"),
        _commit("2024-05-29T10:00Z", "Tomasz Wrona", story.PAUSE_MESSAGE, latest(story.FETCHER)),
        _copy_branch_to("refs/remotes/origin/main"),
    )
    folder.mkdir()
    git = Git(folder, is_isolated=True)
    git.run("init", "--quiet", "--initial-branch=main", "--object-format=sha1")
    git.run("remote", "add", "origin", f"https://github.com/{story.REPO}.git")
    git.run("fast-import", "--quiet", given="".join(history))
    git.run("reset", "--quiet", "--hard")


def _commit(when: str, author: str, message: str, files: dict[str, str]) -> str:
    """In the language of `git fast-import`."""
    return (
        f"commit refs/heads/main\n"
        f"committer {author} <someone@people.example> {datetime.fromisoformat(when).timestamp():.0f} +0000\n"
        f"data <<END\n{message}\nEND\n"
    ) + "".join(f"M 644 inline {path}\ndata <<END\n{text}END\n" for path, text in files.items())


def _copy_branch_to(ref: str) -> str:
    return f"reset {ref}\nfrom refs/heads/main\n"
