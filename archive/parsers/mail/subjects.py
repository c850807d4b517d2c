"""What a subject line tells: the title of a pull request, or the topic of a mail."""

import re
from typing import NamedTuple

from archive.parsers.github_names import NUMBER, Place

_REPLY_PREFIX = re.compile(r"(?:(?:re|aw|sv|fwd?|antw|回复|答复)(?:\[\d+\])? ?[:\uff1a] *)+", re.IGNORECASE)
_REPLY_WORDS = (
    "re|aw|antw|antwort|sv|vs|svar|res|ref|réf|rif|r|odp|ynt|atb|vá"
    "|απ|σχετ|отв|ответ|השב|回复|回覆|答复|答覆|返信|회신|답장"
)
_FORWARD_WORDS = "fwd?|wg|tr|rv|enc|vb|vl|doorst|转发|轉寄|転送|전달"
# A reply's mark, a forward's, a mail gateway's warning, or any other tag.
_PREFIX = re.compile(
    rf"(?:(?:(?P<reply>{_REPLY_WORDS})|(?P<forward>{_FORWARD_WORDS}))(?:\[\d+\]|\(\d+\)|\^\d+)? ?[:\uff1a]"
    r"|[\[(*]{1,3}(?:ext|extern|external(?: e?-?mail| sender)?|spam|caution)[\])*]{1,3}:?|external(?: e?-?mail)?:"
    r"|(?P<tag>\[[^\[\]]{1,60}\])) *",
    re.IGNORECASE,
)
_LIST_TAG = re.compile(r"\[(?!vote|discuss|result)(?:[a-z][a-z.-]*|[A-Z][a-z]*(?:-[a-z]+)+)\]")
_TAGGED = re.compile(r"\[(?:PR|I|D|GH)\] (.*)")
_MIRROR = re.compile(rf"\[GitHub\] \S+ (?:pull request|issue)(?: #{NUMBER})?:(.*)")


class Topic(NamedTuple):
    text: str
    is_reply: bool


def topic_in(subject: str) -> Topic:
    """What a mail is about, however its replies were marked. A list's tag goes, but `[VOTE]` stays."""
    prefixes: list[re.Match[str]] = []
    while found := _PREFIX.match(subject, prefixes[-1].end() if prefixes else 0):
        prefixes.append(found)
    tags = dict.fromkeys(
        found["tag"].lower() for found in prefixes if found["tag"] and not _LIST_TAG.fullmatch(found["tag"])
    )
    marks = [found for found in prefixes if found["reply"] or found["forward"]]
    rest = subject[prefixes[-1].end() if prefixes else 0 :].lower()
    return Topic(" ".join([*tags, rest]), is_reply=bool(marks and marks[0]["reply"]))


def without_reply_prefix(subject: str) -> str:
    """Mails' keys and stored redactions depend on this, so it must not learn more prefixes. `topic_in` may."""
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
        if title.strip() == f"[{name}]":
            return "", False
        named_first = rf"^(?:[\[(]{re.escape(name)}[\])]|(?:\S+/)?(?:{re.escape(name)}/?)?#{place.number}\b):? ?"
        return re.sub(named_first, "", title).strip(), True
    _, marker, title = subject.partition(f"#{place.number}: ")
    if marker:
        return title.strip(), not subject.startswith("[GitHub]")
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
