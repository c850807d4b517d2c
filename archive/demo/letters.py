"""Writes mail as Apache's notifiers do. The demo and the tests both use it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from email.header import Header
from email.utils import format_datetime
from hashlib import sha1
from textwrap import indent

NOTICE = """\
This is an automated message from the Apache Git Service.
To respond to the message, please log on to GitHub and use the
URL above to go to the specific comment.

For queries about this service, please contact Infrastructure at:
users@infra.apache.org
"""
_VERBS = {
    "opened": ("opened a new {noun}", "opened a new {noun},"),
    "commented": ("commented on {noun}", "commented on {short}"),
    "reviewed": ("commented on a change in pull request", "commented on code in PR"),
    "edited": ("edited a comment on {noun}",) * 2,
    "removed": ("removed a comment on {noun}",) * 2,
    "closed": ("closed {noun}",) * 2,
    "merged": ("merged pull request", "merged PR"),
}

# A path, a hunk, and the comment on it.
Review = tuple[str, str, str]


def mail(when: str | None, sender: str, subject: str, body: str, to: str, **headers: str) -> bytes:
    """`when` is an ISO time in UTC. An underscore in a header's name stands for a hyphen."""
    fields = {
        "From": sender,
        "To": to,
        "Subject": subject if subject.isascii() and subject.isprintable() else Header(subject, "utf-8").encode(),
        "Date": format_datetime(datetime.fromisoformat(when).replace(tzinfo=UTC)) if when else "",
        "Message-ID": f"<{digest(when, sender, subject, body)[:20]}@mail.example>",
        "List-Id": f"<{to.replace('@', '.')}>",
        "Content-Type": "text/plain; charset=utf-8",
    } | {name.replace("_", "-"): value for name, value in headers.items()}
    return ("".join(f"{name}: {value}\n" for name, value in fields.items() if value) + f"\n{body}\n").encode()


def digest(*parts: object) -> str:
    return sha1(repr(parts).encode(), usedforsecurity=False).hexdigest()


@dataclass(frozen=True)
class GitBox:
    """The notifications of one pull request or issue, in one of GitBox's three generations."""

    repo: str
    number: int
    title: str
    generation: int = 3
    is_issue: bool = False
    to: str = "commits@lantern.apache.org"

    @property
    def url(self) -> str:
        return f"https://github.com/{self.repo}/{'issues' if self.is_issue else 'pull'}/{self.number}"

    def tell(self, when: str | None, user: str, verb: str, text: str = "", comment: int = 0, **headers: str) -> bytes:
        anchor = f"#issuecomment-{comment}" if comment else ""
        return self._mail(when, user, verb, anchor, f"\n{_indented(text)}\n", headers)

    def review(self, when: str | None, user: str, comment: int, *reviews: Review) -> bytes:
        block = {
            1: " ##########\n File path: {}\n ##########\n {}\n \n Review comment:\n{}\n",
            2: "##########\nFile path: {}\n##########\n{}\n\nReview comment:\n    {}\n",
            3: "##########\n{}:\n##########\n{}\n\nReview Comment:\n{}\n",
        }[self.generation]
        content = "".join("\n\n" + block.format(path, hunk, _indented(text)) for path, hunk, text in reviews)
        return self._mail(when, user, "reviewed", f"#discussion_r{comment}", content, {})

    def _mail(
        self, when: str | None, user: str, verb: str, anchor: str, content: str, headers: dict[str, str]
    ) -> bytes:
        name, latest = self.repo.partition("/")[2], self.generation == 3
        noun, short = ("issue", "issue") if self.is_issue else ("pull request", "PR")
        line = f"{user} {_VERBS[verb][latest].format(noun=noun, short=short)} #{self.number}:"
        sender, subject = "GitBox <git@apache.org>", f"[GitHub] [{name}] {line} {self.title}"
        if latest:
            sender = f'"{user} (via GitHub)" <git@apache.org>'
            subject = f"{'' if verb == 'opened' else 'Re: '}[{'I' if self.is_issue else 'PR'}] {self.title} [{name}]"
        first = f"{line} {self.title}" if self.generation == 1 else f"\n{line}"
        body = f"{first}\nURL: {self.url}{anchor}\n{content}\n{'-- ' if latest else '-' * 64}\n{NOTICE}"
        return mail(when, sender, subject, body, self.to, **headers)


def push(
    when: str,
    repo: str,
    sha: str,
    author: str,
    message: str,
    hunks: Mapping[str, str],
    branch: str = "main",
    to: str = "commits@lantern.apache.org",
) -> bytes:
    subject = message.partition("\n")[0]
    date = datetime.fromisoformat(when)
    stat = "".join(f" {path} | 2 +-\n" for path in hunks)
    diff = "".join(
        f"diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n{hunk}\n" for path, hunk in hunks.items()
    )
    body = (
        f"{_push_head('commit', repo, 'branch', branch)}\n\n"
        f"commit {sha}\nAuthor: {author} <{author.split()[0].lower()}@people.example>\n"
        f"AuthorDate: {date.ctime()} +0000\n\n"
        f"{indent(message, '    ', lambda line: True)}\n---\n{stat}\n{diff}"
    )
    return mail(
        when,
        "ines@apache.org",
        f"({repo.partition('/')[2]}) branch {branch} updated: {subject}",
        body,
        to,
        X_Git_Repo=repo,
    )


def summary(when: str, repo: str, ref_type: str, ref: str, change: str, lines: Sequence[str]) -> bytes:
    """`change` is how the subject ends, such as `created (now 1a2b3c4)`."""
    body = f"{_push_head('change', repo, ref_type, ref)}\n\n\n" + "\n".join(lines)
    subject = f"({repo.partition('/')[2]}) {ref_type} {ref} {change}"
    return mail(when, "ines@apache.org", subject, body, "commits@lantern.apache.org", X_Git_Repo=repo)


def _push_head(what: str, repo: str, ref_type: str, ref: str) -> str:
    return (
        "This is an automated email from the ASF dual-hosted git repository.\n\n"
        f"ines pushed a {what} to {ref_type} {ref}\n"
        f"in repository https://gitbox.apache.org/repos/asf/{repo.partition('/')[2]}.git"
    )


def _indented(text: str) -> str:
    return "\n".join(f"   {line}" for line in text.split("\n"))
