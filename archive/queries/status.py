"""The state of the archive, for `status` and `/healthz`."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import Any

from django.conf import settings
from django.db import connection
from django.db.models import QuerySet
from django.urls import reverse

from archive.db import versions
from archive.git import clone
from archive.indexing import live, meaning
from archive.models import (
    Comment,
    Commit,
    Embedding,
    Event,
    GitHubBackup,
    GoneMail,
    Mail,
    Origin,
    Outbox,
    ParseRecord,
    PendingEmbedding,
    Push,
    RebuildProgress,
    Redaction,
    Repository,
    SetAsideInput,
    StoredOriginal,
    SyncedList,
    SyncedRepository,
    Thread,
    UnfinishedPurge,
)
from archive.models.compiled import compiled
from archive.models.synced import Synced
from archive.originals import NO_REPOSITORY
from archive.parsers import PARSER_VERSION
from search.errors import UnavailableError

# Up to this many documents Whoosh answers in good time. docs/performance.md has the measurements.
WHOOSH_COMFORT = 100_000
_PAGES_NAMED = 5

_COUNTED = {
    "originals": StoredOriginal,
    "repositories": Repository,
    "threads": Thread,
    "comments": Comment,
    "events": Event,
    "commits": Commit,
    "pushes": Push,
    "mails": Mail,
    "redactions": Redaction,
}


@dataclass(slots=True)
class IndexStatus:
    engine: str | None
    documents: int | None
    # Changes that searches do not see yet.
    lag: int
    problem: str | None


def index_status() -> IndexStatus:
    current, lag = live.state(), Outbox.objects.count()
    try:
        return IndexStatus(current.engine if current else None, live.size(), lag, None)
    except UnavailableError as error:
        problem = str(error) if lag or StoredOriginal.objects.exists() else None
        return IndexStatus(current.engine if current else None, None, lag, problem)


def meaning_status() -> dict[str, Any] | None:
    """None if search by meaning is off."""
    current = meaning.state()
    return (
        {"model": current.model, "vectors": Embedding.objects.count(), "waiting": PendingEmbedding.objects.count()}
        if current
        else None
    )


@dataclass(frozen=True, slots=True)
class Advice:
    """A problem and its remedy: a command for a terminal, or a button in the admin."""

    text: str
    command: str
    button: str = ""
    # The button's URL name, arguments and query.
    route: str = ""
    args: tuple[int, ...] = ()
    query: dict[str, str] | None = None

    def __str__(self) -> str:
        return f"{self.text} Run: gitbox-archive {self.command}"

    @property
    def url(self) -> str:
        return reverse(f"admin:{self.route}", args=self.args, query=self.query)


def engine_advice(index: IndexStatus) -> Iterator[Advice]:
    if index.engine == "whoosh" and (index.documents or 0) > WHOOSH_COMFORT:
        text = f"With more than {WHOOSH_COMFORT:,} documents, Whoosh makes searches slow."
        yield Advice(text, "reindex --engine tantivy", "Switch to Tantivy", "reindex", query={"engine": "tantivy"})


def advice(index: IndexStatus) -> Iterator[Advice]:
    yield from engine_advice(index)
    if UnfinishedPurge.objects.exists():
        text = "A purge is unfinished, so files still hold its text. The worker finishes it."
        yield Advice(text, "reindex", "Finish it now", "reindex")
    if index.problem:
        yield Advice(index.problem, "reindex", "Build the index", "reindex")
    elif index.lag:
        yield Advice("The index is behind. The worker or the next import catches up.", "reindex")
    if PendingEmbedding.objects.exists():
        yield Advice("Some items have no vector yet. A running site makes them.", "reindex --meaning")
    if RebuildProgress.objects.exists():
        yield Advice("A rebuild is unfinished, unless it is running now.", "rebuild", "Finish it", "rebuild")
    elif ParseRecord.objects.filter(parser_version__lt=PARSER_VERSION).exists():
        yield Advice("This version reads mail better than the one that imported it.", "rebuild", "Rebuild", "rebuild")
    for synced in SyncedRepository.objects.filter(is_paused=False).exclude(head=""):
        if not clone.exists(synced.folder):
            yield Advice(f"{synced} has no clone here, so its files are not shown.", "sync", "Fetch it", "sync-now")
    for old, new in incubator_pairs():
        text, names = f"{old} may have become {new}.", {"old": old, "new": new}
        yield Advice(text, f"alias {old} {new}", "Join them", "archive_alias_add", query=names)
    waiting = SetAsideInput.objects.filter(reason__startswith=NO_REPOSITORY, source__isnull=False).order_by("-id")
    for name, source in waiting.values_list("name", "source_id")[:_PAGES_NAMED]:
        text, command = f"{name} is a GitHub page of an unknown repository.", "import_mail --repo OWNER/NAME FILE"
        yield Advice(text, command, "Name its repository", "file-page", args=(source,))


def last_change() -> int:
    """In seconds since 1970. Midnight counts as a change, since a digest then has another day."""
    midnight = int(time.time()) // 86_400 * 86_400
    return max(midnight, versions.last_second())


def needs_login() -> bool:
    return settings.ARCHIVE_REQUIRE_LOGIN or bool(_a_private_origin())


@compiled
def _a_private_origin() -> Iterable[int]:
    return Origin.objects.private().values_list("id", flat=True)[:1]


def counts() -> dict[str, int]:
    return {name: model._default_manager.count() for name, model in _COUNTED.items()}


def set_aside() -> list[dict[str, Any]]:
    return [{"input": row.name, "reason": row.reason} for row in SetAsideInput.objects.order_by("id")]


def synced_lists() -> list[dict[str, Any]]:
    return [_of_sync(synced, synced.address) for synced in SyncedList.objects.order_by("address")]


def synced_repositories() -> list[dict[str, Any]]:
    return [{"repo": one.name} | _of_sync(one, one.address) for one in SyncedRepository.objects.order_by("name")]


def github_backups() -> list[dict[str, Any]]:
    return [{"name": one.name} | _of_sync(one, one.fetched_from) for one in GitHubBackup.objects.order_by("name")]


def _of_sync(synced: Synced, address: str) -> dict[str, Any]:
    return {
        "address": address,
        "last_synced": synced.last_synced.isoformat(timespec="seconds") if synced.last_synced else None,
        "error": synced.last_error or None,
    }


def gone_and_still_shown() -> QuerySet[GoneMail]:
    """What a list's server had stopped showing when it was last checked."""
    return GoneMail.objects.exclude(address__in=Redaction.objects.values("address")).select_related("synced_list")


def incubator_pairs() -> list[tuple[str, str]]:
    """Podlings that the archive also has under their graduated name."""
    names = set(Repository.objects.values_list("name", flat=True))
    pairs = ((name, name.replace("/incubator-", "/", 1)) for name in sorted(names) if "/incubator-" in name)
    return [(old, new) for old, new in pairs if new in names]


def report() -> dict[str, Any]:
    """All of it, as `status --json` prints it."""
    index = index_status()
    return {
        "data_dir": str(settings.ARCHIVE_DATA_DIR),
        "database": connection.vendor,
        "counts": counts(),
        "index": asdict(index),
        "meaning": meaning_status(),
        "lists": synced_lists(),
        "git": synced_repositories(),
        "github": github_backups(),
        "set_aside": set_aside(),
        "needs_login": needs_login(),
        "held": [origin.as_json() for origin in Origin.objects.holding().with_counts().order_by("name")],
        "private": [origin.as_json() for origin in Origin.objects.private().with_counts().order_by("name")],
        "to_review": [origin.as_json() for origin in Origin.objects.to_review().with_counts().order_by("name")],
        "advice": [str(one) for one in advice(index)],
    }
