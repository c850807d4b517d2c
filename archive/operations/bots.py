"""Applies an admin's word on who is a bot to what is already stored."""

from archive.db import bulk, versions
from archive.db.locks import writing
from archive.models import Comment, Commit, Event, Mail, Outbox, Push, Thread
from archive.models.fields import written_by
from archive.store.rederive import refold
from archive.store.rules import Rules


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
        versions.change_everything()
        refold(Mail.objects.filter(author__iexact=login).values_list("source_id", flat=True))
