"""The answer for a whole change: what was said of the lines that it touches, and whether it was tried before."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from django.db.models import QuerySet
from django.db.models.functions import Right

from archive.fold.pulls import without_numbers
from archive.models import Comment, Event, FileActivity, Repository, Thread
from archive.parsers.github_names import is_named
from archive.queries import renames
from archive.queries.clones import Clone
from archive.store.pulls import Pull
from archive.text.display import count_of, masked
from archive.why import diffs
from archive.why.answer import AboutPulls, repository_of
from archive.why.archived import code_in
from archive.why.matching import LineFinder
from archive.why.pulls import pulls_of
from archive.why.question import DiffQuestion, TouchedFile, digest_of, is_telling
from archive.why.reviews import END_OF_A_HUNK, Review, ReviewsOfFile, new_allowance, with_texts

_MOST_THREADS, _MOST_COMMENTS = 50, 300
_MOST_ATTEMPTS, _MOST_REVIEWERS, _MOST_HUNKS = 10, 10, 3000
_SHORTEST_SUBJECT = 20


@dataclass(slots=True)
class Behind:
    """A pull request that wrote some of the lines."""

    pull: Pull
    line_count: int


@dataclass(slots=True)
class Attempt:
    thread: Thread
    evidence: str


@dataclass(slots=True)
class Reviewer:
    login: str
    # The numbers of the pull requests that wrote the lines, and that they reviewed; and how many lines those wrote.
    pulls: list[int]
    line_count: int
    # The review threads on the lines in which they wrote.
    thread_count: int

    @property
    def evidence(self) -> str:
        named = ", ".join(f"#{number}" for number in self.pulls[:3])
        more = f" and {len(self.pulls) - 3} more" * (len(self.pulls) > 3)
        facts = (
            self.pulls and f"reviewed {named}{more}, which wrote {self.line_count:,} of these lines",
            self.thread_count and f"wrote in {count_of(self.thread_count, 'review thread')} on them",
        )
        return "; ".join(fact for fact in facts if fact)


@dataclass(slots=True)
class DiffAnswer:
    repository: Repository
    question: DiffQuestion
    pulls: list[Behind]
    about: AboutPulls
    # Each with the file that it is on.
    reviews: list[tuple[TouchedFile, Review]]
    attempts: list[Attempt]
    reviewers: list[Reviewer]
    is_partial: bool

    @property
    def notes(self) -> list[str]:
        lines = [line for file in self.question.files for line in file.lines]
        known = {change.sha for change in self.question.changes}
        unknown = sum(line.commit not in known for line in lines)
        notes = [
            not self.question.files and "The change has no lines of text.",
            unknown
            and f"It is not known which commit wrote {unknown:,} of the {count_of(len(lines), 'line')}. "
            "That takes a checkout, or the archive's own copy of the code, that has them.",
            self.is_partial and "The change or its reviews are more than one answer may hold, so some are left out.",
        ]
        return [note for note in notes if note]


def answer_diff(question: DiffQuestion) -> DiffAnswer:
    """Raises `ValidationError` if the archive does not have the repository."""
    repository = repository_of(question, question.changes, (file.path for file in question.files))
    if not question.changes and (clone := Clone.of(repository)):
        question = diffs.with_commits(question, code_in(clone, clone.default))
    found = zip(question.changes, pulls_of(repository, question.changes, lines=None), strict=True)
    pull_of = {change.sha: pulls[0] for change, (pulls, _) in found if pulls}
    own = _own_pulls(repository, question.tip)
    names = {file.path: [file.path, *renames.earlier_names(repository, file.path)] for file in question.files}
    reviews, allowance, is_partial = [], new_allowance(), question.is_partial
    for file in (file for file in question.files if file.lines):
        pulls = [[pull_of[line.commit].thread.id] if line.commit in pull_of else [] for line in file.lines]
        of_file = ReviewsOfFile(repository, names[file.path], allowance=allowance)
        on_lines = of_file.on_lines(LineFinder(file.lines, pulls), _MOST_THREADS)
        reviews += [(file, review) for review in on_lines if review.comments[0].thread_id not in own]
        is_partial |= of_file.is_partial
    behind = _behind(question, pull_of)
    reviewers = _reviewers(behind, [review for _, review in reviews])
    reviews.sort(key=lambda pair: _importance(*pair), reverse=True)
    shown, is_cut = with_texts([review for _, review in reviews[:_MOST_THREADS]], _MOST_COMMENTS)
    return DiffAnswer(
        repository,
        question,
        behind,
        AboutPulls.of(repository, (one.pull.thread for one in behind)),
        [(file, review) for (file, _), review in zip(reviews, shown, strict=False)],
        [one for one in _attempts(repository, question, names) if one.thread.id not in own][:_MOST_ATTEMPTS],
        reviewers[:_MOST_REVIEWERS],
        is_partial or is_cut or len(reviews) > _MOST_THREADS,
    )


def _importance(file: TouchedFile, review: Review) -> tuple[bool, bool, int]:
    """A line that the change removes counts more than one that it only adds beside, and a discussion than a remark."""
    return file.lines[review.position].is_removed, review.match == "same", len(review.comments)


def _own_pulls(repository: Repository, tip: str | None) -> set[int]:
    """Those that are this very change, whose reviews its author has seen."""
    commits = repository.commits.named(tip) if tip else []
    numbers = {number for commit in commits for number in (*commit.closes, *commit.proposed_in)}
    return set(repository.threads.pulls().filter(number__any=numbers).values_list("id", flat=True))


def _behind(question: DiffQuestion, pull_of: dict[str, Pull]) -> list[Behind]:
    found: dict[int, Behind] = {}
    for line in (line for file in question.files for line in file.lines):
        if pull := pull_of.get(line.commit or ""):
            found.setdefault(pull.thread.id, Behind(pull, 0)).line_count += 1
    return sorted(found.values(), key=lambda one: (-one.line_count, -one.pull.thread.number))


def _reviewers(behind: list[Behind], reviews: list[Review]) -> list[Reviewer]:
    """Answering a review of one's own pull request is not reviewing."""
    by_id = {one.pull.thread.id: one for one in behind}
    reviewed: dict[str, set[int]] = defaultdict(set)
    for rows in (Comment.objects.reviews(), Event.objects.reviews()):
        for login, key in rows.without_bots().filter(thread_id__any=by_id).values_list("author", "thread_id"):
            if login and is_named(login) and login != by_id[key].pull.thread.author:
                reviewed[login].add(key)
    threads = Counter(
        login
        for review in reviews
        for login in {one.author or "" for one in review.comments if not one.bot and one.author != one.thread.author}
        if is_named(login)
    )
    found = []
    for login in reviewed.keys() | threads.keys():
        own = [one for one in behind if one.pull.thread.id in reviewed[login]]
        numbers = [one.pull.thread.number for one in own]
        found.append(Reviewer(login, numbers, sum(one.line_count for one in own), threads[login]))
    return sorted(found, key=lambda one: (-one.line_count, -one.thread_count, one.login))


