"""The shapes that the API answers with. Items have the fields of the export, and a `url`."""

from typing import Annotated, Literal

from ninja import Schema
from pydantic import AfterValidator, Field

from archive.text.display import masked

# Mail text: e-mail addresses in it are masked for anonymous readers.
Text = Annotated[str, AfterValidator(masked)]
Landed = Annotated[bool, Field(description="A pull request that was not merged on GitHub, but closed by a commit.")]
Key = Annotated[str | None, Field(description="A ticket's, such as HADOOP-4.")]
Stamp = Annotated[str | None, Field(description="A UTC time, a day where only that is known, or null.")]


class Problem(Schema):
    detail: str


class Paged(Schema):
    next_cursor: str | None = Field(description="Pass it as `cursor` for the next page. Null on the last.")


class RepositoryOut(Schema):
    name: str
    url: str
    pulls: int
    issues: int
    discussions: int
    tickets: int
    commits: int


class RepositoryPage(Paged):
    results: list[RepositoryOut]


class Located(Schema):
    id: Text
    url: str
    author: Text | None
    created: Stamp


class OutcomeOut(Schema):
    kind: Literal["reverted", "superseded", "landed", "duplicate", "transferred"]
    repo: str | None
    number: int | None
    url: str = Field(description="The evidence.")
    partly: bool = Field(description="Only some of its commits were reverted.")


class ThreadOut(Located):
    type: Literal["thread"]
    repo: str
    number: int
    kind: Literal["pull", "issue", "discussion", "ticket"]
    title: Text | None
    state: Literal["open", "closed", "merged", "unknown"]
    landed: Landed = False
    merged: Stamp = None
    closed: Stamp = None
    updated: Stamp = None
    labels: list[Text] = []
    state_reason: str | None = None
    outcomes: list[OutcomeOut] = []
    milestone: Text | None = None
    draft: bool | None = None
    additions: int | None = None
    deletions: int | None = None
    changed_files: int | None = None
    key: Key = None
    resolution: Text | None = None
    status: Text | None = None
    ticket_type: Text | None = None
    assignee: Text | None = None
    fix_versions: list[Text] = []


class ThreadPage(Paged):
    results: list[ThreadOut]


class CommentOut(Located):
    type: Literal["comment"]
    kind: Literal["description", "comment", "review_comment", "review"]
    anchor: str | None
    bot: bool
    body: Text | None = Field(description="Markdown, or in a ticket Jira's markup. Null if it was removed.")
    path: Text | None
    hunk: Text | None
    edited: bool
    deleted: bool
    minimized: Text | None = Field(None, description="Why GitHub shows it folded. Null if it does not.")
    truncated: bool
    earlier: list[Text]
    line: int | None = None
    reply_to: str | None = Field(None, description="The id of the first comment in its review thread.")
    repo: str | None = None
    number: int | None = None
    key: Key = None


class EventOut(Located):
    type: Literal["event"]
    kind: str
    bot: bool
    detail: Text | None
    key: Key = None


class CommitOut(Located):
    type: Literal["commit"]
    repo: str | None
    sha: str
    subject: Text | None
    message: Text | None
    paths: list[Text]
    threads: list[int]
    branches: list[Text]
    truncated: bool


class CommitDetail(CommitOut):
    diff: Text | None
    diff_needs_login: bool = Field(description="The diff holds e-mail addresses, so it is null without credentials.")


class CommitPage(Paged):
    results: list[CommitOut]


class MailOut(Located):
    type: Literal["mail"]
    subject: Text | None
    body: Text


class MailThreadOut(Located):
    type: Literal["mail_thread"]
    subject: Text | None
    updated: Stamp
    lists: list[str]
    mails: int


class MailThreadDetail(MailThreadOut, Paged):
    results: list[MailOut]


TimelineItem = Annotated[CommentOut | EventOut | CommitOut | MailOut, Field(discriminator="type")]


class ThreadDetail(ThreadOut):
    timeline: list[TimelineItem]


class TimelinePage(Paged):
    results: list[TimelineItem]


