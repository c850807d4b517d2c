"""GitHub Discussions notifications, whose text is not indented and comes before the link."""

import re

from archive.parsers import text
from archive.parsers.github_names import LOGIN, REPO_NAME, place_of
from archive.parsers.mail.parsed_mail import ParsedMail
from archive.parsers.observations import (
    Action,
    CommentKind,
    CommentSeen,
    EventKind,
    EventSeen,
    Observation,
    ThreadSeen,
)

FIRST_LINE = re.compile(
    rf"GitHub user (?P<user>{LOGIN}) (?P<verb>created|edited|closed|reopened|added|deleted) "
    r"(?P<object>a discussion|a comment (?:to|on) the discussion|the discussion with a comment):"
)
_HEAD = re.compile(rf"\s*+{FIRST_LINE.pattern}(?P<title>[^\n]*)")
_ORGANISATION = re.compile(r"/orgs/([\w-]{1,39})/discussions/")
_REPOSITORY_IN_SUBJECT = re.compile(rf"\[GitHub\] \[({REPO_NAME})\]|[\[(]({REPO_NAME})[\])]$")
_LINK = "\nGitHub link:"
_ACTIONS = {"edited": Action.EDITED, "deleted": Action.REMOVED}
_EVENTS = {"created": EventKind.OPENED, "closed": EventKind.CLOSED, "reopened": EventKind.REOPENED}


def parse(mail: ParsedMail) -> list[Observation] | None:
    # A copy from a web page may have no-break spaces for any of the spaces.
    spaced = mail.body.replace("\xa0", " ")
    head = _HEAD.match(spaced)
    if not head:
        return None
    before, link, url = spaced[head.end() :].rpartition(_LINK)
    content = mail.body[head.end() :][: len(before)]
    place = place_of(_in_its_repository(url, mail.subject)) if link else None
    if not place:
        return None
    user, verb, on_thread = head["user"], head["verb"], head["object"] == "a discussion"
    title = " ".join(head["title"].split()) or None
    seen: list[Observation] = [
        ThreadSeen(repo=place.repo, number=place.number, kind=place.kind, title=title, **mail.provenance)
    ]
    # "Closed the discussion with a comment" is sent for any comment on a closed one, so it is no event.
    if on_thread and (event := _EVENTS.get(verb)):
        # The mail names the discussion's author, whoever closed or reopened it.
        actor = user if event is EventKind.OPENED else None
        seen.append(
            EventSeen(
                repo=place.repo,
                number=place.number,
                kind=event,
                actor=actor,
                opener=user,
                **mail.provenance,
            )
        )
    body = text.joined(content.split("\n"))
    if not on_thread or (body and verb in ("created", "edited")):
        seen.append(
            CommentSeen(
                repo=place.repo,
                number=place.number,
                kind=CommentKind.DESCRIPTION if on_thread else CommentKind.COMMENT,
                author=user,
                body=body,
                action=_ACTIONS.get(verb, Action.WROTE),
                anchor=None if on_thread else place.anchor,
                truncated=not body,
                **mail.provenance,
            )
        )
    return seen


def _in_its_repository(url: str, subject: str) -> str:
    """An organisation's discussions live in one of its repositories, which only the subject names."""
    found = _REPOSITORY_IN_SUBJECT.search(subject)
    return _ORGANISATION.sub(rf"/\1/{found[1] or found[2]}/discussions/", url) if found else url
