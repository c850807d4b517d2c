"""Corrections that a migration and the restore of an older backup both need. Each is given its models."""

from typing import Any


def take_back_copied_permissions(lists: Any, runs: Any) -> None:
    """Earlier releases copied `allow_private` from `*@domain` onto each list that it found, and kept no note of that.

    A list keeps the permission only where something shows that it was given by name.
    """
    named = lists.objects.exclude(address__startswith="*@")
    for domain in {synced.address.partition("@")[2] for synced in named.filter(allow_private=True)}:
        wildcard = lists.objects.filter(address=f"*@{domain}").first()
        if not wildcard and not runs.objects.filter(inputs__contains=f" *@{domain}").exists():
            continue
        siblings = list(named.filter(address__endswith=f"@{domain}"))
        # A wildcard that has been unticked or deleted since has left the permission on most public lists.
        public = [
            synced.allow_private for synced in siblings if not _is_private(synced.address) and not synced.is_paused
        ]
        if not (wildcard and wildcard.allow_private) and sum(public) * 2 <= len(public):
            continue
        for synced in siblings:
            is_older = wildcard and synced.id < wildcard.id
            was_named = is_older or runs.objects.filter(inputs=f"sync {synced.address}").exists()
            if synced.allow_private and not (was_named and _is_private(synced.address)):
                lists.objects.filter(id=synced.id).update(allow_private=False, found_with_login=True)


def _is_private(address: str) -> bool:
    """As those releases judged it."""
    return address.partition("@")[0].rpartition("-")[2] in ("private", "security")
