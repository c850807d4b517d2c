"""Points the links of a page, a feed or a transcript at the files of the static site."""

import mimetypes
import re
from email.message import Message
from html import escape, unescape
from typing import NamedTuple
from urllib.parse import parse_qsl, quote, unquote, urlencode, urljoin

from django.db.models import Q

from archive.models import MailThread, Push, Repository
from archive.queries import paging
from archive.reversing import page_url
from archive.static_site.addresses import ATTACHMENTS, Address, address_of
from archive.static_site.responses import response_to
from archive.static_site.site import Site
from archive.web.routing import Route, route_of

# In users' text every `<` is escaped, and in an attribute every `"`. So this finds only what the templates wrote.
_LINK = re.compile(r'(<(?:a|link|img|script|form)(?:\s+[\w-]+(?:="[^"]*")?)*?)\s+(href|src|action)="([/?][^"]*|)"')
_AFTER_THE_BASE = r"""(/[^\s"<>()&]*(?:&(?:amp;)*(?:page|only|bots)=\w*)*)?"""
_SAFE_IN_A_URL = "/@+=,$!~"


class Target(NamedTuple):
    # Empty if the link has to go.
    url: str = ""
    # For a file to save: the name that it had.
    download: str = ""


class Links:
    """Those of one file."""

    def __init__(self, site: Site, here: Address) -> None:
        self.site, self.here = site, here
        # The pages and files that they lead to, which the site must have too.
        self.found: dict[str, Address] = {}
        self._root = "../" * here.file.count("/") or "./"
        self._targets: dict[str, Target] = {}

    def in_html(self, html: str) -> str:
        """They become relative, so that the site works under any folder. One that needs the server is left as text."""

        def rewrite(found: re.Match[str]) -> str:
            url, download = self.target(unescape(found[3]))
            saved_as = f' download="{escape(download)}"' if download and found[2] == "href" else ""
            return f'{found[1]} {found[2]}="{escape(url)}"{saved_as}' if url else found[1]

        return self.in_text(_LINK.sub(rewrite, html))

    def in_text(self, text: str) -> str:
        """Feeds and Markdown are read elsewhere, so theirs start with the base URL if that is known."""

        def rewrite(found: re.Match[str]) -> str:
            url = self.target(re.sub("&(?:amp;)+", "&", found[1] or "/")).url or self._root
            if self.site.base_url and url.startswith(self._root):
                return f"{self.site.base_url}/{url.removeprefix(self._root)}"
            return url

        return re.sub(re.escape(self.site.placeholder) + _AFTER_THE_BASE, rewrite, text)

    def target(self, link: str) -> Target:
        url, mark, anchor = link.partition("#")
        if url not in self._targets:
            self._targets[url] = self._find(url if url.startswith("/") else urljoin(self.here.url, url or "?"), anchor)
        target = self._targets[url]
        return Target(target.url + mark + anchor, target.download) if target.url else target

    def _find(self, url: str, anchor: str) -> Target:
        path, _, query = url.partition("?")
        route, options = route_of(unquote(path)), dict(parse_qsl(query))
        if "repo" in route.kwargs and not self.site.has_repository(route.kwargs["repo"]):
            return Target(_on_its_tracker(route, path))
        if not self._is_in_the_project(route):
            return Target()
        if route.name == "mail":
            # The first page of its thread has every anchor.
            thread = MailThread.objects.containing(int(route.kwargs["hex_id"], 16))
            if not (thread and self.site.has_any_list(thread.lists)):
                return Target()
            url = f"{thread.get_absolute_url()}?page={options.get('page', 1)}"
        elif route.name == "pull-files":
            url = page_url("thread", route.kwargs["repo"], "pull", route.kwargs["number"])
        elif "before" in options or "after" in options:
            return self._page_of_list(path, route, options, anchor)
        if not (address := address_of(url, self.site.spellings)):
            return Target()
        return self._attachment(address) if route.name in ATTACHMENTS else Target(self._followed(address))

    def _is_in_the_project(self, route: Route) -> bool:
        if "address" in route.kwargs:
            return self.site.has_any_list([route.kwargs["address"]])
        project = self.site.project
        return not (project and route.name.startswith("project")) or route.kwargs.get("name") == project.name

    def _page_of_list(self, path: str, route: Route, options: dict[str, str], anchor: str) -> Target:
        """The live site pages by cursor. Here pages have numbers, and each is reached from the one before it."""
        before, after = options.pop("before", ""), options.pop("after", "")
        if anchor.startswith("push-"):
            page = _page_of_pushes(route.kwargs["repo"], before)
        else:
            page = self.here.page + (-1 if after else 1)
        if not (address := address_of(f"{path}?{urlencode(options | {'before': before})}", self.site.spellings, page)):
            return Target()
        return Target(self._url_of(address) if after or anchor else self._followed(address))

    def _attachment(self, address: Address) -> Target:
        """A host goes by a file's ending. So only an image keeps one, and all else gets one that no browser opens."""
        response = response_to(address.url)
        if response.status_code != 200:
            return Target()
        if response["Content-Type"].startswith("image/"):
            ending, name = mimetypes.guess_extension(response["Content-Type"]) or ".bin", ""
        else:
            (header := Message())["Content-Disposition"] = response["Content-Disposition"]
            ending, name = ".bin", header.get_filename("attachment")
        return Target(self._followed(address._replace(file=address.file + ending)), name)

    def _followed(self, address: Address) -> str:
        self.found.setdefault(address.file, address)
        return self._url_of(address)

    def _url_of(self, address: Address) -> str:
        return self._root + quote(address.file.removesuffix("index.html"), _SAFE_IN_A_URL)


def _on_its_tracker(route: Route, path: str) -> str:
    """For another project's page."""
    repository = Repository.objects.named(route.kwargs["repo"])
    return repository.tracker.host + path if repository and route.name in ("repository", "thread", "commit") else ""


def _page_of_pushes(repo: str, cursor: str) -> int:
    at, key = paging.time_of(cursor), int(cursor.partition(".")[2])
    pushes = Push.objects.filter(repository=Repository.objects.named(repo))
    return pushes.filter(Q(at__gt=at) | Q(at=at, id__gte=key)).count() // paging.PAGE_SIZE + 1
