"""GitHub's names: logins, repositories and the addresses of threads."""

import re
from typing import NamedTuple

from archive.parsers.observations import ThreadKind

LOGIN = r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}(?:\[bot\])?"
REPO_NAME = r"(?!\.{1,2}(?![A-Za-z0-9_.-]))[A-Za-z0-9_.-]{1,100}"
OWNER = r"[A-Za-z0-9][A-Za-z0-9_-]{0,38}"
REPO = rf"{OWNER}/{REPO_NAME}"
OWNER_OR_REPO = rf"{OWNER}(?:/{REPO_NAME})?"
NUMBER = r"[0-9]{1,9}(?![0-9])"
SHA = r"[0-9a-f]{7,64}"
# What GitHub calls every deleted account.
GHOST = "ghost"
GITHUB_URL = "https://github.com"
# github.com, or a server of GitHub Enterprise.
SERVER = r"https://[A-Za-z0-9][A-Za-z0-9.-]{0,252}(?::[0-9]{1,5})?"

THREAD_URL = re.compile(
    rf"https?://(?:www\.|redirect\.)?github\.com/(?!orgs/)({REPO})/(pull|issues|discussions)/({NUMBER})"
    r"(?:[/?][^\s#<>()\[\]]{0,200})?(?:#([A-Za-z][A-Za-z0-9_-]{0,60}))?"
)
COMMIT_URL = re.compile(rf"https?://(?:www\.)?github\.com/({REPO})/(?:pull/[0-9]+/)?commits?/({SHA})\b")
KINDS = {"pull": ThreadKind.PULL, "issues": ThreadKind.ISSUE, "discussions": ThreadKind.DISCUSSION}


class Place(NamedTuple):
    repo: str
    kind: ThreadKind
    number: int
    anchor: str | None


def is_named(login: str | None) -> bool:
    return bool(login) and login != GHOST


def server_of(url: str) -> str:
    """The address of the GitHub Enterprise server that `url` is on. Empty for github.com."""
    found = re.match(rf"{SERVER}(?=/|\Z)", url)
    return found[0].lower() if found and found[0].lower() not in (GITHUB_URL, "https://www.github.com") else ""


def on_server(repo: str, url: str) -> str:
    """The name of a repository's origin. A company's own server may have a private copy under a public name."""
    return f"{server.removeprefix('https://')}/{repo}".lower() if (server := server_of(url)) else repo.lower()


def place_on_any_server(url: str) -> Place | None:
    """For an address that GitHub itself gave. In a text, any site could have one that looks alike."""
    return place_of(GITHUB_URL + url[len(server) :] if (server := server_of(url)) else url)


def place_of(url: str) -> Place | None:
    """The thread, and the comment in it, that `url` starts with."""
    found = THREAD_URL.match(url.strip())
    if not found:
        return None
    # The "Files changed" tab shortens the anchor of a review comment.
    anchor = re.sub(r"^r(?=[0-9]+$)", "discussion_r", found[4]) if found[4] else None
    return Place(found[1], KINDS[found[2]], int(found[3]), anchor)
