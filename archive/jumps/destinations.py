"""Where the search box leads without searching. It is more forgiving than `identifiers`, which removals go by."""

import re
from typing import Any
from urllib.parse import unquote

from django.core.exceptions import ValidationError

from archive.git.program import GitError
from archive.jumps import lines
from archive.jumps.lines import BlamedLines, Code, CodePage, LinesOfCode
from archive.models import Commit, MailThread, Push, Repository, Thread
from archive.parsers.github_names import NUMBER, REPO, REPO_NAME, SHA, place_of
from archive.queries import identifiers, paging
from archive.queries.files import FileHistory
from archive.queries.identifiers import Target
from archive.why.places import WrongPlaceError

Destination = Target | Repository | Code

_LONGEST_NAME = 600
_MOST_BEHIND_A_FILE = 200
_KIND = r"(?:pr|pull request|pull|issue|discussion)"
_THREAD = re.compile(
    rf"(?:(?!{_KIND}\b)(?P<repo>{REPO}|{REPO_NAME}) ?)?(?: ?{_KIND} ?#?|#) ?(?P<number>{NUMBER})", re.I
)
_IN_REPOSITORY = re.compile(rf"(?:^| )repo:({REPO}|{REPO_NAME})(?= |$)", re.I)
_MESSAGE_ID_HEADER = re.compile(r"(?:Message-ID|In-Reply-To): ?<?([^\s<>]+)>?", re.I)
# Apache's archive until 2022 had the Message-ID in its addresses.
_MOD_MBOX_URL = re.compile(r"\S*/mod_mbox/[^/\s]+/[0-9]{6}\.mbox/(?:raw/|ajax/)?<([^\s<>]+)>\S*")
_COMMIT = re.compile(r"(?:commit|revision) (\w+)", re.I)
_REPOSITORY = re.compile(rf"/?({REPO})(?:/(?:pulls|issues|commits)?)?")
_REPOSITORY_URL = re.compile(
    rf"https?://(?:github\.com/(?P<repo>{REPO})|git[\w-]*\.apache\.org/repos/asf/(?P<name>{REPO_NAME}))/?"
)
_OWNER_AND_NAME = re.compile(r"(?P<owner>/?[\w.-]+)/(?:(?P<podling>incubator-))?(?P<rest>.+)")


def targets_of(typed: str) -> list[Destination]:
    if "\0" in typed or (len(typed) > _LONGEST_NAME and not lines.is_blame(typed)):
        return []
    text = _usual_form(" ".join(typed.split()))
    for name in () if lines.is_blame(text) else (text, _with_other_name(identifiers.local_part(text) or text)):
        found = [identifiers.within_review(target, name) for target in identifiers.resolve(name)]
        if named := found or _repository(identifiers.local_part(name) or name):
            return list(named)
    return list(lines.named_by(text))


def missing_target(typed: str) -> str | None:
    """What was meant, if that was a thread, commit or repository. Ask this of a text that has no targets."""
    text = " ".join(typed[:_LONGEST_NAME].split())
    if message_id := _message_id_in(text):
        return f"mail with the Message-ID <{message_id}>"
    text = _with_repository_first(text)
    if place := place_of(f"https://github.com{identifiers.local_part(text)}"):
        return f"{place.repo}#{place.number}"
    if (commit := _COMMIT.fullmatch(text)) and re.fullmatch(SHA, commit[1]):
        return f"commit {commit[1]}"
    if url := _REPOSITORY_URL.fullmatch(text):
        return f"repository {url['repo'] or 'apache/' + url['name']}"
    if re.fullmatch(NUMBER, text):
        return f"pull request or issue #{text}"
    found = _THREAD.fullmatch(text)
    if found and not found["repo"]:
        return f"pull request or issue #{found['number']}"
    # In "fixes #12" and "C#7", the first word is no repository.
    if found and ((" " not in text and not found["repo"].isupper()) or Repository.objects.ids_matching(found["repo"])):
        return f"{found['repo']}#{found['number']}"
    return None


def _usual_form(text: str) -> str:
    """`ant #145` as `ant#145`, and `commit 592711e` as the hash alone."""
    if message_id := _message_id_in(text):
        return f"<{message_id}>"
    text = _with_repository_first(text)
    if thread := _THREAD.fullmatch(text):
        return f"{thread['repo'] or ''}#{thread['number']}"
    if (url := _REPOSITORY_URL.fullmatch(text)) and url["name"]:
        return f"apache/{url['name']}"
    return commit[1] if (commit := _COMMIT.fullmatch(text)) else text


def _message_id_in(text: str) -> str | None:
    found = _MESSAGE_ID_HEADER.fullmatch(text) or _MOD_MBOX_URL.fullmatch(unquote(text))
    return found[1] if found and "\0" not in found[1] else None


def _with_repository_first(text: str) -> str:
    """`#145 repo:ant` as `ant#145`. Without its `#`, a number beside a filter is a word to search for."""
    if not (repo := _IN_REPOSITORY.search(text)):
        return text
    rest = (text[: repo.start()] + text[repo.end() :]).strip()
    if (thread := _THREAD.fullmatch(rest)) and not thread["repo"]:
        return f"{repo[1]}#{thread['number']}"
    sha = rest.removeprefix("commit ")
    return f"{repo[1]}@{sha}" if re.fullmatch(SHA, sha) else text


def _with_other_name(text: str) -> str:
    """A podling loses `incubator-` from its name when it graduates, and the archive may have only one of the two."""
    found = _OWNER_AND_NAME.fullmatch(text)
    return f"{found['owner']}/{'' if found['podling'] else 'incubator-'}{found['rest']}" if found else ""


def _repository(name: str) -> list[Repository]:
    found = _REPOSITORY.fullmatch(name.partition("#")[0] if name.startswith("/") else name)
    repository = Repository.objects.named(found[1].removesuffix(".git")) if found else None
    return [repository] if repository else []


def items_behind(destination: Destination) -> list[Any]:
    """For callers that cannot show its page. Raises `ValidationError` if the file has no such line."""
    if isinstance(destination, CodePage):
        destination = destination.history
    if isinstance(destination, FileHistory):
        return paging.newest_first(destination.sources(), None, _MOST_BEHIND_A_FILE).rows
    if isinstance(destination, BlamedLines | LinesOfCode):
        # These are slow to load, and most searches name no line.
        from archive.jumps.asking import ask_about
        from archive.why.answer import answer

        try:
            found = answer(ask_about(destination).question)
        except (WrongPlaceError, GitError) as error:
            raise ValidationError(str(error)) from error
        latest = [one for one in found.changes if not one.change.is_earlier]
        return [
            *(pull.thread for one in latest for pull in one.pulls[:1]),
            *(review.comments[0] for review in found.reviews),
            *(one.commit for one in latest if one.commit),
        ]
    return [] if isinstance(destination, Push | Repository) else [destination]


def conversation_named(typed: str) -> tuple[Thread | MailThread | Commit, Target]:
    """And the very item, if the text names one in it. Raises `ValidationError`."""
    items = [item for destination in targets_of(typed) for item in items_behind(destination)]
    found: dict[Any, Target] = {getattr(item, "thread", item): item for item in items}
    if not found:
        raise ValidationError(f"The archive has no thread, commit or mail that is named by {typed!r}.")
    if len(found) > 1:
        choices = ", ".join(item.get_absolute_url() for item in list(found.values())[:10])
        raise ValidationError(f"{typed!r} names several. Give one of these: {choices}")
    return next(iter(found.items()))
