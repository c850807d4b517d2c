"""The site's templates are Jinja, which renders a long page several times as fast. The admin's are Django's."""

from typing import Any

from django.template import defaultfilters, defaulttags
from django.templatetags.static import static
from jinja2 import Environment, Undefined, pass_context
from jinja2.runtime import Context

from archive.queries import texts
from archive.rendering import filters
from archive.reversing import page_url
from archive.text import display
from archive.web.exporting import is_static
from archive.web.search_links import as_filter

_FILTERS = (
    defaultfilters.capfirst,
    defaultfilters.date,
    defaultfilters.filesizeformat,
    defaultfilters.pluralize,
    defaultfilters.truncatechars,
    filters.avatar,
    filters.day,
    filters.empty_anchors,
    filters.file_anchor,
    filters.file_name,
    filters.grouped,
    filters.history_url,
    filters.inert,
    filters.marked,
    filters.model_name,
    filters.moment,
    filters.original_url,
    filters.person,
    filters.shortened,
    filters.shown,
    filters.shown_in_full,
    filters.when,
    filters.with_code,
    display.count_of,
    texts.text_url,
)


def environment(**options: Any) -> Environment:
    """Django turns autoescaping on. When debugging, it would also print the name of each optional value."""
    options["undefined"] = Undefined
    jinja = Environment(keep_trailing_newline=True, **options)
    jinja.globals.update(
        static=static,
        url=url,
        querystring=querystring,
        is_masking=display.is_masking,
        is_static=is_static,
        as_filter=as_filter,
    )
    jinja.filters.update((function.__name__, function) for function in _FILTERS)
    return jinja


def url(name: str, *args: str | int) -> str:
    """Django's `{% url %}` tag, for all the site's routes."""
    return page_url(name, *args, urlconf=None)


@pass_context
def querystring(context: Context, **changes: object) -> str:
    """The request's own, with these values. None removes one."""
    return defaulttags.querystring(None, context["request"].GET, **changes).removesuffix("?")  # type: ignore[arg-type]
