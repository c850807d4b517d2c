"""The pull requests that a commit came from. `archive.store.pulls` has the evidence, and this adds the guesses."""

import re
from collections.abc import Collection, Iterable, Iterator
from datetime import timedelta

from django.db.models import Q, QuerySet

from archive.fold.keys import SHORT_SHA
from archive.fold.pulls import Evidence, without_numbers
from archive.models import Comment, Commit, FileActivity, Repository
from archive.models.fields import starting_with
from archive.models.items import UNDATED
from archive.store.pulls import Candidate, CommitFacts, Pull, candidates_for, pulls_among
from archive.text.allowance import Allowance
from archive.text.display import masked
from archive.why.question import Change, Line, bare, is_plausible, patch_id

_AROUND = timedelta(days=365)
_MOST_COMPARED, _MOST_ALIKE = 300, 3
_SHORTEST_SUBJECT, _SHORTEST_LINE = 12, 15
# What the diffs and hunks may cost that one request reads.
_MOST_READ_FOR_GUESSES = 20_000_000


def pulls_of(
    repository: Repository, changes: list[Change], lines: list[Line] | None
) -> list[tuple[list[Pull], list[int]]]:
    """For each commit: its pull requests, the likeliest first, and the numbers that it names but the archive lacks.

    With `lines`, a guess is made where nothing is certain.
    """
    facts = [
        CommitFacts(one.sha, one.subject, one.authored, [(m.sha, m.number) for m in one.merges], one.picked_from)
        for one in changes
    ]
    candidates = candidates_for(repository, facts)
    found = []
    for change, own, named, pulls in zip(
        changes, facts, candidates, pulls_among(repository, facts, candidates), strict=True
    ):
        known = {pull.thread.number for pull in pulls}
        missing = [
            n for n, evidence in named if evidence in (Evidence.NUMBER, Evidence.MERGE_SUBJECT) and n not in known
        ]
        if lines is not None and not pulls and not missing:
            guesses = _guesses(repository, change, lines, Allowance(_MOST_READ_FOR_GUESSES // len(changes)))
            pulls = next(filter(None, (pulls_among(repository, [own], [one])[0] for one in guesses)), [])
        found.append((pulls, list(dict.fromkeys(missing))))
    return found


def _guesses(repository: Repository, change: Change, lines: list[Line], diffs: Allowance) -> Iterator[list[Candidate]]:
    """The better kind first."""
    yield list(dict.fromkeys([*_by_patch(repository, change, diffs), *_by_subject(repository, change)]))
    if not change.is_earlier:
        yield list(dict.fromkeys(_by_hunk(repository, change, lines, diffs)))


def _by_patch(repository: Repository, change: Change, diffs: Allowance) -> Iterator[Candidate]:
    if not (change.patch_id and diffs.left):
        return
    touches = FileActivity.objects.filter(_around(change, "at"), repository=repository, path=change.path)
    commits = Commit.objects.filter(id__in=touches.values("commit_id")).exclude(closes=[], proposed_in=[])
    for commit in commits.order_by("-at")[:_MOST_COMPARED].iterator(1):
        own = [file["diff"] for file in commit.files if file["path"] == change.path]
        if not diffs.take_at_most(sum(len(file["diff"]) for file in commit.files) + 1):
            break
        if any(diffs.take_for(diff) and patch_id(diff) == change.patch_id for diff in own):
            yield from _threads_of([commit], Evidence.PATCH_ID)


def _by_subject(repository: Repository, change: Change) -> Iterator[Candidate]:
    """A subject that many have, such as "Fix a typo", says nothing."""
    if len(subject := change.subject.strip().rstrip(".")) < _SHORTEST_SUBJECT:
        return
    commits = repository.commits.filter(_around(change, "at"), subject__istartswith=subject).defer("files")
    alike = (commit for commit in commits[:_MOST_COMPARED] if _is_same(commit.subject, subject))
    titled = repository.threads.filter(_around(change, "created") | Q(created=None), title__istartswith=subject)
    found = {
        *_threads_of(alike, Evidence.SUBJECT),
        *((row.number, Evidence.SUBJECT) for row in titled[:_MOST_COMPARED] if _is_same(row.title or "", subject)),
    }
    if len(found) <= _MOST_ALIKE:
        yield from sorted(found, key=lambda candidate: candidate[0])


def _by_hunk(repository: Repository, change: Change, lines: list[Line], diffs: Allowance) -> Iterator[Candidate]:
    telling = [line.text.strip() for line in lines if line.is_unique and len(bare(line.text)) >= _SHORTEST_LINE]
    if text := max(telling, key=len, default=""):
        touches = FileActivity.objects.filter(_around(change, "at"), repository=repository, path=change.path)
        comments: QuerySet[Comment] = Comment.objects.filter(id__in=touches.values("comment_id"), hunk__contains=text)
        added = re.compile(rf"^\+[^\S\n]*+{re.escape(text)}[^\S\n]*+$", re.MULTILINE)
        for number, hunk in comments.values_list("thread__number", "hunk")[:_MOST_COMPARED].iterator(10):
            if not diffs.take_for(hunk or ""):
                break
            if added.search(masked(hunk or "")):
                yield number, Evidence.HUNK


def _threads_of(commits: Iterable[Commit], evidence: Evidence) -> Iterator[Candidate]:
    return ((number, evidence) for commit in commits for number in (*commit.closes, *commit.proposed_in))


def _is_same(text: str, subject: str) -> bool:
    return without_numbers(masked(text)).rstrip(".").casefold() == subject.casefold()


def _around(change: Change, column: str) -> Q:
    if not change.authored or not is_plausible(change.authored):
        return Q(**{f"{column}__isnull": False})
    return Q(**{f"{column}__range": (change.authored - _AROUND, change.authored + _AROUND)}) | Q(**{column: UNDATED})


def repositories_with(hashes: Collection[str]) -> list[Repository]:
    """Those that have any of these commits."""
    starts = Q(*(starting_with("sha", start) for start in {sha[:SHORT_SHA] for sha in hashes}), _connector=Q.OR)
    rows = list(Commit.objects.filter(starts).values_list("sha", "repository_id")) if hashes else []
    ids = [key for sha in hashes for own, key in rows if key and (own.startswith(sha) or sha.startswith(own))]
    by_id = Repository.objects.in_bulk(set(ids))
    return [by_id[key] for key in dict.fromkeys(ids)]
