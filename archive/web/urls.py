"""The URLs mirror GitHub's, so that swapping the host of a GitHub link opens the same place here."""

from django.urls import URLPattern, include, path
from django.views.generic import TemplateView

from archive.web import converters  # noqa: F401
from archive.web.views import (
    code,
    commits,
    crawlers,
    downloads,
    feeds,
    home,
    items,
    lists,
    originals,
    paths,
    people,
    projects,
    pull_files,
    repositories,
    search,
    sitemaps,
    texts,
    threads,
    transcripts,
    why,
)

THREAD = "<thread_kind:segment>/<number:number>"


def of_thread(route: str, **defaults: str) -> list[URLPattern]:
    return [
        path(route, threads.thread, defaults, name="thread"),
        path(f"{route}.md", transcripts.thread, defaults, name="thread-markdown"),
        path(f"{route}/feed.<feed:dialect>", feeds.thread, defaults, name="thread-feed"),
        path(f"{route}/mbox", originals.thread_mbox, defaults, name="thread-mbox"),
        path(f"{route}/attachments/<hex:key>", originals.thread_attachment, defaults, name="thread-attachment"),
    ]


in_repository = [
    *of_thread(THREAD),
    path("pull/<number:number>/commits/<sha:sha>", commits.of_pull_request, name="pull-commit"),
    path("pull/<number:number>/files", pull_files.pull_files, name="pull-files"),
    path(f"{THREAD}/<github_tab:tab>", threads.thread, name="thread-tab"),
    path("<thread_list:segment>", repositories.threads, name="threads"),
    path("commit/<sha:sha>", commits.commit, name="commit"),
    path("commit/<sha:sha>.md", transcripts.commit, name="commit-markdown"),
    path("commits", repositories.commits, name="commits"),
    path("pushes", repositories.pushes, name="pushes"),
    path("activity/<month:month>", repositories.month, name="month"),
    path("feed.<feed:dialect>", feeds.repository, name="repository-feed"),
    path("go", repositories.go, name="go"),
    path("sitemap.xml", sitemaps.of_repository, name="repository-sitemap"),
    path("why", why.lines, name="why"),
    path("history/<path:path>/feed.<feed:dialect>", feeds.path, name="history-feed"),
    path("history/<path:path>", paths.history, name="history"),
    path("commits/<path:path>", paths.commits_of_github, name="github-commits"),
    path("<code_page:page>/<path:path>", code.code, name="code"),
]

urlpatterns = [
    path("", home.home, name="home"),
    # Search
    path("search", search.search, name="search"),
    path("search.html", items.items, name="search-items"),
    path("search.<feed:dialect>", feeds.search, name="search-feed"),
    path("search.<download:format>", downloads.search, name="search-download"),
    path("why", why.diff, name="why-diff"),
    path("help/search", TemplateView.as_view(template_name="archive/search_help.html"), name="search-help"),
    # Monitors, crawlers and browsers
    path("healthz", crawlers.health, name="health"),
    path("robots.txt", crawlers.robots, name="robots"),
    path("sitemap.xml", sitemaps.of_archive, name="sitemap"),
    path("opensearch.xml", crawlers.opensearch, name="opensearch"),
    path("favicon.ico", crawlers.favicon, name="favicon"),
    # Projects, people and mailing lists
    path("projects", projects.index, name="projects"),
    path("projects/<str:name>", projects.project, name="project"),
    path("projects/<str:name>/feed.<feed:dialect>", feeds.project, name="project-feed"),
    path("users/<str:login>", people.person, name="person"),
    path("users/<str:login>/feed.<feed:dialect>", feeds.person, name="person-feed"),
    path("lists/<str:address>", lists.mailing_list, name="list"),
    path("lists/<str:address>/feed.<feed:dialect>", feeds.mailing_list, name="list-feed"),
    path("lists/<str:address>/<list_month:month>", lists.mailing_list, name="list-month"),
    # Mail
    path("mail/<hex:hex_id>", lists.mail_thread, name="mail"),
    path("mail/<hex:hex_id>.md", transcripts.mail_thread, name="mail-markdown"),
    path("mail/<hex:hex_id>/feed.<feed:dialect>", feeds.mail_thread, name="mail-feed"),
    path("mail/<hex:hex_id>/mbox", originals.mail_thread_mbox, name="mail-mbox"),
    path("mail/<hex:hex_id>/attachments/<int:position>", originals.attachment, name="attachment"),
    path("mail/<path:message_id>", lists.by_message_id, name="message-id"),
    path("original/<hex:hex_id>", originals.original, name="original"),
    path("original/<hex:hex_id>.eml", originals.original, {"download": True}, name="original-download"),
    path("original/<hex:hex_id>/text", texts.text, name="text"),
    # Tickets are where Apache's Jira has them.
    *of_thread("jira/browse/<jira_project:repo>-<number:number>", segment="issues"),
    # Subversion
    path("svn/<revision:name>.md", transcripts.revision, name="revision-markdown"),
    path("svn/<revision:name>", commits.revision, name="revision"),
    # These come last, as they would match most of the others.
    path("<owner:name>", projects.owner, name="owner"),
    path("<repo:repo>", repositories.overview, name="repository"),
    path("<repo:repo>/", include(in_repository)),
]
