"""Where a repository's public history is: its address, its name, its default branch and its tags."""

import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from archive.git.program import Git, GitError
from archive.parsers.github_names import REPO

_HOST = r"\w[\w.-]*|\[[0-9a-fA-F:]+\]"
_HTTPS = re.compile(rf"https://(?:{_HOST})(?::[0-9]+)?/[^\s?#]+")
_SSH = re.compile(rf"ssh://(?:\w[\w.-]*@)?(?:{_HOST})(?::[0-9]+)?/\S+|(?:\w[\w.-]*@)?(?:{_HOST}):(?![:-]|//)\S+")
_NAME = re.compile(rf"(?:/repos/asf|//git\.apache\.org)/([\w.-]+)$|[:/]({REPO})$")
_GITHUB_OR_APACHE = re.compile(r"(?:\w+://)?(?:[^/@]*@)?(?:(?:ssh\.)?github\.com|git[\w-]*\.apache\.org)[:/]")
_FIRST_REMOTES = ("upstream", "apache", "origin")
_USUAL_BRANCHES = ("main", "master", "trunk", "develop")
SECONDS_TO_ANSWER = 120


@dataclass(frozen=True)
class Upstream:
    """What to fetch from an address."""

    branch: str
    # Under their names there.
    branch_ref: str
    tags: list[str]
    # As `sha1` or `sha256`.
    object_format: str


def checked_address(typed: str) -> str:
    """An https or ssh URL as it is, and a folder by its absolute path."""
    if _HTTPS.fullmatch(typed) or (_SSH.fullmatch(typed) and not Path(typed).exists()):
        return typed
    if re.match(r"\w+://[^/]*@", typed):
        raise GitError("An address with a password or token would be stored. Use ssh, or the folder of a clone.")
    if re.match(r"(?!file://)[\w+.-]+(?:://|::)", typed) or not typed or not typed.isprintable():
        raise GitError("Expected an https or ssh address, or the folder of a repository.")
    return str(Path(typed.removeprefix("file://")).resolve())


def is_folder(address: str) -> bool:
    return Path(address).is_absolute()


def is_https(address: str) -> bool:
    return address.startswith("https://")


def host_of(address: str) -> str:
    """With its port, if it has one. Empty for a folder."""
    return "" if is_folder(address) else urlsplit(address).netloc or address.partition(":")[0]


def name_in(url: str) -> str | None:
    """`OWNER/NAME`. Nothing else of an address is kept: it may hold a token."""
    found = _NAME.search(url.rstrip("/").removesuffix(".git"))
    return found and (found[2] or f"apache/{found[1]}")


def name_of(address: str) -> str | None:
    """Only where it is safe to go by: a company's own server may have a private copy under a public name."""
    url = next(iter(remotes_of(_repository_at(address)).values()), "") if is_folder(address) else address
    return name_in(url) if is_https(address) or _GITHUB_OR_APACHE.match(url) else None


def remotes_of(git: Git) -> dict[str, str]:
    """The URL of each, and first the likeliest to be the project's own."""
    remotes = [line.split()[:2] for line in git.run("remote", "-v").splitlines() if "(fetch)" in line]
    return dict(sorted(remotes, key=lambda remote: (*_FIRST_REMOTES, remote[0]).index(remote[0])))


def upstream_at(git: Git, address: str, repo: str) -> Upstream:
    """`git` is the one that will fetch it."""
    source = _repository_at(address) if is_folder(address) else None
    if source and source.cut_off_commits():
        raise GitError("It is a shallow clone, which lacks the older history. Run there: git fetch --unshallow")
    if source and "promisor=true" in source.run("config", "--local", "--list"):
        raise GitError("It is a partial clone, which lacks the older files. Give the remote's URL.")
    listing = git.refs("ls-remote", "--symref", "--", address, seconds=SECONDS_TO_ANSWER)
    lines = [line.removeprefix("ref: ").split("\t") for line in listing]
    refs = {name: value for value, name in lines if not value.startswith("refs/") and not name.endswith("^{}")}
    if not refs:
        raise GitError("The repository is empty.")
    heads = {name: value for value, name in lines if value.startswith("refs/")}
    prefix, tags = "refs/heads/", [name for name in refs if name.startswith("refs/tags/")]
    is_checkout = source and source.run("rev-parse", "--is-bare-repository").strip() == "false"
    if source and is_checkout and (remote := _remote_for(source, repo)):
        prefix = f"refs/remotes/{remote}/"
        tags = _tags_within(source, [refs[name] for name in refs if name.startswith(prefix)])
    # A checkout's own HEAD is only the branch that someone is working on.
    default = heads.get(f"{prefix}HEAD" if is_checkout else "HEAD")
    likely = (default, *(prefix + name for name in _USUAL_BRANCHES))
    branches = [name for name in refs if name.startswith(prefix)]
    if not branches:
        raise GitError("Nothing in this checkout is known to be pushed. Run git fetch there, or give the remote's URL.")
    if not (ref := branches[0] if len(branches) == 1 else next((name for name in likely if name in branches), None)):
        raise GitError("It does not say which is its default branch.")
    return Upstream(ref.removeprefix(prefix), ref, tags, "sha256" if len(refs[ref]) == 64 else "sha1")


def _repository_at(address: str) -> Git:
    folder = Path(address)
    if not folder.is_dir():
        raise GitError("There is no such folder.")
    if not ((folder / ".git").exists() or (folder / "HEAD").is_file()):
        raise GitError("The folder is not the top of a git repository.")
    return Git(folder)


def _remote_for(checkout: Git, repo: str) -> str | None:
    remotes = remotes_of(checkout)
    named = (remote for remote, url in remotes.items() if (name_in(url) or "").lower() == repo.lower())
    return next(named, None) or next(iter(remotes), None)


def _tags_within(checkout: Git, tips: list[str]) -> list[str]:
    """A checkout does not know which tags it has pushed. So these are the tags on commits that it has."""
    merged = [f"--merged={tip}" for tip in tips]
    return checkout.refs("for-each-ref", "--format=%(refname)", *merged, "refs/tags") if tips else []