def _attempts(repository: Repository, question: DiffQuestion, names: dict[str, list[str]]) -> list[Attempt]:
    """The pull requests that were not taken, and that made much the same change."""
    not_taken = repository.threads.pulls().exclude(state=Thread.State.MERGED).filter(landed=False)
    evidence: dict[int, list[str]] = defaultdict(list)
    for number in _with_same_subject(repository, question.subjects):
        evidence[number].append("it has the subject of one of these commits")
    ours = {(file.path, "+", digest) for file in question.files for digest in file.added}
    for file in question.files:
        ours |= {(file.path, "-", digest_of(one.text)) for one in file.lines if one.is_removed and is_telling(one.text)}
    for number, theirs in _lines_changed_under_review(repository, not_taken, names).items():
        same = ours & theirs
        # One line in common may be chance, and so may a few among many.
        if same and len(same) >= min(2, len(ours)) and (4 * len(same) >= len(ours) or 2 * len(same) >= len(theirs)):
            signs = Counter(sign for _, sign, _ in same)
            verbs = (f"{verb} {signs[sign]}" for sign, verb in (("-", "removes"), ("+", "adds")) if signs[sign])
            evidence[number].append(f"it {' and '.join(verbs)} of the same lines")
    threads = sorted(not_taken.filter(number__any=evidence), key=lambda one: (-len(evidence[one.number]), -one.number))
    return [Attempt(thread, "; ".join(evidence[thread.number])) for thread in threads]


def _lines_changed_under_review(
    repository: Repository, pulls: QuerySet[Thread], names: dict[str, list[str]]
) -> dict[int, set[tuple[str, str, str]]]:
    """For each pull request's number: the path, sign and digest of each. Only the hunks of its reviews tell."""
    current = {name: path for path, own in names.items() for name in own} | {path: path for path in names}
    touches = FileActivity.objects.filter(repository=repository, path__in=list(current)).values("comment_id")
    comments = Comment.objects.filter(id__in=touches, thread__in=pulls).order_by("-at")[:_MOST_HUNKS]
    found: dict[int, set[tuple[str, str, str]]] = defaultdict(set)
    for number, path, hunk in set(comments.values_list("thread__number", "path", Right("hunk", END_OF_A_HUNK))):
        lines = (line for line in masked(hunk or "").split("\n") if line[:1] in ("+", "-") and is_telling(line[1:]))
        found[number] |= {(current.get(path, path), line[0], digest_of(line[1:])) for line in lines}
    return found


def _with_same_subject(repository: Repository, subjects: list[str]) -> set[int]:
    """As their title, or on one of their commits."""
    telling = [subject for subject in map(without_numbers, subjects) if len(subject) >= _SHORTEST_SUBJECT]
    proposed = repository.commits.filter(subject__in=telling).values_list("proposed_in", flat=True)
    titled = repository.threads.filter(title__in=telling).values_list("number", flat=True)
    return {*titled, *(number for numbers in proposed for number in numbers)}
