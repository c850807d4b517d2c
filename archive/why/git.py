"""Runs the `git` program."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from archive.parsers.charsets import decode
from archive.parsers.github_names import REPO

# Whatever the user has configured, the output has to be as it is read here.
_PLAIN = (
    "core.quotePath=false",
    "color.ui=false",
    "color.diff=false",
    "i18n.logOutputEncoding=utf-8",
    "log.showSignature=false",
    "log.follow=false",
    "diff.noprefix=false",
)
_REMOTE = re.compile(rf"(?:/repos/asf|//git\.apache\.org)/([\w.-]+)$|[:/]({REPO})$")
_FIRST_REMOTES = ("upstream", "apache", "origin")


class CheckoutError(Exception):
    """The message is for the person who asked."""


@dataclass(frozen=True)
class Git:
    folder: Path

    @classmethod
    def around(cls, file: Path) -> "Git":
        try:
            return cls(Path(cls(file.parent).run("rev-parse", "--show-toplevel").rstrip("\n")))
        except CheckoutError as error:
            if "not a git repository" in str(error):
                raise CheckoutError(f"{file} is not in a git checkout.") from error
            raise

    def run(self, *arguments: str, seconds: float | None = None) -> str:
        """After `seconds`, gives what git has written so far."""
        options = [word for setting in _PLAIN for word in ("-c", setting)]
        command = ["git", "-C", str(self.folder), "--literal-pathspecs", *options, *arguments]
        try:
            done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, timeout=seconds)
        except FileNotFoundError as error:
            raise CheckoutError("This needs the git program, which is not installed or not on the PATH.") from error
        except subprocess.TimeoutExpired as late:
            return decode(late.stdout or b"", "utf-8")
        if done.returncode:
            raise CheckoutError(f"git {arguments[0]} failed: {' '.join(decode(done.stderr, 'utf-8').split())}")
        return decode(done.stdout, "utf-8")

    def repositories(self) -> list[str]:
        """Those that the remotes name, the likeliest first. Nothing else of an address is kept: it may hold a token."""
        remotes = [line.split()[:2] for line in self.run("remote", "-v").splitlines() if len(line.split()) > 2]
        remotes.sort(key=lambda remote: (*_FIRST_REMOTES, remote[0]).index(remote[0]))
        found = (_REMOTE.search(url.rstrip("/").removesuffix(".git")) for _, url in remotes)
        return list(dict.fromkeys(name[2] or f"apache/{name[1]}" for name in found if name))

    def cut_off_commits(self) -> set[str]:
        """Those whose parents a shallow clone lacks."""
        listing = self.folder / self.run("rev-parse", "--git-path", "shallow").rstrip("\n")
        return set(listing.read_text().split()) if listing.exists() else set()
