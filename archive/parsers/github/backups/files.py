"""Cuts one file of a backup into the pieces that are stored."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from archive import limits
from archive.originals import UnreadableError
from archive.parsers.github.backups.layouts import COMMENT, ON_CODE, REVIEW, Contents, contents_of, refuse_other_lists
from archive.parsers.github.backups.objects import Comment, Commit, Event, Piece, Thread
from archive.parsers.github_names import place_on_any_server

_NAMES_A_THREAD = re.compile(rb'"html_url"\s*:\s*"[^"]{1,300}/(?:pull|issues)\\?/[0-9]')
_IN_AN_ORGANIZATION = re.compile(r"\A(https://[^/]+/)orgs/([^/]+)(?=/discussions/)")
# These only say who is told of a thread, or where else it was named. They would make a new piece of a quiet thread.
_NOT_KEPT = {"cross-referenced", "line-commented", "mentioned", "referenced", "subscribed", "unsubscribed"}


@dataclass(slots=True)
class File:
    repo: str
    pieces: list[bytes]


def cut(data: bytes, repo_name: str = "") -> File | None:
    """None for a file that holds nothing for us, such as a list of hooks.

    `repo_name`, without its owner, is for an organization's discussion, whose address has none.
    """
    if data.count(b"{") > limits.JSON_OBJECTS:
        raise UnreadableError(f"it has more JSON objects than the limit of {limits.JSON_OBJECTS:,}")
    try:
        contents = contents_of(data) if data.lstrip().startswith(b"{") else None
        if contents is None:
            refuse_other_lists(data)
    except msgspec.ValidationError as error:
        raise UnreadableError(f"not as GitHub writes it: {error}") from error
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise UnreadableError(f"the JSON is damaged or cut short: {error}") from error
    if contents is None:
        if _NAMES_A_THREAD.search(data):
            raise UnreadableError("GitHub's JSON, but not one thread as a backup tool writes it")
        return None
    thread = contents.thread
    if _IN_AN_ORGANIZATION.match(thread.html_url):
        _move_to_repository(contents, repo_name)
    if not (place := place_on_any_server(thread.html_url)):
        raise UnreadableError(f"{thread.html_url[:200]!r} is not the address of a thread on GitHub")
    return File(place.repo, [msgspec.json.encode(piece) for piece in _pieces(contents)])


def _move_to_repository(contents: Contents, name: str) -> None:
    """GitHub keeps an organization's discussions in one of its repositories, and shows them under both addresses."""
    if not name:
        raise UnreadableError(
            "an organization's discussion, which does not name its repository; "
            "import the backup's whole folder, or name the repository"
        )
    contents.thread.html_url = _IN_AN_ORGANIZATION.sub(rf"\1\2/{name}", contents.thread.html_url)
    for comment in contents.comments:
        comment.html_url = _IN_AN_ORGANIZATION.sub(rf"\1\2/{name}", comment.html_url or "")


def _pieces(contents: Contents) -> Iterator[Piece]:
    thread, url, events = contents.thread, contents.thread.html_url, []
    comments, commits = list(contents.comments), list(contents.commits)
    for event in contents.events:
        if event.event == "commented":
            comments.append(msgspec.convert(event, Comment, from_attributes=True))
        elif event.event == "committed":
            commits.append(msgspec.convert(event, Commit, from_attributes=True))
        elif event.event not in _NOT_KEPT and not _is_draft(event):
            events.append(event)
    hashes = list(dict.fromkeys(commit.sha for commit in commits if commit.sha))
    repository = (thread.base and thread.base.repo) or thread.repository
    private = repository.private if repository else None
    yield Piece(
        url=url,
        thread=_without_repositories(thread),
        events=events,
        hashes=hashes,
        private=private,
        listed=_listed(contents, comments),
    )
    submitted = {event.id: event.submitted_at for event in events if event.submitted_at}
    drafts = {event.id for event in contents.events if _is_draft(event)}
    for comment in comments:
        if (review := comment.pull_request_review_id) is None or review not in drafts:
            # `line` follows the code through later pushes.
            line = None if comment.original_line else comment.line
            yield Piece(url=url, comment=replace(comment, line=line, submitted_at=submitted.get(review)))
    yield from (Piece(url=url, commit=commit) for commit in commits)


def _listed(contents: Contents, comments: list[Comment]) -> dict[str, list[int]]:
    """Whatever such a list lacks was deleted, so it has to be as long as GitHub says. A review only loses its text."""
    anchors = [link.anchor if (link := place_on_any_server(comment.html_url or "")) else None for comment in comments]
    if None in anchors:
        return {}
    anchors += (f"{REVIEW}{event.id}" for event in contents.events if event.event == "reviewed" and event.body)
    counts = {COMMENT: contents.thread.comments, ON_CODE: contents.thread.review_comments}
    listed = {
        start: sorted({int(end) for anchor in anchors if anchor and (end := anchor.removeprefix(start)).isdecimal()})
        for start in sorted(contents.fetched)
    }
    return {start: ids for start, ids in listed.items() if len(ids) >= (counts.get(start) or 0)}


def _is_draft(event: Event) -> bool:
    """A review that is not sent yet. Only its writer can see it, and so it is in the backups that they make."""
    return (event.state or "").upper() == "PENDING"


def _without_repositories(thread: Thread) -> Thread:
    """Until a merge, `merge_commit_sha` is that of a trial merge, which changes with every push to the base."""
    return replace(
        thread,
        base=thread.base and replace(thread.base, repo=None, sha=None),
        head=thread.head and replace(thread.head, repo=None),
        merge_commit_sha=thread.merge_commit_sha if thread.merged_at else None,
        repository=None,
    )
