"""github.com, or a server of GitHub Enterprise. Each call runs in a process of its own, so that it can be stopped."""

import multiprocessing
import re
import signal
import time
from collections.abc import Callable
from dataclasses import replace
from importlib.util import find_spec
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from archive import cancelling
from archive.sources.github.messages import GitHubError, Login, Progress, Repository, ServerError

TIMEOUT_SECONDS = 60.0
RETRIES = 2
# For one request with its retries, or the uploads of one thread. A reply that trickles in meets no other time-out.
LONGEST_SILENCE_SECONDS = 600.0


class GitHub:
    def __init__(self, url: str, token: str) -> None:
        if not find_spec("github_backup"):
            raise ServerError("Syncing GitHub needs the product's [github] extra, which is not installed.")
        if not token:
            raise ServerError("Syncing GitHub needs an access token in ARCHIVE_GITHUB_TOKEN.")
        if not re.fullmatch(r"[\w.-]+", token, re.ASCII):
            raise ServerError("ARCHIVE_GITHUB_TOKEN has characters that no token has, such as a space or a quote.")
        self._login = Login(url, token, TIMEOUT_SECONDS, RETRIES)

    def repository(self, name: str) -> Repository:
        found: Repository = self._call("repository", self._login, name)
        return found

    def repositories_of(self, owner: str) -> list[Repository]:
        found: list[Repository] = self._call("repositories_of", self._login, owner)
        return found

    def shows_to_anyone(self, name: str) -> bool:
        try:
            self._call("repository", replace(self._login, token=""), name)
        except GitHubError:
            return False
        return True

    def back_up(self, repository: Repository, folder: Path, report: Callable[[Progress], None]) -> None:
        self._call("back_up", self._login, repository, folder, report=report)

    def _call(self, *arguments: Any, report: Callable[[Progress], None] = lambda progress: None) -> Any:
        context = multiprocessing.get_context("spawn")  # The arguments, and so the token, go through a pipe.
        pipe, other_end = context.Pipe(duplex=False)
        process = context.Process(target=_run, args=(other_end, *arguments))
        process.start()
        other_end.close()
        try:
            while isinstance(message := _next_from(pipe), Progress):
                report(Progress(self._without_token(message.warning)))
        finally:
            process.kill()
            process.join()
            pipe.close()
        if isinstance(message, GitHubError):
            raise type(message)(self._without_token(str(message)))
        return message

    def _without_token(self, text: str) -> str:
        """An error may repeat what was sent."""
        return text.replace(self._login.token, "[the token]")


def _run(*arguments: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides how to stop.
    from archive.sources.github import package

    package.run(*arguments)


def _next_from(pipe: Connection) -> object:
    deadline = time.monotonic() + LONGEST_SILENCE_SECONDS
    cancelling.check()
    while not pipe.poll(cancelling.POLL_SECONDS):
        cancelling.check()
        if time.monotonic() > deadline:
            raise ServerError(f"A reply from GitHub timed out after {LONGEST_SILENCE_SECONDS:g} seconds.")
    try:
        return pipe.recv()
    except EOFError:
        raise GitHubError("github-backup was killed, perhaps for lack of memory.") from None
