"""Writes what GitHub itself gives: a backup's file, and notification mail. The demo and the tests both use it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from html import escape
from typing import Any

from archive.demo.letters import mail

Json = dict[str, Any]


def _time(when: str) -> str:
    return f"{datetime.fromisoformat(when):%Y-%m-%dT%H:%M:%SZ}"


def _user(login: str | None) -> Json | None:
    return {"login": login, "url": f"https://api.github.com/users/{login}"} if login else None


@dataclass
class Backup:
    """One thread as github-metadata-backup writes it. Each method adds to it; times are ISO, in UTC."""

    repo: str
    number: int
    title: str
    author: str
    opened: str
    description: str = ""
    is_issue: bool = False
    private: bool = False
    fields: Json = field(default_factory=dict)
    events: list[Json] = field(default_factory=list)
    review_comments: list[Json] = field(default_factory=list)

    @property
    def url(self) -> str:
        return f"https://github.com/{self.repo}/{'issues' if self.is_issue else 'pull'}/{self.number}"

    def comment(self, when: str, user: str | None, text: str, number: int, edited: str | None = None) -> "Backup":
        self.events.append({"event": "commented", **self._written(when, user, text, f"issuecomment-{number}", edited)})
        return self

    def review(self, when: str, user: str, state: str, text: str, number: int) -> "Backup":
        written = self._written(when, user, text, f"pullrequestreview-{number}", None)
        self.events.append({"event": "reviewed", "id": number, "state": state, "submitted_at": _time(when), **written})
        return self

    def on_code(self, when: str, user: str, number: int, on: tuple[str, str, str], **more: Any) -> "Backup":
        """`on` is a path, a hunk and the comment. `more` are GitHub's other fields, or `edited`."""
        written = self._written(when, user, on[2], f"discussion_r{number}", more.pop("edited", None))
        self.review_comments.append({"path": on[0], "diff_hunk": on[1], "pull_request_review_id": 1, **written, **more})
        return self

    def commit(self, when: str, author: str, sha: str, message: str) -> "Backup":
        signature = {"name": author, "email": "someone@people.example", "date": _time(when)}
        self.events.append({"event": "committed", "sha": sha, "author": signature, "message": message})
        return self

    def event(self, when: str, user: str | None, kind: str, **more: Any) -> "Backup":
        at, number = _time(when), self.number * 100 + len(self.events)
        self.events.append({"event": kind, "id": number, "actor": _user(user), "created_at": at, **more})
        self._note_activity(at)
        if kind in ("closed", "reopened"):
            self.fields |= {"state": "closed", "closed_at": at} if kind == "closed" else {"state": "open"}
        elif kind == "labeled":
            self.fields["labels"] = [*self.fields.get("labels", ()), more["label"]]
        return self

    def merge(self, when: str, user: str, sha: str) -> "Backup":
        self.fields |= {"merged_at": _time(when), "merged_by": _user(user), "merge_commit_sha": sha}
        return self.event(when, user, "merged", commit_id=sha).event(when, user, "closed")

    def as_json(self) -> Json:
        thread = {
            "html_url": self.url,
            "number": self.number,
            "title": self.title,
            "user": _user(self.author),
            "body": self.description,
            "state": "open",
            "labels": [],
            "created_at": _time(self.opened),
            "updated_at": _time(self.opened),
        } | self.fields
        if self.is_issue:
            return {"type": "issue", "issue": thread, "events": self.events}
        thread["base"] = {"ref": "main", "repo": {"full_name": self.repo, "private": self.private}}
        return {"type": "pull", "pull": thread, "events": self.events, "comments": self.review_comments}

    def file(self) -> bytes:
        return json.dumps(self.as_json(), indent=2, ensure_ascii=False).encode()

    def _written(self, when: str, user: str | None, text: str, anchor: str, edited: str | None) -> Json:
        self._note_activity(updated := _time(edited or when))
        link = f"{self.url}#{anchor}"
        return {"html_url": link, "user": _user(user), "body": text, "created_at": _time(when), "updated_at": updated}

    def _note_activity(self, at: str) -> None:
        self.fields["updated_at"] = max(at, self.fields.get("updated_at", ""))


@dataclass(frozen=True)
class Notifications:
    """The mail about one pull request that GitHub sends to a reader called Robin."""

    repo: str
    number: int
    title: str

    def tell(
        self, when: str, user: str, text: str, id_end: str = "", anchor: str = "", html: str = "", **headers: str
    ) -> bytes:
        """`id_end` is what follows the number in the Message-ID, such as `/c123`."""
        url = f"https://github.com/{self.repo}/pull/{self.number}{anchor}"
        body = (
            f"--part\nContent-Type: text/plain; charset=utf-8\n\n{text}\n\n-- \n"
            f"Reply to this email directly or view it on GitHub:\n{url}\n"
            "You are receiving this because you were mentioned.\n"
            f"--part\nContent-Type: text/html; charset=utf-8\n\n{html or escape(text)}\n"
            '<p><a href="https://github.com/notifications/unsubscribe-auth/SECRET1">unsubscribe</a>'
            '<img src="https://github.com/notifications/beacon/SECRET2.gif"></p>\n--part--'
        )
        fields = {
            "Message_ID": f"<{self.repo}/pull/{self.number}{id_end}@github.com>",
            "Content_Type": "multipart/alternative; boundary=part",
            "List_Id": f"{self.repo} <{'.'.join(self.repo.split('/')[::-1])}.github.com>",
            "List_Post": "<mailto:reply+SECRET3@reply.github.com>",
            "Cc": "Robin Reader <robin@people.example>, Mention <mention@noreply.github.com>",
            "Received": "by mx.people.example for <robin@people.example>",
            "X_GitHub_Sender": user,
            "X_GitHub_Recipient": "robin",
        }
        subject = f"{'Re: ' * bool(id_end)}[{self.repo}] {self.title} (PR #{self.number})"
        sender = headers.pop("sender", f"{user.title()} Someone <notifications@github.com>")
        return mail(when, sender, subject, body, "lantern@noreply.github.com", **fields | headers)

    def review(
        self,
        when: str,
        user: str,
        verb: str,
        summary: str,
        number: int,
        remarks: Sequence[tuple[int, str, str, str]] = (),
    ) -> bytes:
        """Each remark is its number, a path, a hunk and the comment."""
        url = f"https://github.com/{self.repo}/pull/{self.number}"
        text = f"@{user} {verb} this pull request.\n\n{summary}\n\n"
        text += "\n\n".join(f"> {hunk}\n\n{comment}" for _, _, hunk, comment in remarks)
        html = "".join(
            f'<hr>\n<p>In <a href="{url}#discussion_r{own}">{escape(path)}</a>:</p>\n'
            f"<pre style='color:#555'>&gt; {escape(hunk)}\n</pre>\n<p>{escape(comment)}</p>\n"
            for own, path, hunk, comment in remarks
        )
        return self.tell(when, user, text, f"/review/{number}", f"#pullrequestreview-{number}", html)
