"""Tells what a person wrote from what they quoted, signed or left of a template."""

import re
from collections.abc import Iterator
from html import unescape
from itertools import groupby, pairwise

from archive.text import gfm

_CHECKLIST = re.compile(r" {0,8}[-*] \[[ xX]\]")
_ATTRIBUTION = re.compile(r"(?:wrote|schrieb.{0,80}|a écrit|escribió|写道) ?[:\uff1a] *$")
_FORWARDED = re.compile(r" ?-{3,20} ?Original Message ?-{3,20}", re.IGNORECASE)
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
    """A mail as runs of "text", "quote" and "signature"."""
    lines = body.split("\n")
    kinds = ["quote" if line.lstrip(" ")[:1] == ">" else "text" for line in lines]
    filled = [index for index, line in enumerate(lines) if line.strip()]
    for index, following in reversed(list(pairwise(filled))):
        if kinds[following] == "quote" and (kinds[index] == "quote" or _ATTRIBUTION.search(lines[index][-200:])):
            kinds[index:following] = ["quote"] * (following - index)
            # The line that says who wrote is often wrapped.
            if (
                index
                and lines[index - 1].startswith(("On ", "Am ", "Le "))
                and not lines[index].startswith((">", "On "))
            ):
                kinds[index - 1] = "quote"
    if (cut := next((index for index in filled if _FORWARDED.match(lines[index])), None)) is not None:
        kinds[cut:] = ["quote"] * (len(lines) - cut)
    for index in filled:
        if lines[index].rstrip() == "--" and kinds[index] == "text":
            window = kinds[index : index + _LONGEST_SIGNATURE + 1]
            length = window.index("quote") if "quote" in window else len(window)
            if length <= _LONGEST_SIGNATURE:
                kinds[index : index + length] = ["signature"] * length
    for kind, group in groupby(zip(kinds, lines, strict=True), key=lambda pair: pair[0]):
        if text := "\n".join(line for _, line in group).strip("\n"):
            yield kind, text
