"""Texts that may be too long to load whole. One may have 50 MB.

A page loads its rows `without_texts()`, and then as much of each text as it shows. The rest is read in parts.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from math import ceil
from typing import Any
from urllib.parse import urlencode

from django.db.models.functions import Left, Right

from archive.models import Comment, Commit, Item, Mail
from archive.models.compiled import compiled
from archive.reversing import page_url
from archive.text.display import break_before

PAGE_LENGTH = 200_000
_WITH_TEXTS: tuple[Any, ...] = (Comment, Mail, Commit)


def load_texts(items: Iterable[Item], longest: int | None = None) -> None:
    """Of a text that is longer than `longest`, one character more is loaded, which tells that it is."""
    _load(items, {"body": Left("body", longest + 1)} if longest else {})


def load_excerpts(items: Iterable[Item], longest: int, longest_hunk: int = 1) -> None:
    """As `load_texts`, with only the end of each hunk, and no earlier wordings."""
    starts = {name: Left(name, longest + 1) for name in ("body", "message")}
    _load(items, {**starts, "hunk": Right("hunk", longest_hunk)}, but="earlier")


def _load(items: Iterable[Item], parts: dict[str, Any], but: str = "") -> None:
    items = list(items)
    for model in _WITH_TEXTS:
        fields = model.TEXT_FIELDS
        names = [name for name in fields if name != but]
        if wanted := {item.id: item for item in items if isinstance(item, model) and names[0] not in vars(item)}:
            for item in wanted.values():  # It may have been removed since.
                vars(item).update((name, model._meta.get_field(name).get_default()) for name in fields)
            for key, *texts in _query(model, *(parts.get(name, name) for name in names))(wanted):
                vars(wanted[key]).update(zip(names, texts, strict=True))


@lru_cache(maxsize=100)
def _query(model: Any, *columns: Any) -> Callable[[Iterable[int]], list[tuple[Any, ...]]]:
    return compiled(lambda ids: model.objects.filter(id__any=ids).values_list("id", *columns))


@dataclass(frozen=True, slots=True)
class Part:
    heading: str
    text: str

    @property
    def page_count(self) -> int:
        return ceil(len(self.text) / PAGE_LENGTH) or 1

    def page(self, number: int) -> str:
        start, end = (break_before(self.text, place * PAGE_LENGTH) for place in (number - 1, number))
        return self.text[start:end]


def parts_of(item: Item) -> dict[str, Part]:
    """All that an item holds, by the name that each part has in a URL."""
    if isinstance(item, Mail):
        return {"text": Part("Text", item.body)}
    if isinstance(item, Commit):
        files = {f"file-{n}": Part(file["path"], file["diff"]) for n, file in enumerate(item.files, 1)}
        return {"text": Part("Message", item.message), **files}
    if not isinstance(item, Comment):
        return {}
    hunk = {"hunk": Part(item.path or "Hunk", item.hunk)} if item.hunk else {}
    if item.is_withheld:
        return hunk
    earlier = {f"wording-{n}": Part(f"Earlier wording {n}", old["body"]) for n, old in enumerate(item.shown_earlier, 1)}
    return {"text": Part("Text", item.body), **hunk, **earlier}


def text_url(item: Item, part: str = "text") -> str:
    return page_url("text", f"{item.id:016x}") + (f"?{urlencode({'part': part})}" if part != "text" else "")
