"""Django's `reverse`, for the code that links to the archive's pages. A thread's page has hundreds of links."""

from functools import lru_cache
from urllib.parse import quote

from django.urls import NoReverseMatch, get_resolver, reverse

# Commands print URLs too. With the root URLconf, each would have to load the admin and the API first.
_URLCONF = "archive.web.urls"


@lru_cache(maxsize=4096)
def page_url(name: str, *args: str | int, urlconf: str | None = _URLCONF) -> str:
    """An imported file may give a repository or a list a name that fits no route.

    That costs a link which leads nowhere, and not every page that lists it.
    """
    try:
        return reverse(name, urlconf, args)
    except NoReverseMatch:
        if name not in get_resolver(urlconf).reverse_dict:
            raise
        return "/" + "/".join(quote(str(arg), safe="") for arg in args)


def url_prefix(name: str, *args: str, sample: str = "0" * 16) -> str:
    """A page's URL without its last argument, which the caller appends. `sample` is any value that the route takes.

    This is for a login, a file's path or other text from mail. `reverse` would leave unquoted the brackets that end
    a link in Markdown, and is too slow to call for every comment.
    """
    return page_url(name, *args, sample).removesuffix(sample)
