"""Two places that answer the same question give the same answer."""

from datetime import UTC, datetime

from archive.demo.letters import mail, push
from archive.models import Repository
from archive.queries import activity, counts
from tests.helpers import DEV, HUNK, PULL, REPO, command, load, page, text_of
from tests.operations.test_importing import EVERYTHING


def test_the_chart_counts_what_each_months_page_lists(demo):
    load(*EVERYTHING, index=False)
    for repository in Repository.objects.all():
        chart = counts.by_month(repository)
        months = {month: datetime.strptime(month, "%Y-%m").replace(tzinfo=UTC) for month in chart}
        listed = {month: sum(map(len, activity.in_month(repository, start))) for month, start in months.items()}
        assert chart == listed
        assert chart or repository.name == "jira/LANTERN"  # Its ticket has only been told of a pull request.


def test_a_pull_request_that_a_commit_closed_is_landed_everywhere(db, client):
    def states():
        pages = (f"/{REPO}/pull/7", f"/{REPO}/pulls", f"/{REPO}", "/", "/search?q=is:pr", f"/lists/{DEV}/2016-01")
        api = [
            client.get(f"/api/repos/{REPO}/threads/7").json(),
            *client.get(f"/api/repos/{REPO}/threads").json()["results"],
            *client.get("/api/search?q=is:pr").json()["results"],
        ]
        return (
            {text_of(page(client, address).select_one(".badge.closed, .badge.landed")) for address in pages},
            {(thread["state"], thread["landed"]) for thread in api},
            "landed" in command("search", "is:pr").out,
        )

    body = f"Github user asfgit closed the pull request at:\n\n    {PULL.url}\n"
    load(mail("2016-01-02", "asfgit <git@git.apache.org>", "[GitHub] lantern pull request #7: Trim", body, DEV))
    assert states() == ({"closed"}, {("closed", False)}, False)
    load(push("2016-01-02", REPO, "a" * 40, "Mira Voss", "Trim\n\nCloses #7", {"a.c": HUNK}))
    assert states() == ({"landed"}, {("closed", True)}, True)
