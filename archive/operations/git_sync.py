"""Keeps git repositories in step: fetches each into its clone, and imports the commits and tags that are new."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from django.core.exceptions import ValidationError
from django.utils import timezone

from archive import cancelling
from archive.db import bulk, versions
from archive.db.locks import writing
from archive.fold import keys
from archive.git import clone, remotes
from archive.git.program import Git, GitError, TookTooLongError
from archive.indexing.background import BackgroundIndexer
from archive.models import Alias, Commit, FirstRelease, Origin, Redaction, SyncedList, SyncedRepository
from archive.operations.admission import Permission
from archive.operations.importer import Importer, Summary
from archive.operations.indexes import update_index
from archive.operations.interrupting import unless_changed
from archive.operations.reporting import SILENT, Reporter
from archive.originals import Input, Original, SetAside, within
from archive.parsers.charsets import storable
from archive.queries import projects
from archive.sources.git import History, NewCommit
from archive.sources.inputs import public_name

_LONGEST_DESCRIPTION = 2000


def repository_at(typed: str, repo: str = "") -> SyncedRepository:
    """The one that was synced before, with this address from now on, or else a new one. It is not saved yet."""
    try:
        address = remotes.checked_address(typed)
        known = SyncedRepository.objects.filter(address=address).first()
        name = repo or (known.name if known else remotes.name_of(address))
    except GitError as error:
        raise ValidationError(f"{public_name(typed)}: {error}") from error
    if not name:
        raise ValidationError(
            f"{typed} does not tell which repository on GitHub it is. Name it with --repo OWNER/NAME."
        )
    synced = SyncedRepository.objects.named(name).first() or SyncedRepository(name=name)
    synced.address = address
    return synced


def repositories_to_sync() -> list[SyncedRepository]:
    return list(SyncedRepository.objects.active().order_by("name"))


def address_on(server: str, name: str) -> str:
    return f"{server.rstrip('/')}/{name}.git"


def add_repositories_of(lists: Iterable[SyncedList]) -> list[SyncedRepository]:
    """For the lists whose code is wanted too: the repositories that their mail has told of since the last time."""
    added = []
    for synced in SyncedList.objects.filter(id__any=[one.id for one in lists if one.id]).exclude(git_server=""):
        names = [row.name for row in projects.repositories_mailing(synced.address) if row.tracker.has_code]
        with writing():
            for name in (name for name in names if name not in synced.repositories_added):
                if not SyncedRepository.objects.named(name).exists():
                    address = address_on(synced.git_server, name)
                    added.append(SyncedRepository.objects.create(name=name, address=address))
            SyncedList.objects.filter(id=synced.id).update(
                repositories_added=sorted({*names, *synced.repositories_added})
            )
    return added


def sync_repositories(
    repositories: list[SyncedRepository], permission: Permission | None = None, reporter: Reporter = SILENT
) -> Summary:
    """A failure is set aside. A repository that has never been reached is not remembered."""
    importer = Importer(f"sync {' '.join(map(str, repositories))}"[:_LONGEST_DESCRIPTION], permission, reporter)
    silent_hosts = set()
    for synced in repositories:
        try:
            if (host := remotes.host_of(synced.address)) and host in silent_hosts:
                raise GitError(f"{host} did not answer for another repository, and is not asked until the next sync.")
            with unless_changed(synced):
                _sync(synced, importer, reporter)
        except GitError as error:
            if isinstance(error, TookTooLongError) and error.command == "ls-remote":
                silent_hosts.add(host)
            importer.set_aside(SetAside(synced.address, str(error), exists=False))
            with writing():
                synced.if_unchanged().update(last_error=storable(str(error)))
    importer.finish()
    update_index(reporter)
    return importer.summary


def _sync(synced: SyncedRepository, importer: Importer, reporter: Reporter) -> None:
    cancelling.check()
    had_clone = clone.exists(synced.folder)
    with reporter.progress(f"Fetching {synced} from {synced.address}"):
        branch, head = clone.fetch(synced.folder, synced.address, synced.name)
    _check_is_same(git := clone.clone_at(synced.folder), synced, head)
    with writing():
        cancelling.check()
        _save(synced, "address")
    history = History(git, synced.name, branch, head, clone.tags_of(git))
    commits = _new_commits(history, synced)
    originals = chain(history.originals_of_commits(commits), history.originals_of_tags(besides=synced.tags))
    came_in = Input(synced.address, fetched_openly=remotes.is_https(synced.address))
    with reporter.progress(f"Importing {synced}", len(commits) or None) as advance, BackgroundIndexer() as index:
        importer.add(within(came_in, _counted(originals, advance)), after_batch=index)
    _remember(history, synced, had_clone)
    erase_purged(synced)


def _new_commits(history: History, synced: SyncedRepository) -> dict[str, NewCommit]:
    if not synced.head:
        return history.commits_since("", [])
    # What is held has to be offered again, so that this sync's evidence or word is noted.
    is_held = Origin.objects.holding().filter(name=synced.name.lower()).exists()
    commits = history.commits_since(synced.head + "^" * is_held, list(synced.tags.values()))
    if history.mailmap_changed == synced.mailmap_changed:
        return commits
    rows = Commit.objects.filter(repository_id=_repository_id(synced)).values_list("sha", "author", "sender")
    return history.remapped({sha: (author, sender) for sha, author, sender in rows}) | commits


def _repository_id(synced: SyncedRepository) -> int:
    return keys.repository_id(Alias.objects.current_name(synced.name))


def _check_is_same(git: Git, synced: SyncedRepository, head: str) -> None:
    """A mistyped name must not mix two repositories."""
    has_moved = SyncedRepository.objects.filter(id=synced.id or 0).exclude(address=synced.address).exists()
    if has_moved and git.commits_named([synced.head]):
        roots = (set(git.run("rev-list", "--max-parents=0", tip).split()) for tip in (synced.head, head))
        if not set.intersection(*roots):
            raise GitError(f"It has no commit in common with {synced}, as the archive has that.")


def _counted(originals: Iterable[Original], advance: Callable[[int], None]) -> Iterator[Original]:
    for original in originals:
        yield original
        advance(1)


def _remember(history: History, synced: SyncedRepository, had_clone: bool) -> None:
    """Only now, so that a sync that is killed reads the same commits again."""
    tags = {tag.name: tag.sha for tag in history.tags}
    releases = {(sha, tag.name, tag.created) for sha, tag in history.first_releases()} if tags != synced.tags else None
    has_news = not had_clone or (synced.branch, synced.head, synced.tags) != (history.branch, history.head, tags)
    synced.branch, synced.head, synced.tags = history.branch, history.head, tags
    synced.mailmap_changed, synced.last_synced, synced.last_error = history.mailmap_changed, timezone.now(), ""
    with writing():
        _save(synced, "branch", "head", "tags", "mailmap_changed", "last_synced", "last_error")
        if releases is not None:
            stored = set(synced.releases.values_list("sha", "tag", "created"))
            synced.releases.filter(sha__any=(sha for sha, _, _ in stored - releases)).delete()
            rows = ((synced.id, *release) for release in releases - stored)
            bulk.insert_values(FirstRelease, ("synced_repository_id", "sha", "tag", "created"), rows)
            if releases != stored:
                versions.change([versions.of_releases(_repository_id(synced))])
        if has_news:
            repository = _repository_id(synced)
            versions.change([versions.of_repository(repository), versions.of_surroundings(repository)])


def _save(synced: SyncedRepository, *fields: str) -> None:
    """Only these fields, as the admin may have paused it meanwhile."""
    if synced.id is None:
        synced.save()
    elif not SyncedRepository.objects.filter(id=synced.id).update(**{name: getattr(synced, name) for name in fields}):
        clone.delete(synced.folder)
        raise GitError("It was deleted from the git repositories during its sync.")


def erase_purged(synced: SyncedRepository) -> None:
    """From its clone, unless the repository itself still has them."""
    purged = Redaction.objects.filter(kind=Redaction.Kind.COMMIT, purged=True)
    if (hashes := [row.keys[0] for row in purged]) and clone.exists(synced.folder):
        clone.erase_dropped(clone.clone_at(synced.folder), hashes)


def forget(synced: SyncedRepository) -> None:
    """Deletes it and its clone. The commits that it brought stay."""
    with writing():
        SyncedRepository.objects.filter(id=synced.id).delete()
        versions.change_everything()
    clone.delete(synced.folder)
