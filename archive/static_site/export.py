"""Writes the site to a folder, or brings the folder up to date."""

import pickle
import shutil
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import TypeVar

from django.conf import settings
from django.core.exceptions import BadRequest, ValidationError
from django.template.loader import render_to_string
from filelock import FileLock, Timeout

from archive import workers
from archive.db import versions
from archive.db.bulk import batched
from archive.models import MailThread, Origin, StoredOriginal
from archive.operations.changing import exports_folder
from archive.operations.reporting import SILENT, Reporter
from archive.originals import SetAside
from archive.queries import activity, projects, status
from archive.reversing import page_url
from archive.static_site import pages, search_index
from archive.static_site.addresses import Address
from archive.static_site.folder import Folder
from archive.static_site.site import Site
from archive.text.display import count_of

T = TypeVar("T")
R = TypeVar("R")

_PAGES_AT_ONCE, _DOCUMENTS_AT_ONCE = 25, 200
# With fewer conversations, helper processes would take longer to start than they save.
_FEWEST_FOR_HELPERS, _MOST_HELPERS = 100, 4


@dataclass(frozen=True, slots=True)
class Summary:
    files: int
    size: int
    written: int
    deleted: int
    set_aside: list[SetAside]


def export_site(path: Path, project: str = "", base_url: str = "", reporter: Reporter = SILENT) -> Summary:
    """Raises `ValidationError` if the archive, the project or the folder does not allow it."""
    written = deleted = 0
    with _one_at_a_time():
        while True:
            removals = versions.read([versions.EVERYTHING])
            _refuse_if_private()
            folder = Folder(path)
            _refuse_if_emptying(folder)
            site = Site(folder.path, _project_named(project), base_url.rstrip("/"))
            set_aside = _Run(site, folder, reporter).run()
            written, deleted = written + folder.written, deleted + folder.deleted
            # What was removed meanwhile may be on a page that had been written by then.
            if versions.read([versions.EVERYTHING]) == removals:
                return Summary(len(folder.current), folder.size(), written, deleted, set_aside)


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    try:
        with FileLock(exports_folder().with_suffix(".lock"), timeout=0):
            yield
    except Timeout as error:
        raise ValidationError("Another export_site of this archive is running. Wait for it to end.") from error


def _refuse_if_emptying(folder: Folder) -> None:
    """A job that has lost its data folder would otherwise publish an empty site."""
    if search_index.SCRIPT in folder.earlier and not (Origin.objects.exists() or StoredOriginal.objects.exists()):
        raise ValidationError(f"The archive is empty, and the site in {folder.path} is not. Check ARCHIVE_DATA_DIR.")


def _project_named(name: str) -> projects.Project | None:
    if name and not (project := projects.named(name)):
        known = ", ".join(list(projects.every_project())[:20]) or "none"
        raise ValidationError(f"The archive has no project {name!r}. It has: {known}.")
    return project if name else None


def _refuse_if_private() -> None:
    if status.needs_login():
        private = Origin.objects.private().order_by("name").first()
        reason = f"it shows {private}, which is private" if private else "ARCHIVE_REQUIRE_LOGIN is set"
        raise ValidationError(f"This archive needs a login, as {reason}. A static site is open to anyone.")


