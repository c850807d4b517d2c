"""What became of a thread. Facts come first: commits, and the tracker's own fields. Then people's plain statements."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db.models import F, QuerySet

from archive.fold import keys
from archive.fold.statements import Kind, Statement, commits_reverted, says_yes, statements_in
from archive.models import Alias, Comment, Commit, CommitName, Event, Link, Thread
from archive.models.items import UNDATED
from archive.models.outcomes import Outcome
from archive.store.pulls import uncommon

# A comment that explains a close comes about then.
_AROUND_THE_CLOSE = timedelta(hours=24)
_MOST_OUTCOMES = 10


class _Claim(NamedTuple):
    thread: Thread
    kind: Kind
    # The other thread's repository and number.
    other: tuple[str, int] | None
    at: datetime
    evidence: str
    partly: bool = False

    def as_outcome(self) -> Outcome:
        repo, number = self.other or (None, None)
        return Outcome(self.kind.value, repo, number, self.evidence, self.partly)


def outcomes_of(threads: Collection[Thread]) -> dict[int, list[Outcome]]:
    """By the thread's id, the oldest first. Each thread needs its repository."""
    ended = {one.id: one for one in threads if one.state in (Thread.State.CLOSED, Thread.State.MERGED)}
    taken = {key: one for key, one in ended.items() if one.was_taken}
    closed = {key: one for key, one in ended.items() if one.state == Thread.State.CLOSED}
    claims = defaultdict(list)
    for claim in (*_reverts(taken), *_landings(closed), *_by_tracker(closed), *_stated(ended)) if ended else ():
        claims[claim.thread.id].append(claim)
    return {thread.id: _weighed(claims[thread.id]) for thread in threads}


def _weighed(claims: list[_Claim]) -> list[Outcome]:
    """One for each other thread, of the surest kind. A claim that names none gives way to one of its kind that does."""
    named = {claim.kind for claim in claims if claim.other} - {Kind.REVERTED}
    best: dict[object, _Claim] = {}
    for claim in sorted(claims, key=lambda one: (list(Kind).index(one.kind), one.partly)):
        if claim.other or claim.kind not in named:
            best.setdefault((claim.other[0].lower(), claim.other[1]) if claim.other else claim.kind, claim)
    in_order = sorted(best.values(), key=lambda one: (one.at, one.evidence, one.other or ()))[:_MOST_OUTCOMES]
    return [one.as_outcome() for one in in_order]


def _with_pulls(commits: QuerySet[Commit]) -> list[Any]:
    """The oldest first, each with the `pull_id`, `pull_number` and `pull_ended` of its pull request."""
    pulls = {"pull_id": F("pull_commit__thread_id"), "pull_number": F("pull_commit__thread__number")}
    pulls["pull_ended"] = F("pull_commit__thread__ended")
    rows = commits.select_related("repository").defer("files", "paths").annotate(**pulls)
    return sorted(rows, key=lambda commit: (not commit.pushed, commit.at, commit.sha))


def _by_commit(thread: Thread, kind: Kind, commit: Any, partly: bool = False) -> _Claim:
    other = (thread.repository.name, commit.pull_number) if commit.pull_id not in (None, thread.id) else None
    return _Claim(thread, kind, other, commit.at, commit.get_absolute_url(), partly)


def _reverts(threads: dict[int, Thread]) -> Iterator[_Claim]:
    """A commit says "This reverts commit" of one that the thread brought in."""
    own = Commit.objects.filter(pull_commit__thread_id__any=threads)
    links = Link.objects.filter(target__in=own.values("item"), relation=Link.Relation.REVERTS)
    if not (reverting := _with_pulls(Commit.objects.filter(id__in=links.values("commit_id")))):
        return
    affected = own.filter(item__in=links.values("target")).values("pull_commit__thread_id")
    by_thread = defaultdict(list)
    for commit in _with_pulls(own.filter(pull_commit__thread_id__in=affected)):
        by_thread[commit.pull_id].append(commit)
    reverted_by = defaultdict(list)
    for revert in reverting:
        for sha in commits_reverted(revert.message):
            reverted_by[revert.repository_id, sha[: keys.SHORT_SHA]].append((sha, revert))
    for key, commits in by_thread.items():
        pairs = [
            (commit, revert)
            for commit in commits
            for sha, revert in reverted_by[commit.repository_id, commit.short_sha]
            if (commit.sha.startswith(sha) or sha.startswith(commit.sha)) and _takes_back(revert, commit)
        ]
        is_whole = _is_all_of(threads[key], commits, [commit for commit, _ in pairs])
        # The merge of a revert may repeat its words.
        for _, revert in sorted(pairs, key=lambda pair: pair[1].pull_number in pair[1].closes):
            yield _by_commit(threads[key], Kind.REVERTED, revert, partly=not is_whole)


