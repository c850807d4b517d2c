"""The answer for some lines, as the command, the API, the site and the MCP server give it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db.models.functions import Left

from archive.fold import keys
from archive.fold.references import references_in
from archive.models import Alias, Comment, Commit, FileActivity, Mail, MailThread, Repository, Thread
from archive.queries import conversation, releases, renames, tickets
from archive.queries.outcomes import Told, told_of_each
from archive.store.pulls import Pull
from archive.text import prose
from archive.text.allowance import Allowance
from archive.text.display import masked, start_of
from archive.why.matching import LineFinder
from archive.why.pulls import pulls_of, repositories_with
from archive.why.question import MOST_CHANGES, Change, InRepository, Question
from archive.why.reviews import Review, ReviewsOfFile, with_texts

_MOST_PULLS, _MOST_REFERENCES = 3, 10
_MOST_THREADS, _MOST_IN_THE_FUNCTION, _MOST_COMMENTS = 20, 5, 200
# How much of a description is read, and how much of it is shown.
_LONGEST_DESCRIPTION, _START_OF_A_DESCRIPTION = 20_000, 600
_TRIES_FOR_JIRA_MARKUP = 50_000


@dataclass(slots=True)
class Explained:
    change: Change
    commit: Commit | None
    pulls: list[Pull]
    # Numbers that it names, and that the archive does not have.
    missing: list[int]


@dataclass(slots=True)
class AboutPulls:
    """What is shown of pull requests besides their rows, by their ids."""

    descriptions: dict[int, str]
    releases: dict[int, str]
    outcomes: dict[int, Told]

    @classmethod
    def of(cls, repository: Repository, threads: Iterable[Thread]) -> "AboutPulls":
        threads = list(dict.fromkeys(threads))
        return cls(_descriptions_of(threads), releases.first_releases(repository, threads), told_of_each(threads))

    def start_of_description(self, thread: Thread) -> str:
        """The author's own words, without those of a template, and without tables."""
        own = prose.split_markdown(self.descriptions.get(thread.id, ""), is_description=True)[0]
        text = prose.without_markup("\n".join(line for line in own.split("\n") if not line.startswith("|")))
        return start_of("\n".join(filter(None, map(str.strip, text.split("\n")))), _START_OF_A_DESCRIPTION, "…")


@dataclass(slots=True)
class Answer:
    repository: Repository
    changes: list[Explained]
    about: AboutPulls
    reviews: list[Review]
    references: list[Thread | MailThread]
    # There were more reviews, or more of their text, than one answer may read.
    is_partial: bool

    @property
    def tickets(self) -> list[Thread]:
        """Those among the references. In a project that uses Jira, they hold the reason for a change."""
        return [row for row in self.references if isinstance(row, Thread) and row.key]

    def by_pull(self) -> list[list[Explained]]:
        """A commit of no known pull request is alone."""
        groups: dict[object, list[Explained]] = {}
        for one in self.changes:
            groups.setdefault(one.pulls[0].thread.id if one.pulls else one.change.sha, []).append(one)
        return list(groups.values())


def answer(question: Question) -> Answer:
    """Raises `ValidationError` if the archive does not have the repository."""
    repository = repository_of(question, question.changes)
    changes = [
        Explained(change, next(iter(repository.commits.named(change.sha)), None), pulls[:_MOST_PULLS], missing)
        for change, (pulls, missing) in zip(
            question.changes, pulls_of(repository, question.changes, question.lines), strict=True
        )
    ]
    own = {pull.thread.id: pull.thread for one in changes for pull in one.pulls}
    about = AboutPulls.of(repository, own.values())
    latest = [one for one in changes if not one.change.is_earlier]
    references = (row for one in latest for row in _references(repository, one, about) if row.id not in own)
    paths = [*question.paths, *(old for path in question.paths[:1] for old in renames.earlier_names(repository, path))]
    of_file = ReviewsOfFile(repository, paths, also_in=own)
    reviews = of_file.on_lines(LineFinder(question.lines, [own] * len(question.lines)), _MOST_THREADS)
    if not reviews and question.function and question.lines:
        reviews = of_file.in_function(question.function, question.lines[0].number or 0, _MOST_IN_THE_FUNCTION)
    reviews, is_cut = with_texts(reviews, _MOST_COMMENTS)
    shown = list(dict.fromkeys(references))[:_MOST_REFERENCES]
    found = Answer(repository, changes, about, reviews, shown, of_file.is_partial or is_cut)
    about.descriptions |= _as_markdown(_descriptions_of(found.tickets))
    return found


