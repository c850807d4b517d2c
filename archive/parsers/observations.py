"""What parsers return: each observation is what one copy says about one item.

They cross between processes, so they have no `slots`, with which pickling takes half as long again.
"""

from dataclasses import dataclass, field
from datetime import datetime
from enum import IntEnum, StrEnum
from typing import Any, NamedTuple


class Precision(IntEnum):
    DAY = 1
    ABOUT = 2  # When a relay passed the item on, usually seconds after it happened.
    EXACT = 3


class Moment(NamedTuple):
    at: datetime
    precision: Precision = Precision.EXACT


class Account(NamedTuple):
    """What GitHub itself says of an author."""

    # It stays the same when the login changes.
    id: int | None
    # False proves nothing: many programs use an ordinary account.
    is_bot: bool


class Size(NamedTuple):
    """Of a pull request."""

    additions: int
    deletions: int
    changed_files: int


class Fidelity(IntEnum):
    """How close a copy's text is to what its author typed."""

    RENDERED = 1  # Recovered from GitHub's rendering of the Markdown.
    REFLOWED = 2  # Wrapped, or stripped of indentation and blank lines.
    RELAYED = 3  # Verbatim, but a relay may have cut the end off.
    PAGE = 4  # Verbatim, but for obscured addresses.
    MAIL = 5
    BACKUP = 6  # GitHub's own record.
    GIT = 7  # The repository itself.


class ThreadKind(StrEnum):
    ISSUE = "issue"
    DISCUSSION = "discussion"
    PULL = "pull"
    TICKET = "ticket"


class CommentKind(StrEnum):
    DESCRIPTION = "description"
    COMMENT = "comment"
    REVIEW = "review_comment"
    SUMMARY = "review"  # A review's own text, beside its comments on lines.


class Action(StrEnum):
    WROTE = "wrote"
    EDITED = "edited"
    REMOVED = "removed"


class EventKind(StrEnum):
    OPENED = "opened"
    CLOSED = "closed"
    REOPENED = "reopened"
    MERGED = "merged"
    APPROVED = "approved"
    CHANGES_REQUESTED = "changes_requested"
    REFERENCED = "referenced"
    DISMISSED = "dismissed"  # A review whose verdict was withdrawn.
    LABELED = "labeled"
    UNLABELED = "unlabeled"
    RENAMED = "renamed"
    FORCE_PUSHED = "force_pushed"
    TRANSFERRED = "transferred"  # To this repository.
    CHANGED = "changed"  # A field of a ticket.
    LINKED = "linked"  # A ticket, to a pull request.


@dataclass(kw_only=True)
class Seen:
    repo: str | None = None
    when: Moment | None = None
    lists: tuple[str, ...] = ()
    fidelity: Fidelity = Fidelity.MAIL
    # A backup tells how things stood, not what happened: this is the latest time at which they are known to have.
    observed: datetime | None = None
    # Mail from GitHub itself, and not from Apache's notifiers.
    notification: bool = False
    # For the main item in one of Jira's mails: that mail's Message-ID.
    stands_for: str | None = None

    @property
    def known_at(self) -> Moment | None:
        return Moment(self.observed) if self.observed else self.when

    @property
    def via(self) -> str:
        """The kind of source, as a reader is told it."""
        if self.fidelity is Fidelity.MAIL:
            return "notification" if self.notification else "mail"
        return self.fidelity.name.lower() if self.fidelity > Fidelity.MAIL else "page"


@dataclass(kw_only=True)
class ThreadSeen(Seen):
    number: int
    kind: ThreadKind
    title: str | None = None
    title_is_cut: bool = False
    # None if the copy does not tell.
    labels: tuple[str, ...] | None = None
    # Whether its repository is public. None if the copy does not tell.
    public: bool | None = None
    # Those of a ticket's fields that the copy tells, such as `resolution`.
    fields: dict[str, str] = field(default_factory=dict)
    # GitHub's mail says so even when it tells of no opening.
    is_open: bool = False
    # The address of its GitHub Enterprise server. Empty for github.com.
    server: str = ""