def _is_all_of(thread: Thread, commits: list[Commit], some: list[Commit]) -> bool:
    """By subjects, which a rebase keeps. A merge or a squashed commit stands for all the others."""
    subjects = {commit.subject for commit in some}
    proposed = {commit.subject for commit in commits if thread.number in commit.proposed_in}
    merges = {commit.subject for commit in commits if thread.number in commit.closes} - proposed
    return bool(subjects & merges) or {commit.subject for commit in commits} - merges <= subjects


def _takes_back(revert: Any, commit: Any) -> bool:
    """Not while it is only proposed, only on a branch of its own, or in the same pull request."""
    if revert.pull_id:
        return bool(revert.pull_id != commit.pull_id)
    return bool(revert.pushed and (not commit.branches or set(revert.branches) & set(commit.branches)))


def _landings(threads: dict[int, Thread]) -> Iterator[_Claim]:
    """A closed pull request's last commit came in later with most others, perhaps rebased. Or a commit closed it."""
    pulls = {key: thread for key, thread in threads.items() if thread.kind == Thread.Kind.PULL}
    links = Link.objects.filter(target__any=pulls, relation__in=(Link.Relation.PROPOSED, Link.Relation.CLOSES))
    proposed: dict[int, list[Any]] = defaultdict(list)
    closing: dict[int, list[Any]] = defaultdict(list)
    commits = {one.id: one for one in _with_pulls(Commit.objects.filter(id__in=links.values("commit_id")))}
    for target, relation, commit_id in links.values_list("target", "relation", "commit_id"):
        (proposed if relation == Link.Relation.PROPOSED else closing)[target].append(commits[commit_id])
    copies = _copies_of(one for own in proposed.values() for one in own)
    for key, thread in pulls.items():
        by_hash = {
            commit.sha: commit for commit in sorted(proposed[key], key=lambda one: (one.created or UNDATED, one.sha))
        }
        own = [by_hash[sha] for sha in thread.hashes or by_hash if sha in by_hash]
        arrivals = [next((one for one in copies[commit.id] if _came_in(one, thread)), None) for commit in own]
        # The first commits may be those of another pull request, on which it was built.
        if arrivals and arrivals[-1] and 2 * sum(map(bool, arrivals)) > len(arrivals):
            yield _by_commit(thread, Kind.LANDED, arrivals[-1])
        if thread.landed and closing[key]:
            commit = min(closing[key], key=lambda one: (one.at, one.sha))
            yield _by_commit(thread, Kind.LANDED if commit.pull_id in (None, key) else Kind.SUPERSEDED, commit)


def _copies_of(commits: Iterable[Any]) -> dict[int, list[Any]]:
    """For each one's id: itself, and those that a rebase or a cherry-pick has made of it."""
    changes = {commit: keys.change_id(commit.repository_id, commit.subject, commit.created) for commit in commits}
    names = CommitName.objects.filter(name__any=uncommon(changes.values()))
    by_change = defaultdict(list)
    for copy in _with_pulls(Commit.objects.filter(id__in=names.values("commit_id"))):
        by_change[keys.change_id(copy.repository_id, copy.subject, copy.created)].append(copy)
    return {commit.id: by_change.get(change) or [commit] for commit, change in changes.items()}


def _came_in(commit: Any, thread: Thread) -> bool:
    """One that was there before is no work of this pull request's: its branch was only out of date."""
    if commit.pushed:
        return bool(commit.at >= (thread.created or UNDATED) and (commit.pull_id or "git" in commit.via))
    return bool(commit.pull_id and commit.pull_ended and commit.pull_ended >= (thread.created or UNDATED))


