"""All that an item holds, a page at a time, for where its own page has left something out."""

from dataclasses import dataclass
from math import ceil
from urllib.parse import urlencode

from archive.models import Comment, Commit, Item, Mail
from archive.text.cutting import break_before

PAGE_LENGTH = 200_000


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
    """By their names in an address."""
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
    return f"/original/{item.id:016x}/text" + (f"?{urlencode({'part': part})}" if part != "text" else "")
