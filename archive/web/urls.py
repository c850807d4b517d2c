"""The addresses mirror GitHub's, so that swapping the host of a GitHub link opens the same place here."""

from django.urls import include, path, re_path
from django.views.generic import RedirectView, TemplateView

from archive.parsers.github_names import REPO
from archive.web.views import (
    commits,
    crawlers,
    downloads,
    feeds,
    health,
    home,
    items,
    lists,
    originals,
    paths,
    people,
    projects,
    removal,
    repositories,
    search,
    texts,
    threads,
    transcripts,
)

FEED = r"feed\.(?P<dialect>rss|atom)$"
ID = r"(?P<hex_id>[0-7][0-9a-f]{15})"
REVISION = r"(?P<name>r[0-9]{1,10}(?:/[^/]+)?)"
THREAD = r"(?P<segment>pull|issues|discussions)/(?P<number>[0-9]{1,9})"

in_repository = [
    re_path(rf"^{FEED}", feeds.repository),
    re_path(r"^(?P<segment>pulls|issues|discussions)$", repositories.threads),
    path("commits", repositories.commits),
    path("pushes", repositories.pushes),
    re_path(r"^activity/(?P<month>[12][0-9]{3}-(?:0[1-9]|1[0-2]))$", repositories.month),
    path("go", repositories.go),
    path("sitemap.xml", crawlers.repository_sitemap),
    re_path(rf"^{THREAD}$", threads.thread),
    re_path(rf"^{THREAD}/{FEED}", feeds.thread),
    re_path(rf"^{THREAD}\.md$", transcripts.thread),
    re_path(r"^commit/(?P<sha>[0-9a-fA-F]{7,40})\.md$", transcripts.commit),
    path("why", paths.why),
    re_path(rf"^{THREAD}/mbox$", originals.thread_mbox),
    re_path(r"^commit/(?P<sha>[0-9a-fA-F]{7,40})$", commits.commit),
    re_path(r"^pull/(?P<number>[0-9]+)/commits/(?P<sha>[0-9a-fA-F]{7,40})$", commits.of_pull_request),
    re_path(rf"^{THREAD}/(?:files|changes|commits|checks)(?:/.*)?$", threads.thread),
    re_path(rf"^history/(?P<path>.+)/{FEED}", feeds.path),
    re_path(r"^history/(?P<path>.+)$", paths.history),
    re_path(r"^(?P<page>blob|tree|blame|commits)/(?P<path>.+)$", paths.from_github),
]

urlpatterns = [
    path("", home.home, name="home"),
    path("search", search.search, name="search"),
    re_path(r"^search\.(?P<dialect>rss|atom)$", feeds.search),
    re_path(r"^search\.(?P<format>csv|jsonl|mbox)$", downloads.search),
    path("search.html", items.items),
    path("projects", RedirectView.as_view(url="/#projects")),
    path("projects/<str:name>", projects.project),
    re_path(rf"^projects/(?P<name>[^/]+)/{FEED}", feeds.project),
    path("help/search", TemplateView.as_view(template_name="archive/search_help.html"), name="search-help"),
    path("remove", removal.remove, name="remove"),
    path("undo-removal", removal.undo, name="undo-removal"),
    path("healthz", health.health),
    path("robots.txt", crawlers.robots),
    path("sitemap.xml", crawlers.sitemap),
    path("opensearch.xml", crawlers.opensearch),
    path("favicon.ico", crawlers.favicon),
    path("users/<str:login>", people.person),
    re_path(rf"^users/(?P<login>[^/]+)/{FEED}", feeds.person),
    path("lists/<str:address>", lists.mailing_list),
    re_path(rf"^lists/(?P<address>[^/]+)/{FEED}", feeds.mailing_list),
    re_path(r"^lists/(?P<address>[^/]+)/(?P<month>[0-9]{4}-[0-9]{2}|undated)$", lists.mailing_list),
    re_path(rf"^mail/{ID}$", lists.mail_thread),
    re_path(rf"^mail/{ID}/{FEED}", feeds.mail_thread),
    re_path(rf"^mail/{ID}\.md$", transcripts.mail_thread),
    re_path(rf"^mail/{ID}/mbox$", originals.mail_thread_mbox),
    re_path(rf"^mail/{ID}/attachments/(?P<position>[0-9]{{1,4}})$", originals.attachment),
    path("mail/<path:message_id>", lists.by_message_id),
    re_path(rf"^original/{ID}(?P<download>\.eml)?$", originals.original),
    re_path(rf"^original/{ID}/text$", texts.text),
    re_path(rf"^svn/{REVISION}\.md$", transcripts.revision),
    re_path(rf"^svn/{REVISION}$", commits.revision),
    re_path(r"^(?!(?:admin|api)$)(?P<name>[A-Za-z0-9][A-Za-z0-9-]{0,38})$", projects.owner),
    re_path(rf"^(?P<repo>{REPO})$", repositories.overview),
    re_path(rf"^(?P<repo>{REPO})/", include(in_repository)),
]
