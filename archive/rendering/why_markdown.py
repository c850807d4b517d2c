"""The answer for a whole change, as Markdown to paste into a review. No text in it can notify anyone or make a link."""

import re
from collections.abc import Iterator, Sized

from archive.rendering.answers import Record, link_of, one_line
from archive.rendering.why_text import review_threads, state_of
from archive.text import prose
from archive.text.display import count_of, start_of

# With these, it stays within the 65,536 characters that a comment on GitHub may have.
_MOST_PULLS, _MOST_THREADS, _COMMENTS_OF_A_REVIEW = 10, 15, 3
_LONGEST_COMMENT, _LONGEST_LINE = 300, 120
# What GitHub would make a mention, a reference or a link of, even if it were escaped.
_LINKED = re.compile(r"(\S*(?:[@#]\w|://|www\.|\bGH-[0-9])\S*)", re.IGNORECASE)
_MARKUP = re.compile(r"[\\`*_\[\]<>&|~$]")


def diff_lines(found: Record) -> Iterator[str]:
    yield f"## Earlier discussion of this code in {_text(found['repo'])}"
    for note in found["notes"]:
        yield from ("", _text(note))
    threads = review_threads(found["reviews"])
    yield from ("", "### What reviewers said of these lines", "")
    for comments in threads[:_MOST_THREADS]:
        yield from _review(comments)
    yield from _more(threads, _MOST_THREADS, "thread") if threads else ["None was found."]
    if found["attempts"]:
        yield from ("", "### Earlier attempts", "")
        yield from (f"- {_pull(thread)}: {thread['evidence']}." for thread in found["attempts"])
    if found["threads"]:
        yield from ("", "### Pull requests that wrote these lines", "")
        for thread in found["threads"][:_MOST_PULLS]:
            evidence = "" if thread["certain"] else f" Evidence: {thread['evidence']}."
            yield f"- {_pull(thread)}: {count_of(thread['lines'], 'line')}.{evidence}"
        yield from _more(found["threads"], _MOST_PULLS, "pull request")
    if found["reviewers"]:
        yield from ("", "### Who has reviewed these lines", "")
        yield from (f"- {_code(one['login'])} {one['evidence']}." for one in found["reviewers"])


def _review(comments: list[Record]) -> Iterator[str]:
    first = comments[0]
    place = first["path"] + (f":{first['line']}" if first["line"] else "")
    code = start_of(first["code"].strip(), _LONGEST_LINE, "…")
    on = f", on {'a similar line, ' * (first['match'] == 'similar')}{_code(code)}" if code else ""
    yield f"- {_code(place)} in [#{first['number']}]({link_of(first)}) ({state_of(first)}){on}"
    for comment in comments[:_COMMENTS_OF_A_REVIEW]:
        own = prose.without_markup(prose.split_markdown(comment["body"], is_description=False)[0])
        yield f"  - {_code(comment['author'])}: {_text(start_of(one_line(own or ' '), _LONGEST_COMMENT, '…'))}"
    if (more := len(comments) - _COMMENTS_OF_A_REVIEW) > 0:
        yield f"  - and {count_of(more, 'more reply', 'more replies')}"


def _pull(thread: Record) -> str:
    title = _text(start_of(thread["title"] or "", _LONGEST_COMMENT, "…"))
    return f"[#{thread['number']}]({link_of(thread)}) {title} ({state_of(thread)}, by {_code(thread['author'])})"


def _more(things: Sized, most: int, noun: str) -> list[str]:
    return [f"- and {count_of(len(things) - most, f'more {noun}')}"] if len(things) > most else []


def _text(text: str) -> str:
    pieces = _LINKED.split(one_line(text or " "))
    return "".join(_code(piece) if at % 2 else _MARKUP.sub(r"\\\g<0>", piece) for at, piece in enumerate(pieces))


def _code(text: str | None) -> str:
    text = one_line(text)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
