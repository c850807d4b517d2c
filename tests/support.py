from archive.models import (
    Alias,
    IndexState,
    ListEntry,
    MailingList,
    Origin,
    Outbox,
    Redaction,
    SetAsideInput,
    SourceOrigin,
    StoredCount,
    StoredOriginal,
    SyncedRepository,
    Thread,
)
from archive.operations.rebuild import DERIVED
from archive.queries.repositories import latest_activity


def emptied():
    for model in (
        *DERIVED,
        Outbox,
        IndexState,
        SetAsideInput,
        SourceOrigin,
        StoredOriginal,
        Origin,
        Alias,
        Redaction,
        SyncedRepository,
    ):
        model.objects.all().delete()


def stored_counts():
    """What is kept up by small steps, and so could drift from what a rebuild gives."""
    return (
        sorted(StoredCount.objects.values_list("scope", "label", "count")),
        sorted(MailingList.objects.values_list("address", "count")),
        sorted(ListEntry.objects.values_list("mailing_list__address", "month", "conversation_id", "count")),
        latest_activity(),
        sorted(Thread.objects.values_list("id", "comment_count", "at")),
    )
