"""Makes the files for one address, unless the folder has them already."""

import pickle
import re
import zlib
from pathlib import Path
from typing import NamedTuple

import diskcache
from django.conf import settings
from django.contrib.staticfiles import finders
from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.template.loader import render_to_string

from archive.reports import views as reports
from archive.static_site import search_page
from archive.static_site.addresses import ATTACHMENTS, Address
from archive.static_site.links import Links
from archive.static_site.queries import Queries, QueryRecorder
from archive.static_site.redirects import redirects_to
from archive.static_site.responses import as_static, request_for, response_to
from archive.static_site.site import Site

# The content of each, by its path in the folder. None if the folder has it already.
Files = dict[str, bytes | None]

_CANONICAL = re.compile(r'<link rel="canonical" href="https://[^/"]+(/[^"]*)"')


class Exported(NamedTuple):
    files: Files
    links: list[Address]


class _Earlier(NamedTuple):
    """What an address gave when it was last rendered."""

    url: str
    checksums: dict[str, int]
    links: list[tuple[str, str, int]]
    queries: Queries


def open_cache(site: Site) -> diskcache.Cache:
    return diskcache.Cache(str(site.cache_folder), eviction_policy="none", sqlite_synchronous=0)


def checksums_of(files: dict[str, bytes]) -> dict[str, int]:
    return {name: zlib.crc32(content) for name, content in files.items()}


def are_in(folder: Path, checksums: dict[str, int]) -> bool:
    try:
        return all(zlib.crc32(folder.joinpath(name).read_bytes()) == checksum for name, checksum in checksums.items())
    except OSError:
        return False


class Pages:
    def __init__(self, site: Site) -> None:
        self.site = site
        self._cache, self._recorder = open_cache(site), QueryRecorder()
        self._reported: set[str] = set()

    def export(self, address: Address) -> Exported:
        """Of its links, only those that this has not returned before."""
        stored = self._cache.get(address.file)
        earlier: _Earlier | None = stored and pickle.loads(zlib.decompress(stored))
        if earlier and self._still_holds(earlier, address):
            files: Files = dict.fromkeys(earlier.checksums)
        else:
            with as_static(self.site), self._recorder.recording() as queries:
                made, found = self._render(address)
            earlier = _Earlier(address.url, checksums_of(made), [(*link,) for link in found], queries)
            self._cache.set(address.file, zlib.compress(pickle.dumps(earlier), 1))
            files = {**made}
        new = [Address(*link) for link in earlier.links if link[1] not in self._reported]
        self._reported.update(link.file for link in new)
        return Exported(files, new)

    def _still_holds(self, earlier: _Earlier, address: Address) -> bool:
        return (
            earlier.url == address.url
            and self._recorder.give_the_same(earlier.queries)
            and are_in(self.site.folder, earlier.checksums)
        )

    def _render(self, address: Address) -> tuple[dict[str, bytes], list[Address]]:
        if address.url.startswith(settings.STATIC_URL):
            path = finders.find(address.url.removeprefix(settings.STATIC_URL))
            return {address.file: Path(str(path)).read_bytes()}, []
        route, links = address.route, Links(self.site, address)
        response = self._response_to(address)
        if route.name in ATTACHMENTS:
            return {address.file: response.content}, []
        if response.status_code not in (200, 302, 404):
            raise BadRequest(f"the site answers with status {response.status_code}")
        if target := _better_url(response, address):
            files = {address.file: self._redirect(links, target)}
        elif not address.file.endswith(".html"):
            files = {address.file: links.in_text(response.text).encode()}
        else:
            files = {address.file: links.in_html(response.text).encode()}
            if response.status_code == 200 and address.file == self.site.address(address.url.partition("?")[0]).file:
                for url, target in redirects_to(address):
                    other = Links(self.site, self.site.address(url))
                    files.setdefault(other.here.file, self._redirect(other, target))
                    links.found |= other.found
        return files, list(links.found.values())

    def _response_to(self, address: Address) -> HttpResponse:
        request = request_for(address.url)
        if address.route.name == "search":
            return search_page.search(request)
        if scope := self.site.scopes.get(request.path):
            return reports.page(request, scope)
        return response_to(address.url)

    def _redirect(self, links: Links, target: str) -> bytes:
        url = links.target(target).url or links.target("/").url
        return links.in_html(render_to_string("archive/static_site/redirect.html", {"target": url})).encode()


def _better_url(response: HttpResponse, address: Address) -> str | None:
    """A commit answers to a hash of any length."""
    if response.status_code == 302:
        return response["Location"]
    canonical = _CANONICAL.search(response.text) if address.route.name == "commit" else None
    return canonical[1] if canonical and canonical[1] != address.url else None
