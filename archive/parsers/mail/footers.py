"""What a list server or its archive appends to a mail. It is known by its shape, as the wording varies."""

import re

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


def without_footers(body: str) -> str:
    """A mail that crossed several lists has several."""
    end = len(body.rstrip())
    for _ in range(_MOST):
        start = max(end - _LONGEST, 0)
        tail = body[start:end]
        found = _FOOTERS.search(tail) if any(sign in tail for sign in _SIGNS) else None
        if not found:
            break
        end = start + len(tail[: found.start()].rstrip())
    return body[:end]
