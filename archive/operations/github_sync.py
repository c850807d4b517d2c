"""Keeps backups of GitHub current, and imports the threads that have changed."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path

from django.conf import settings
from django.utils import timezone
from filelock import FileLock, Timeout

from archive import cancelling
from archive.db.locks import writing
from archive.git import remotes
from archive.indexing.background import BackgroundIndexer
from archive.models import Alias, GitHubBackup, Redaction, SyncedRepository
from archive.operations.admission import Permission
from archive.operations.importer import Importer, Summary
from archive.operations.indexes import update_index
from archive.operations.interrupting import unless_changed
from archive.operations.reporting import SILENT, Reporter
from archive.originals import Input, SetAside, within
from archive.parsers.charsets import storable
from archive.parsers.github_names import OWNER_OR_REPO, on_server, server_of
from archive.parsers.origins import Reason
from archive.sources.github.folder import Folder
from archive.sources.github.messages import GitHubError, Progress, Repository, ServerError
from archive.sources.github.server import GitHub

_LONGEST_DESCRIPTION = 2000


def name_in(typed: str) -> str:
    """An owner or a repository, given by its name or its address. Empty if it is neither."""
    name = typed.lower().removeprefix(f"{settings.ARCHIVE_GITHUB_URL}/").removesuffix("/").removesuffix(".git")
    return name if re.fullmatch(OWNER_OR_REPO, name) else ""


def backup_of(name: str, allow_private: bool = False) -> GitHubBackup:
    """The one that was synced before, or else a new one. It is not saved yet."""
    backup = GitHubBackup.objects.filter(name=name.lower()).first() or GitHubBackup(name=name.lower())
    backup.allow_private |= allow_private
    return backup


def backups_to_sync() -> list[GitHubBackup]:
    return list(GitHubBackup.objects.active().order_by("name"))


def sync_backups(backups: list[GitHubBackup], reporter: Reporter = SILENT) -> Summary:
    """A failure is set aside. A name that GitHub has never answered for is not remembered."""
    importer = Importer(f"sync {' '.join(map(str, backups))}"[:_LONGEST_DESCRIPTION], reporter=reporter)
    _Run(importer, reporter).sync(backups)
    importer.finish()
    update_index(reporter)
    return importer.summary


def erase_purged(backup: GitHubBackup, among: Collection[Path] | None = None) -> None:
    """The files of the threads that have something purged. GitHub sends that again whenever the thread changes."""
    if not (purged := Redaction.objects.filter(purged=True).exclude(repo="")) or backup.is_owner:
        return
    current = Alias.objects.current_name(backup.name).lower()
    names = {current, *Alias.objects.earlier_names(current)}
    own = [row for row in purged if any(name.lower() in names for name in row.repository_names)]
    commits = [row.keys[0] for row in own if row.kind == Redaction.Kind.COMMIT]
    Folder(backup.folder).erase({row.number for row in own if row.number}, commits, among)


class _Run:
    def __init__(self, importer: Importer, reporter: Reporter) -> None:
        self._importer, self._reporter = importer, reporter
        # Once there is one, the server is asked nothing more.
        self._server_error: ServerError | None = None

    @cached_property
    def _github(self) -> GitHub:
        return GitHub(settings.ARCHIVE_GITHUB_URL, settings.ARCHIVE_GITHUB_TOKEN)

    def sync(self, backups: list[GitHubBackup]) -> None:
        due = {backup.name: backup for backup in backups if not backup.is_owner}
        for owner in (backup for backup in backups if backup.is_owner):
            with self._setting_aside(owner):
                due = {backup.name: backup for backup in self._repositories_of(owner)} | due
        # Those that have waited longest come first, so that the rate limit does not always cut off the same ones.
        for backup in sorted(due.values(), key=lambda one: one.last_synced.timestamp() if one.last_synced else 0):
            with self._setting_aside(backup):
                self._sync_repository(backup)

    def _repositories_of(self, owner: GitHubBackup) -> list[GitHubBackup]:
        with self._asking(owner):
            found = self._github.repositories_of(owner.name)
        with writing():
            _remember(owner)
            for repository in found:
                name = repository.name.lower()
                if name not in owner.removed and (owner.allow_private or not repository.is_private):
                    GitHubBackup.objects.get_or_create(name=name, defaults={"adds_code": owner.adds_code})
            _note_success(owner)
        return [backup for backup in owner.members() if not backup.is_paused and not backup.is_withdrawn()]

    def _sync_repository(self, backup: GitHubBackup) -> None:
        self._importer.admission.permission = Permission.given(private=backup.allows_private())
        with self._asking(backup):
            repository = self._github.repository(backup.name)
            if repository.name.lower() != backup.name:
                raise GitHubError(f"It is now called {repository.name}. Add that name, and join the two with an alias.")
            evidence = self._evidence_for(repository)
        with writing():
            _remember(backup)
            origin, sign = on_server(repository.name, repository.url), Reason.BACKUP if repository.is_private else ""
            self._importer.admission.note_repository(origin, evidence, sign)
            if backup.adds_code and evidence:
                _add_code(backup, repository)
        with _alone_in(backup):
            self._import(backup)  # What a sync that was stopped has left.
            try:
                with self._reporter.progress(f"Fetching {backup} from GitHub") as advance:
                    self._github.back_up(repository, backup.folder, partial(self._report, advance))
            except GitHubError:
                self._import(backup)
                raise
            self._import(backup)
        with writing():
            _note_success(backup)

    def _evidence_for(self, repository: Repository) -> str:
        """That it is public. On a company's own server, one that is not private may still be only for its staff."""
        if repository.is_private:
            return ""
        if not server_of(repository.url):
            return Reason.BACKUP
        return Reason.FETCH if self._github.shows_to_anyone(repository.name) else ""

    def _import(self, backup: GitHubBackup) -> None:
        folder = Folder(backup.folder)
        if not (threads := folder.changed_threads()):
            return
        with self._reporter.progress(f"Importing {backup}", len(threads)) as advance, BackgroundIndexer() as index:
            self._importer.add(within(Input(backup.name), folder.read(threads, advance)), after_batch=index)
        erase_purged(backup, among=threads)
        folder.note_imported(threads)

    def _report(self, advance: Callable[[int], None], progress: Progress) -> None:
        advance(1)
        if progress.warning:
            self._reporter.tell(progress.warning)

    @contextmanager
    def _asking(self, backup: GitHubBackup) -> Iterator[None]:
        cancelling.check()
        if self._server_error:
            raise self._server_error
        with self._reporter.progress(f"Asking {settings.ARCHIVE_GITHUB_URL} about {backup}"):
            yield

    @contextmanager
    def _setting_aside(self, backup: GitHubBackup) -> Iterator[None]:
        try:
            with unless_changed(backup):
                yield
        except GitHubError as error:
            if error is not self._server_error:
                self._importer.set_aside(SetAside(backup.name, str(error), exists=False))
            if isinstance(error, ServerError):
                self._server_error = error
            with writing():
                backup.if_unchanged().update(last_error=storable(str(error)))


@contextmanager
def _alone_in(backup: GitHubBackup) -> Iterator[None]:
    backup.folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(backup.folder / ".lock", blocking=False):
            yield
    except Timeout as error:
        raise GitHubError("Another sync is fetching it now.") from error
    finally:
        if not GitHubBackup.objects.filter(name=backup.name).exists():  # It was removed meanwhile.
            Folder(backup.folder).delete()


def _remember(backup: GitHubBackup) -> None:
    cancelling.check()
    if backup.pk is None:
        backup.save()
    else:
        backup.if_unchanged().update(allow_private=backup.allow_private)


def _note_success(backup: GitHubBackup) -> None:
    backup.if_unchanged().update(last_synced=timezone.now(), last_error="")


def _add_code(backup: GitHubBackup, repository: Repository) -> None:
    """Only once, so that the admin can remove it again."""
    if remotes.is_https(repository.clone_url) and not SyncedRepository.objects.named(backup.name).exists():
        SyncedRepository.objects.create(name=repository.name, address=repository.clone_url)
    backup.if_unchanged().update(adds_code=False)
