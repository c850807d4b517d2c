import json
from dataclasses import fields
from datetime import UTC, datetime
from typing import get_args

import pytest

from archive.originals import Form, Original
from archive.parsers import purged_originals
from archive.parsers.observations import (
    Attachment,
    AttachmentSeen,
    CommentKind,
    CommentSeen,
    CommitSeen,
    EventKind,
    EventSeen,
    FileChange,
    MailSeen,
    Moment,
    Observation,
    PushSeen,
    ThreadKind,
    ThreadSeen,
)
from archive.parsers.parse import parse

# Archives and backups hold bytes like these. Never change them to make a test pass.
STORED = b"""[
    ["ThreadSeen", {"repo": "apache/lantern", "when": ["2024-01-02T10:00:00Z", 3], "lists": [], "fidelity": 5,
     "observed": null, "notification": false, "number": 7, "kind": "pull", "title": "Trim", "title_is_cut":
     false, "labels": null, "public": null}],
    ["CommentSeen", {"repo": null, "when": null, "lists": [], "fidelity": 5, "observed": null, "notification":
     false, "number": 7, "kind": "review_comment", "author": "mira", "body": "Yes", "action": "wrote", "anchor":
     null, "follows": null, "position": 0, "path": null, "hunk": null, "truncated": false, "was_edited": false,
     "occurrence": 0, "line": null, "start_line": null, "review_thread": null, "sent": null}],
    ["EventSeen", {"repo": null, "when": null, "lists": [], "fidelity": 5, "observed": null, "notification":
     false, "number": 7, "kind": "merged", "actor": "otto", "opener": null, "detail": "", "anchor": null,
     "state": null, "commits": [], "listed": [], "unmerged": false}],
    ["CommitSeen", {"repo": null, "when": null, "lists": [], "fidelity": 5, "observed": null, "notification":
     false, "sha": "1a2b3c4", "author": null, "authored": null, "message": "", "partial": false, "files":
     [{"path": "a.c", "old_path": null, "diff": ""}], "truncated": false, "branch": null, "pusher": null,
     "merged": null, "proposed_in": null, "address": null}],
    ["PushSeen", {"repo": null, "when": null, "lists": [], "fidelity": 5, "observed": null, "notification":
     false, "ref_type": "branch", "ref": "main", "action": "created", "pusher": null, "old": null, "new": null,
     "forced": false, "added": [], "dropped": [], "note": ""}],
    ["MailSeen", {"repo": null, "when": null, "lists": [], "fidelity": 5, "observed": null, "notification":
     false, "subject": "Oil", "author": "gwen", "body": "Hi", "message_id": null, "references": [],
     "attachments": [{"name": "a.txt", "content_type": "text/plain", "size": 2}], "bot": false, "truncated":
     false, "number": null, "occurrence": 0, "address": null}],
    ["AttachmentSeen", {"number": 7, "url": "https://files.example/a", "anchor": null, "name": "a", "content_type": "",
     "size": 2}]
]"""
OBSERVATIONS = [
    ThreadSeen(
        repo="apache/lantern",
        when=Moment(datetime(2024, 1, 2, 10, tzinfo=UTC)),
        number=7,
        kind=ThreadKind.PULL,
        title="Trim",
    ),
    CommentSeen(number=7, kind=CommentKind.REVIEW, author="mira", body="Yes"),
    EventSeen(number=7, kind=EventKind.MERGED, actor="otto"),
    CommitSeen(sha="1a2b3c4", files=(FileChange("a.c"),)),
    PushSeen(ref_type="branch", ref="main", action="created"),
    MailSeen(subject="Oil", author="gwen", body="Hi", attachments=(Attachment("a.txt", "text/plain", 2),)),
    AttachmentSeen(number=7, url="https://files.example/a", anchor=None, name="a", content_type="", size=2),
]


def test_a_stored_purged_original_is_read():
    assert parse(Original("x", Form.PURGED, STORED)).observations == OBSERVATIONS


def test_every_kind_of_observation_is_written_under_its_stored_name():
    assert {type(seen) for seen in OBSERVATIONS} == set(get_args(Observation))
    assert [name for name, _ in json.loads(purged_originals.dump(OBSERVATIONS))] == [
        name for name, _ in json.loads(STORED)
    ]


def test_no_stored_field_has_been_renamed():
    """Reading ignores a field that it does not know, so its value would be lost without an error."""
    for seen, (_, stored) in zip(OBSERVATIONS, json.loads(STORED), strict=True):
        assert set(stored) <= {field.name for field in fields(seen)}


@pytest.mark.parametrize("data", [b'[["Unknown", {}]]', b'[["CommentSeen", {}]]', b"[["])
def test_a_damaged_purged_original_is_reported(data):
    assert "damaged" in parse(Original("x", Form.PURGED, data)).problem
