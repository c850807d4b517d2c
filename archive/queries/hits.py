"""An item that a search found, with the stretch of it that shows why."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from archive.models import Comment, Commit, Item, Mail
from archive.text import prose
from archive.text.allowance import Allowance
from archive.text.cutting import start_of
from archive.text.display import shown
from search.documents import LONGEST_TEXT
from search.highlight import Fragment, Highlighter, opening
from search.planner import Plan

Indexed = Comment | Commit | Mail

_DIFF = "the diff"
_MOST_FILES = 50
READ_FOR_AN_EXCERPT = 6000
# The characters in which one page of results looks for its snippets, and those that any item still gets after that.
READ_FOR_A_PAGE, _READ_OF_ANY_ITEM = 500_000, 1000


@dataclass(slots=True)
class Hit:
    item: Indexed
    snippet: list[Fragment]
    # Where the words are, if not in the text itself: "a quotation", "an earlier wording", "the diff".
    place: str = ""

    @property
    def text(self) -> str:
        return "".join(fragment.text for fragment in self.snippet)


def best_hits(items: list[Indexed], highlighter: Highlighter, plan: Plan, allowance: Allowance) -> list[Hit]:
    """Those that have the words to show. If none has, the start of the first that has any text."""
    return marked_hits(items, highlighter, plan, allowance) or opening_hit(items)


def marked_hits(items: list[Indexed], highlighter: Highlighter, plan: Plan, allowance: Allowance) -> list[Hit]:
    return [hit for item in items if (hit := _marked(item, highlighter, plan, allowance))]


def opening_hit(items: list[Indexed]) -> list[Hit]:
    return next(([Hit(item, excerpt)] for item in items if (excerpt := excerpt_of(item))), [])


def excerpt_of(item: Item) -> list[Fragment]:
    """The start of what its author wrote, or else of what they quoted."""
    if not isinstance(item, Indexed) or getattr(item, "is_withheld", False):
        return []
    parts = islice(_texts(item, READ_FOR_AN_EXCERPT), 2)
    texts = (plain(start_of(text, READ_FOR_AN_EXCERPT)) for place, text, plain in parts if place != _DIFF)
    return opening(shown(start_of(next(filter(str.strip, texts), ""), READ_FOR_AN_EXCERPT)))


def _marked(item: Indexed, highlighter: Highlighter, plan: Plan, allowance: Allowance) -> Hit | None:
    in_text, in_diff = not plan.scopes.isdisjoint({"body", "comments"}), "diff" in plan.scopes
    # Half of what is left, so that one long item does not take the snippets of all that follow.
    left = min(max(allowance.left // 2, _READ_OF_ANY_ITEM), LONGEST_TEXT)
    if not isinstance(item, Commit):  # Telling its author's words from the rest costs as much as searching them.
        allowance.take_at_most(min(len(item.body), left))
    for place, text, plain in _texts(item, left) if plan.texts else ():
        if left > 0 and text and (in_diff if place == _DIFF else in_text):
            # Markdown may come out longer than it went in.
            text = start_of(plain(start := start_of(text, left)), left)
            left -= (read := max(len(start), len(text)))
            allowance.take_at_most(read)
            if snippet := highlighter.evidence(shown(text)):
                return Hit(item, snippet, place)
    return None


def _texts(item: Indexed, longest: int) -> Iterator[tuple[str, str, Callable[[str], str]]]:
    """Where the words may be, the likeliest place first; and what takes the markup out of each."""
    if isinstance(item, Commit):
        yield "", item.description, str
        yield _DIFF, " ".join(item.paths), str
        yield from ((_DIFF, file["diff"], prose.without_diff_markup) for file in item.files[:_MOST_FILES])
    elif isinstance(item, Mail):
        own, aside = prose.split_mail(start_of(item.body, longest))
        yield "", own, str
        yield "a quotation or signature", aside, prose.without_markup
    else:
        own, aside = prose.split_markdown(start_of(item.body, longest), item.kind == Comment.Kind.DESCRIPTION)
        yield "", own, prose.without_markup
        yield "a quotation or template", aside, prose.without_markup
        yield from (("an earlier wording", old["body"], prose.without_markup) for old in reversed(item.shown_earlier))
        yield _DIFF, item.hunk or "", prose.without_diff_markup
        yield _DIFF, item.path or "", str
