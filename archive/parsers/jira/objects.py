"""What is kept of Jira's JSON, under Jira's own names. Anything else, such as a person's address, is never stored."""

from datetime import datetime
from typing import Annotated, Any

from msgspec import UNSET, Meta, Struct, UnsetType, field

from archive.parsers.jira_names import KEY

Time = Annotated[datetime, Meta(tz=True)]


class Object(Struct, kw_only=True, omit_defaults=True, rename="camel"):
    pass


class Named(Object):
    name: str | None = None


class User(Named):
    display_name: str | None = None


class Category(Object):
    key: str | None = None


class Status(Named):
    status_category: Category | None = None


class Comment(Object):
    """Or an entry in the work log, which has its text in `comment`."""

    id: int | None = None
    author: User | None = None
    update_author: User | None = None
    body: str | None = None
    comment: str | None = None
    created: Time | None = None
    updated: Time | None = None
    # The role or group that alone may read it; and whether a service desk shows it to customers.
    visibility: dict[str, Any] | None = None
    jsd_public: bool = True


class Comments(Object):
    comments: list[Comment] = []
    worklogs: list[Comment] = []
    total: int | None = None


class ChangedField(Object):
    field: str = ""
    from_string: str | None = None
    to_string: str | None = None


class History(Object):
    author: User | None = None
    created: Time | None = None
    items: list[ChangedField] = []


class Changelog(Object):
    histories: list[History] = []


class Fields(Object):
    summary: str | None = None
    description: str | None = None
    reporter: User | None = None
    # Unset if the export was not asked for it.
    assignee: User | UnsetType | None = UNSET
    created: Time | None = None
    updated: Time | None = None
    status: Status | None = None
    resolution: Named | None = None
    resolutiondate: Time | None = None
    issuetype: Named | None = None
    fix_versions: list[Named] | None = None
    labels: list[str] | None = None
    # Its security level, if not everyone may read it.
    security: Named | None = None
    comment: Comments | None = None
    worklog: Comments | None = None


class Issue(Object):
    key: Annotated[str, Meta(pattern=rf"\A{KEY}\Z")]
    fields: Fields
    url: str = field(name="self", default="")
    changelog: Changelog | None = None


class Piece(Object):
    """One stored original: a ticket without its comments, or one of those. Its JSON starts with `ticket`."""

    ticket: str
    # It came from Apache's Jira.
    is_apaches: bool = False
    is_restricted: bool = False
    fields: Fields | None = None
    histories: list[History] = []
    # The ids of all its comments, if the export has them all.
    listed: list[int] | None = None
    comment: Comment | None = None
