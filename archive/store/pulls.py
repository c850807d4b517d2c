"""Joins each commit to the pull request that brought it.

The evidence may come in any order: the commit, its merge, the thread, a backup that lists its commits. So whenever one
of those changes, the commits that depend on it are joined afresh.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import NamedTuple

from django.db.models import Count

from archive.db import bulk, versions
from archive.fold import keys
from archive.fold.pulls import Evidence, number_in_merge, numbers_ending, picked_from
from archive.models import Commit, CommitName, Link, Outbox, PullCommit, Repository, Thread
from archive.models.items import UNDATED
from archive.store.changes import Changes

Candidate = tuple[int, Evidence]

_FOR_BEING_MERGED = 15
_OF_ITS_OWN_MESSAGE = {Evidence.OWN_MERGE, Evidence.NUMBER}
_A_DAY, _LONG_TIME = timedelta(days=1), timedelta(days=180)
_MOST_COPIES = 50


class CommitFacts(NamedTuple):
    """What a commit tells of itself, be it in the archive or only in someone's checkout."""

    sha: str
    subject: str
    authored: datetime | None
    # Those that brought it in, the innermost first, each with the pull request that it is known to name.
    merges: Sequence[tuple[str, int | None]]
    picked_from: Sequence[str]


class _Stored(NamedTuple):
    id: int
    sha: str
    subject: str
    closes: list[int]
    proposed_in: list[int]


@dataclass(slots=True)
class Pull:
    thread: Thread
    evidence: list[Evidence]

    @property
    def weight(self) -> int:
        return sum(one.weight for one in self.evidence) + _FOR_BEING_MERGED * self.thread.was_taken

    @property
    def is_certain(self) -> bool:
        """That the commit came in through it."""
        return any(one.names_it or (self.thread.was_taken and not one.is_guess) for one in self.evidence)


def candidates_for(repository: Repository, commits: Sequence[CommitFacts]) -> list[list[Candidate]]:
    """For each commit, the numbers that hashes and subjects point to. Some may be issues, or not in the archive."""
    repo, names = repository.name, repository.all_names()
    hashes = {sha for one in commits for sha in (one.sha, *one.picked_from, *(sha for sha, _ in one.merges))}
    families = Commit.objects.filter(item__any={keys.commit_family_id(repo, sha) for sha in hashes})
    by_start = defaultdict(list)
    for row in map(_Stored._make, families.values_list(*_Stored._fields)):
        by_start[row.sha[: keys.SHORT_SHA]].append(row)

    def stored(sha: str) -> list[_Stored]:
        fitting = [row for row in by_start[sha[: keys.SHORT_SHA]] if row.sha.startswith(sha) or sha.startswith(row.sha)]
        return [row for row in fitting if row.sha == sha] or fitting

    copies = _copies_of(keys.change_id(repository.id, one.subject, one.authored) for one in commits)

    def candidates(commit: CommitFacts) -> Iterator[Candidate]:
        for row in stored(commit.sha):
            yield from ((number, Evidence.OWN_MERGE) for number in row.closes)
            yield from ((number, Evidence.HASH) for number in row.proposed_in)
        # Later merges only took that branch further.
        yield from next(filter(None, (_of_merge(names, named, stored(sha)) for sha, named in commit.merges)), ())
        yield from ((number, Evidence.NUMBER) for number in numbers_ending(commit.subject))
        for sha in commit.picked_from:
            yield from _threads_of(stored(sha), Evidence.PICKED)
        alike = copies.get(keys.change_id(repository.id, commit.subject, commit.authored), [])
        own = [row for sha in (commit.sha, *commit.picked_from) for row in stored(sha)]
        yield from _threads_of((row for row in alike if row not in own), Evidence.REBASED)

    return [list(dict.fromkeys(candidates(commit))) for commit in commits]


def pulls_among(
    repository: Repository, commits: Sequence[CommitFacts], candidates: Sequence[list[Candidate]]
) -> list[list[Pull]]:
    """For each commit, those of its candidates that are pull requests in the archive. The likeliest comes first."""
    numbers = {number for own in candidates for number, _ in own}
    rows = repository.threads.pulls().filter(number__any=numbers)
    threads = {thread.number: thread for thread in rows}

    def ranked(commit: CommitFacts, own: list[Candidate]) -> list[Pull]:
        pulls: dict[int, Pull] = {}
        for number, evidence in own:
            if number in threads:
                pulls.setdefault(number, Pull(threads[number], [])).evidence.append(evidence)

        for pull in pulls.values():
            if _is_anothers_number(pull, commit.authored):
                pull.evidence = [Evidence.DISTANT_NUMBER]
        return sorted(pulls.values(), key=partial(_rank, commit.authored or UNDATED))

    return list(map(ranked, commits, candidates))


def _is_anothers_number(pull: Pull, authored: datetime | None) -> bool:
    """History that was merged in from another project has that project's numbers."""
    thread, is_alone = pull.thread, Evidence.NUMBER in pull.evidence and {*pull.evidence} <= _OF_ITS_OWN_MESSAGE
    if not (is_alone and authored and thread.created):
        return False
    return authored < thread.created - _LONG_TIME or (thread.ended is not None and authored > thread.ended + _LONG_TIME)


