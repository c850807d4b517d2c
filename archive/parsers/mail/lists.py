"""Which lists a mail was on, and what a list's name says about who may read it."""

import re
from functools import lru_cache

from archive.parsers.mail.headers import LIST_ADDRESS, list_from_id

_OF_A_SERVER = ("list-post", "list-id", "mailing-list", "delivered-to")
HEADERS = frozenset((*_OF_A_SERVER, "to", "cc"))

_EZMLM = re.compile(r"contact ([\w.+-]{1,64})-help(@[\w.-]{1,200})", re.ASCII)
_RECIPIENT = re.compile(rf"(?<![\w.+-]){LIST_ADDRESS.pattern}", re.ASCII)
_NAME_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*"|\([^()]*\)')
_APACHE_LIST = re.compile(r"[^@+]+@(?!git\.|gitbox\.|home\.|people\.).+\.apache\.org|security@apache\.org")
_OF_GITHUB = re.compile(r"[.@]github\.com\b", re.IGNORECASE)
_LONGEST_VALUE, _LONGEST_RECIPIENTS = 500, 8000

# How the name of an Apache project's public list ends, as in dev@ and common-issues@.
_CUSTOMARY = {
    *("announce", "builds", "commits", "cvs", "dev", "general", "gitbox", "github", "issues", "jira"),
    *("notifications", "reviews", "scm", "svn", "user", "users"),
}
# The Foundation's infrastructure team is no project, and its users@ is for committers.
_PROJECT_DOMAIN = re.compile(r"(?!infra\.).+\.apache\.org")
_PRIVATE_WORDS = {"committers", "pmc", "ppmc", "private"}
_OPEN_SECURITY_WORDS = {"announce", "dev", "discuss", "oss"}
_FOUNDATIONS_OWN = {"board", "members", "operations", "president", "root", "secretary", "trademarks"}


@lru_cache(maxsize=1000)
def has_public_name(address: str) -> bool:
    """Evidence. A name that is missing here only makes the admin say so."""
    words, domain = _parts(address)
    is_customary = words[-1] in _CUSTOMARY or words[0] in ("user", "users")
    return (
        is_customary and "security" not in words and not is_private(address) and bool(_PROJECT_DOMAIN.fullmatch(domain))
    )


@lru_cache(maxsize=1000)
def is_private(address: str) -> bool:
    """A sign, which keeps `--public` from publishing the list. Without one, a list is still held by default."""
    words, domain = _parts(address)
    return (
        not _PRIVATE_WORDS.isdisjoint(words)
        or ("security" in words and _OPEN_SECURITY_WORDS.isdisjoint(words))
        or (domain == "apache.org" and words[0] in _FOUNDATIONS_OWN)
    )


@lru_cache(maxsize=16)
def lists_of(headers: tuple[tuple[str, str], ...]) -> frozenset[str]:
    """The list that delivered a mail, or else the Apache lists that it was addressed to.

    A private list counts in any header of a list server, and as a recipient of a mail that no list delivered.
    """
    found = ((name, _list_in(name, value[:_LONGEST_VALUE])) for name, value in headers if name in _OF_A_SERVER)
    if not (named := [(name, address) for name, address in found if address]):
        return _lists_among(",".join(value for name, value in headers if name in ("to", "cc")))
    first = dict(reversed(named))
    own = next(first[name] for name in _OF_A_SERVER if name in first)
    # `List-Post` spells an address best, but may give another list's. Where that matters, `List-Id` decides.
    if has_public_name(first.get("list-id", own)) != has_public_name(own):
        own = first["list-id"]
    return frozenset((own, *(address for _, address in named if is_private(address))))


def _lists_among(recipients: str) -> frozenset[str]:
    """A list's address in a name or a comment sends nothing there. `getaddresses` gives up on old, malformed lines."""
    recipients = _NAME_OR_COMMENT.sub(" ", recipients[:_LONGEST_RECIPIENTS].lower())
    addresses = (one for part in re.split("[,;]", recipients) for one in _RECIPIENT.findall(part.rpartition("<")[2]))
    return frozenset(one for one in addresses if _APACHE_LIST.fullmatch(one) or is_private(one))


@lru_cache(maxsize=1000)
def _list_in(name: str, value: str) -> str | None:
    value = " ".join(value.lower().split())
    # GitHub calls each repository a list, and gives it an address that holds a secret.
    if _OF_GITHUB.search(value):
        return None
    if name == "list-id":
        return list_from_id(value)
    if name == "mailing-list":
        return found[1] + found[2] if (found := _EZMLM.search(value)) else None
    if name == "delivered-to" and not value.startswith("mailing list "):
        return None
    return found[0] if (found := LIST_ADDRESS.search(value)) else None


def _parts(address: str) -> tuple[list[str], str]:
    name, _, domain = address.lower().partition("@")
    return re.split(r"[-._+]", name), domain
