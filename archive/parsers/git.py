"""A commit or a tag, as `archive.sources.git` stores it. It is JSON, so no field may be renamed."""

import msgspec

from archive.originals import UnreadableError
from archive.parsers import diffs, text
from archive.parsers.dates import from_epoch
from archive.parsers.mail.headers import whole_address
from archive.parsers.observations import CommitSeen, Fidelity, Moment, Observation, PushSeen

_LONGEST_NAME = 200


class Stored(msgspec.Struct, omit_defaults=True, kw_only=True, tag_field="type"):
    """Times are in seconds since 1970."""

    repo: str
    sha: str
    message: str


class Commit(Stored, tag="commit"):
    parents: list[str]
    author: str
    address: str
    authored: int
    # When it reached the branch: its committer's date, or about that of the merge that brought it in.
    arrived: int
    diff: str
    truncated: bool = False
    branch: str | None = None
    merges: tuple[str, ...] = ()
    # If the .mailmap gives the author another name or address, or has ceased to: when that file last changed.
    mailmap_changed: int | None = None


class Tag(Stored, tag="tag"):
    name: str
    tagger: str
    created: int


_decoder = msgspec.json.Decoder(Commit | Tag)


def parse(data: bytes) -> list[Observation]:
    try:
        stored = _decoder.decode(data)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise UnreadableError("a stored commit or tag is damaged") from error
    seen = _commit(stored) if isinstance(stored, Commit) else _tag(stored)
    seen.repo, seen.fidelity = stored.repo, Fidelity.GIT
    return [seen]


def _commit(commit: Commit) -> CommitSeen:
    return CommitSeen(
        sha=commit.sha,
        author=commit.author[:_LONGEST_NAME] or None,
        address=whole_address(commit.address),
        authored=_moment(commit.authored),
        when=_moment(commit.arrived),
        observed=from_epoch(commit.mailmap_changed or 0),
        message=text.trimmed(commit.message),
        files=diffs.files_in(commit.diff.split("\n")),
        truncated=commit.truncated,
        branch=commit.branch,
        merges=commit.merges,
    )


def _tag(tag: Tag) -> PushSeen:
    return PushSeen(
        ref_type="annotated tag" if tag.tagger else "tag",
        ref=tag.name,
        action="created",
        pusher=tag.tagger[:_LONGEST_NAME] or None,
        new=tag.sha,
        note=text.trimmed(tag.message),
        when=_moment(tag.created),
    )


def _moment(seconds: int) -> Moment | None:
    """None for a year in which nothing can have happened."""
    return Moment(at) if (at := from_epoch(seconds)) else None