def _rank(authored: datetime, pull: Pull) -> tuple[object, ...]:
    """The one that was squashed into this very commit comes before any that took it further, to another branch."""
    thread = pull.thread
    is_squash = Evidence.NUMBER in pull.evidence and thread.was_taken and authored <= (thread.ended or UNDATED) + _A_DAY
    return not is_squash, -pull.weight, abs((thread.created or UNDATED) - authored), thread.number


def _of_merge(repos: list[str], named: int | None, stored: list[_Stored]) -> list[Candidate]:
    # A pull request that caught up with its base has a merge among its own commits, and may end with it.
    found = [(n, Evidence.MERGE_COMMIT) for row in stored for n in row.closes if n not in row.proposed_in]
    number = named or next((number_in_merge(row.subject, repos) for row in stored), None)
    return [*found, (number, Evidence.MERGE_SUBJECT)] if number else found


def _threads_of(commits: Iterable[_Stored], evidence: Evidence) -> Iterator[Candidate]:
    return ((number, evidence) for commit in commits for number in (*commit.closes, *commit.proposed_in))


def _copies_of(change_ids: Iterable[int | None]) -> dict[int | None, list[_Stored]]:
    found: dict[int | None, list[_Stored]] = defaultdict(list)
    names = CommitName.objects.filter(name__any=uncommon(change_ids))
    for name, *row in names.values_list("name", *(f"commit__{field}" for field in _Stored._fields)):
        found[name].append(_Stored(*row))
    return found


def uncommon(change_ids: Iterable[int | None]) -> set[int]:
    """Very many commits of one subject and second are a script's, and no copies of each other."""
    names = CommitName.objects.filter(name__any=set(filter(None, change_ids)))
    counted = names.values_list("name").annotate(count=Count("name")).filter(count__lte=_MOST_COPIES)
    return {name for name, _ in counted}


def join_commits(changes: Changes) -> set[int]:
    """Call it once the changed commits and threads are written. Returns the ids of the commits that it looked at."""
    changed = [*changes.removed[Commit], *changes.added[Commit].values()]
    if not (stale := _depending_on(changed, changes.threads)):
        return stale
    before = set(PullCommit.objects.filter(commit_id__any=stale).values_list("commit_id", "thread_id"))
    after = set(_joined(stale))
    bulk.delete(PullCommit, "commit_id", (commit for commit, _ in before - after))
    bulk.insert_values(PullCommit, ("commit_id", "thread_id"), after - before)
    # A pull request is indexed with the paths of its commits.
    paths_before = {commit.id: commit.paths for commit in changes.removed[Commit]}
    with_other_paths = {key for key, commit in changes.added[Commit].items() if commit.paths != paths_before.get(key)}
    for _, thread in (before ^ after) | {pair for pair in after if pair[0] in with_other_paths}:
        changes.reindex(Outbox.Kind.HEAD.value, thread)
        changes.scopes.add(versions.of_thread(thread))
        changes.threads.add(thread)
    return stale


def _depending_on(commits: list[Commit], threads: Collection[int]) -> set[int]:
    """The ids of these commits, and of all others whose evidence is in them or in these threads."""
    naming = Link.objects.filter(target__any=threads).values("commit_id")
    fields = ("id", "item", "repository_id", "subject", "created")
    seeds = [*commits, *(Commit.objects.filter(id__in=naming).values_list(*fields, named=True) if threads else ())]
    change_ids = uncommon(keys.change_id(row.repository_id, row.subject, row.created) for row in seeds)
    named = CommitName.objects.filter(name__any={*change_ids, *(row.item for row in seeds)})
    joined = PullCommit.objects.filter(thread_id__any=threads)
    return {row.id for row in seeds}.union(*(rows.values_list("commit_id", flat=True) for rows in (named, joined)))


def _joined(ids: set[int]) -> Iterator[tuple[int, int]]:
    """Pairs of a commit's id and its pull request's."""
    fields = ("id", "repository_id", "sha", "subject", "created", "merges", "message", "pushed")
    by_repository = defaultdict(list)
    for row in Commit.objects.filter(id__any=ids, repository__isnull=False).values_list(*fields, named=True):
        by_repository[row.repository_id].append(row)
    for repository in Repository.objects.filter(id__any=by_repository):
        rows = by_repository[repository.id]
        commits = [
            CommitFacts(
                row.sha, row.subject, row.created, [(sha, None) for sha in row.merges], picked_from(row.message)
            )
            for row in rows
        ]
        for row, pulls in zip(rows, pulls_among(repository, commits, candidates_for(repository, commits)), strict=True):
            # One that is not known to be pushed came in only if a pull request still had it when that was merged.
            fitting = (
                pulls if row.pushed else [one for one in pulls if one.thread.was_taken and row.sha in one.thread.hashes]
            )
            if fitting and fitting[0].is_certain:
                yield row.id, fitting[0].thread.id
