"""Asks the site's views, as an anonymous reader."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.auth.models import AnonymousUser
from django.http import Http404, HttpRequest, HttpResponse
from django.template.response import SimpleTemplateResponse
from django.test import RequestFactory
from django.urls import resolve

from archive.static_site.site import Site
from archive.text.display import addresses_shown
from archive.web import errors
from archive.web.exporting import Export, exporting


@contextmanager
def as_static(site: Site) -> Iterator[None]:
    with addresses_shown(False), exporting(Export(site.placeholder, site.project)):
        yield


def request_for(url: str) -> HttpRequest:
    request = RequestFactory(SERVER_NAME="localhost").get(url)
    request.user = AnonymousUser()
    return request


def response_to(url: str) -> HttpResponse:
    request = request_for(url)
    match = resolve(request.path_info)
    try:
        response: HttpResponse = match.func(request, **match.kwargs)
    except Http404 as error:
        return errors.not_found(request, error)
    return response.render() if isinstance(response, SimpleTemplateResponse) else response
