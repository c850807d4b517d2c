"""Each item as the export writes it. docs/export.md describes the fields."""

from datetime import time
from typing import Any

from archive.indexing.documents import KINDS
from archive.models import Comment, Commit, Event, Item, Mail, MailThread, Push, Thread
from archive.models.items import stamp_of
from archive.models.outcomes import Outcome
from archive.queries.results import Result, Results
from archive.text.display import is_masking, masked

Record = dict[str, Any]


def thread_record(thread: Thread) -> Record:
    ended, by_days = stamp_of(thread.ended, thread.ended_only_day), thread.only_day or thread.ended_only_day
    return {
        "type": "thread",
        "id": str(thread),
        "repo": thread.repository.name,
        "number": thread.number,
        "kind": thread.kind,
        "title": thread.title,
        "author": thread.author,
        "state": thread.state,
        "created": thread.stamp,
        "merged": ended if thread.state == Thread.State.MERGED else None,
        "closed": ended,
        "updated": stamp_of(thread.at, by_days and thread.at.time() == time.min) if thread.is_placed else None,
        "landed": thread.landed,
        "labels": thread.labels,
        "state_reason": thread.state_reason or None,
        "outcomes": _outcome_records(thread, thread.repository.server),
    }


def _outcome_records(thread: Thread, base_url: str) -> list[Record]:
    outcomes = (Outcome(**fields) for fields in thread.outcomes)
    return [
        {"kind": one.kind, "repo": one.repo, "number": one.number, "url": base_url + one.evidence, "partly": one.partly}
        for one in outcomes
    ]


def _of_thread(kind: str, item: Comment | Event) -> Record:
    return {
        "type": kind,
        "id": str(item),
        "repo": item.thread.repository.name,
        "number": item.thread.number,
        "kind": item.kind,
        "author": item.author,
        "bot": item.bot,
        "created": item.stamp,
        "lists": item.lists,
    }


def comment_record(comment: Comment) -> Record:
    is_reply = comment.review_thread not in (None, comment.key)
    return _of_thread("comment", comment) | {
        "anchor": comment.anchor,
        "body": comment.body,
        "path": comment.path,
        "hunk": comment.hunk,
        "line": comment.line,
        "reply_to": f"{comment.thread}/{comment.review_thread}" if is_reply else None,
        "edited": comment.edited,
        "deleted": comment.deleted,
        "truncated": comment.truncated,
        "earlier": [wording["body"] for wording in comment.earlier],
    }


def event_record(event: Event) -> Record:
    return _of_thread("event", event) | {"detail": event.detail or None}


def commit_record(commit: Commit) -> Record:
    return commit_summary(commit) | {"diff": diff_of(commit)}


def diff_of(commit: Commit) -> str | None:
    return "\n".join(file["diff"] for file in commit.files if file["diff"]) or None


def commit_summary(commit: Commit) -> Record:
    repo = commit.repository.name if commit.repository else None
    return {
        "type": "commit",
        "id": f"{repo}@{commit.sha}" if repo else commit.key,
        "repo": repo,
        "sha": commit.sha,
        "author": commit.author,
        "created": commit.stamp,
        "subject": commit.subject or None,
        "message": commit.message or None,
        "paths": commit.paths,
        "threads": commit.closes,
        "proposed_in": commit.proposed_in,
        "branches": commit.branches,
        "pusher": commit.pusher,
        "truncated": commit.truncated,
        "lists": commit.lists,
    }


def push_record(push: Push) -> Record:
    return {
        "type": "push",
        "id": f"{push.repository.name}/push/{push.key}",
        "repo": push.repository.name,
        "author": push.author,
        "created": push.stamp,
        "ref_type": push.ref_type,
        "ref": push.ref,
        "action": push.action,
        "old": push.old,
        "new": push.new,
        "forced": push.forced,
        "added": push.added,
        "dropped": push.dropped,
        "note": push.note or None,
        "lists": push.lists,
    }


def mail_record(mail: Mail) -> Record:
    return {
        "type": "mail",
        "id": f"mail/{mail.key}",
        "message_id": mail.message_id,
        "lists": mail.lists,
        "thread": mail.thread.key,
        "subject": mail.subject or None,
        "author": mail.author,
        "bot": mail.bot,
        "created": mail.stamp,
        "body": mail.body,
        "truncated": mail.truncated,
        # PostgreSQL does not keep the order of a JSON object's keys.
        "attachments": [dict(sorted(attachment.items())) for attachment in mail.attachments],
    }


def mail_thread_record(thread: MailThread) -> Record:
    return {
        "type": "mail_thread",
        "id": f"{thread.id:016x}",
        "subject": thread.subject or None,
        "author": thread.author,
        "created": thread.stamp,
        "updated": stamp_of(thread.at, False) if thread.is_placed else None,
        "lists": thread.lists,
        "mails": thread.mail_count,
    }


def result_record(result: Result, base_url: str) -> Record:
    """One search result, as the terminal and the API give it."""
    found = result.conversation
    repository = getattr(found, "repository", None)
    return {
        "kind": KINDS[found.kind] if isinstance(found, Thread) else "commit" if isinstance(found, Commit) else "mail",
        "repo": repository.name if repository else None,
        "number": found.number if isinstance(found, Thread) else None,
        "sha": found.sha if isinstance(found, Commit) else None,
        "title": (found.title if isinstance(found, Thread) else found.subject) or None,
        "state": found.state if isinstance(found, Thread) else None,
        "landed": isinstance(found, Thread) and found.landed,
        "outcomes": _outcome_records(found, base_url) if isinstance(found, Thread) else [],
        "became": found.outcome_texts if isinstance(found, Thread) else [],
        "created": found.stamp,
        "url": base_url + found.get_absolute_url(),
        "match": "close" if result.close else "all",
        "lacks": list(result.lacks),
        "hits": [
            {
                "url": base_url + hit.item.get_absolute_url(),
                "author": public_author(hit.item),
                "created": hit.item.stamp,
                "snippet": hit.text,
            }
            for hit in result.hits
        ],
    }


def search_record(found: Results, base_url: str) -> Record:
    return {
        "total": found.total,
        "exact": found.exact,
        "query": found.query,
        "notices": [notice.text for notice in found.notices],
        "results": [result_record(result, base_url) for result in found.results],
    }


def public_record(row: Any, base_url: str) -> Record:
    """A thread or an item as a reader may have it: with its URL, and without a text that was taken back."""
    writers: dict[type, Any] = {
        Thread: thread_record,
        Comment: comment_record,
        Event: event_record,
        Commit: commit_summary,
        Mail: mail_record,
        MailThread: mail_thread_record,
    }
    record: Record = writers[type(row)](row) | {"url": base_url + row.get_absolute_url()}
    record["author"] = public_author(row)
    if isinstance(row, Thread):
        record["outcomes"] = _outcome_records(row, base_url)
    if isinstance(row, Comment):
        record["earlier"] = [wording["body"] for wording in row.shown_earlier]
        record["body"] = None if row.is_withheld else record["body"]
    return record


def public_author(row: Item | Thread | MailThread) -> str | None:
    """Of a mail with no name, `author` is the very part of the address that a mask hides. So the whole is masked."""
    return masked(row.writer or "") or None if isinstance(row, Mail) and is_masking() else row.author
