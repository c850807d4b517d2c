"""Renders all the texts of one page together, so that their references cost a fixed number of queries."""

import re
from collections.abc import Iterable
from html import escape
from itertools import chain, islice

from django.utils.safestring import SafeString, mark_safe

from archive.fold.references import Reference, references_in
from archive.models import Comment, Commit, Event, Item, Mail
from archive.queries import attachments, links
from archive.queries.texts import text_url
from archive.queries.thread_pages import MOST_TEXT_ON_A_PAGE
from archive.rendering import markdown
from archive.rendering.budget import Budget
from archive.rendering.code import language_of
from archive.rendering.markdown import Decorator
from archive.text import prose
from archive.text.display import shown, start_of

_URL = re.compile(r"(https?://(?!/)[^\s<>\"]{1,2000}[^\s<>\"'.,;:!?)\]])")
_QUOTATION = re.compile(r"^(?: *+>.*+\n?)++|^--", re.MULTILINE)
_LINES_IN_AN_OPEN_QUOTE = 6
# What is still shown of a text when its page has no more room.
_SHORTEST_START = 300


class Bodies:
    def __init__(self, items: Iterable[Item], base_url: str = "", longest: int = MOST_TEXT_ON_A_PAGE) -> None:
        """A text is cut after `longest` characters, or where the page is full, and then has a link to the whole."""
        self.budget, self._base_url, self._longest = Budget(), base_url, longest
        self._texts: dict[int, str] = {}
        self._html: dict[int, str] = {}
        self._references: dict[int, list[Reference]] = {}
        linking = []
        for item in items:
            if text := _text_of(item):
                self._add(item, text)
                if isinstance(item, Comment) and "://" in text:
                    linking.append(item)
        self._attachments = attachments.in_threads_of(linking)
        self.references = set(chain.from_iterable(self._references.values()))
        self._destinations = links.destinations(self.references)

    def html(self, item: Item) -> SafeString:
        if item.id not in self._texts:
            return mark_safe("")
        html, text = self._decorated(item), self._texts[item.id]
        if len(text) < len(_text_of(item)):
            url = escape(self._base_url + text_url(item))
            html += f'<p class="aside">[…] This is only the start. <a href="{url}">Read the whole text</a></p>'
        if isinstance(item, Comment) and (note := item.minimized_note):
            html = f'<details class="quoted"><summary>This comment was {escape(note)}</summary>{html}</details>'
        return mark_safe(html)

    def _add(self, item: Item, text: str) -> None:
        room = self.budget.text.take_at_most(min(len(text), self._longest))
        text = self._texts[item.id] = start_of(text, max(room, _SHORTEST_START))
        if isinstance(item, Comment):
            html = self._html[item.id] = self._markdown(item, text)
            found = markdown.references_in(html, _repo_of(item))
        else:
            found = references_in(text, _repo_of(item))
        if left := self.budget.references.left:
            references = list(islice(found, left + 1))
            if self.budget.references.take_at_most(len(references)) == len(references):
                self._references[item.id] = references

    def _markdown(self, comment: Comment, text: str) -> str:
        if comment.thread.tracker.markup == "jira":
            from archive.text import jira_markup  # It is slow to load, and most pages have no ticket.

            # One table of a build's results would cost more than all that people wrote.
            converted = None if comment.bot else jira_markup.to_markdown(shown(text), self.budget.jira_markup)
            return markdown.as_typed(shown(text)) if converted is None else markdown.to_html(converted, self.budget)
        html = markdown.to_html(text, self.budget)
        # Each suggestion shows the lines that it would replace.
        suggestions = html.count('<pre lang="suggestion">')
        if suggestions and not self.budget.diffs.take_for(_lines_replaced_by(comment) or "", times=suggestions):
            return markdown.as_typed(shown(text))
        return html

    def _decorated(self, item: Item) -> str:
        destinations = self._destinations if self._references.get(item.id) else {}
        decorator = Decorator(_repo_of(item), destinations, self.budget.colourer, base_url=self._base_url)
        text = self._texts[item.id]
        if isinstance(item, Comment):
            # In a ticket, a relative link names an attachment, whose URL is not known.
            decorator.origin, decorator.anchor = "" if item.thread.key else item.thread.external_url, item.key
            decorator.attachments = self._attachments.get(item.thread_id, {})
            if item.path and "```suggestion" in text and '<pre lang="suggestion">' in self._html[item.id]:
                decorator.language, replaced = language_of(item.path), _lines_replaced_by(item)
                decorator.replaced_line = replaced and shown(replaced)
            return decorator.decorate(self._html[item.id])
        # Each link and each quotation is an element or two.
        if not self.budget.tags.take(2 * text.count("://") + 2 * len(_QUOTATION.findall(text))):
            return f'<pre class="plain">{escape(shown(text))}</pre>'
        if isinstance(item, Commit):
            return f'<pre class="plain">{_plain(text, decorator)}</pre>'
        return "".join(_mail_block(kind, block, decorator) for kind, block in prose.mail_blocks(text))


def _text_of(item: Item) -> str:
    if isinstance(item, Commit):
        return item.description
    return item.body if isinstance(item, Mail) or (isinstance(item, Comment) and not item.is_withheld) else ""


def _lines_replaced_by(suggestion: Comment) -> str | None:
    """Only a backup tells at which line a suggestion starts."""
    lines = [line[1:] for line in (suggestion.hunk or "").split("\n")[1:] if line[:1] in ("+", " ")]
    if "backup" not in suggestion.via or not suggestion.line:
        return None
    count = suggestion.line - (suggestion.start_line or suggestion.line) + 1
    return "\n".join(lines[-count:]) if 0 < count <= len(lines) else None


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