def _descriptions_of(threads: list[Thread]) -> dict[int, str]:
    rows = Comment.objects.describing(threads).filter(thread_id__any=(thread.id for thread in threads))
    shown = rows if settings.ARCHIVE_SHOW_REMOVED else rows.filter(deleted=False)
    return dict(shown.values_list("thread_id", Left("body", _LONGEST_DESCRIPTION)))


def _as_markdown(descriptions: dict[int, str]) -> dict[int, str]:
    """Those of tickets. One that costs too much to convert stays as it was typed."""
    if not descriptions:
        return {}
    from archive.text import jira_markup  # It is slow to load, and most answers have no ticket.

    tries = Allowance(_TRIES_FOR_JIRA_MARKUP)
    return {key: jira_markup.to_markdown(masked(text), tries) or text for key, text in descriptions.items()}


def repository_of(question: InRepository, changes: list[Change], paths: Iterable[str] = ()) -> Repository:
    """That of a remote; else one with the name of a remote, which is then a fork; else any that has the commits.

    With no remote and no commit to go by, it is the only one that has the most of the `paths`.
    """
    names = question.repositories
    named = list(filter(None, map(Repository.objects.named, names)))
    if question.is_sure_of_repository:
        if not named:
            raise ValidationError(f"The archive has no repository {' or '.join(names)}.")
        return named[0]
    short_names = (name.rpartition("/")[2].removeprefix("incubator-") for name in names)
    named += Repository.objects.filter(
        id__in=[key for name in short_names for key in Repository.objects.ids_matching(name)]
    )
    hashes = [sha for change in changes[:MOST_CHANGES] for sha in (change.sha, *(merge.sha for merge in change.merges))]
    having = repositories_with(hashes) if names or hashes else _repository_with_most(list(paths))
    if not (likely := [*(row for row in named if row in having), *named, *having]):
        looked_for = f"The archive has no repository {' or '.join(names)}." if names else "Its repository is not known."
        raise ValidationError(f"{looked_for} Name it with --repo OWNER/NAME.")
    return likely[0]


def _repository_with_most(paths: list[str]) -> list[Repository]:
    by_id = Repository.objects.in_bulk()
    known = FileActivity.objects.filter(repository_id__any=by_id, path__in=paths).values_list("repository_id", "path")
    best = Counter(key for key, _ in known.distinct()).most_common(2)
    return [by_id[best[0][0]]] if len({count for _, count in best}) == len(best) > 0 else []


def _references(repository: Repository, one: Explained, about: AboutPulls) -> Iterator[Thread | MailThread]:
    """What the commit and its pull request refer to, and the list mail that refers to those."""
    pulls = [pull.thread for pull in one.pulls[:1]]
    descriptions = (about.descriptions.get(thread.id, "") for thread in pulls)
    text = "\n".join([*one.change.references, *(thread.heading for thread in pulls), *descriptions])
    named = list(dict.fromkeys(references_in(text[:_LONGEST_DESCRIPTION], repository.name)))[: 5 * _MOST_REFERENCES]
    places = [
        (Alias.objects.current_name(repo), int(name)) for kind, name, repo, _ in named if kind == "thread" and repo
    ]
    threads = Thread.objects.in_bulk_by_number(places)
    yield from tickets.pages_of([name for kind, name, _, _ in named if kind == "ticket"]).values()
    yield from (ticket for thread in pulls for ticket in tickets.linked_to(thread))
    yield from (threads[place] for place in places if place in threads)
    names = repository.all_names()
    targets = [keys.commit_family_id(name, one.change.sha) for name in names]
    for thread in pulls:
        yield from thread.replies.order_by("at")
        targets += [keys.thread_id(name, thread.number) for name in names]
    mentions = conversation.mentions_of(targets, 0)
    yield from (item.thread for item in mentions if isinstance(item, Mail) and not item.bot)
