"""What an admin's words name: a visible item to redact, or a redaction made earlier."""

import re

from django.core.exceptions import ValidationError

from archive.fold import keys
from archive.models import Alias, Comment, Commit, Mail, Redaction, Thread
from archive.models.trackers import tracker_of
from archive.parsers.jira_names import KEY
from archive.queries import identifiers
from archive.queries.identifiers import Target

_THREAD_ADDRESS = re.compile(rf"(?:(?:/[^/]+){{3}}/[0-9]+|(?:/jira)?/browse/{KEY})/?")


def find(target: str) -> list[Target]:
    """The visible items that `target` names."""
    found, local = identifiers.resolve(target), identifiers.local_part(target)
    # A link to a comment or commit that we do not have must not take its whole thread away.
    if local and not _THREAD_ADDRESS.fullmatch(local):
        found = [item for item in found if not isinstance(item, Thread)]
    if not found:
        raise ValidationError(f"Nothing in the archive is named by {target}.")
    if is_mail_thread(target) and isinstance(found[0], Mail):
        return list(found[0].thread.mails.order_by("at", "id"))
    if not all(isinstance(item, Thread | Comment | Commit | Mail) for item in found):
        raise ValidationError(f"{target} names no comment, thread, commit or mail.")
    if len({getattr(item, "source_id", id(item)) for item in found}) > 1:
        choices = ", ".join(item.get_absolute_url() for item in found)
        raise ValidationError(f"{target} names several items. Give one of these: {choices}")
    return found


def still_visible(target: str, hidden: list[Redaction]) -> list[Target]:
    """As `find`, for a target that has these redactions already. A mail thread may have gained mail since."""
    return find(target) if not hidden or (is_mail_thread(target) and identifiers.resolve(target)) else []


def is_mail_thread(target: str) -> bool:
    return (local := identifiers.local_part(target)).startswith("/mail/") and "#" not in local


def bare_id(typed: str) -> str:
    return typed.strip().strip("<>")


def existing(target: str) -> list[Redaction]:
    """The redactions that `target` names, as it was typed then or in any other form."""
    typed, local = bare_id(target), _normal(identifiers.local_part(target))
    return [
        redaction
        for redaction in Redaction.objects.all()
        if typed in (redaction.target.strip("<>"), *_short_names(redaction)) or (local and _is_at(redaction, local))
    ]


def _normal(address: str) -> str:
    """The same for a thread's address under any of its kinds and its repository's names."""
    parts = address.split("/")
    if len(parts) > 4 and parts[1] not in ("mail", "svn"):
        parts[1:4] = (
            Alias.objects.current_name(f"{parts[1]}/{parts[2]}").lower(),
            "commit" if parts[3] == "commit" else "",
        )
    return "/".join(parts)


def _short_names(redaction: Redaction) -> list[str]:
    repos = (redaction.repo, redaction.repo.partition("/")[2])
    if redaction.kind == Redaction.Kind.THREAD:
        return [tracker_of(repo).reference(repo, redaction.number or 0) for repo in repos]
    if redaction.kind == Redaction.Kind.COMMIT:
        return [redaction.keys[0][:length] for length in range(keys.SHORT_SHA, 41)]
    return list(redaction.keys) if redaction.kind == Redaction.Kind.MAIL else []


def _is_at(redaction: Redaction, local: str) -> bool:
    stored = _normal(redaction.address)
    if redaction.kind == Redaction.Kind.COMMIT and len(local.rpartition("/")[2]) >= keys.SHORT_SHA:
        return stored.startswith(local) or local.startswith(stored)
    return local in (stored, stored.partition("#mail-")[0])
