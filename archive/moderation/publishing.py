"""The admin's word on an origin: to publish it, withdraw it, or erase what it holds."""

import os
import re
from collections.abc import Callable, Collection, Iterable

from django.core.exceptions import ValidationError
from django.db.models import Count, Q

from archive.models import (
    Alias,
    GitHubBackup,
    Origin,
    SetAsideInput,
    SourceOrigin,
    StoredOriginal,
    SyncedList,
    SyncedRepository,
)
from archive.moderation import purging
from archive.operations import git_sync, sync_settings
from archive.operations.changing import changing
from archive.parsers.charsets import storable
from archive.parsers.jira_names import repo_of
from archive.parsers.observations import CommitSeen, MailSeen, Observation, ThreadSeen
from archive.parsers.origins import Kind
from archive.store import holding, item_sources
from archive.text.display import count_of

# This many originals are held or shown in a few seconds.
QUICK_ORIGINALS = 3000
# After the name of an input, this says that its first import is meant.
FIRST_IMPORT = " (1)"
_READ_FOR_A_SAMPLE, _SAMPLE_SIZE = 200, 8


def spellings_of(name: str) -> list[str]:
    """A list or repository in any case and by any of its names, a Jira project by its key, or a file by any path."""
    name = storable(name)
    name = name.removesuffix(FIRST_IMPORT)
    return [name, name.lower(), *_names_of(name), repo_of(name).lower(), os.path.abspath(name)]  # noqa: PTH100


def find(name: str) -> Origin:
    for spelling in spellings_of(name):
        if origin := Origin.objects.filter(name=spelling).first():
            return origin
    raise ValidationError(f"Nothing in the archive came from {name!r}. See: gitbox-archive origins")


def publish(origin: Origin, who: str) -> None:
    """It overrules a private sign that the origin has now, and none that comes later."""
    _decide(origin, Origin.State.PUBLIC, who)


def make_private(origin: Origin, who: str) -> None:
    _decide(origin, Origin.State.PRIVATE, who)


def withdraw(origin: Origin, who: str) -> None:
    _decide(origin, Origin.State.HELD, who)


def erase(origin: Origin) -> None:
    """Deletes the originals that it holds."""
    with changing():
        purging.purge_originals(erased_by_erasing(origin), origin.name)
        for synced in SyncedList.objects.filter(address=origin.name):  # So that its mail can be fetched again.
            synced.months.all().delete()
        for name in _names_of(origin.name):
            for repository in SyncedRepository.objects.named(name):
                git_sync.forget(repository)
        names = set(_names_of(origin.name))
        for backup in GitHubBackup.objects.all():
            if not backup.is_owner and names.intersection(backup.origin_names()):
                sync_settings.remove(backup)


# By the names that the admin's pages and jobs give them.
ACTIONS: dict[str, Callable[[Origin, str], None]] = {
    "publish": publish,
    "make private": make_private,
    "withdraw": withdraw,
    "erase": lambda origin, who: erase(origin),
}


def follow_alias(repo: str) -> None:
    """A repository that was withdrawn under one name is withdrawn under all."""
    if withdrawn := Origin.objects.withdrawn().filter(name__in=_names_of(repo)).first():
        _decide(withdrawn, Origin.State.HELD, withdrawn.decided_by)


def with_other_names(origin: Origin) -> list[Origin]:
    """As they are stored now."""
    names = _names_of(origin.name) if origin.kind == Kind.REPOSITORY else [origin.name]
    return list(Origin.objects.filter(name__in=names))


def exposed_by_publishing(origin: Origin) -> Collection[int]:
    """Its originals that are held or private now. GitHub's notices to one reader are not among them."""
    own = with_other_names(origin)
    held = Q(source__held_by__in=own) & Q(source__origins__suffices=True)
    links = SourceOrigin.objects.filter(held | Q(origin__state=Origin.State.PRIVATE, suffices=True), origin__in=own)
    return set(links.values_list("source_id", flat=True))


def erased_by_erasing(origin: Origin) -> Collection[int]:
    """What it holds. If it is withdrawn, that includes what another origin holds as well."""
    own = with_other_names(origin)
    withdrawn = holding.sources_of(one for one in own if one.is_withdrawn)
    return withdrawn.union(StoredOriginal.objects.filter(held_by__in=own).values_list("id", flat=True))


def later_imports_of(origin: Origin) -> list[Origin]:
    """The other inputs of the same name."""
    return list(
        Origin.objects.filter(kind=Kind.INPUT, name__regex=rf"^{re.escape(origin.name)} \([0-9]+\)$").order_by("id")
    )


def set_aside_texts() -> str:
    """What to tell after erasing an origin, as no parser could find the origin of these. Empty if there are none."""
    kept = SetAsideInput.objects.exclude(source=None).order_by("id")
    if not (names := list(kept.values_list("name", flat=True)[:_SAMPLE_SIZE])):
        return ""
    return (
        f"The text of {count_of(kept.count(), 'input')} that could not be read is still stored. "
        f"The admin lists and erases them: {'; '.join(names)}"
    )


def originals_of(origin: Origin) -> Collection[int]:
    return holding.sources_of(with_other_names(origin))


def still_held(origin: Origin) -> list[tuple[Origin, int]]:
    """How many of its originals each origin holds."""
    held = StoredOriginal.objects.held().filter(origins__origin__in=with_other_names(origin))
    return [
        (Origin.objects.get(id=key), count)
        for key, count in held.values_list("held_by").annotate(Count("id", distinct=True))
    ]


def sample_of(sources: Iterable[int]) -> list[str]:
    """The subjects or titles of a few, by which the admin can tell what they are."""
    titles = (
        _title_of(seen)
        for _, parsed in item_sources.parse_sources(sorted(sources)[:_READ_FOR_A_SAMPLE])
        for seen in parsed.observations
    )
    return [title[:120] for title in dict.fromkeys(titles) if title][:_SAMPLE_SIZE]


def _title_of(seen: Observation) -> str | None:
    if isinstance(seen, CommitSeen):
        return seen.message.partition("\n")[0]
    return seen.subject if isinstance(seen, MailSeen) else seen.title if isinstance(seen, ThreadSeen) else None


def _names_of(repo: str) -> list[str]:
    current = Alias.objects.current_name(repo)
    return [current.lower(), *Alias.objects.earlier_names(current)]


def _decide(origin: Origin, state: str, who: str) -> None:
    """One transaction, so that the site never opens while a private row is left."""
    with changing():
        if origin.kind == Kind.REPOSITORY and state == Origin.State.HELD:
            for name in _names_of(origin.name):
                Origin.objects.get_or_create(name=name, defaults={"kind": Kind.REPOSITORY})
        own = with_other_names(origin)
        for one in own:
            one.decision, one.decided_by = state, who
            if state == Origin.State.PRIVATE:  # To be remembered after a withdrawal.
                one.imported_as = state
            one.sign_overruled = state == Origin.State.PUBLIC and bool(one.private_sign)
            one.save()
        holding.reconsider(holding.sources_of(own))
