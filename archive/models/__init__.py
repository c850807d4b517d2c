"""Truth (what cannot be derived), the items derived from it, and the bookkeeping between the two."""

from archive.models.bookkeeping import (
    FileActivity,
    IndexState,
    Link,
    MailName,
    Outbox,
    Reading,
    Sighting,
    Tally,
    Withheld,
)
from archive.models.commits import Commit, Push
from archive.models.items import Item, Repository
from archive.models.mail import Mail, MailThread
from archive.models.meaning import Embedding, MeaningState, Unembedded
from archive.models.operations import ImportRun, RebuildProgress, SetAsideInput, SyncedList, SyncedMonth
from archive.models.threads import Comment, Event, Issue, Label, PullRequest, Thread
from archive.models.truth import Alias, BotRule, DisownedMail, Redaction, Source

__all__ = [
    "Alias",
    "BotRule",
    "Comment",
    "Commit",
    "DisownedMail",
    "Embedding",
    "Event",
    "FileActivity",
    "ImportRun",
    "IndexState",
    "Issue",
    "Item",
    "Label",
    "Link",
    "Mail",
    "MailName",
    "MailThread",
    "MeaningState",
    "Outbox",
    "PullRequest",
    "Push",
    "Reading",
    "RebuildProgress",
    "Redaction",
    "Repository",
    "SetAsideInput",
    "Sighting",
    "Source",
    "SyncedList",
    "SyncedMonth",
    "Tally",
    "Thread",
    "Unembedded",
    "Withheld",
]
