"""Which originals came from a list's server. A sync names each after its list and its month or day."""

import re
from collections import defaultdict
from collections.abc import Iterable

from archive.db.locks import writing
from archive.models import StoredOriginal
from archive.originals import Form

_NAME = re.compile(r"\S+ (?P<month>[0-9]{4}-[0-9]{2})(?:-[0-9]{2})?(?:, mail [0-9]+)?")


def by_month(address: str) -> dict[str, dict[str, int]]:
    """For each month, the ids of its sources by their digests."""
    months: dict[str, dict[str, int]] = defaultdict(dict)
    sources = StoredOriginal.objects.filter(name__startswith=f"{address} ", form=Form.MAIL)
    for source, digest, name in sources.values_list("id", "digest", "name").iterator():
        if found := _NAME.fullmatch(name):
            months[found["month"]][digest.hex] = source
    return dict(months)


def note_as_synced(address: str, month: str, digests: Iterable[str]) -> None:
    """A mail that was imported from a file before the server sent it is stored once, and so has the file's name."""
    with writing():
        sources = StoredOriginal.objects.filter(digest__any=digests)
        sources.exclude(name__startswith=f"{address} {month}").update(name=f"{address} {month}")
