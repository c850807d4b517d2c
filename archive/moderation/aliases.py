"""Joins a renamed repository to its new name, and parts the two again."""

import re

from django.core.exceptions import ValidationError
from django.db.models import Q

from archive.fold import keys
from archive.models import Alias, Commit, ItemSource, Mail, Outbox, Redaction, Repository, Thread
from archive.moderation import publishing
from archive.moderation.redaction import sources_of
from archive.operations.changing import changing
from archive.parsers.github_names import REPO
from archive.parsers.jira_names import is_jira
from archive.store import item_sources
from archive.store.rederive import refold
from archive.store.threads import respell_repositories
from archive.text.display import count_of

# This many copies of items are folded again in a few seconds.
QUICK_COPIES = 3000
_CLASHES_NAMED = 5
_OWN_ADDRESSES = ("admin", "api", "help", "lists", "mail", "original", "projects", "static", "svn", "users")


def alias_between(old: str, new: str) -> Alias:
    if not (alias := Alias.objects.filter(Q(new__iexact=new) | Q(through__iexact=new), old=old.lower()).first()):
        raise ValidationError(f"{old} is not an alias of {new}.")
    return alias


def check_alias(old: str, new: str) -> str:
    """The name that `old` would go to, which is not `new` if that has been renamed in its turn."""
    for name in (old, new):
        if not re.fullmatch(REPO, name):
            raise ValidationError(f"{name!r} is not a repository name such as apache/tvm.")
        if is_jira(name.lower()):
            raise ValidationError(f"{name} is a project in Jira. To put it with a repository, correct its project.")
    if new.partition("/")[0] in _OWN_ADDRESSES:
        raise ValidationError(f"{new} would have an address that the site uses for something else.")
    aliases = dict(Alias.objects.values_list("old", "new"))
    final = aliases.get(new.lower(), new)
    if final.lower() == old.lower():
        raise ValidationError(f"{old} and {new} are already the same repository.")
    if aliases.get(old.lower(), final).lower() != final.lower():
        raise ValidationError(f"{old} is already an alias of {aliases[old.lower()]}. Undo that first.")
    return final


def doubts_about(old: str, new: str) -> list[str]:
    """Why this may be a mistake. Neither has to be one: an alias can be made before its mail is imported."""
    doubts = [f"The archive has no repository {name}." for name in (old, new) if not Repository.objects.named(name)]
    olds, news = (
        {
            number: (author, created)
            for number, author, created in Thread.objects.filter(
                repository_id=keys.repository_id(Alias.objects.current_name(name))
            ).values_list("number", "author", "created")
        }
        for name in (old, new)
    )
    if clashes := sorted(number for number in olds.keys() & news.keys() if _differ(olds[number], news[number])):
        listed = ", ".join(f"#{number}" for number in clashes[:_CLASHES_NAMED])
        doubts.append(
            f"The two have different threads under {count_of(len(clashes), 'number')}, which are joined: {listed}."
        )
    return doubts


def _differ(one: tuple[object, ...], other: tuple[object, ...]) -> bool:
    return any(a and b and a != b for a, b in zip(one, other, strict=True))


def takes_long(old: str, new: str) -> bool:
    """To join them or to part them: longer than a browser should wait."""
    ids = [keys.repository_id(Alias.objects.current_name(name)) for name in (old, new)]
    return ItemSource.objects.filter(repository__in=ids)[QUICK_COPIES:].exists()


def add_alias(old: str, new: str) -> Alias:
    """Folds again only what the old repository had."""
    with changing():
        current = check_alias(old, new)
        moving = _sources_in(old) | _sources_of_redactions(old)
        alias, _ = Alias.objects.get_or_create(old=old.lower(), defaults={"new": new})
        if not alias.through and alias.new.lower() == new.lower():
            Alias.objects.filter(id=alias.id).update(new=new)  # Its capitals may have been corrected.
        _follow_chains()
        refold(moving | _sources_of_redactions(current))
        publishing.follow_alias(current)
        # Items of the new name are found under the old one too.
        Outbox.objects.bulk_create(_all_of(current))
    return Alias.objects.get(id=alias.id)


def remove_alias(alias: Alias) -> None:
    """The names that were joined to the old one go with it. Folds again only what named one of those."""
    with changing():
        named = {
            (source, seen.repo)
            for source, parsed in item_sources.parse_sources(_sources_in(alias.new))
            for seen in parsed.observations
            if seen.repo
        }
        redacted = _sources_of_redactions(alias.new)
        alias.delete()
        _follow_chains()
        parted = {alias.old, *Alias.objects.earlier_names(alias.old)}
        refold(redacted | {source for source, repo in named if repo.lower() in parted})
        # The alias may have spelt the new name with other capitals than its own mail does.
        spellings = map(Alias.objects.current_name, {repo for _, repo in named})
        respell_repositories(name for name in spellings if name.lower() == alias.new.lower())
        Outbox.objects.bulk_create(_all_of(alias.new))


def _follow_chains() -> None:
    """Points each alias at the last name of its chain, so that a reader needs only one look-up."""
    aliases = list(Alias.objects.all())
    joined_to = {alias.old: alias.joined_to for alias in aliases}
    for alias in aliases:
        first = alias.new = joined_to[alias.old]
        while alias.new.lower() in joined_to:
            alias.new = joined_to[alias.new.lower()]
        alias.through = "" if first == alias.new else first
    Alias.objects.bulk_update(aliases, ["new", "through"])


def _sources_in(repo: str) -> set[int]:
    """The originals that tell of this repository, and the mail that quotes one of its notifications."""
    own = ItemSource.objects.filter(repository=keys.repository_id(repo)).values_list("source_id", flat=True)
    quoting = ItemSource.objects.filter(repository=None, number__isnull=False).values_list(
        "item", "source_id", "number"
    )
    quoted = set(Mail.objects.filter(item__in=quoting.values("item")).values_list("item", "quotes"))
    return {*own, *(source for item, source, number in quoting if (item, keys.thread_id(repo, number or 0)) in quoted)}


def _sources_of_redactions(repo: str) -> set[int]:
    """A redaction names a repository, so an alias changes what it covers."""
    redactions = (
        row
        for row in Redaction.objects.exclude(repo="")
        if repo.lower() in (Alias.objects.current_name(name).lower() for name in row.repository_names)
    )
    return set().union(*map(sources_of, redactions))


def _all_of(repo: str) -> list[Outbox]:
    repository = keys.repository_id(repo)
    return [
        Outbox(kind=kind, key=key)
        for model, kind in ((Thread, Outbox.Kind.THREAD), (Commit, Outbox.Kind.COMMIT))
        for key in model.objects.filter(repository_id=repository).values_list("id", flat=True)
    ]
