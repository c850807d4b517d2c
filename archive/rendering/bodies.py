"""Renders all the texts of one page together, so that their references cost a fixed number of queries."""

import re
from collections.abc import Iterable
from html import escape
from itertools import chain

from django.utils.safestring import SafeString, mark_safe

from archive.fold.references import Reference, references_in
from archive.models import Comment, Commit, Event, Item, Mail
from archive.queries import links
from archive.rendering import markdown
from archive.rendering.code import Colourer, language_of
from archive.rendering.markdown import Decorator
from archive.text import prose
from archive.text.display import shown

_URL = re.compile(r"(https?://(?!/)[^\s<>\"]{1,2000}[^\s<>\"'.,;:!?)\]])")
_LINES_IN_AN_OPEN_QUOTE = 6
_LONGEST_ON_A_PAGE = 2_000_000


class Bodies:
    def __init__(self, items: Iterable[Item], base_url: str = "", longest: int | None = None) -> None:
        """Texts are cut after `longest` characters, or else where no browser would show more."""
        self.colourer, self._base_url = Colourer(), base_url
        self._longest = longest or _LONGEST_ON_A_PAGE
        self._html: dict[int, str] = {}
        self._references: dict[int, list[Reference]] = {}
        for item in items:
            if isinstance(item, Comment) and not item.is_withheld:
                html = self._html[item.id] = markdown.to_html(self._cut(item.body))
                self._references[item.id] = list(markdown.references_in(html, _repo_of(item)))
            elif isinstance(item, Commit | Mail):
                text = self._cut(item.message if isinstance(item, Commit) else item.body)
                self._references[item.id] = list(references_in(text, _repo_of(item)))
        self._destinations = links.destinations(chain.from_iterable(self._references.values()))

    def html(self, item: Item) -> SafeString:
        destinations = self._destinations if self._references.get(item.id) else {}
        decorator = Decorator(_repo_of(item), destinations, self.colourer, base_url=self._base_url)
        if isinstance(item, Comment) and not item.is_withheld:
            decorator.origin, decorator.anchor = item.thread.github_url, item.key
            if item.path and "```suggestion" in item.body:
                decorator.language = language_of(item.path)
                decorator.replaced_line = _lines_replaced_by(item)
            return mark_safe(decorator.decorate(self._html[item.id]))
        if isinstance(item, Commit) and item.description:
            return mark_safe(f'<pre class="plain">{_plain(self._cut(item.description), decorator)}</pre>')
        if isinstance(item, Mail):
            return mark_safe(
                "".join(_mail_block(kind, text, decorator) for kind, text in prose.mail_blocks(self._cut(item.body)))
            )
        return mark_safe("")

    def _cut(self, text: str) -> str:
        return text if len(text) <= self._longest else f"{shown(text[: self._longest + 1000])[: self._longest]} […]"


def _lines_replaced_by(suggestion: Comment) -> str | None:
    """Only a backup tells at which line a suggestion starts."""
    lines = [line[1:] for line in (suggestion.hunk or "").split("\n")[1:] if line[:1] in ("+", " ")]
    if "backup" not in suggestion.via or not suggestion.line:
        return None
    count = suggestion.line - (suggestion.start_line or suggestion.line) + 1
    return shown("\n".join(lines[-count:])) if 0 < count <= len(lines) else None


def _repo_of(item: Item) -> str | None:
    repository = item.thread.repository if isinstance(item, Comment | Event) else getattr(item, "repository", None)
    return repository.name if repository else None


def _plain(text: str, decorator: Decorator) -> str:
    return "".join(
        f"{decorator.opening_tag(piece)}{escape(piece)}</a>" if index % 2 else decorator.linked(escape(piece))
        for index, piece in enumerate(_URL.split(shown(text)))
    )


def _mail_block(kind: str, text: str, decorator: Decorator) -> str:
    html = f'<pre class="plain {kind}">{_plain(text, decorator)}</pre>'
    if kind == "quote" and (lines := text.count("\n") + 1) > _LINES_IN_AN_OPEN_QUOTE:
        return f'<details class="quoted"><summary>{lines:,} quoted lines</summary>{html}</details>'
    return html
