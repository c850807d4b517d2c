"""Calls the github-backup package. This changes the whole process, so only `server` imports it, in a new one."""

import json
import logging
import os
import socket
import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any
from urllib.error import HTTPError, URLError

from github_backup import github_backup

from archive.parsers.github_names import GITHUB_URL
from archive.sources.github.messages import GitHubError, Login, Progress, Repository, ServerError

Json = dict[str, Any]

_WANTED = (
    *("--issues", "--issue-comments", "--issue-events"),
    *("--pulls", "--pull-comments", "--pull-reviews", "--pull-commits"),
    *("--discussions", "--attachments"),
    # The first goes by the last run that finished. The second skips what a run that was stopped has saved since.
    *("--incremental", "--incremental-by-files"),
)
# These log an error and go on, which would leave a thread without its reviews, and call the backup a success.
_FUNCTIONS_THAT_SKIP = ("retrieve_repositories", "backup_repositories", "backup_pulls", "backup_discussions")
_RATE_LIMIT = "GitHub's rate limit is reached{}. The next sync goes on from here."
_download_attachments = github_backup.download_attachments


class _Stop(BaseException):
    """Takes an error past the package's own handlers."""


class _Listener(logging.Handler):
    """The package's log is where it tells of its requests, and of the errors that it does not raise."""

    def __init__(self, pipe: Connection) -> None:
        super().__init__()
        self._pipe = pipe

    def emit(self, record: logging.LogRecord) -> None:
        error = sys.exception()
        if record.levelno < logging.WARNING:
            self._send(Progress())
        elif record.funcName in ("download_attachments", "download_attachment_file"):
            self._send(Progress(record.getMessage()))
        elif record.funcName in _FUNCTIONS_THAT_SKIP:
            raise _Stop(_explained(error) if error else GitHubError(record.getMessage()))
        # At a rate limit it would sleep for up to an hour, and other jobs with it.
        elif isinstance(error, HTTPError) and error.code in (403, 429):
            raise _Stop(_explained(error))
        elif record.funcName == "retrieve_graphql_data" and not error:
            raise _Stop(ServerError(_RATE_LIMIT.format("")))

    def _send(self, message: Progress) -> None:
        try:
            self._pipe.send(message)
        except OSError:  # The sync was killed.
            os._exit(1)


def run(pipe: Connection, function: str, login: Login, *arguments: Any) -> None:
    """Sends `Progress`, and at last the function's result or a `GitHubError`."""
    socket.setdefaulttimeout(login.timeout_seconds)  # The package sets none.
    logging.basicConfig(level=logging.INFO, handlers=[_Listener(pipe)], force=True)
    github_backup.download_attachments = _complete_thread
    call: Callable[..., object] = globals()[function]
    try:
        result = call(login, *arguments)
    except _Stop as stop:
        result = stop.args[0]
    except Exception as error:
        result = _explained(error)
    pipe.send(result)


def repository(login: Login, name: str) -> Repository:
    owner, _, short_name = name.partition("/")
    options = _options(login, owner, f"--repository={short_name}")
    return _repository(github_backup.retrieve_repositories(options, {"login": None})[0])


def repositories_of(login: Login, owner: str) -> list[Repository]:
    """Private ones too, but no forks."""
    options = _options(login, owner, "--organization", "--issues")
    try:
        found = github_backup.retrieve_repositories(options, {"login": None})
    except HTTPError as error:
        if error.code != 404:
            raise
        options.organization = False
        user = github_backup.get_authenticated_user(options)
        found = github_backup.retrieve_repositories(options, {"login": user["login"].lower()})
    return [_repository(fields) for fields in found if not fields["fork"] and fields["owner"]["login"].lower() == owner]


def back_up(login: Login, repository: Repository, folder: Path) -> None:
    owner, _, name = repository.name.partition("/")
    options = _options(login, owner, f"--repository={name}", *_WANTED)
    github_backup.backup_repositories(options, str(folder), [repository.fields])


def _options(login: Login, owner: str, *flags: str) -> Namespace:
    """These are parsed here, and are on no process's command line."""
    token = [f"--{'token-fine' if login.token.startswith('github_pat_') else 'token'}={login.token}"]
    host = [f"--github-host={login.url.removeprefix('https://')}"]
    flags += (*(token if login.token else ()), *(host if login.url != GITHUB_URL else ()))
    options: Namespace = github_backup.parse_args([owner, f"--retries={login.retries}", *flags])
    return options


def _repository(fields: Json) -> Repository:
    return Repository(fields["full_name"], fields["html_url"], fields["clone_url"], fields["private"], fields)


def _complete_thread(options: Namespace, folder: str, thread: Json, number: int, repo: Json, item_type: str) -> None:
    """In place of the package's last step before it saves a thread."""
    if item_type == "pull":
        # For who merged it, and its size. `--pull-details` fetches those of all pull requests before it saves the
        # first, so a repository with more of them than the rate limit allows would never be done.
        (details,) = github_backup.retrieve_data(options, thread["url"], paginated=False)
        thread.update(details | thread)
    # Anyone can link any upload on github.com. With the token, a public thread could bring in a private repository's,
    # and a company's token would leave its server.
    if options.github_host or not repo["private"]:
        options = Namespace(**vars(options) | {"token_classic": None, "token_fine": None})
    _download_attachments(options, folder, thread, number, repo, item_type=item_type)


def _explained(error: BaseException) -> GitHubError:
    if isinstance(error, HTTPError):
        return _refusal(error)
    if isinstance(error, URLError | TimeoutError | ConnectionError):
        return ServerError(f"GitHub cannot be reached: {getattr(error, 'reason', error)}.")
    if isinstance(error, KeyError | IndexError | TypeError):
        return GitHubError(f"The server's reply is not as GitHub writes it ({error!r}).")
    return GitHubError(f"github-backup failed: {error}")


def _refusal(error: HTTPError) -> GitHubError:
    said = str(error.reason)
    with suppress(ValueError, KeyError, TypeError, OSError):
        said = str(json.load(error)["message"])
    if error.code == 401:
        return ServerError("GitHub refuses the token in ARCHIVE_GITHUB_TOKEN. It is mistyped, expired or revoked.")
    if error.code == 404:
        return GitHubError(f"It is not on GitHub, or the token may not read it: {error.url} answers 404.")
    if error.code in (403, 429):
        if error.headers["X-RateLimit-Remaining"] == "0" and (reset := error.headers["X-RateLimit-Reset"]):
            return ServerError(_RATE_LIMIT.format(f" until {datetime.fromtimestamp(int(reset), UTC):%H:%M} UTC"))
        # A secondary limit may show only in the message.
        if error.code == 429 or error.headers["Retry-After"] or "rate limit" in said:
            return ServerError(_RATE_LIMIT.format(""))
    return GitHubError(f"GitHub answered {error.code} for {error.url}: {said}")
