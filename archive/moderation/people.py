"""Who is who: one person's logins, names and addresses, joined by hand or from a `.mailmap`; and who is a bot."""

import re
from collections.abc import Iterable

from django.core.exceptions import ValidationError
from django.db.models import Q
from django.db.models.functions import Lower

from archive.db import bulk
from archive.models import Comment, Commit, Event, Identity, ItemSource, Mail, Outbox, Person, Push, Thread
from archive.models.fields import written_by
from archive.models.moderation import folded_name
from archive.operations.changing import changing
from archive.parsers.github_names import LOGIN
from archive.store.rederive import refold
from archive.store.rules import Rules

_ENTRY = re.compile(r"([^<>]{0,200})<([^<>]{0,254})>(?:[^<>]{0,200}<([^<>]{0,254})>)?\s*(?:#.*)?")
_AT_GITHUB = re.compile(rf"(?:[0-9]+\+)?({LOGIN})@users\.noreply\.github\.com", re.IGNORECASE)


def join(name: str, identities: Iterable[str]) -> Person:
    """Anyone who has one of them already is the same person."""
    with changing():
        person, values = _joined(name, identities)
        reindex(values)
    return person


def import_mailmap(text: str) -> tuple[int, list[str]]:
    """Returns how many people it names, and what is wrong with other lines."""
    entries, problems = [], []
    for number, line in enumerate(text.splitlines(), 1):
        if (line := line.strip()) and not line.startswith("#"):
            if found := _ENTRY.fullmatch(line):
                entries.append(found)
            else:
                problems.append(f"line {number} is not a name and one or two addresses in angle brackets")
    if not entries:
        raise ValidationError("That is no .mailmap: no line has a name and an address in angle brackets.")
    changed: set[str] = set()
    with changing():
        # The second name of a line holds only with its address, and may be `root` or `unknown`. So it joins nobody.
        for name, *addresses in (found.groups("") for found in entries):
            logins = [found[1] for found in map(_AT_GITHUB.fullmatch, addresses) if found]
            changed |= _joined(name.strip() or addresses[0].partition("@")[0], [name, *addresses, *logins])[1]
        reindex(changed)
        return Identity.objects.filter(value__in=changed).values("person").distinct().count(), problems


def reindex(identities: Iterable[str]) -> None:
    """Call it with all that a person had before a change, and has after it."""
    with changing():
        for values in bulk.batched(set(identities), 200):
            for model, kind in ((Comment, "comment"), (Thread, "head"), (Commit, "commit"), (Mail, "mail")):
                theirs = Q(name__in=values) | (Q(sender__in=values) if model in (Commit, Mail) else Q())
                # SQLite's LOWER knows only ASCII.
                if accented := [re.escape(value) for value in values if not value.isascii()]:
                    theirs |= Q(author__iregex=f"^({'|'.join(accented)})$")
                ids = model.objects.alias(name=Lower("author")).filter(theirs).values_list("id", flat=True)
                bulk.insert_values(Outbox, ("kind", "key"), ((kind, key) for key in ids))


def _joined(name: str, identities: Iterable[str]) -> tuple[Person, set[str]]:
    values = {value for one in identities if (value := folded_name(one)[:254])}
    same = list(Person.objects.filter(identities__value__in=values).distinct().order_by("id"))
    person = same[0] if same else Person.objects.create(name=name[:200])
    Identity.objects.filter(person__in=same[1:]).update(person=person)
    Person.objects.filter(id__in=[other.id for other in same[1:]]).delete()
    known = set(person.identities.values_list("value", flat=True))
    Identity.objects.bulk_create(Identity(person=person, value=value) for value in sorted(values - known))
    return person, values | known


def has_written(name: str) -> bool:
    authors = (model.objects.filter(written_by(name)) for model in (Comment, Event, Thread, Commit, Push))
    return any(rows.exists() for rows in (*authors, Mail.objects.filter(author__iexact=name)))


def apply_bot_rule(login: str) -> None:
    """Call it after the rule for `login` was saved or deleted."""
    with changing():
        rules = Rules.load()
        bot = rules.is_bot(login)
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
        if not bot and login.lower() not in rules.bots:
            # With the rule gone, what a backup says of the account counts again.
            for told in (Comment, Event):
                items = told.objects.filter(written_by(login), via__contains="backup").values_list("item", flat=True)
                refold(ItemSource.objects.filter(item__any=items).values_list("source_id", flat=True))
