"""Where a repository's threads are kept: on GitHub, or in Jira. All that differs between the two is here."""

from dataclasses import dataclass
from typing import ClassVar

from django.conf import settings

from archive.parsers import jira_names
from archive.parsers.github_names import GITHUB_URL
from archive.reversing import page_url

_SEGMENTS = {"pull": "pull", "issue": "issues", "discussion": "discussions"}


@dataclass(frozen=True)
class Tracker:
    # Where the paths of this site are valid too.
    host: str

    name = "GitHub"
    # The kinds of thread that a repository's pages always offer.
    kinds: ClassVar[tuple[str, ...]] = ("pull", "issue")
    has_code = True
    markup = "markdown"
    # For the threads on the other tracker that one of its own is linked to.
    linked_heading = "Tickets"
    # What its mail leaves out.
    mail_caveat = "Approvals, labels and most edits are never mailed, and the state is the last one known."

    def key(self, repo: str, number: int) -> str | None:
        return None

    def reference(self, repo: str, number: int, within: str | None = None) -> str:
        """A thread's name, as it is written `within` a repository, or anywhere."""
        return f"{'' if repo.lower() == (within or '').lower() else repo}#{number}"

    def path(self, repo: str, number: int, kind: str = "issue") -> str:
        """On this site."""
        return page_url("thread", repo, _SEGMENTS[kind], number)

    def url(self, repo: str, number: int | None = None, kind: str = "issue") -> str:
        """On the tracker: a repository's, or a thread's."""
        return f"{self.host}/{repo}" + ("" if number is None else f"/{_SEGMENTS[kind]}/{number}")


class Jira(Tracker):
    name = "Jira"
    kinds = ("ticket",)
    has_code = False
    markup = "jira"
    linked_heading = "Pull requests"
    mail_caveat = "A list may be sent only some of a ticket's changes, and the state is the last one known."

    def key(self, repo: str, number: int) -> str:
        return jira_names.key_of(repo, number)

    def reference(self, repo: str, number: int, within: str | None = None) -> str:
        return self.key(repo, number)

    def path(self, repo: str, number: int, kind: str = "ticket") -> str:
        return page_url("thread", repo, number)

    def url(self, repo: str, number: int | None = None, kind: str = "ticket") -> str:
        name = repo.partition("/")[2] if number is None else self.key(repo, number)
        return f"{settings.ARCHIVE_JIRA_URL}/browse/{name}"


GITHUB, JIRA = Tracker(GITHUB_URL), Jira("https://issues.apache.org")


def tracker_of(repo: str | None, server: str = GITHUB_URL) -> Tracker:
    return JIRA if jira_names.is_jira(repo) else Tracker(server)
