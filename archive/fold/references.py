"""What a text refers to: threads, commits, people and Jira tickets."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from archive.parsers.github_names import COMMIT_URL, NUMBER, REPO, place_of
from archive.parsers.jira_names import KEY, is_jira

PATTERN = re.compile(
    r"(?<![a-z])(?:(?P<url>https?://(?:www\.|redirect\.)?github\.com/[^\s<>()\[\]\"']{1,500})"
    rf"|https?://issues\.apache\.org/jira/browse/(?P<browsed>{KEY})(?![0-9])"
    rf"|(?<![\w/&#@.-])(?:(?:(?P<repo>{REPO})?#|(?i:GH-))(?P<number>{NUMBER})"
    r"|@(?P<login>[A-Za-z0-9][A-Za-z0-9-]{0,38})(?![/.]\w)"
    r"|(?P<ticket>[A-Z][A-Z0-9]{1,19}-[1-9][0-9]{0,6})(?![.-][0-9])"
    r"|(?P<sha>[0-9a-f]{7,40}))(?![\w@]))"
)
# Most words refer to nothing. Finding the few with one of these signs is far quicker than trying `PATTERN` on all.
_SIGNS = tuple(map(re.compile, ("#[0-9]", "@", "github\\.com/", "-[1-9]", "[0-9a-f][0-9a-f]{6}")))
_NOT_TICKETS = {
    *("AES", "CVE", "CWE", "GPL", "IEEE", "ISO", "JDK", "JEP"),
    *("JSR", "PEP", "RFC", "SHA", "TLS", "UTF", "X86"),
}
_CODE = re.compile(r"^ {0,3}```.*?(?:^ {0,3}```|\Z)|`[^`\n]{1,500}`", re.MULTILINE | re.DOTALL)


class Reference(NamedTuple):
    kind: str  # thread, commit, person or ticket
    name: str  # The number, hash, login or key.
    repo: str | None = None
    anchor: str | None = None


def reference_of(found: re.Match[str], repo: str | None) -> Reference | None:
    """What one match of `PATTERN` means in a text that belongs to `repo`."""
    if url := found["url"]:
        if commit := COMMIT_URL.match(url):
            return Reference("commit", commit[2], commit[1])
        place = place_of(url)
        return Reference("thread", str(place.number), place.repo, place.anchor) if place else None
    if found["browsed"]:
        return Reference("ticket", found["browsed"])
    if is_jira(repo):  # There `#2`, `@mira` and a hash mean nothing on GitHub.
        if found["login"]:
            return None
        repo = None
    if found["number"]:
        repo = found["repo"] or repo
        return Reference("thread", str(int(found["number"])), repo) if repo else None
    if found["login"]:
        return Reference("person", found["login"])
    if ticket := found["ticket"]:
        return None if ticket.partition("-")[0] in _NOT_TICKETS else Reference("ticket", ticket)
    return Reference("commit", found["sha"], repo)


def matches_in(text: str) -> Iterator[re.Match[str]]:
    """What `PATTERN.finditer` gives. No match has a space in it, so only the words with a sign are tried."""
    end = 0
    for sign in sorted(found.start() for pattern in _SIGNS for found in pattern.finditer(text)):
        if sign >= end:
            start, end = text.rfind(" ", end, sign) + 1, text.find(" ", sign) % (len(text) + 1)
            yield from PATTERN.finditer(text, start, end)


def references_in(text: str, repo: str | None) -> Iterator[Reference]:
    """As on GitHub, nothing inside code counts."""
    for found in matches_in(_CODE.sub(" ", text) if "`" in text else text):
        if reference := reference_of(found, repo):
            yield reference