def _by_tracker(threads: dict[int, Thread]) -> Iterator[_Claim]:
    moved = {thread: thread.transferred_to for thread in threads.values() if thread.transferred_to}
    transfers = Event.objects.filter(thread_id__any=moved.values(), kind="transferred")
    last = {event.thread_id: event for event in transfers.select_related("thread__repository").order_by("at")}
    for thread, event in ((thread, last[new]) for thread, new in moved.items() if new in last):
        other = event.thread.repository.name, event.thread.number
        yield _Claim(thread, Kind.TRANSFERRED, other, event.at, event.thread.get_absolute_url())
    for thread in (one for one in threads.values() if one.state_reason == "duplicate" or one.resolution == "Duplicate"):
        yield _Claim(thread, Kind.DUPLICATE, None, thread.ended or thread.at, thread.get_absolute_url())


def _stated(threads: dict[int, Thread]) -> Iterator[_Claim]:
    aliases, earlier = dict(Alias.objects.values_list("old", "new")), Alias.objects.earlier_names_of_each()
    targets = [
        keys.thread_id(name, thread.number)
        for thread in threads.values()
        for name in (thread.repository.name, *earlier.get(thread.repository.name.lower(), ()))
    ]
    links = Link.objects.filter(target__any=targets, relation=Link.Relation.OUTCOME)
    comments = Comment.objects.filter(id__in=links.values("comment_id")).select_related("thread__repository")
    said = [
        (comment, statement._replace(repo=aliases.get(statement.repo.lower(), statement.repo)))
        for comment in comments.defer("hunk", "earlier").order_by("at", "key", "id")
        for statement in statements_in(comment.body, comment.thread.repository.name)
    ]
    named = Thread.objects.in_bulk_by_number((one.repo, one.number) for _, one in said)
    reopenings = Event.objects.filter(thread_id__any=threads if said else (), kind="reopened").order_by("at")
    reopened = dict(reopenings.values_list("thread_id", "at"))
    for comment, statement in said:
        own, other = comment.thread, named.get((statement.repo, statement.number))
        subject = other if statement.is_of_other else own
        if not subject or subject.id not in threads or own == other or comment.path:
            continue
        if statement.is_of_other and _holds_of_other(statement, comment, subject):
            place = own.repository.name, own.number
        elif not statement.is_of_other and _holds_of_own(statement, comment, other, reopened.get(own.id)):
            place = other.repository.name if other else statement.repo, statement.number
        else:
            continue
        yield _Claim(subject, statement.kind, place, comment.at, comment.get_absolute_url())


def _holds_of_own(statement: Statement, comment: Comment, other: Thread | None, reopened: datetime | None) -> bool:
    """Such as "Closing in favour of #12"."""
    thread = comment.thread
    if thread.state != Thread.State.CLOSED or (reopened and comment.at < reopened):
        return False
    if statement.kind is Kind.LANDED:
        return thread.kind == Thread.Kind.PULL and (other is None or other.was_taken)
    if statement.needs_yes:
        answer = thread.comments.filter(at__gt=comment.at, bot=False).order_by("at", "key").first()
        return answer is not None and _is_at_the_close(answer) and says_yes(answer.body)
    # An issue that is "fixed by #12" has had its wish, and is not superseded.
    are_pulls = thread.kind == Thread.Kind.PULL and (other is None or other.kind == Thread.Kind.PULL)
    return not statement.needs_ending or (are_pulls and _is_at_the_close(comment))


def _is_at_the_close(comment: Comment) -> bool:
    return comment.thread.ended is not None and abs(comment.at - comment.thread.ended) <= _AROUND_THE_CLOSE


def _holds_of_other(statement: Statement, comment: Comment, subject: Thread) -> bool:
    """Such as "Supersedes #12", from the author of the thread that does."""
    own = comment.thread
    if comment.author != own.author or own.kind != subject.kind or (statement.needs_ending and not own.was_taken):
        return False
    return subject.was_taken if statement.kind is Kind.REVERTED else subject.state == Thread.State.CLOSED
