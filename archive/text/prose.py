"""Tells what a person wrote from what they quoted, signed or left of a template."""

import re
from collections.abc import Iterator
from html import unescape
from itertools import groupby, pairwise, takewhile, zip_longest

from archive.text import gfm, quotations

_CHECKLIST = re.compile(r" {0,8}[-*] \[[ xX]\]")
_IMAGE = re.compile(r'<img [^<>]*?alt="([^"<>]*)"[^<>]*>')
_INLINE_TAG = re.compile(r"</?(?:a|b|code|del|em|i|kbd|strong|sub|sup)(?: [^<>]*)?>")
# Only HTML's own, so that `List<String>` is still there to be read.
_OTHER_TAG = re.compile(
    r"</?(?:blockquote|br|details|div|h[1-6]|hr|img|input|li|ol|p|pre|section|summary|t[dhr]|table|tbody|thead|ul)"
    r"(?: [^<>]*)?/?>"
)
# It begins with a fixed character, which is many times as quick to find as a `^` or a choice.
_DIFF_MARKUP = re.compile(r"\n(?:(?:diff --git|index|---|\+\+\+) .*|@@[-+0-9, ]{1,60}@@|[-+])")
_LONGEST_SIGNATURE = 12
_MOST_LINES_WITHOUT_A_MARK = 3
_LONGEST_MARKDOWN = 70_000


def split_markdown(body: str, is_description: bool) -> tuple[str, str]:
    """The author's own words, and the rest."""
    aside: list[str] = []
    if "<!--" in body:
        first, *pieces = body.split("<!--")
        parts = [piece.partition("-->") for piece in pieces]
        aside += [hidden for hidden, closed, _ in parts if closed]
        body = first + "".join(f" {shown}" if closed else hidden for hidden, closed, shown in parts)
    if not (is_description or ">" in body):
        return body, "\n".join(aside)
    own: list[str] = []
    in_code = False
    for line in body.split("\n"):
        start = line.lstrip()[:3]
        in_code ^= start == "```"
        template = is_description and (start.startswith("##") or _CHECKLIST.match(line))
        (aside if not in_code and (start[:1] == ">" or template) else own).append(line)
    return "\n".join(own), "\n".join(aside)


def without_markup(markdown: str) -> str:
    """For a snippet, in which Markdown's signs are only noise."""
    html = _IMAGE.sub(r"\1", gfm.unsafe_html(markdown[:_LONGEST_MARKDOWN]))
    return (unescape(_OTHER_TAG.sub(" ", _INLINE_TAG.sub("", html))) + markdown[_LONGEST_MARKDOWN:]).strip()


def without_diff_markup(diff: str) -> str:
    return _DIFF_MARKUP.sub("\n", f"\n{diff}")[1:]


def split_mail(body: str) -> tuple[str, str]:
    blocks = list(mail_blocks(body))
    return (
        "\n".join(text for kind, text in blocks if kind == "text"),
        "\n".join(text for kind, text in blocks if kind != "text"),
    )


def mail_blocks(body: str) -> Iterator[tuple[str, str]]:
    """A mail as runs of "text", "quote" and "signature". What only may be a quotation is text."""
    lines = ((kind.replace("unsure", "text"), line) for kind, line in mail_lines(body))
    for kind, group in groupby(lines, key=lambda pair: pair[0]):
        if text := "\n".join(line for _, line in group).strip("\n"):
            yield kind, text


def mail_lines(body: str) -> Iterator[tuple[str, str]]:
    """Each line as "text", "quote" or "signature", or as "unsure" where a quotation without `>` has no clear end."""
    lines = body.split("\n")
    stripped = [line.strip() for line in lines]
    kinds = ["quote" if line[:1] == ">" else "text" for line in stripped]
    _mark_introduced_quotations(stripped, kinds)
    filled = [index for index, line in enumerate(stripped) if line]
    for index, following in pairwise(filled):
        if kinds[index] == kinds[following] == "quote":
            kinds[index:following] = ["quote"] * (following - index)
    for index in filled:
        if lines[index].rstrip() == "--" and kinds[index] in ("text", "unsure"):
            window = kinds[index : index + _LONGEST_SIGNATURE + 1]
            length = window.index("quote") if "quote" in window else len(window)
            if length <= _LONGEST_SIGNATURE:
                kinds[index : index + length] = ["signature"] * length
    return zip(kinds, lines, strict=True)


def _mark_introduced_quotations(lines: list[str], kinds: list[str]) -> None:
    first_written = next((index for index, line in enumerate(lines) if line[:1] not in ("", ">")), 0)
    is_unsure = False
    headers = list(quotations.headers_in(lines))
    for header, following in zip_longest(headers, headers[1:]):
        start = next((index for index in range(header.end, len(lines)) if lines[index]), len(lines))
        # Gmail may leave the `>` off a quotation's first lines.
        opening = takewhile(bool, lines[start : start + _MOST_LINES_WITHOUT_A_MARK + 1])
        mark = next((index for index, line in enumerate(opening, start) if line[0] == ">"), None)
        # Whoever has written nothing above a quotation answers within it or below it.
        is_answered_above = first_written < header.start and not is_unsure
        is_mixed = not header.is_block and "quote" in kinds[start : following and following.start]
        if mark is not None and not (header.is_block and is_answered_above):
            kinds[header.start : mark] = ["quote"] * (mark - header.start)
        elif header.is_by_a_program and is_answered_above and not is_mixed:
            kinds[header.start :] = ["quote"] * (len(lines) - header.start)
            return
        elif not is_unsure:
            kinds[header.start :] = [kind.replace("text", "unsure") for kind in kinds[header.start :]]
            is_unsure = True
