"""How each tool lays a thread out in a file."""

from dataclasses import dataclass

import msgspec
from msgspec import Raw, Struct

from archive.originals import UnreadableError
from archive.parsers.github.backups.objects import Comment, Commit, Event, Label, Minimized, Thread, Time, User

COMMENT, ON_CODE, REVIEW, IN_DISCUSSION = "issuecomment-", "discussion_r", "pullrequestreview-", "discussioncomment-"
_USE_A_BACKUP = "which cannot be read; back the repository up with github-backup"
_FROM_GH = f"the output of GitHub's gh command, {_USE_A_BACKUP}"
_FROM_MIGRATION = f"part of a GitHub migration archive, {_USE_A_BACKUP}"


@dataclass(slots=True)
class Contents:
    thread: Thread
    events: list[Event]
    comments: list[Comment]
    commits: list[Commit]
    # The kinds of comment that the tool was asked to fetch, by how their anchors start.
    fetched: set[str]


class _Outline(Struct):
    """Enough to tell the layouts apart."""

    pull: Raw = Raw()
    issue: Raw = Raw()
    html_url: str | None = None
    url: str | None = None


class _Listed(Struct):
    """An entry of a list that some other program wrote."""

    url: str | None = None
    html_url: str | None = None
    type: str | None = None


class _MetadataFile(Struct):
    """github-metadata-backup."""

    pull: Thread | None = None
    issue: Thread | None = None
    events: list[Event] | None = None
    comments: list[Comment] | None = None


class _ListedCommit(Struct):
    sha: str
    commit: Commit


class _AddedKeys(Struct):
    """What python-github-backup adds to GitHub's object."""

    comment_data: list[Comment] | None = None
    comment_regular_data: list[Comment] | None = None
    event_data: list[Event] | None = None
    timeline_data: list[Event] | None = None
    review_data: list[Event] | None = None
    commit_data: list[_ListedCommit] | None = None


class _Labels(Struct):
    nodes: list[Label | None] | None = None


class _Post(Struct, rename="camel"):
    """A discussion or one of its comments. These come from GitHub's GraphQL API, which has other names."""

    url: str
    author: User | None = None
    body: str | None = None
    created_at: Time | None = None
    updated_at: Time | None = None
    last_edited_at: Time | None = None
    deleted_at: Time | None = None
    is_minimized: bool | None = None
    minimized_reason: str | None = None
    title: str = ""
    state_reason: str | None = None
    closed_at: Time | None = None
    labels: _Labels | None = None
    comments: list["_Post"] | None = msgspec.field(default=None, name="comment_data")
    replies: list["_Post"] | None = msgspec.field(default=None, name="reply_data")


def contents_of(data: bytes) -> Contents | None:
    """None for another of GitHub's objects. Raises what `msgspec` does."""
    outline = msgspec.json.decode(data, type=_Outline)
    address = outline.html_url or outline.url or ""
    if not address and (outline.pull or outline.issue):
        file = msgspec.json.decode(data, type=_MetadataFile)
        return _metadata(file, thread) if (thread := file.pull or file.issue) else None
    kind = address.rstrip("0123456789").rpartition("/")[0].rpartition("/")[2] if "#" not in address else ""
    if kind == "discussions":
        return _discussion(msgspec.json.decode(data, type=_Post))
    if kind not in ("pull", "issues"):
        return None
    if not outline.html_url and address.startswith("https://github.com/"):
        raise UnreadableError(_FROM_GH)
    added = msgspec.json.decode(data, type=_AddedKeys)
    thread = msgspec.json.decode(data, type=Thread)
    if kind == "pull" and not thread.pull_request:
        asked = {COMMENT: added.comment_regular_data, ON_CODE: added.comment_data}
    else:
        asked = {COMMENT: added.comment_data}
    return Contents(
        thread,
        [*(added.event_data or ()), *(added.timeline_data or ()), *(added.review_data or ())],
        [*(added.comment_regular_data or ()), *(added.comment_data or ())],
        [msgspec.structs.replace(listed.commit, sha=listed.sha) for listed in added.commit_data or ()],
        {start for start, found in {**asked, REVIEW: added.review_data}.items() if found is not None},
    )


def refuse_other_lists(data: bytes) -> None:
    """Raises `UnreadableError` for a list whose entries have a web page as their `url`, as the API's never do."""
    try:
        entries = msgspec.json.decode(data, type=list[_Listed])
    except msgspec.ValidationError:
        return
    for entry in entries:
        if not entry.html_url and (entry.url or "").startswith("https://github.com/"):
            raise UnreadableError(_FROM_MIGRATION if entry.type else _FROM_GH)


def _metadata(file: _MetadataFile, thread: Thread) -> Contents:
    """This tool writes an empty list for what it did not get, so only GitHub's count can confirm one."""
    fetched = {COMMENT, REVIEW} if file.events else {COMMENT} if thread.comments == 0 else set()
    if file.pull and (file.comments or thread.review_comments == 0):
        fetched.add(ON_CODE)
    return Contents(thread, file.events or [], file.comments or [], [], fetched)


def _discussion(first: _Post) -> Contents:
    posts = [post for comment in first.comments or () for post in (comment, *(comment.replies or ()))]
    thread = Thread(
        html_url=first.url,
        title=first.title,
        user=first.author,
        body=first.body,
        state="closed" if first.closed_at else "open",
        state_reason=first.state_reason and first.state_reason.lower(),
        labels=first.labels.nodes if first.labels else None,
        created_at=first.created_at,
        updated_at=first.updated_at,
        closed_at=first.closed_at,
    )
    # A deleted comment stays, with no text, for as long as it has replies.
    comments = [_comment(post) for post in posts if not post.deleted_at]
    return Contents(thread, [], comments, [], set() if first.comments is None else {IN_DISCUSSION})


def _comment(post: _Post) -> Comment:
    return Comment(
        html_url=post.url,
        user=post.author,
        body=post.body,
        created_at=post.created_at,
        updated_at=post.last_edited_at or post.created_at,
        minimized=Minimized(reason=post.minimized_reason) if post.is_minimized else None,
    )
