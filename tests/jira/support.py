import json

from archive.demo.ticket import Jira
from tests.helpers import found_in, records

KEY, PAGE = "LANTERN-7", "/jira/browse/LANTERN-7"
DESCRIPTION = "The wick smokes.\n\nIt is *too long*."
TICKET = Jira(KEY, "The lamp smokes", "Mira Holm", DESCRIPTION)
CREATED = TICKET.created("2024-03-01T09:00")
COMMENTED = TICKET.commented("2024-03-02T09:00", "Ines Ortega", "Trim it by half.", 501)
RESOLVED = TICKET.changed("2024-03-03T09:00", "Ines Ortega", "resolved", {"Resolution": "Fixed"}, "Trimmed.")
RELAY = "mira commented on PR #12:\nURL: https://github.com/apache/lantern/pull/12#issuecomment-900\n\n   Done."


def user(name, login="someone"):
    return {"name": login, "displayName": name, "emailAddress": "secret@people.example"}


def comment(number, when, author, body, **more):
    at = f"{when}:00.000+0000"
    return {"id": str(number), "author": author, "body": body, "created": at, "updated": at, **more}


COMMENTS = (
    comment(501, "2024-03-02T08:59", user("Ines Ortega"), "Trim it by half."),
    comment(502, "2024-03-03T08:20", user("Ines Ortega"), "Trimmed."),
)


def issue(comments=COMMENTS, key=KEY, site="https://issues.apache.org/jira", **fields):
    fields = {
        "summary": "The lamp smokes",
        "description": DESCRIPTION.replace("\n", "\r\n"),
        "reporter": user("Mira Holm"),
        "created": "2024-03-01T09:59:00.000+0100",
        "updated": "2024-03-03T08:20:00.000+0000",
        "status": {"name": "Resolved", "statusCategory": {"key": "done"}},
        "resolution": {"name": "Fixed"},
        "resolutiondate": "2024-03-03T08:20:00.000+0000",
        "comment": {"comments": list(comments), "total": len(comments)},
    } | fields
    return {"key": key, "self": f"{site}/rest/api/2/issue/1", "fields": fields}


def exported(data):
    return found_in(json.dumps(data).encode(), "export.json")


def ticket(key=KEY):
    return next(record for record in records("thread") if record.get("key") == key)


def texts():
    return [(record["author"], record["body"]) for record in records("comment")]


def events():
    return [(record["kind"], record["detail"]) for record in records("event")]
