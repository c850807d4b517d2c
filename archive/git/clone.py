"""Keeps the archive's own bare clone of a repository. It has the default branch and the tags, and nothing else."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock

from archive.git import remotes
from archive.git.program import Git, GitError
from archive.parsers.charsets import storable

_SECONDS_TO_FETCH = 3 * 3600
_FETCH = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--update-shallow")
# With it, git knows which commits to skip when it follows a file. Blame is several times as fast.
_WRITE_COMMIT_GRAPH = ("commit-graph", "write", "--reachable", "--changed-paths", "--no-progress")
# A folder without this file was left half made, or half deleted.
_READY = "ready"
# Commits that a force push has dropped stay, since links lead to their files.
_CONFIG = """
[gc]
    pruneExpire = never
    autoDetach = false
    writeCommitGraph = false
[maintenance]
    autoDetach = false
[http]
    lowSpeedLimit = 1
    lowSpeedTime = 120
[core]
    bigFileThreshold = 50m
"""


@dataclass(frozen=True)
class Tag:
    name: str
    # Its own hash if it is annotated, and else its commit's.
    sha: str
    commit: str
    tagger: str
    # The tagger's date, and else the committer's, in seconds since 1970.
    created: int
    message: str


def clone_at(folder: Path) -> Git:
    return Git(folder, is_isolated=True)


def exists(folder: Path) -> bool:
    """And git is there to read it."""
    return (folder / _READY).exists() and shutil.which("git") is not None


def fetch(folder: Path, address: str, repo: str) -> tuple[str, str]:
    """Returns the name of the default branch, and its tip."""
    # ssh and another user's folder may need the admin's settings. Over https, fetching without them proves it public.
    fetching, git = Git(folder, is_isolated=remotes.is_https(address)), clone_at(folder)
    with _lock_of(folder):
        upstream = remotes.upstream_at(replace(fetching, folder=folder.parent), address, repo)
        if not exists(folder):
            _create(git, upstream.object_format)
        for lock in folder.rglob("*.lock"):  # We hold our own, so a git that was killed has left these.
            lock.unlink()
        own_branch = f"refs/heads/{upstream.branch}"
        wanted = {own_branch: upstream.branch_ref} | {tag: tag for tag in upstream.tags}
        gone = set(git.refs("for-each-ref", "--format=%(refname)")) - wanted.keys()
        git.run("update-ref", "--stdin", given="".join(f"delete {ref}\n" for ref in gone))
        refspecs = "".join(f"+{theirs}:{ours}\n" for ours, theirs in wanted.items())
        fetching.run("fetch", *_FETCH, "--stdin", "--", address, given=refspecs, seconds=_SECONDS_TO_FETCH)
        if git.cut_off_commits():
            delete(folder)
            raise GitError("It is a shallow clone, which lacks the older history.")
        git.run("symbolic-ref", "HEAD", own_branch)  # That is where git looks for the .mailmap.
        git.run(*_WRITE_COMMIT_GRAPH, "--split")
        return storable(upstream.branch), git.commits_named(["HEAD"])["HEAD"]


def _create(git: Git, object_format: str) -> None:
    delete(git.folder)
    git.folder.mkdir()
    git.run("init", "--quiet", "--bare", "--template=", f"--object-format={object_format}")
    with (git.folder / "config").open("a") as config:
        config.write(_CONFIG)
    (git.folder / _READY).touch()


def _lock_of(folder: Path) -> FileLock:
    folder.parent.mkdir(parents=True, exist_ok=True)
    return FileLock(f"{folder}.lock", is_singleton=True)


def delete(folder: Path) -> None:
    if folder.exists():
        with _lock_of(folder):
            (folder / _READY).unlink(missing_ok=True)
            shutil.rmtree(folder)


def still_in_history(git: Git, commits: list[str]) -> list[str]:
    """Those that a branch or tag leads to."""
    present = git.commits_named(commits).values()
    return [sha for sha in present if git.run("for-each-ref", "--count=1", f"--contains={sha}")]


def erase_dropped(git: Git, commits: list[str]) -> None:
    """If a force push has dropped any of these, erases all that force pushes have dropped."""
    if len(still_in_history(git, commits)) < len(git.commits_named(commits)):
        with _lock_of(git.folder):
            git.run(*_WRITE_COMMIT_GRAPH, "--split=replace")
            git.run("gc", "--quiet", "--prune=now")


def tags_of(git: Git) -> list[Tag]:
    """Those of commits, the oldest first."""
    fields = ("refname:strip=2", "objectname", "taggername", "creatordate:unix", "contents:subject", "contents:body")
    listing = git.run("for-each-ref", f"--format={'%1f'.join(f'%({one})' for one in fields)}%1e", "refs/tags")
    rows = [row for entry in listing.split("\x1e\n") if len(row := entry.split("\x1f")) == len(fields)]
    commits = git.commits_named([sha for _, sha, *_ in rows])
    tags = (
        Tag(name, sha, commits[sha], tagger, int(created or 0), "\n\n".join(message) if sha != commits[sha] else "")
        for name, sha, tagger, created, *message in rows
        if sha in commits
    )
    return sorted(tags, key=lambda tag: (tag.created, tag.name))
