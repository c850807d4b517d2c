"""The fields of GitHub's objects that are kept, under GitHub's names. Reading a file skips all the others.

Left out is whatever changes while the thread does not, such as stars, reactions and a comment's place in the latest
diff; and the e-mail addresses in commits. A stored `Piece` is these as JSON, so no field may be renamed.
"""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct, field

Time = Annotated[datetime, Meta(tz=True)]
Line = Annotated[int, Meta(ge=0, lt=2**31)]
Count = Line


class Object(Struct, omit_defaults=True, kw_only=True):
    pass


class User(Object):
    login: str | None = None
    # A discussion's author may have the id of GitHub's GraphQL API, which is text.
    id: int | str | None = None
    type: str | None = None


class Label(Object):
    # None once the label has been deleted.
    name: str | None = None


class Milestone(Object):
    title: str | None = None


class Minimized(Object):
    reason: str | None = None


class Comment(Object):
    html_url: str | None = None
    user: User | None = None
    body: str | None = None
    created_at: Time | None = None
    updated_at: Time | None = None
    minimized: Minimized | None = None
    # The rest is for review comments.
    subject_type: str | None = None
    path: str | None = None
    diff_hunk: str | None = None
    side: str | None = None
    line: Line | None = None
    original_line: Line | None = None
    original_start_line: Line | None = None
    original_commit_id: str | None = None
    in_reply_to_id: int | None = None
    pull_request_review_id: int | None = None
    # That of its review.
    submitted_at: Time | None = None


class Signature(Object):
    name: str | None = None
    date: Time | None = None


class Commit(Object):
    sha: str | None = None
    author: Signature | None = None
    message: str | None = None


class Rename(Object):
    old: str | None = field(default=None, name="from")
    to: str | None = None


class Event(Object):
    """An entry of the timeline, where comments, reviews and commits are events too."""

    event: str = "reviewed"  # A list of reviews does not say what they are.
    id: int | None = None
    actor: User | None = None
    created_at: Time | None = None
    commit_id: str | None = None
    commit_url: str | None = None
    label: Label | None = None
    rename: Rename | None = None
    html_url: str | None = None
    user: User | None = None
    body: str | None = None
    state: str | None = None
    updated_at: Time | None = None
    minimized: Minimized | None = None
    submitted_at: Time | None = None
    sha: str | None = None
    author: Signature | None = None
    message: str | None = None


class Repository(Object):
    private: bool | None = None


class Branch(Object):
    ref: str | None = None
    sha: str | None = None
    repo: Repository | None = None


class Merge(Object):
    merged_at: Time | None = None


class Thread(Object):
    html_url: str
    title: str
    user: User | None = None
    body: str | None = None
    state: str | None = None
    state_reason: str | None = None
    draft: bool | None = None
    labels: list[Label | None] | None = None
    milestone: Milestone | None = None
    created_at: Time | None = None
    updated_at: Time | None = None
    closed_at: Time | None = None
    closed_by: User | None = None
    merged_at: Time | None = None
    merged_by: User | None = None
    merge_commit_sha: str | None = None
    # How many it has of each.
    comments: int | None = None
    review_comments: int | None = None
    # A list of pull requests does not have these.
    additions: Count | None = None
    deletions: Count | None = None
    changed_files: Count | None = None
    base: Branch | None = None
    head: Branch | None = None
    # For a pull request that was fetched as an issue.
    pull_request: Merge | None = None
    repository: Repository | None = None


class Piece(Object):
    """A comment, a commit, or else the thread with its events, reviews and the hashes of its commits."""

    url: str
    thread: Thread | None = None
    events: list[Event] = []
    hashes: list[str] = []
    # Of its repository. Only a pull request's file tells.
    private: bool | None = None
    # The ids of all its comments, by how their anchors start. A kind is missing if the file may lack some of it.
    listed: dict[str, list[int]] = {}
    comment: Comment | None = None
    commit: Commit | None = None
