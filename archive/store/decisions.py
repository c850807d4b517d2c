"""Applies an admin's decisions about repository names and bots to what is already stored."""

import re

from django.core.exceptions import ValidationError

from archive.fold import keys
from archive.models import Alias, Comment, Commit, Event, Mail, Outbox, Push, Repository, Sighting, Thread
from archive.models.fields import written_by
from archive.parsers.github import REPO
from archive.store import bulk
from archive.store.changes import Changes
from archive.store.derive import refold
from archive.store.locks import writing
from archive.store.rules import Rules

_OWN_ADDRESSES = ("admin", "api", "help", "lists", "mail", "original", "static", "svn", "users")


def check_alias(old: str, new: str) -> str:
    """The name that `old` would go to, which is not `new` if that has been renamed in its turn."""
    for name in (old, new):
        if not re.fullmatch(REPO, name):
            raise ValidationError(f"{name!r} is not a repository name such as apache/tvm.")
    if new.partition("/")[0] in _OWN_ADDRESSES:
        raise ValidationError(f"{new} would have an address that the site uses for something else.")
    aliases = dict(Alias.objects.values_list("old", "new"))
    final = aliases.get(new.lower(), new)
    if final.lower() == old.lower():
        raise ValidationError(f"{old} and {new} are already the same repository.")
    if aliases.get(old.lower(), final).lower() != final.lower():
        raise ValidationError(f"{old} is already an alias of {aliases[old.lower()]}. Undo that first.")
    return final


def add_alias(old: str, new: str) -> Alias:
    with writing():
        new = check_alias(old, new)
        Alias.objects.filter(new__iexact=old).update(new=new)
        alias, _ = Alias.objects.update_or_create(old=old.lower(), defaults={"new": new})
        _derive_anew(old)
        # Items of the new name are found under the old one too.
        Outbox.objects.bulk_create(_all_of(new))
    return alias


def remove_alias(alias: Alias) -> None:
    with writing():
        alias.delete()
        _derive_anew(alias.new)


def apply_bot_rule(login: str) -> None:
    """Call it after the rule for `login` was saved or deleted."""
    with writing():
        bot = Rules.load().is_bot(login)
        for model, kind in (
            (Comment, "comment"),
            (Commit, "commit"),
            (Thread, "head"),
            (Event, ""),
            (Push, ""),
        ):
            rows = model.objects.filter(written_by(login), bot=not bot)
            if kind:
                bulk.insert_values(Outbox, ("kind", "key"), ((kind, key) for key in rows.values_list("id", flat=True)))
            rows.update(bot=bot)
        refold(Mail.objects.filter(author__iexact=login).values_list("source_id", flat=True))


def incubator_pairs() -> list[tuple[str, str]]:
    """Podlings that the archive also has under their graduated name."""
    names = set(Repository.objects.values_list("name", flat=True))
    pairs = ((name, name.replace("/incubator-", "/", 1)) for name in sorted(names) if "/incubator-" in name)
    return [(old, new) for old, new in pairs if new in names]


def _derive_anew(repo: str) -> None:
    repository = keys.repository_id(repo)
    sightings = Sighting.objects.filter(repository=repository)
    sources = set(sightings.values_list("source_id", flat=True))
    for batch in bulk.batched(set(sightings.values_list("item", flat=True)), 5000):
        changes = Changes()
        changes.remove(set(batch))
        changes.write_consequences()
    changes = Changes()
    threads = Thread.objects.filter(repository_id=repository)
    for thread in threads.iterator():
        changes.tallies.count(thread, -1)
        changes.reindex(Outbox.Kind.HEAD.value, thread.id)
    changes.write_consequences()
    sources.update(Mail.objects.exclude(quotes=None).values_list("source_id", flat=True))
    for rows in (sightings, threads, Repository.objects.filter(id=repository)):
        rows.delete()
    refold(sources)


def _all_of(repo: str) -> list[Outbox]:
    repository = keys.repository_id(repo)
    return [
        Outbox(kind=kind, key=key)
        for model, kind in ((Thread, Outbox.Kind.THREAD), (Commit, Outbox.Kind.COMMIT))
        for key in model.objects.filter(repository_id=repository).values_list("id", flat=True)
    ]
