"""An item that a search found, with the stretch of it that shows why."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from archive.models import Comment, Commit, Item, Mail
from archive.text import prose
from archive.text.display import shown
from search.documents import LONGEST_TEXT
from search.highlight import Fragment, Highlighter, opening
from search.planner import Plan

Indexed = Comment | Commit | Mail

_DIFF = "the diff"
_MOST_FILES = 50


@dataclass(slots=True)
class Hit:
    item: Indexed
    snippet: list[Fragment]
    # Where the words are, if not in the text itself: "a quotation", "an earlier wording", "the diff".
    place: str = ""

    @property
    def text(self) -> str:
        return "".join(fragment.text for fragment in self.snippet)


def best_hits(items: list[Indexed], highlighter: Highlighter, plan: Plan) -> list[Hit]:
    """Those that have the words to show. If none has, the start of the first that has any text."""
    return marked_hits(items, highlighter, plan) or opening_hit(items)


def marked_hits(items: list[Indexed], highlighter: Highlighter, plan: Plan) -> list[Hit]:
    return [hit for item in items if (hit := _marked(item, highlighter, plan))]


def opening_hit(items: list[Indexed]) -> list[Hit]:
    return next(([Hit(item, excerpt)] for item in items if (excerpt := excerpt_of(item))), [])


def excerpt_of(item: Item) -> list[Fragment]:
    """The start of what its author wrote, or else of what they quoted."""
    if not isinstance(item, Indexed) or getattr(item, "is_withheld", False):
        return []
    texts = (text for place, text in islice(_texts(item), 2) if place != _DIFF and text.strip())
    return opening(shown(next(texts, "")))


def _marked(item: Indexed, highlighter: Highlighter, plan: Plan) -> Hit | None:
    in_text, in_diff = not plan.scopes.isdisjoint({"body", "comments"}), "diff" in plan.scopes
    for place, text in _texts(item) if plan.texts else ():
        if text and (in_diff if place == _DIFF else in_text) and (snippet := highlighter.evidence(shown(text))):
            return Hit(item, snippet, place)
    return None


def _texts(item: Indexed) -> Iterator[tuple[str, str]]:
    """Where the words may be, the likeliest place first."""
    if isinstance(item, Commit):
        yield "", item.description
        yield _DIFF, " ".join(item.paths)
        yield from ((_DIFF, prose.without_diff_markup(file["diff"])) for file in item.files[:_MOST_FILES])
    elif isinstance(item, Mail):
        own, aside = prose.split_mail(item.body[:LONGEST_TEXT])
        yield "", own
        yield "a quotation or signature", prose.without_markup(aside)
    else:
        own, aside = prose.split_markdown(item.body, item.kind == Comment.Kind.DESCRIPTION)
        yield "", prose.without_markup(own)
        yield "a quotation or template", prose.without_markup(aside) if aside else ""
        yield from (("an earlier wording", prose.without_markup(old["body"])) for old in reversed(item.shown_earlier))
        yield _DIFF, prose.without_diff_markup(item.hunk or "")
        yield _DIFF, item.path or ""
