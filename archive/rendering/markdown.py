"""GitHub's Markdown as safe HTML: `gfm` renders it, nh3 cleans it, and `Decorator` finishes it."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from html import escape, unescape
from urllib.parse import urljoin

import nh3

from archive.fold import keys, references
from archive.fold.references import Reference
from archive.models import Attachment
from archive.queries.links import Destination
from archive.rendering.budget import Budget
from archive.rendering.code import Colourer
from archive.rendering.nesting import TooCostlyError, with_only
from archive.text import gfm
from archive.text.display import shown

# GitHub takes comments of up to 65,536 characters. Past these limits a text is shown as it was typed.
LONGEST_MARKDOWN = 200_000
_LONGEST_HTML = 600_000
LONG_LOG_LINES = 30

_TAGS = {
    *("a", "b", "br", "code", "del", "em", "i", "img", "input", "ins", "kbd", "s", "strong", "sub", "sup", "tt"),
    *("blockquote", "details", "div", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "p", "pre", "section", "summary"),
    *("dd", "dl", "dt", "li", "ol", "ul", "table", "tbody", "td", "th", "thead", "tr"),
}
_ALERTS = ("note", "tip", "important", "warning", "caution")
_cleaner = nh3.Cleaner(
    tags=_TAGS,
    attributes={
        "*": set(),
        "a": {"href", "id"},
        "li": {"id"},
        "details": {"open"},
        "img": {"src", "alt"},
        "input": {"checked"},
        "ol": {"start"},
        "pre": {"lang"},
        "td": {"align"},
        "th": {"align"},
    },
    allowed_classes={
        "div": {"markdown-alert", *(f"markdown-alert-{kind}" for kind in _ALERTS)},
        "p": {"markdown-alert-title"},
        "section": {"footnotes"},
    },
    url_schemes={"http", "https"},
    link_rel=None,
)
# Only ever applied to nh3's output, which is well-formed and quotes every attribute with `"`.
_TAG = re.compile(r'(<pre\b(?: lang="[^"]*")?>.*?</pre>|</?[a-z][a-z0-9]*(?: [a-z]+="[^"]*")*>)', re.DOTALL)
_NAME = re.compile(r"</?[a-z0-9]+")
_ATTRIBUTE = re.compile(r' ([a-z]+)="([^"]*)"')
# A comment's headings rank below the page's own.
_LOWER_HEADINGS = {f"<{end}h{n}>": f"<{end}h{min(n + 2, 6)}>" for n in range(1, 7) for end in ("", "/")}
_FOOTNOTE = re.compile(r"fn(?:ref)?-\S+")
_REWRITTEN = {"<pre", "<li", "<img", "<input", "<table", *(tag[:-1] for tag in _LOWER_HEADINGS)}
_EMOJI_CODE = re.compile(r":[a-z0-9_+-]{1,40}:")


def to_html(markdown: str, budget: Budget) -> str:
    """Clean HTML, not yet decorated."""
    text = shown(markdown)
    if len(text) <= LONGEST_MARKDOWN and budget.html.left and budget.tags.left:
        html = gfm.unsafe_html(text)
        # It is paid for even if it is of no use, or each text of a page could have as much made in vain.
        if budget.html.take_at_most(min(len(html), _LONGEST_HTML)) == len(html):
            with suppress(TooCostlyError):
                # Again, since entities may have spelt a control character or part of an address.
                return shown(_cleaner.clean(with_only(_TAGS, html, budget)))
    return as_typed(text)


def as_typed(text: str) -> str:
    return f"<pre>{escape(text, quote=False)}</pre>"


def references_in(html: str, repo: str | None) -> Iterator[Reference]:
    """All that `Decorator` might link, and a few more."""
    for found in references.matches_in(html):
        if reference := references.reference_of(found, repo):
            yield reference


@dataclass(slots=True)
class Decorator:
    """Adds links, emoji, colours and folds to the clean HTML of one text."""

    repo: str | None
    destinations: Mapping[Reference, Destination]
    colourer: Colourer
    # Where the text stood on GitHub, which its relative links start from.
    origin: str = "https://github.com/"
    # For a `suggestion` block: its language, and the line or lines that it would replace, if they are known.
    language: str | None = None
    replaced_line: str | None = None
    # Put before the archive's own URLs.
    base_url: str = ""
    # Put before the ids of its footnotes, which share a page with those of other texts.
    anchor: str = "note"
    # Those of its thread that the archive has, by their keys.
    attachments: Mapping[str, Attachment] = field(default_factory=dict)

    def decorate(self, html: str) -> str:
        pieces = _TAG.split(html)
        in_code = 0
        # For each open `a`: whether it was kept.
        links: list[bool] = []
        for index, piece in enumerate(pieces):
            if index % 2 == 0:
                if len(piece) > 1 and not in_code:
                    pieces[index] = _with_emoji(piece if links else self.linked(piece))
                continue
            name = _NAME.match(piece)[0]  # type: ignore[index]
            in_code += (name == "<code") - (name == "</code")
            if name == "<a":
                pieces[index] = "" if pieces[index + 1 : index + 3] == ["", "</a>"] else self._link(piece)
                links.append(bool(pieces[index]))
            elif name == "</a":
                pieces[index] = piece if links and links.pop() else ""
            elif name in _REWRITTEN:
                pieces[index] = self._element(name, piece, in_link=any(links))
        return "".join(pieces)

    def linked(self, text: str) -> str:
        """`text` is escaped HTML with no tags in it."""

        def link(found: re.Match[str]) -> str:
            reference = None if found["url"] or found["browsed"] else references.reference_of(found, self.repo)
            destination = self.destinations.get(reference) if reference else None
            return f"{self._anchor(destination)}{found[0]}</a>" if destination else found[0]

        return references.PATTERN.sub(link, text) if self.destinations else text

    def opening_tag(self, url: str) -> str:
        if saved := self._saved(url):
            return self._anchor(Destination(saved.get_absolute_url()))
        found = references.PATTERN.fullmatch(url) if self.destinations else None
        reference = references.reference_of(found, self.repo) if found else None
        destination = self.destinations.get(reference) if reference else None
        return self._anchor(destination if destination and destination.url.startswith("/") else Destination(url))

    def _saved(self, url: str) -> Attachment | None:
        return self.attachments.get(keys.attachment_key(url)) if self.attachments else None

    def _anchor(self, destination: Destination) -> str:
        url, title = destination
        if not url.startswith("/"):
            return f'<a href="{escape(url)}" rel="nofollow ugc noopener noreferrer">'
        return f'<a href="{escape(self.base_url + url)}"' + (f' title="{escape(title)}">' if title else ">")

    def _link(self, tag: str, attribute: str = "href") -> str:
        href = _attributes(tag).get(attribute)
        if href and href[0] == "#" and _FOOTNOTE.fullmatch(href[1:]):
            return f'<a href="#{escape(self.anchor)}-{escape(href[1:])}"{self._footnote_id(tag)}>'
        try:
            url = urljoin(self.origin, href) if href else ""
        except ValueError:
            return ""
        return self.opening_tag(url) if re.match("https?://[^/]", url) else ""

    def _footnote_id(self, tag: str) -> str:
        """Any other id is dropped, or a text could pose as a part of the page."""
        name = _attributes(tag).get("id", "")
        return f' id="{escape(self.anchor)}-{escape(name)}"' if _FOOTNOTE.fullmatch(name) else ""

    def _element(self, name: str, tag: str, in_link: bool) -> str:
        match name:
            case "<pre":
                return self._block(tag)
            case "<li":
                return f"<li{self._footnote_id(tag)}>"
            case "<img":
                image, link = self._image(_attributes(tag)), "" if in_link else self._link(tag, "src")
                return f"{link}{image}</a>" if link else image
            case "<input":
                done = "checked" in _attributes(tag)
                return f'<input type="checkbox" disabled aria-label="{"Done" if done else "To do"}"{" checked" * done}>'
            case "<table":
                return '<table tabindex="0">'
        return _LOWER_HEADINGS[tag]

    def _image(self, attributes: dict[str, str]) -> str:
        """Loading one from another host would tell that host who reads what."""
        description, saved = escape(attributes.get("alt") or "no description"), self._saved(attributes.get("src", ""))
        if saved and saved.is_image:
            return f'<img src="{escape(self.base_url + saved.get_absolute_url())}" alt="{description}" loading="lazy">'
        return f'<span class="image">Image: {description}</span>'

    def _block(self, block: str) -> str:
        found = re.match(r'<pre(?: lang="([^"]*)")?>', block)
        language = found[1] if found else None
        inner = _TAG.sub("", block[found.end() if found else 0 :].replace("<br>", "\n").replace("<pre>", ""))
        lines = unescape(inner).removesuffix("\n").split("\n")
        if language == "suggestion":
            replaced = [] if self.replaced_line is None else self.replaced_line.split("\n")
            removed = self.colourer.lines(replaced, self.language)
            added = self.colourer.lines(lines, self.language) if inner else []
            rows = [
                f"<{tag}>{line or ' '}</{tag}>" for tag, group in (("del", removed), ("ins", added)) for line in group
            ]
            unknown = "" if replaced else ". The archive does not know how many of the lines above it would replace."
            caption = f"<figcaption>Suggested change{unknown}</figcaption>"
            return f'<figure class="suggestion">{caption}<pre>{"".join(rows)}</pre></figure>'
        html = '<pre tabindex="0"><code>{}</code></pre>'.format("\n".join(self.colourer.lines(lines, language)))
        if len(lines) > LONG_LOG_LINES:
            first = escape(next((line for line in lines if line.strip()), "")[:80])
            return f'<details class="log"><summary>{len(lines):,} lines: <code>{first}</code></summary>{html}</details>'
        return html


def _attributes(tag: str) -> dict[str, str]:
    return {name: unescape(value) for name, value in _ATTRIBUTE.findall(tag)}


def _with_emoji(text: str) -> str:
    return _EMOJI_CODE.sub(lambda found: _emoji().get(found[0], found[0]), text) if text.count(":") > 1 else text


@cache
def _emoji() -> dict[str, str]:
    """By their codes. `emojize` would search its whole table for each."""
    import emoji  # The table is slow to load.

    known = [pair for pair in emoji.EMOJI_DATA.items() if pair[1]["status"] <= emoji.STATUS["fully_qualified"]][::-1]
    aliases = {alias: sign for sign, data in known for alias in data.get("alias", ())}
    return {data["en"]: sign for sign, data in known} | aliases
