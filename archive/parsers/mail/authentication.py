"""What the servers that received a mail say of its sender: `Authentication-Results` (RFC 8601) and `Received-SPF`."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

HEADERS = ("authentication-results", "arc-authentication-results", "received-spf")

_LONGEST_VALUE = 8000
_COMMENT = re.compile(r"\([^()]*\)")
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"')
_RESULT = re.compile(r"(?:^|\s)(spf|dkim|dmarc) ?= ?(\w+)")
_DOMAIN = re.compile(r"\b(?:header\.(?:from|d|i)|smtp\.(?:mailfrom|helo)) ?= ?(?:[^\s@]{0,300}@)?([\w.-]{1,250})")
_ADDRESS = re.compile(r"[^\s<>(),;:@]{0,64}@[\w.-]{1,250}")
_PROPERTIES = {"spf": "smtp.mailfrom", "dkim": "header.d", "dmarc": "header.from"}


class Result(NamedTuple):
    method: str
    verdict: str
    # The domain that was checked, if the server names it.
    domain: str = ""

    def __str__(self) -> str:
        return f"{self.method}={self.verdict}" + (f" {_PROPERTIES[self.method]}={self.domain}" if self.domain else "")

    @property
    def is_failure(self) -> bool:
        return self.verdict in ("fail", "hardfail", "softfail")

    def vouches_for(self, domain: str) -> bool:
        """Anyone can earn a pass for a domain of their own."""
        is_aligned = not self.domain or f".{self.domain}".endswith(f".{domain}") or domain.endswith(f".{self.domain}")
        return self.verdict == "pass" and is_aligned


def results_in(name: str, value: str) -> list[Result]:
    value = _QUOTED.sub(_unquoted_domain, _COMMENT.sub("", value[:_LONGEST_VALUE].lower()))
    if name.lower() == "received-spf":
        return [Result("spf", verdict) for verdict in re.findall(r"\A\s*(\w+)", value)]
    return [
        Result(found[1], found[2], domain[1] if (domain := _DOMAIN.search(clause, found.end())) else "")
        for clause in value.split(";")
        for found in _RESULT.finditer(clause)
    ]


def _unquoted_domain(quoted: re.Match[str]) -> str:
    """The sender chose what is in the quotation marks, so nothing else in them may be read as a result."""
    found = re.search(r"[\w.-]{1,250}\Z", quoted[0][-251:-1])
    return found[0] if found else "unknown"


def has_failed(headers: Sequence[tuple[str, str]], sender: str) -> bool:
    """Whether any server marked the mail. A forger can add a pass, but only below what the servers write."""
    is_spf_weighed = False
    for name, value in headers:
        results = results_in(name, value)
        # `Received-SPF` knows nothing of signatures, so it gives way to a fuller header above it.
        if not (name == "received-spf" and is_spf_weighed) and _is_failing(results, sender.lower().partition("@")[2]):
            return True
        is_spf_weighed |= any(result.method == "spf" and result.is_failure for result in results)
    return False


def _is_failing(results: list[Result], domain: str) -> bool:
    """Forwarding breaks SPF and a list's footer breaks DKIM. As in DMARC, a pass of the other makes up for it."""
    failed = {result.method for result in results if result.is_failure}
    return "dmarc" in failed or (bool(failed) and not any(result.vouches_for(domain) for result in results))


@lru_cache(maxsize=16)
def names_another(from_headers: tuple[str, ...], sender: str) -> bool:
    """As in `eve@example.org (<git@apache.org>)`, where a server checks one address and a reader sees the other."""
    unquoted = _QUOTED.sub("", " ".join(from_headers)[:_LONGEST_VALUE].lower())
    return len(from_headers) > 1 or any(address != sender.lower() for address in _ADDRESS.findall(unquoted))
