"""The originals and the admin's decisions, the items derived from them, and the bookkeeping between the two."""

from archive.models.attachments import Attachment
from archive.models.bookkeeping import (
    CacheVersion,
    CommentListing,
    CommitName,
    FileActivity,
    IndexState,
    ItemSource,
    Link,
    MailName,
    Outbox,
    ParseRecord,
    RenderedThread,
    Withheld,
)
from archive.models.code import FirstRelease, PullCommit, SyncedRepository
from archive.models.comments import Comment, Event
from archive.models.commits import Commit, Push
from archive.models.counts import StoredCount
from archive.models.items import Dated, Item, Repository
from archive.models.lists import ListEntry, MailingList
from archive.models.mail import Mail, MailThread
from archive.models.meaning import Embedding, MeaningState, PendingEmbedding
from archive.models.moderation import (
    Alias,
    BotRule,
    DisownedMail,
    Identity,
    Person,
    ProjectMember,
    Redaction,
    UnfinishedPurge,
)
from archive.models.operations import (
    GoneMail,
    HiddenMail,
    ImportRun,
    JobProgress,
    RebuildProgress,
    SetAsideInput,
    SyncedList,
    SyncedMonth,
)
from archive.models.originals import FiledPage, StoredOriginal
from archive.models.origins import Origin, SourceOrigin
from archive.models.outcomes import ThreadOutcome
from archive.models.synced import GitHubBackup
from archive.models.threads import Issue, Label, PullRequest, Thread, TicketLink

ITEM_MODELS: tuple[type[Item], ...] = (Comment, Event, Commit, Push, Mail)
# No two rows of these share an id: see `archive.store.ids`.
KEYED_MODELS: tuple[type[Dated], ...] = (Thread, *ITEM_MODELS)

__all__ = [
    "ITEM_MODELS",
    "KEYED_MODELS",
    "Alias",
    "Attachment",
    "BotRule",
    "CacheVersion",
    "Comment",
    "CommentListing",
    "Commit",
    "CommitName",
    "DisownedMail",
    "Embedding",
    "Event",
    "FileActivity",
    "FiledPage",
    "FirstRelease",
    "GitHubBackup",
    "GoneMail",
    "HiddenMail",
    "Identity",
    "ImportRun",
    "IndexState",
    "Issue",
    "Item",
    "ItemSource",
    "JobProgress",
    "Label",
    "Link",
    "ListEntry",
    "Mail",
    "MailName",
    "MailThread",
    "MailingList",
    "MeaningState",
    "Origin",
    "Outbox",
    "ParseRecord",
    "PendingEmbedding",
    "Person",
    "ProjectMember",
    "PullCommit",
    "PullRequest",
    "Push",
    "RebuildProgress",
    "Redaction",
    "RenderedThread",
    "Repository",
    "SetAsideInput",
    "SourceOrigin",
    "StoredCount",
    "StoredOriginal",
    "SyncedList",
    "SyncedMonth",
    "SyncedRepository",
    "Thread",
    "ThreadOutcome",
    "TicketLink",
    "UnfinishedPurge",
    "Withheld",
]
