"""One row by the name that its address gives it, or None."""

from collections.abc import Iterable

from django.db.models import Q

from archive.db import bulk
from archive.fold import keys
from archive.models import Alias, Item, Mail, MailThread, Repository, Thread
from archive.models.fields import numbered
from archive.originals import Form
from archive.store.changes import ITEM_MODELS

_REPOSITORIES_AT_ONCE = 50


def current_name(repo: str) -> str:
    return Alias.objects.filter(old=repo.lower()).values_list("new", flat=True).first() or repo


def old_names() -> dict[str, list[str]]:
    """Of each renamed repository, by its name in lower case."""
    found: dict[str, list[str]] = {}
    for old, new in Alias.objects.values_list("old", "new"):
        found.setdefault(new.lower(), []).append(old)
    return found


def all_names(repository: Repository) -> list[str]:
    return [repository.name, *earlier_names(repository.name)]


def earlier_names(repo: str) -> list[str]:
    return list(Alias.objects.filter(new__iexact=repo).values_list("old", flat=True))


def repository(name: str) -> Repository | None:
    """By any of its names, in any case."""
    found = Repository.objects.filter(id=keys.repository_id(name)).first()
    return found or Repository.objects.filter(id=keys.repository_id(current_name(name))).first()


def thread(repository: Repository, number: int) -> Thread | None:
    return next(iter(repository.threads.filter(number=number)), None)


def threads(wanted: Iterable[tuple[str, int]]) -> dict[tuple[str, int], Thread]:
    """Those that the archive has, by a repository's current name and a number."""
    places = {(repo, number): (keys.repository_id(repo), number) for repo, number in wanted}
    found = {
        (thread.repository_id, thread.number): thread
        for some in bulk.batched(numbered(places.values()), _REPOSITORIES_AT_ONCE)
        for thread in Thread.objects.filter(Q(*some, _connector=Q.OR)).select_related("repository")
    }
    return {name: found[place] for name, place in places.items() if place in found}


def mail_thread(key: int) -> MailThread | None:
    """By its own id, that of any mail in it, or that of a mail that it only refers to."""
    found = (MailThread.objects.filter(**{name: key}).first() for name in ("mails__id", "id", "mails__names__name"))
    return next(filter(None, found), None)


def item(key: int) -> Item | None:
    return next(filter(None, (model._default_manager.filter(id=key).first() for model in ITEM_MODELS)), None)


def whole_mail(key: int) -> Mail | None:
    """One whose original is a mail, and so may have attachments."""
    return Mail.objects.filter(id=key, source__form=Form.MAIL).first()
