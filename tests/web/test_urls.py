from dataclasses import replace

import pytest
from django.urls import NoReverseMatch, URLResolver, get_resolver
from django.utils.module_loading import import_string

from archive.models import Mail, Repository
from archive.originals import Hints
from archive.reversing import page_url
from archive.web import caching, dispatcher, middleware
from tests.helpers import REPO, human, load, original_of


def routes(resolver, namespace=""):
    """Each with its full name."""
    for pattern in resolver.url_patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern, f"{pattern.namespace}:" if pattern.namespace else namespace)
        else:
            yield f"{namespace}{pattern.name}", pattern


def test_every_route_has_a_name():
    assert [route for name, route in routes(get_resolver()) if not route.name and not name.startswith("admin:")] == []


def test_every_route_names_a_view_that_exists():
    named = [route.callback for _, route in routes(get_resolver()) if route.callback.__module__ == "archive.web.urls"]
    assert len(named) > 50
    assert all(callable(import_string(f"archive.web.views.{view.__qualname__}")) for view in named)


@pytest.mark.parametrize(
    "listed",
    [
        caching.NEVER_CACHED,
        caching.BEYOND_THE_REPOSITORY,
        dispatcher.LARGE_RESPONSES,
        middleware.OPEN_TO_ALL,
        middleware.FOR_PROGRAMS,
    ],
)
def test_the_middleware_names_only_routes_that_exist(listed):
    assert listed - {name for name, _ in routes(get_resolver())} == set()


def test_every_feed_takes_credentials():
    feeds = {name for name, route in routes(get_resolver()) if "dialect" in route.pattern.converters}
    assert feeds
    assert feeds <= middleware.FOR_PROGRAMS


def test_a_misspelt_route_is_an_error():
    with pytest.raises(NoReverseMatch):
        page_url("thraed", REPO, "pull", 7)


def test_a_name_that_fits_no_route_breaks_no_other_page(demo, client):
    load(replace(original_of(human("2025-01-01", "Soot", "Text")), hints=Hints(mailing_list="not/a/list")))
    Repository.objects.create(id=1, name="no owner")
    home = client.get("/").text
    assert "not/a/list" in home
    assert "no owner" in home
    assert client.get(Mail.objects.get(subject="Soot").url_without_anchor).status_code == 200
    assert client.get("/sitemap.xml").status_code == 200
