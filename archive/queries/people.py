"""Which names are one person's: those that the admin has joined, and the logins that one account on GitHub has had."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from archive.models import Identity, StoredCount
from archive.store.counts import scope_id


def names_of(name: str) -> list[str]:
    """All the logins, names and addresses of the person who has this one, in lower case."""
    return sorted(names_of_each([name])[name.lower()])


def names_of_each(names: Iterable[str]) -> dict[str, frozenset[str]]:
    """As `names_of`, by the name in lower case."""
    people: dict[str, frozenset[str]] = {}
    waiting = {name.lower() for name in names}
    while waiting:
        people |= {name: frozenset([name]) for name in waiting if name not in people}
        asked = set(people)
        for group in (*_joined_by_admin(waiting), *_renamed(waiting)):
            joined = frozenset().union(*(people.get(name, [name]) for name in group))
            people |= dict.fromkeys(joined, joined)
        waiting = people.keys() - asked
    return people


def _joined_by_admin(names: set[str]) -> Iterable[list[str]]:
    by_person = defaultdict(list)
    theirs = Identity.objects.filter(person__in=Identity.objects.filter(value__in=names).values("person"))
    for person, value in theirs.values_list("person", "value"):
        by_person[person].append(value)
    return by_person.values()


def _renamed(logins: set[str]) -> Iterator[list[str]]:
    """Anyone may take a login that was given up. One that several accounts have had joins nobody."""
    accounts = {own[0] for own in _labels("accounts", logins).values() if len(own) == 1}
    groups = [own for own in _labels("logins", accounts).values() if len(own) > 1]
    owners = _labels("accounts", (login for own in groups for login in own))
    return ([login for login in own if len(owners[login]) == 1] for own in groups)


def _labels(kind: str, names: Iterable[str]) -> dict[str, list[str]]:
    """Those of the stored counts, for each name's scope of this kind."""
    scopes, found = {scope_id(kind, name): name for name in names}, defaultdict(list)
    for scope, label in StoredCount.objects.filter(scope__any=scopes).values_list("scope", "label"):
        found[scopes[scope]].append(label)
    return found
