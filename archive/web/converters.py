"""What each kind of argument in a route matches. Importing this registers them."""

from django.urls import register_converter
from django.urls.converters import IntConverter, StringConverter

from archive.parsers.github_names import REPO
from archive.parsers.jira_names import PROJECT, repo_of

_PATTERNS = {
    "owner": r"(?!(?:admin|api)\Z)[A-Za-z0-9][A-Za-z0-9-]{0,38}",
    "repo": REPO,
    "thread_kind": "pull|issues|discussions",
    "thread_list": "pulls|issues|discussions|tickets",
    "github_tab": "(?:files|changes|commits|checks)(?:/.*)?",
    "code_page": "blob|tree|blame",
    "sha": "[0-9a-fA-F]{7,64}",
    "revision": "r[0-9]{1,10}(?:/[^/]+)?",
    "hex": "[0-7][0-9a-f]{15}",
    "month": "[12][0-9]{3}-(?:0[1-9]|1[0-2])",
    "list_month": "[0-9]{4}-[0-9]{2}|undated",
    "feed": "rss|atom",
    "download": "csv|jsonl|mbox",
    "report_format": "md|json",
}


class ThreadNumberConverter(IntConverter):
    regex = "[0-9]{1,9}"


class JiraProjectConverter(StringConverter):
    """The view is given the name of the project's repository, as on any other page of a thread."""

    regex = PROJECT

    def to_python(self, value: str) -> str:
        return repo_of(value)

    def to_url(self, value: str) -> str:
        return value.partition("/")[2]


register_converter(ThreadNumberConverter, "number")
register_converter(JiraProjectConverter, "jira_project")
for name, regex in _PATTERNS.items():
    register_converter(type(name, (StringConverter,), {"regex": regex}), name)
