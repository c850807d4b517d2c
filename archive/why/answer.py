"""The whole answer, as the command, the API, the site and the MCP server give it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from django.core.exceptions import ValidationError

from archive.fold import keys
from archive.fold.references import references_in
from archive.models import Alias, Comment, Commit, Mail, MailThread, Repository, Thread
from archive.queries import conversation, files, texts
from archive.text.allowance import fair_share
from archive.text.display import masked, start_of
from archive.why.pulls import MOST_READ_FOR_GUESSES, Pull, commits_by_hash, pulls_of
from archive.why.question import Change, Question
from archive.why.reviews import Review, reviews_of

Record = dict[str, Any]

_MOST_PULLS, _MOST_REFERENCES = 3, 10
_MOST_COMMENTS = 200
# How much of it is read for references.
_LONGEST_DESCRIPTION = 20_000
LONGEST_COMMENT = 4000


@dataclass(slots=True)
class Explained:
    change: Change
    commit: Commit | None
    pulls: list[Pull]
    # Numbers that it names, and that the archive does not have.
    missing: list[int]


@dataclass(slots=True)
class Answer:
    repository: Repository
    changes: list[Explained]
    reviews: list[Review]
    references: list[Thread | MailThread]
    # There were more reviews, or more of their text, than one answer may read.
    is_partial: bool


def answer(question: Question) -> Answer:
    """Raises `ValidationError` if the archive does not have the repository."""
    repository = _repository(question)
    changes = []
    for change in question.changes:
        pulls, missing = pulls_of(repository, change, question.lines, MOST_READ_FOR_GUESSES // len(question.changes))
        commit = next(iter(repository.commits.named(change.sha)), None)
        changes.append(Explained(change, commit, pulls[:_MOST_PULLS], missing))
    paths = [
        *question.paths,
        *(one.old for path in question.paths[:1] for one in files.renames_leading_to(repository, path)),
    ]
    own = {pull.thread.id for one in changes for pull in one.pulls}
    latest = [one for one in changes if not one.change.is_earlier]
    references = (row for one in latest for row in _references(repository, one) if row.id not in own)
    reviews, is_partial = reviews_of(repository, paths, question.lines, own)
    comments = [comment for review in reviews for comment in review.comments]
    if len(comments) > _MOST_COMMENTS:
        most = fair_share((len(review.comments) for review in reviews), _MOST_COMMENTS)
        reviews, is_partial = [replace(review, comments=review.comments[:most]) for review in reviews], True
    texts.load_texts((comment for review in reviews for comment in review.comments), LONGEST_COMMENT)
    return Answer(repository, changes, reviews, list(dict.fromkeys(references))[:_MOST_REFERENCES], is_partial)


def as_record(found: Answer, base_url: str) -> Record:
    def of_thread(thread: Thread) -> Record:
        url = base_url + thread.get_absolute_url()
        return {"repo": thread.repository.name, "number": thread.number, "url": url, "title": thread.title}

    def of_change(one: Explained) -> Record:
        threads = [
            of_thread(pull.thread)
            | {"state": pull.thread.shown_state, "author": pull.thread.author}
            | {"evidence": "; ".join(evidence.value[1] for evidence in pull.evidence)}
            for pull in one.pulls
        ]
        url = base_url + one.commit.get_absolute_url() if one.commit else None
        return {
            "commit": one.change.sha,
            "url": url,
            "earlier": one.change.is_earlier,
            "move": one.change.is_move,
            "threads": threads,
            "missing": one.missing,
        }

    changes = list(map(of_change, found.changes))
    latest = (thread for change in changes if not change["earlier"] for thread in change["threads"])
    return {
        "repo": found.repository.name,
        "commit": changes[0]["commit"],
        "threads": list({thread["number"]: thread for thread in latest}.values()),
        "reviews": [
            of_thread(comment.thread)
            | {
                "url": base_url + comment.get_absolute_url(),
                "state": comment.thread.shown_state,
                "author": comment.author,
                "created": comment.stamp,
                "body": masked(start_of(comment.body, LONGEST_COMMENT)),
                "is_reply": comment is not review.comments[0],
                "code": review.code,
                "match": "same" if review.is_same else "similar",
            }
            for review in found.reviews
            for comment in review.comments
        ],
        "references": [
            {"kind": getattr(row, "kind", "mail"), "title": row.heading, "url": base_url + row.get_absolute_url()}
            for row in found.references
        ],
        "changes": changes,
        "partial": found.is_partial,
    }


def _repository(question: Question) -> Repository:
    """That of a remote; else one with the name of a remote, which is then a fork; else any that has the commits."""
    names = question.repositories
    named = list(filter(None, map(Repository.objects.named, names)))
    if not question.is_sure_of_repository:
        short_names = (name.rpartition("/")[2].removeprefix("incubator-") for name in names)
        named += Repository.objects.filter(
            id__in=[key for name in short_names for key in Repository.objects.ids_matching(name)]
        )
    hashes = [sha for change in question.changes for sha in (change.sha, *(merge.sha for merge in change.merges))]
    having = [commit.repository for own in commits_by_hash(hashes).values() for commit in own if commit.repository]
    likely = [*(row for row in named if row in having), *named, *([] if question.is_sure_of_repository else having)]
    if not likely:
        looked_for = (
            f"The archive has no repository {' or '.join(names)}." if names else "No remote names a repository."
        )
        raise ValidationError(
            looked_for if question.is_sure_of_repository else f"{looked_for} Name it with --repo OWNER/NAME."
        )
    return likely[0]


def _references(repository: Repository, one: Explained) -> Iterator[Thread | MailThread]:
    """What the commit and its pull request refer to, and the list mail that refers to those."""
    pulls = [pull.thread for pull in one.pulls[:1]]
    descriptions = (
        comment.body for comment in Comment.objects.descriptions_of(pulls).values() if not comment.is_withheld
    )
    text = "\n".join([*one.change.references, *(thread.heading for thread in pulls), *descriptions])
    named = list(dict.fromkeys(references_in(text[:_LONGEST_DESCRIPTION], repository.name)))[: 5 * _MOST_REFERENCES]
    places = [
        (Alias.objects.current_name(repo), int(name)) for kind, name, repo, _ in named if kind == "thread" and repo
    ]
    threads = Thread.objects.in_bulk_by_number(places)
    yield from (threads[place] for place in places if place in threads)
    yield from MailThread.objects.filter(ticket__in=[name for kind, name, _, _ in named if kind == "ticket"])
    names = repository.all_names()
    targets = [keys.commit_family_id(name, one.change.sha) for name in names]
    for thread in pulls:
        yield from thread.replies.order_by("at")
        targets += [keys.thread_id(name, thread.number) for name in names]
    mentions = conversation.mentions_of(targets, 0)
    yield from (item.thread for item in mentions if isinstance(item, Mail) and not item.bot)
