"""A whole file, with the pull request behind each block of it and the reviews of each line."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby

from django.core.cache import caches

from archive.fold import keys
from archive.git.blame import Revision
from archive.models import Commit, PullCommit, Thread
from archive.queries import renames
from archive.queries.clones import Clone, File, Ref
from archive.why.archived import stored_commits
from archive.why.matching import LineFinder, LineOfFile
from archive.why.reviews import Review, ReviewsOfFile, with_texts

_MOST_COMMENTS = 1000


@dataclass(slots=True)
class Block:
    """Lines in a row that came in one pull request, or else in one commit."""

    numbers: list[int]
    # The latest of its commits. None if that is not shown.
    commit: Commit | None
    pull: Thread | None


@dataclass(slots=True)
class Blame:
    blocks: list[Block]
    # By line number, the oldest first.
    reviews: dict[int, list[Review]]
    is_partial: bool


def blame(clone: Clone, ref: Ref, file: File, meanwhile: Callable[[], object] = lambda: None) -> Blame:
    """`meanwhile` is called while git is at work."""
    repository, name = clone.repository, file.entry.name
    with ThreadPoolExecutor(1) as pool:
        blaming = pool.submit(_hashes, clone, ref, file)
        of_file = ReviewsOfFile(repository, [name, *renames.earlier_names(repository, name)])
        of_file.load()
        meanwhile()
        hashes = blaming.result()
    commits = stored_commits(repository, set(hashes), "subject", "closes", "at")
    joined = PullCommit.objects.filter(commit_id__any=(commit.id for commit in commits.values()))
    pull_ids = dict(joined.values_list("commit_id", "thread_id"))
    threads = {row.id: row for row in repository.threads.filter(id__any=set(pull_ids.values()))}
    pulls = {sha: threads[key] for sha, row in commits.items() if (key := pull_ids.get(row.id)) in threads}
    of_lines = [None if number in file.hidden else commits.get(sha) for number, sha in enumerate(hashes, 1)]

    blocks = []
    for _, group in groupby(enumerate(of_lines, 1), lambda pair: pair[1] and pulls.get(pair[1].sha, pair[1]).id):
        numbers, own = zip(*group, strict=True)
        latest = max(filter(None, own), key=lambda commit: commit.at, default=None)
        blocks.append(Block(list(numbers), latest, latest and pulls.get(latest.sha)))

    finder = LineFinder(LineOfFile.all_in(file.lines), [[pulls[sha].id] if sha in pulls else [] for sha in hashes])
    reviews, is_cut = with_texts(of_file.on_lines(finder), _MOST_COMMENTS)
    by_line: dict[int, list[Review]] = {}
    for review in sorted(reviews, key=lambda review: review.comments[0].at):
        by_line.setdefault(review.position + 1, []).append(review)
    return Blame(blocks, by_line, of_file.is_partial or is_cut)


def _hashes(clone: Clone, ref: Ref, file: File) -> list[str]:
    """That of each line's commit. They are kept for readers who are logged in, whose pages are not."""
    key = f"blame-{ref.commit}-{keys.id_of(os.fsencode(file.entry.path))}"
    if (hashes := caches["blame"].get(key)) is None:
        blamed = Revision(clone.git, ref.commit).blame(file.entry.path)
        hashes = [blamed[number].sha if number in blamed else "" for number in range(1, len(file.lines) + 1)]
        caches["blame"].set(key, hashes)
    return list(hashes)
