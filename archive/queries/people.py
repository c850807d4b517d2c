"""The logins, names and addresses that the admin has said are one person's."""

from django.db.models import Q

from archive.models import Identity
from archive.models.fields import written_by


def identities_of(name: str) -> list[str]:
    """In lower case, and with this one."""
    theirs = Identity.objects.filter(person__identities__value=name.lower())
    return list(theirs.values_list("value", flat=True)) or [name.lower()]


def written_by_any(names: list[str]) -> Q:
    return Q(*map(written_by, names), _connector=Q.OR)
