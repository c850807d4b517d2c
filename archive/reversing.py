"""Django's `reverse`, for the code that links to the archive's pages. A thread's page has hundreds of links."""

from functools import lru_cache

from django.urls import reverse

# Commands print URLs too. With the root URLconf, each would have to load the admin and the API first.
_URLCONF = "archive.web.urls"


@lru_cache(maxsize=4096)
def page_url(name: str, *args: str | int) -> str:
    return reverse(name, _URLCONF, args)


def url_prefix(name: str, *args: str, sample: str = "0" * 16) -> str:
    """A page's URL without its last argument, which the caller appends. `sample` is any value that the route takes.

    This is for a login, a file's path or other text from mail. `reverse` would raise an error if that did not fit the
    route, and would leave unquoted the brackets that end a link in Markdown.
    """
    return page_url(name, *args, sample).removesuffix(sample)