class ConversationPage(Paged):
    results: list[Annotated[ThreadOut | CommitOut | MailThreadOut, Field(discriminator="type")]]


class ItemPage(Paged):
    total: int
    exact: bool = Field(description="If false, conversations whose words are in different items are left out.")
    results: list[Annotated[ThreadOut | CommentOut | CommitOut | MailOut, Field(discriminator="type")]]


class ListOut(Schema):
    address: str
    url: str
    items: int


class ListPage(Paged):
    results: list[ListOut]


class Shown(Schema):
    markdown: str
    page: int
    pages: int


class InThread(Schema):
    repo: str
    number: int
    url: str
    title: Text | None
    state: str
    author: Text | None
    became: list[str] = Field(description="Its outcomes in words, such as `Reverted by #12`.")


class WithEvidence(InThread):
    evidence: str


class PullBehind(WithEvidence):
    certain: bool = Field(description="False if the evidence may mislead.")
    description: Text = Field(description="Its start.")
    release: Text | None = Field(description="The tag in which it was first released.")


class ReviewOfLine(InThread):
    created: Stamp
    body: Text
    is_reply: bool
    code: Text
    match: Literal["same", "similar", "function"]


class TicketOut(Schema):
    key: str
    url: str
    title: Text | None
    state: str
    resolution: Text | None
    description: Text = Field(description="Its start.")


class ReferenceOut(Schema):
    kind: str
    title: Text
    url: str


class ChangeOut(Schema):
    commit: str
    url: str | None
    earlier: bool
    move: bool
    threads: list[PullBehind]
    missing: list[int] = Field(description="Pull requests that it names, and that the archive does not have.")


class Why(Schema):
    repo: str
    commit: str
    threads: list[PullBehind]
    reviews: list[ReviewOfLine]
    tickets: list[TicketOut]
    references: list[ReferenceOut]
    changes: list[ChangeOut]
    partial: bool


class LineOut(Schema):
    number: int
    text: Text


class CommitBehind(ChangeOut):
    subject: Text
    body: Text
    author: Text
    created: Stamp


class WhyOfLines(Why):
    path: Text
    lines: list[LineOut]
    function: Text | None = Field(description="The one that the lines are in.")
    changes: list[CommitBehind]  # type: ignore[assignment]
    notes: list[str]


class PullBehindDiff(PullBehind):
    lines: int = Field(description="How many of the lines it wrote.")


class ReviewInDiff(ReviewOfLine):
    path: Text
    line: int | None = Field(description="In the file before the change.")


class ReviewerOut(Schema):
    login: Text
    evidence: str


class WhyOfDiff(Schema):
    repo: str
    threads: list[PullBehindDiff]
    reviews: list[ReviewInDiff]
    attempts: list[WithEvidence] = Field(description="Pull requests that were not taken, and had some of this change.")
    reviewers: list[ReviewerOut] = Field(description="Who has reviewed these lines.")
    notes: list[str]
    partial: bool


class HitOut(Schema):
    url: str
    author: Text | None
    created: Stamp
    snippet: Text


class ResultOut(Schema):
    kind: Literal["pr", "issue", "discussion", "ticket", "commit", "mail"]
    key: Key = None
    repo: str | None
    number: int | None
    sha: str | None
    title: Text | None
    state: str | None
    landed: Landed = False
    outcomes: list[OutcomeOut] = []
    became: list[str] = Field([], description="The same in words.")
    created: Stamp
    url: str
    match: Literal["all", "close"] = "all"
    lacks: list[str] = Field([], description="The words of the query that a close match does not have.")
    hits: list[HitOut]


class SearchPage(Paged):
    total: int = Field(description="Conversations that match in full.")
    exact: bool = Field(description="If false, `total` is a lower bound.")
    query: str = Field("", description="What was searched for. For a paste, its telling terms.")
    notices: list[str] = []
    results: list[ResultOut]


class SearchIn(Schema):
    q: str = Field(description="A query, or a paste.")
    match: Literal["all", "best"] = "all"
    cursor: str | None = None
    limit: int = Field(20, ge=1, le=100)
