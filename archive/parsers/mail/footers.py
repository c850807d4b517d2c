"""What a list server or its archive appends to a mail. It is known by its shape, or by the list's own address in it."""

import re
from collections.abc import Sequence

_LONGEST, _MOST = 1500, 30
_RULE = r"(?:-{2,100} ?|_{10,100})\n\n?"
_LINE = r"[^\n]{0,200}"
_HAS_ADDRESS = r"(?=[\s\S]{0,600}(?:\S@\S| at \S{1,60}\.\S|https?://))"
_HOW_TO_LEAVE = (
    r"To unsubscribe(?:[,:]| from th| send| e-?mail| visit| please)|Unsubscribe:"
    r"|To stop receiving (?:these|notif|e-?mail)"
    r"|You (?:received|are receiving) this (?:message|e?mail) because you are subscribed"
)
_COMMANDS = rf"(?:(?:To unsubscribe|For additional commands),? e-?mail(?: to)?:{_LINE}(?:\n|\Z))+"
_FOOTERS = re.compile(
    "|".join(
        (
            # ezmlm. Some mail programs lose its rule.
            rf"\n(?:{_RULE})?{_COMMANDS}\Z",
            # Mailman, in any language: a rule, the list's name, and its addresses.
            rf"\n_{{40,80}}\n(?={_LINE} mailing list(?: -- {_LINE})? ?\n|(?:{_LINE}\n){{1,3}}\S*/listinfo/)"
            rf"{_HAS_ADDRESS}{_LINE}(?:\n{_LINE}){{1,7}}\Z",
            # Any other that begins by telling how to leave, or why the mail came.
            rf"\n{_RULE}(?={_HOW_TO_LEAVE}){_HAS_ADDRESS}{_LINE}(?:\n[^\n]{{1,300}}){{0,6}}\Z",
            # Pipermail's note of an attachment that it took out.
            r"\n-{14} [^\n-]{1,40} -{14}\n(?:(?!---)[^\n]{1,200}\n){1,6}URL ?: ?\s?<?"
            r"https?://(?=\S{0,300}/attachment)\S{1,400}\Z",
        )
    ),
    re.IGNORECASE,
)
# Far quicker to look for, and in every one of them.
_SIGNS = ("nsubscribe", "ubscribed", "____", "---- ", "dditional commands", "top receiving")
# A line that sets a footer off, such as `-----` or `-=-=-`.
_ANY_RULE = re.compile(r" {0,3}(?:--|[-_=*~#+\u2014\u2500][-_=*~#+\u2014\u2500 ]{3,200}) ?")
_MOST_LINES = 12


def without_footers(body: str, unsubscribe_addresses: Sequence[str] = ()) -> str:
    """A mail that crossed several lists has several."""
    end = len(body.rstrip())
    for _ in range(_MOST):
        start = max(end - _LONGEST, 0)
        tail = body[start:end]
        found = _FOOTERS.search(tail) if any(sign in tail for sign in _SIGNS) else None
        cut = found.start() if found else _start_of_own_footer(tail, unsubscribe_addresses)
        if cut is None:
            break
        end = start + len(tail[:cut].rstrip())
    return body[:end]


def _start_of_own_footer(tail: str, addresses: Sequence[str]) -> int | None:
    """Find the rule above the last lines, if they hold one of these addresses.

    People tell each other that address too. So there has to be a rule, nothing quoted, and no paragraph of plain
    words after the address.
    """
    folded = tail.lower().replace(" at ", "@")
    if not (own := [address.lower() for address in addresses if address.lower() in folded]):
        return None
    lines = tail.split("\n")
    has_address = False
    for index in reversed(range(max(len(lines) - _MOST_LINES, 1), len(lines))):
        line = lines[index]
        if line.startswith(">"):
            return None
        has_address = has_address or any(address in line.lower().replace(" at ", "@") for address in own)
        underlines_a_heading = len(line.strip()) == len(lines[index - 1].strip())
        if has_address and _ANY_RULE.fullmatch(line) and not underlines_a_heading:
            last_paragraph = "\n".join(lines[index:]).rpartition("\n\n")[2]
            is_footer = re.search(r"@| at \S+\.\S|://", last_paragraph) or _ANY_RULE.fullmatch(last_paragraph)
            return len("\n".join(lines[:index])) if is_footer else None
    return None