class _Run:
    def __init__(self, site: Site, folder: Folder, reporter: Reporter) -> None:
        self.site, self.folder, self.reporter = site, folder, reporter
        self.version = versions.read([versions.ANYTHING])
        self.ids = site.conversation_ids()
        self.helpers = min(workers.spare_cores() + 1, _MOST_HELPERS) if len(self.ids) >= _FEWEST_FOR_HELPERS else 1
        self.pool: Executor | None = None
        self.set_aside: list[SetAside] = []

    def run(self) -> list[SetAside]:
        with ExitStack() as stack:
            self.cache = stack.enter_context(pages.open_cache(self.site))
            if self.cache.get("") != (fingerprint := self.site.fingerprint()):
                self.cache.clear()
                self.cache.set("", fingerprint)
            if self.helpers > 1:
                self.pool = workers.start(self.helpers)
                stack.callback(self.pool.shutdown, cancel_futures=True)
            # GitHub Pages would otherwise turn each Markdown file into a page, with the HTML that users typed.
            self.folder.add({".nojekyll": b""})
            # Without this, some hosts answer every address with the home page.
            context = {"site_name": settings.ARCHIVE_NAME, "base_url": self.site.base_url}
            self.folder.add({"404.html": render_to_string("archive/static_site/not_found.html", context).encode()})
            self._write_pages()
            self._write_search_index()
        self.folder.finish()
        blocked = (SetAside(name, "something that export_site did not write is there") for name in self.folder.blocked)
        return [*self.set_aside, *blocked]

    def _write_pages(self) -> None:
        """First the conversations, then what they link to, and so on."""
        export = partial(_export_pages, pickle.dumps(self.site))
        linked = {address.file: address for address in map(self.site.address, self._starting_urls())}
        done: set[str] = set()
        while waiting := [address for file, address in linked.items() if file not in done]:
            label = f"Writing {count_of(len(waiting), 'more page' if done else 'page')}"
            done.update(linked)
            linked = {}
            with self.reporter.progress(label, len(waiting)) as advance:
                for results in self._map(export, waiting, _PAGES_AT_ONCE):
                    _refuse_if_private()
                    for result in results:
                        if isinstance(result, SetAside):
                            self.set_aside.append(result)
                        else:
                            self.folder.add(result.files)
                            linked |= {link.file: link for link in result.links if link.file not in linked}
                    advance(len(results))

    def _starting_urls(self) -> Iterator[str]:
        """Links lead to the rest."""
        yield from map(page_url, ("home", "search", "robots", "sitemap"))
        for repository in self.site.repositories():
            yield from (repository.get_absolute_url(), page_url("owner", repository.name.partition("/")[0]))
        for ids in batched(self.ids, 1000):
            for row in activity.conversations(ids):
                # Without a number, a mail thread opens at the mail that began it, wherever that is.
                yield row.get_absolute_url() + "?page=1" * isinstance(row, MailThread)

    def _write_search_index(self) -> None:
        earlier = self.cache.get("search")
        if earlier and earlier[0] == self.version and pages.are_in(self.site.folder, earlier[1]):
            self.folder.add(dict.fromkeys(earlier[1]))
            return
        shutil.rmtree(scratch := self.site.cache_folder / "search", ignore_errors=True)
        index, checksums = search_index.SearchIndex(scratch), dict[str, int]()
        with self.reporter.progress("Building the search index", len(self.ids)) as advance:
            for documents in self._map(partial(search_index.documents_of, self.site), self.ids, _DOCUMENTS_AT_ONCE):
                for document in documents:
                    index.add(document)
                advance(len(documents))
            _refuse_if_private()
            if self.pool:
                self.pool.shutdown()  # Pagefind needs the memory.
            for files in map(dict, batched(index.files(), 100)):
                self.folder.add({**files})
                checksums |= pages.checksums_of(files)
        shutil.rmtree(scratch, ignore_errors=True)
        self.cache.set("search", (self.version, checksums))

    def _map(self, function: Callable[[list[T]], R], work: list[T], most_at_once: int) -> Iterator[R]:
        """In batches and in order. The helpers stay only a few batches ahead, as a result may be large."""
        running: deque[Callable[[], R]] = deque()
        for batch in batched(work, min(most_at_once, len(work) // self.helpers + 1)):
            running.append(self.pool.submit(function, batch).result if self.pool else partial(function, batch))
            if len(running) > 3 * self.helpers:
                yield running.popleft()()
        yield from (result() for result in running)


def _export_pages(site: bytes, addresses: list[Address]) -> list[pages.Exported | SetAside]:
    results: list[pages.Exported | SetAside] = []
    for address in addresses:
        try:
            results.append(_pages_of(site).export(address))
        except BadRequest as error:
            results.append(SetAside(address.url, str(error)))
    return results


@lru_cache(maxsize=1)
def _pages_of(site: bytes) -> pages.Pages:
    """One for each process."""
    workers.collect_garbage_as_the_site_does()
    return pages.Pages(pickle.loads(site))
