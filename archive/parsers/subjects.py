"""What a subject line tells: the title of a pull request, or the topic of a mail."""

import re

from archive.parsers.github import NUMBER, Place

_REPLY_PREFIX = re.compile(r"(?:(?:re|aw|sv|fwd?|antw|回复|答复)(?:\[\d+\])? ?[:\uff1a] *)+", re.IGNORECASE)
_TAGGED = re.compile(r"\[(?:PR|I|D|GH)\] (.*)")
_MIRROR = re.compile(rf"\[GitHub\] \S+ (?:pull request|issue)(?: #{NUMBER})?:(.*)")


def without_reply_prefix(subject: str) -> str:
    found = _REPLY_PREFIX.match(subject)
    return subject[found.end() :] if found else subject


def title_in_subject(subject: str, place: Place, user: str) -> tuple[str, bool]:
    """The title, and whether it is doubtful: repositories may word their subjects as they like."""
    subject = without_reply_prefix(subject)
    name = place.repo.partition("/")[2]
    if found := _TAGGED.match(subject):
        title = found[1]
        for suffix in (f" [{name}]", f" ({name})"):
            if title.endswith(suffix):
                return title.removesuffix(suffix).strip(), False
        return title.removesuffix(f"[{name}]").strip(), False
    _, marker, title = subject.partition(f"#{place.number}: ")
    if marker:
        return title.strip(), False
    if subject.endswith(f"#{place.number}:"):
        return "", False
    # Free text with the title somewhere in it: better than nothing, until a mail gives the real one.
    for known in (f"[{name}]", f"({name})", f"#{place.number}", "[GitHub]"):
        subject = subject.replace(known, " ")
    return " ".join(subject.removeprefix(user).split()).strip(":- "), True


def title_in_mirror_subject(subject: str) -> tuple[str, bool]:
    found = _MIRROR.search(subject)
    title = found[1].strip() if found else ""
    return title, title.endswith("...")