@dataclass(kw_only=True)
class CommentSeen(Seen):
    number: int
    kind: CommentKind
    author: str
    body: str
    action: Action = Action.WROTE
    anchor: str | None = None
    # Only the first review comment of a mail has its anchor given; the others are placed after it.
    follows: str | None = None
    position: int = 0
    path: str | None = None
    hunk: str | None = None
    truncated: bool = False
    # A saved page shows the latest text under the original date.
    was_edited: bool = False
    # Which of the identical comments on one page this is.
    occurrence: int = 0
    # The lines that a review comment is about, as they were numbered then.
    line: int | None = None
    start_line: int | None = None
    # The anchor of the first comment in its review thread, which may be its own.
    review_thread: str | None = None
    # When its review was sent, which may be days after it was written.
    sent: datetime | None = None
    # For a comment on code: the anchor of that review.
    review: str | None = None
    # For a review's own text: the same original tells of its verdict, as an event.
    has_verdict: bool = False
    # A ticket's description, as Jira repeats it under each mail, without its blank lines.
    quoted: bool = False
    # Why GitHub shows it folded, such as `spam`. Empty if it does not say why, and None if it is not folded.
    minimized: str | None = None
    account: Account | None = None


@dataclass(kw_only=True)
class EventSeen(Seen):
    number: int
    kind: EventKind
    actor: str | None
    # The thread's author, where the copy names them.
    opener: str | None = None
    detail: str = ""
    # GitHub's, as `event-123`. Events with different anchors are different events.
    anchor: str | None = None
    # The thread's state as of `observed`, where the copy tells it. A backup's opening also lists its commits.
    state: str | None = None
    commits: tuple[str, ...] = ()
    # And why it was closed, as GitHub says it: `not_planned` or `duplicate`.
    state_reason: str = ""
    # And its comments: pairs of how some anchors start, and the ids in all of those.
    listed: tuple[tuple[str, tuple[int, ...]], ...] = ()
    # A backup says that it was not merged as of `observed`.
    unmerged: bool = False
    # What else a backup's opening says of the thread.
    milestone: str | None = None
    draft: bool | None = None
    size: Size | None = None
    # For a verdict on a saved page: the anchor of its review. As `anchor`, it would change the event's key.
    review: str | None = None
    account: Account | None = None


@dataclass(kw_only=True)
class AttachmentSeen(Seen):
    """An image or another file that was uploaded to a thread. Its content stays in the original."""

    number: int
    # Its address on GitHub.
    url: str
    # The anchor of the first comment that links to it. None for the description.
    anchor: str | None
    name: str
    content_type: str
    size: int


@dataclass(frozen=True)
class FileChange:
    path: str
    old_path: str | None = None
    diff: str = ""


@dataclass(kw_only=True)
class CommitSeen(Seen):
    """`when` is the time of the push; `authored` is the commit's own date."""

    sha: str
    author: str | None = None
    authored: Moment | None = None
    message: str = ""
    # The message is only a subject line, or the start of one.
    partial: bool = False
    files: tuple[FileChange, ...] = ()
    truncated: bool = False
    branch: str | None = None
    pusher: str | None = None
    merged: int | None = None
    proposed_in: int | None = None
    address: str | None = None
    # The hashes of the merges that brought it into its branch, the innermost first.
    merges: tuple[str, ...] = ()


@dataclass(kw_only=True)
class PushSeen(Seen):
    """A branch or tag was created, moved or deleted."""

    ref_type: str
    ref: str
    action: str
    pusher: str | None = None
    old: str | None = None
    new: str | None = None
    forced: bool = False
    added: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()
    note: str = ""


@dataclass(frozen=True)
class Attachment:
    name: str
    content_type: str
    size: int


@dataclass(kw_only=True)
class MailSeen(Seen):
    """Any other mail. `repo` and `number` name the thread whose notification it quotes."""

    subject: str
    author: str | None
    body: str
    message_id: str | None = None
    references: tuple[str, ...] = ()
    attachments: tuple[Attachment, ...] = ()
    # One for each attachment, empty unless it has text.
    attached_texts: tuple[str, ...] = ()
    bot: bool = False
    truncated: bool = False
    number: int | None = None
    occurrence: int = 0
    address: str | None = None
    # The observations that it would give if its sender were believed. Their removal has to take it too.
    claims: tuple[Any, ...] = field(default=(), repr=False, compare=False)


Observation = ThreadSeen | CommentSeen | EventSeen | AttachmentSeen | CommitSeen | PushSeen | MailSeen
