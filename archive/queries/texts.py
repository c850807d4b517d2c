"""Loads rows without their texts, and then the texts of only those that a page shows. One may have 50 MB."""

from collections.abc import Iterable
from typing import Any

from django.db.models import F, QuerySet, TextField
from django.db.models.expressions import Combinable
from django.db.models.functions import Cast, Coalesce, Left, Length, Right

from archive.models import Comment, Commit, Item, Mail

_TEXTS: dict[Any, tuple[str, ...]] = {Comment: ("body", "hunk", "earlier"), Mail: ("body",), Commit: ("message",)}
# A page folds hunks and earlier wordings away, and has a budget of their own for them.
_FOLDED_COUNTS_LESS = 20


def without_texts(rows: QuerySet[Any]) -> QuerySet[Any]:
    return rows.defer(*_TEXTS.get(rows.model, ()))


def with_sizes(rows: QuerySet[Any]) -> QuerySet[Any]:
    """Comments or mails without their texts, but with their `length`, and the `size` that they take up on a page."""
    if rows.model is Mail:
        rest: Combinable = Length("subject")
    else:
        folded = Coalesce(Length("hunk"), 0) + Length(Cast("earlier", TextField()))
        rest = Coalesce(Length("path"), 0) + folded / _FOLDED_COUNTS_LESS
    measured: QuerySet[Any] = without_texts(rows).annotate(length=Length("body"), size=F("length") + rest)
    return measured


def load_texts(items: Iterable[Item], longest: int | None = None) -> None:
    """Of a text that is longer than `longest`, one character more is loaded, which tells that it is."""
    _load(items, {"body": Left("body", longest + 1)} if longest else {})


def load_excerpts(items: Iterable[Item], longest: int, longest_hunk: int = 1) -> None:
    """As `load_texts`, with only the end of each hunk, and no earlier wordings."""
    starts = {name: Left(name, longest + 1) for name in ("body", "message")}
    _load(items, {**starts, "hunk": Right("hunk", longest_hunk)}, but="earlier")


def _load(items: Iterable[Item], parts: dict[str, Any], but: str = "") -> None:
    items = list(items)
    for model, fields in _TEXTS.items():
        names = [name for name in fields if name != but]
        if wanted := {item.id: item for item in items if isinstance(item, model) and names[0] not in vars(item)}:
            for item in wanted.values():  # It may have been removed since.
                vars(item).update((name, model._meta.get_field(name).get_default()) for name in fields)
            rows = model.objects.filter(id__any=wanted)
            for key, *texts in rows.values_list("id", *(parts.get(name, name) for name in names)):
                vars(wanted[key]).update(zip(names, texts, strict=True))
