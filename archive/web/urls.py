"""The URLs mirror GitHub's, so that swapping the host of a GitHub link opens the same place here."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.urls import URLPattern, include, path
from django.utils.module_loading import import_string
from django.views.decorators.csrf import csrf_exempt
from django.views.generic import TemplateView

from archive.web import converters  # noqa: F401

THREAD = "<thread_kind:segment>/<number:number>"


def view(name: str) -> Callable[..., HttpResponseBase]:
    """Imported when it is first called. Commands print URLs too, and the views would be a third of their start."""

    def call(request: HttpRequest, /, **parts: Any) -> Any:
        return import_string(f"archive.web.views.{name}")(request, **parts)

    call.__qualname__ = name
    return call


def of_thread(route: str, **defaults: str) -> list[URLPattern]:
    return [
        path(route, view("threads.thread"), defaults, name="thread"),
        path(f"{route}.md", view("transcripts.thread"), defaults, name="thread-markdown"),
        path(f"{route}/feed.<feed:dialect>", view("feeds.thread"), defaults, name="thread-feed"),
        path(f"{route}/mbox", view("originals.thread_mbox"), defaults, name="thread-mbox"),
        path(f"{route}/attachments/<hex:key>", view("originals.thread_attachment"), defaults, name="thread-attachment"),
    ]


in_repository = [
    *of_thread(THREAD),
    path("pull/<number:number>/commits/<sha:sha>", view("commits.of_pull_request"), name="pull-commit"),
    path("pull/<number:number>/files", view("pull_files.pull_files"), name="pull-files"),
    path(f"{THREAD}/<github_tab:tab>", view("threads.thread"), name="thread-tab"),
    path("<thread_list:segment>", view("repositories.threads"), name="threads"),
    path("commit/<sha:sha>", view("commits.commit"), name="commit"),
    path("commit/<sha:sha>.md", view("transcripts.commit"), name="commit-markdown"),
    path("commits", view("repositories.commits"), name="commits"),
    path("pushes", view("repositories.pushes"), name="pushes"),
    path("activity/<month:month>", view("repositories.month"), name="month"),
    path("feed.<feed:dialect>", view("feeds.repository"), name="repository-feed"),
    path("go", view("repositories.go"), name="go"),
    path("sitemap.xml", view("sitemaps.of_repository"), name="repository-sitemap"),
    path("why", view("why.lines"), name="why"),
    path("history/<path:path>/feed.<feed:dialect>", view("feeds.path"), name="history-feed"),
    path("history/<path:path>", view("paths.history"), name="history"),
    path("commits/<path:path>", view("paths.commits_of_github"), name="github-commits"),
    path("<code_page:page>/<path:path>", view("code.code"), name="code"),
]

urlpatterns = [
    path("", view("home.home"), name="home"),
    # Search
    # These two change nothing. Their forms post only because a paste does not fit in a URL.
    path("search", csrf_exempt(view("search.search")), name="search"),
    path("why", csrf_exempt(view("why.diff")), name="why-diff"),
    path("search.html", view("items.items"), name="search-items"),
    path("search.<feed:dialect>", view("feeds.search"), name="search-feed"),
    path("search.<download:format>", view("downloads.search"), name="search-download"),
    path("help/search", TemplateView.as_view(template_name="archive/search_help.html"), name="search-help"),
    # Monitors, crawlers and browsers
    path("healthz", view("crawlers.health"), name="health"),
    path("robots.txt", view("crawlers.robots"), name="robots"),
    path("sitemap.xml", view("sitemaps.of_archive"), name="sitemap"),
    path("opensearch.xml", view("crawlers.opensearch"), name="opensearch"),
    path("favicon.ico", view("crawlers.favicon"), name="favicon"),
    # Projects, people and mailing lists
    path("projects", view("projects.index"), name="projects"),
    path("projects/<str:name>", view("projects.project"), name="project"),
    path("projects/<str:name>/feed.<feed:dialect>", view("feeds.project"), name="project-feed"),
    path("users/<str:login>", view("people.person"), name="person"),
    path("users/<str:login>/feed.<feed:dialect>", view("feeds.person"), name="person-feed"),
    path("lists/<str:address>", view("lists.mailing_list"), name="list"),
    path("lists/<str:address>/feed.<feed:dialect>", view("feeds.mailing_list"), name="list-feed"),
    path("lists/<str:address>/<list_month:month>", view("lists.mailing_list"), name="list-month"),
    # Mail
    path("mail/<hex:hex_id>", view("lists.mail_thread"), name="mail"),
    path("mail/<hex:hex_id>.md", view("transcripts.mail_thread"), name="mail-markdown"),
    path("mail/<hex:hex_id>/feed.<feed:dialect>", view("feeds.mail_thread"), name="mail-feed"),
    path("mail/<hex:hex_id>/mbox", view("originals.mail_thread_mbox"), name="mail-mbox"),
    path("mail/<hex:hex_id>/attachments/<int:position>", view("originals.attachment"), name="attachment"),
    path("mail/<path:message_id>", view("lists.by_message_id"), name="message-id"),
    path("original/<hex:hex_id>", view("originals.original"), name="original"),
    path("original/<hex:hex_id>.eml", view("originals.original"), {"download": True}, name="original-download"),
    path("original/<hex:hex_id>/text", view("texts.text"), name="text"),
    # Tickets are where Apache's Jira has them.
    *of_thread("jira/browse/<jira_project:repo>-<number:number>", segment="issues"),
    # Subversion
    path("svn/<revision:name>.md", view("transcripts.revision"), name="revision-markdown"),
    path("svn/<revision:name>", view("commits.revision"), name="revision"),
    # These come last, as they would match most of the others.
    path("<owner:name>", view("projects.owner"), name="owner"),
    path("<repo:repo>", view("repositories.overview"), name="repository"),
    path("<repo:repo>/", include(in_repository)),
]
