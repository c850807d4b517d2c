"""What passes between a sync and the process in which github-backup runs."""

from dataclasses import dataclass, field

from archive.originals import UnreadableError


class GitHubError(UnreadableError):
    """One owner or repository cannot be fetched."""


class ServerError(GitHubError):
    """None can be, for now: the token is refused, the rate limit is reached, or the server is away."""


@dataclass(frozen=True)
class Login:
    url: str
    token: str = field(repr=False)
    timeout_seconds: float
    retries: int


@dataclass(frozen=True)
class Repository:
    """As GitHub has it now."""

    name: str
    url: str
    clone_url: str
    is_private: bool
    # GitHub's whole object, which the package wants back.
    fields: dict[str, object] = field(repr=False)


@dataclass(frozen=True)
class Progress:
    """A request is under way, or there is something to tell."""

    warning: str = ""
