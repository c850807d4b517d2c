"""Where references lead: into the archive when it has the target, and else to GitHub or Jira."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from django.conf import settings

from archive.fold import keys
from archive.fold.references import Reference
from archive.models import Alias, Commit, Repository, Thread
from archive.models.compiled import compiled
from archive.parsers.github_names import GITHUB_URL
from archive.parsers.jira_names import place_of_key
from archive.queries import counts, tickets
from archive.reversing import url_prefix
from archive.text.display import shown_title

# GitHub's own limit. A title is repeated in each link to it.
_LONGEST_TITLE = 256
_MOST_TICKETS = 500


class Destination(NamedTuple):
    url: str
    title: str = ""


def destinations(references: Iterable[Reference]) -> dict[Reference, Destination]:
    """A page's references, resolved with a few queries for each kind."""
    by_kind: dict[str, set[Reference]] = {"thread": set(), "commit": set(), "person": set(), "ticket": set()}
    for reference in references:
        by_kind[reference.kind].add(reference)
    aliases = dict(_aliases()) if by_kind["thread"] or by_kind["commit"] else {}
    on_github = _on_github(aliases)
    return (
        _threads(by_kind["thread"], aliases, on_github)
        | _commits(by_kind["commit"], aliases, on_github)
        | _people(by_kind["person"])
        | _tickets(by_kind["ticket"])
    )


def ids_named_by(references: Iterable[Reference]) -> Iterator[int]:
    """Those of threads, tickets and families of commits, whether or not the archive has them."""
    aliases = dict(_aliases())
    names = []
    for reference in references:
        if reference.kind == "thread":
            yield keys.thread_id(_repo(reference, aliases), int(reference.name))
        elif reference.kind == "commit":
            yield keys.commit_family_id(_repo(reference, aliases), reference.name)
        elif reference.kind == "ticket":
            names.append(reference.name)
            yield keys.thread_id(*place_of_key(reference.name))
    yield from (page.id for page in tickets.pages_of(names[:_MOST_TICKETS]).values())


def _title(text: str) -> str:
    return shown_title(text, _LONGEST_TITLE)


def _repo(reference: Reference, aliases: dict[str, str]) -> str:
    return aliases.get((reference.repo or "").lower(), reference.repo or "")


def _on_github(aliases: dict[str, str]) -> Callable[[Reference], str]:
    """Gives the address of a reference's repository, with one query at most."""
    elsewhere = cache(lambda: dict(_other_servers()))
    return lambda ref: f"{elsewhere().get(keys.repository_id(_repo(ref, aliases)), GITHUB_URL)}/{ref.repo}"


def _threads(
    references: set[Reference], aliases: dict[str, str], on_github: Callable[[Reference], str]
) -> dict[Reference, Destination]:
    places = {ref: (_repo(ref, aliases), int(ref.name)) for ref in references}
    threads = Thread.objects.in_bulk_by_number(places.values())
    found = {}
    for ref, place in places.items():
        anchor = f"#{ref.anchor}" if ref.anchor else ""
        if thread := threads.get(place):
            found[ref] = Destination(thread.get_absolute_url() + anchor, _title(thread.heading))
        else:
            found[ref] = Destination(f"{on_github(ref)}/issues/{ref.name}{anchor}")
    return found


def _commits(
    references: set[Reference], aliases: dict[str, str], on_github: Callable[[Reference], str]
) -> dict[Reference, Destination]:
    families = {ref: keys.commit_family_id(_repo(ref, aliases), ref.name) for ref in references if ref.repo}
    commits: dict[int, list[Commit]] = {}
    for commit in _commits_in(families.values()):
        commits.setdefault(commit.item, []).append(commit)
    found = {}
    for ref, family in families.items():
        fitting = [c for c in commits.get(family, ()) if c.sha.startswith(ref.name) or ref.name.startswith(c.sha)]
        if fitting:
            found[ref] = Destination(fitting[0].get_absolute_url(), _title(fitting[0].subject))
        elif len(ref.name) == 40:  # Anything shorter that we do not know is as likely a number or a checksum.
            found[ref] = Destination(f"{on_github(ref)}/commit/{ref.name}")
    return found


def _people(references: set[Reference]) -> dict[Reference, Destination]:
    known = counts.active_among(ref.name for ref in references)
    ours, theirs = url_prefix("person"), f"{settings.ARCHIVE_GITHUB_URL}/"
    return {ref: Destination((ours if ref.name in known else theirs) + ref.name) for ref in references}


def _tickets(references: set[Reference]) -> dict[Reference, Destination]:
    if not references:
        return {}
    names = [ref.name for ref in references][:_MOST_TICKETS]
    ours = {
        key: Destination(one.get_absolute_url(), _title(one.heading)) for key, one in tickets.pages_of(names).items()
    }
    return {
        ref: ours.get(ref.name) or Destination(f"{settings.ARCHIVE_JIRA_URL}/browse/{ref.name}") for ref in references
    }


@compiled
def _aliases() -> Iterable[tuple[str, str]]:
    return Alias.objects.values_list("old", "new")


@compiled
def _other_servers() -> Iterable[tuple[int, str]]:
    return Repository.objects.exclude(server=GITHUB_URL).values_list("id", "server")


@compiled
def _commits_in(families: Iterable[int]) -> Iterable[Commit]:
    commits = Commit.objects.filter(item__any=families).select_related("repository")
    return commits.only("item", "sha", "subject", "repository")
