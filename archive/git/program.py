"""Runs the `git` program: without a shell, hooks or prompts, and with output that no setting changes."""

import codecs
import math
import os
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from archive import cancelling
from archive.parsers.charsets import decode

_SETTINGS = (
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "core.quotePath=true",
    "color.ui=false",
    "color.diff=false",
    "i18n.logOutputEncoding=utf-8",
    "log.showSignature=false",
    "log.follow=false",
    "blame.markIgnoredLines=false",
    "blame.markUnblamableLines=false",
)
# For every command that prints a diff.
PLAIN_DIFF = ("--no-ext-diff", "--no-textconv", "--no-relative", "--src-prefix=a/", "--dst-prefix=b/")
_ASKS_A_SERVER = ("ls-remote", "fetch")
_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "https:ssh:file",
    "GIT_ASKPASS": "",
    "GIT_TERMINAL_PROMPT": "0",
    "SSH_ASKPASS_REQUIRE": "never",
    "LC_ALL": "C",
}
# The other variables could log in with a certificate, or point git at another repository, as they do inside a hook.
_INHERITED = ("GIT_SSH", "GIT_SSL_CAINFO", "GIT_SSL_CAPATH", "GIT_PROXY_SSL_", "GIT_CONFIG_", "GIT_EXEC_PATH")
_NO_SETTINGS = {
    **dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM"), os.devnull),
    "GIT_CONFIG_COUNT": "0",
    "GIT_CONFIG_PARAMETERS": "",
}


class GitError(Exception):
    """The message is for the person who asked."""


class TookTooLongError(GitError):
    def __init__(self, command: str, output: bytes) -> None:
        super().__init__(f"git {command} took too long, and was stopped.")
        self.command, self.output = command, output


@dataclass(frozen=True)
class Git:
    folder: Path
    # Without the user's settings and passwords: git then answers alike on every machine, and fetches as a stranger.
    is_isolated: bool = False
    # By `time.monotonic`. No command runs past it.
    deadline: float | None = None

    @classmethod
    def around(cls, folder: Path) -> "Git | None":
        """The checkout that the folder is in. None if there is none."""
        try:
            return cls(Path(os.fsdecode(cls(folder).read("rev-parse", "--show-toplevel").removesuffix(b"\n"))))
        except GitError as error:
            if "not a git repository" in str(error) or "must be run in a work tree" in str(error):
                return None
            raise

    def run(self, *arguments: str, given: str = "", seconds: float | None = None) -> str:
        return decode(self.read(*arguments, given=given, seconds=seconds), "utf-8")

    def refs(self, *arguments: str, seconds: float | None = None) -> list[str]:
        """The lines of a command that lists refs. Their names are kept as git takes them, in whatever encoding."""
        return os.fsdecode(self.read(*arguments, seconds=seconds)).split("\n")[:-1]

    def run_briefly(self, *arguments: str, seconds: float) -> str:
        """For a search of the history, where what git has found by then will do."""
        try:
            return self.run(*arguments, seconds=seconds)
        except TookTooLongError as error:
            return decode(error.output, "utf-8")

    def read(self, *arguments: str, given: str = "", seconds: float | None = None) -> bytes:
        if self.deadline is not None:
            seconds = min(seconds or math.inf, max(self.deadline - time.monotonic(), 0))
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with self._started(arguments, **pipes) as process:
            try:
                finish = partial(process.communicate, given.encode(errors="surrogateescape"), seconds)
                output, errors = cancelling.wait_for(finish) if arguments[0] in _ASKS_A_SERVER else finish()
            except subprocess.TimeoutExpired as late:
                raise TookTooLongError(arguments[0], late.stdout or b"") from late
        _check(arguments[0], process.returncode, errors)
        return output

    def lines(self, *arguments: str, given: str, longest: int) -> Iterator[bytes]:
        """For output of any size. A line is cut after `longest` bytes."""
        with TemporaryFile() as input, TemporaryFile() as errors:
            input.write(given.encode())
            input.seek(0)
            with self._started(arguments, stdin=input, stdout=subprocess.PIPE, stderr=errors) as process:
                assert process.stdout
                read = partial(process.stdout.readline, longest)
                for line in iter(read, b""):
                    yield line
                    while line and not line.endswith(b"\n"):
                        line = read()
                process.wait()
            errors.seek(0)
            _check(arguments[0], process.returncode, errors.read())

    def commits_named(self, names: list[str]) -> dict[str, str]:
        """The full hash for each name that this repository has a commit for."""
        names = [name for name in names if name.isprintable()]
        asked = "".join(f"{name}^{{commit}}\n" for name in names)
        answers = self.run("cat-file", "--batch-check=%(objectname)", given=asked).split("\n") if names else []
        return {name: answer for name, answer in zip(names, answers, strict=False) if " " not in answer}

    def cut_off_commits(self) -> set[str]:
        """Those whose parents a shallow clone lacks."""
        listing = self.folder / os.fsdecode(self.read("rev-parse", "--git-path", "shallow").removesuffix(b"\n"))
        return set(listing.read_text().split()) if listing.exists() else set()

    @contextmanager
    def _started(self, arguments: tuple[str, ...], **streams: Any) -> Iterator["subprocess.Popen[bytes]"]:
        options = [word for setting in _SETTINGS for word in ("-c", setting)]
        command = ["git", "-C", str(self.folder), "--literal-pathspecs", *options, *arguments]
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k.startswith(_INHERITED)}
        environment = inherited | _ENVIRONMENT | (_NO_SETTINGS if self.is_isolated else {})
        try:
            # In a session of its own, ssh has no terminal on which to ask for a password.
            process = subprocess.Popen(command, env=environment, start_new_session=True, **streams)
        except FileNotFoundError as error:
            raise GitError("This needs the git program, which is not installed or not on the PATH.") from error
        with process:
            try:
                yield process
            finally:
                if process.poll() is None:
                    with suppress(ProcessLookupError):
                        # With its helper, which holds the connection. Unlike a kill, this lets git remove its locks.
                        os.killpg(process.pid, signal.SIGTERM)


def _check(command: str, status: int, errors: bytes) -> None:
    if status:
        cause = " ".join(decode(errors, "utf-8").replace("fatal: ", "").split())
        raise GitError(f"git {command} failed: {cause or f'it ended with status {status}'}")


def path_in(printed: str) -> str:
    """A path as git takes it, from how git prints it: one with unusual bytes is a C string."""
    if not printed.startswith('"'):
        return printed.removesuffix("\t")
    return os.fsdecode(codecs.decode(printed.removesuffix("\t")[1:-1], "unicode_escape").encode("latin-1"))
