"""Which of the site's URLs a static site has, and the file for each."""

from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from django.conf import settings

from archive.reports.scopes import calendar_name
from archive.static_site.names import safe_name, safe_path
from archive.static_site.spellings import Spellings
from archive.text.display import always_masked
from archive.web.routing import Route, route_of
from search import syntax
from search.syntax import Qualifier

# By route, the parameters that it may have. A page is a folder with an index.html.
_PAGES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("home", "search", "owner", "project", "repository", "commit", "revision", "message-id"), ()),
    **dict.fromkeys(("thread", "mail", "list", "list-month", "commits", "pushes", "month", "history"), ("page",)),
    **dict.fromkeys(("project-report", "repository-report"), ("since", "until")),
    "pull-files": (),
    "threads": ("q", "state", "page"),
    "person": ("only", "page"),
    "text": ("part", "page"),
}
# These keep their own ending.
_FILES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("thread-feed", "mail-feed", "history-feed", "project-feed", "person-feed", "list-feed"), ()),
    **dict.fromkeys(("thread-markdown", "mail-markdown", "commit-markdown", "revision-markdown"), ("page",)),
    **dict.fromkeys(("robots", "sitemap"), ()),
    "repository-feed": ("only", "bots"),
    "repository-sitemap": ("page",),
}
ATTACHMENTS = ("attachment", "thread-attachment")
_DEFAULTS = {("page", "1"), ("state", "all")}


class Address(NamedTuple):
    # The path and query on the live site.
    url: str
    # Its path in the folder.
    file: str
    # Which page of a list it is. On the live site, a cursor in `url` stands for that.
    page: int = 1

    @property
    def route(self) -> Route:
        return route_of(unquote(self.url.partition("?")[0]))


def address_of(url: str, spellings: Spellings, page: int = 1) -> Address | None:
    """None if only a server can answer it. An attachment's file still lacks its ending."""
    quoted, _, query = url.partition("?")
    route = route_of(path := unquote(quoted))
    if path.startswith(settings.STATIC_URL):
        return Address(url, path[1:])
    if route.name in ATTACHMENTS:
        return Address(url, "/".join(_folders(path, route, spellings)))
    options = dict(parse_qsl(query))
    if options.pop("before", None) or page > 1:
        options["page"] = str(page)
    allowed = _PAGES.get(route.name, _FILES.get(route.name))
    if allowed is None or options.keys() - allowed or (extras := _names_for(options, allowed)) is None:
        return None
    if route.name in _PAGES:
        names = [safe_path(_folders(path, route, spellings)), *extras, "index.html"]
    else:
        parent, _, name = path.rpartition("/")
        stem, _, ending = name.rpartition(".")
        stem = stem if stem == "feed" else safe_name(stem)
        names = [safe_path(_folders(parent, route, spellings)), ".".join((stem, *extras, ending))]
    return Address(url, "/".join(filter(None, names)), page)


def _folders(path: str, route: Route, spellings: Spellings) -> list[str]:
    names = path.split("/")[1:] if path.strip("/") else []
    if "login" in route.kwargs:
        names[1] = spellings.login(names[1])
    elif "repo" in route.kwargs or route.name == "owner":
        names[0] = spellings.owner(names[0])
    if "path" in route.kwargs:
        return [*map(safe_name, names[:3]), *spellings.folders_for(route.kwargs["repo"], route.kwargs["path"])]
    return list(map(safe_name, names))


def _names_for(options: dict[str, str], order: tuple[str, ...]) -> list[str] | None:
    """`?state=open&page=2` is `state-open/page-2`. Of all queries, only one label is a page."""
    if "since" in options:
        return [calendar_name(options["since"], options["until"])]
    names = []
    for name in order:
        if (value := options.get(name)) and (name, value) not in _DEFAULTS:
            if name == "q":
                match syntax.parse(value).clauses if len(value) <= syntax.LONGEST_QUERY else ():
                    case (Qualifier(name="label", value=label),):
                        name, value = "label", always_masked(label).casefold()
                    case _:
                        return None
            names.append(f"{name}-{safe_name(value)}")
    return names
