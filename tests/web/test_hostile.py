"""The site faces the open internet, and shows text that anyone may have written."""

import base64
from email.message import EmailMessage

import lxml.html
import pytest
from django.contrib.auth.models import User
from django.http import HttpResponse

from archive.demo.letters import GitBox, push, summary
from archive.models import Mail
from archive.rendering import markdown
from archive.rendering.budget import Budget
from archive.site.authentication import LOGIN_ATTEMPTS
from tests.helpers import DEV, HUNK, JITTER, PULL, REPO, human, load, page, text_of
from tests.test_samples import crawl

pytestmark = pytest.mark.django_db
EVIL = "<script>x()</script>\"'><img/src=x/onerror=x()>{{7*7}}{%debug%}\0\x1b[2J\u202e"
ADDRESS = "carol.private@people.example"


class Inspector:
    """A client that has `check` look at every response."""

    def __init__(self, client, check):
        self.client, self.check = client, check

    def get(self, address, **options):
        response = self.client.get(address, **options)
        self.check(address, response)
        if response.status_code == 401 and "/attachments/" in address:  # It holds an address.
            return HttpResponse(content_type="text/plain")
        return response


def everywhere(text):
    """`text` in every field that mail can fill."""
    pull, word = GitBox(REPO, 7, f"Title {text}"), text.replace(" ", "")
    letter = EmailMessage()
    letter["From"], letter["Subject"], letter["List-Id"] = (
        f"Carol <{ADDRESS}>",
        "Encoded é",
        "<dev.lantern.apache.org>",
    )
    letter.set_content(f"Body {text}", cte="base64")
    letter.add_attachment(
        f"Signed-off-by: {text}",
        filename=word.replace("\0", "").replace("\x1b", "") + ".html",
        subtype="html",
    )
    load(
        pull.tell(
            "2024-01-01",
            "eve",
            "opened",
            f"Body {text} [a](javascript:x()) <a href='jaVa&#115;cript:x()' onclick='x()'>b</a>",
        ),
        pull.tell("2024-01-02", "eve", "commented", f"First {text}", 5),
        pull.tell("2024-01-03", "eve", "edited", f"Body\n```{word}\n{text}\n```", 5),
        pull.review("2024-01-04", "eve", 6, (f"src/{word}", f"{HUNK}\n+{text}", f"```suggestion\n{text}\n```")),
        push(
            "2024-01-05",
            REPO,
            "a" * 40,
            f"Name {text}",
            f"Body {text} (#7)\n\n{text}",
            {f"src/{word}": f"{HUNK}\n+{text}"},
            word,
        ),
        summary("2024-01-06", REPO, "tag", word, "created (now aaaaaaa)", []),
        human("2024-01-07", f"Body {text}", text, f'"{text}" <{ADDRESS}>', Cc=ADDRESS),
        letter.as_bytes(),
    )


def look_everywhere(client, check):
    inspector = Inspector(client, check)
    assert crawl(inspector, skip=lambda address: address.startswith("/search")) > 40
    for address in (
        "/search?q=body",
        "/search.rss?q=body",
        "/api/search?q=body",
        f"/api/repos/{REPO}/threads/7",
        f"/api/repos/{REPO}/commits/aaaaaaa",
    ):
        assert inspector.get(address).status_code == 200


def test_hostile_text_stays_text_in_every_page_feed_and_header(client):
    def check(address, response):
        assert all(value.isascii() and value.isprintable() for value in response.headers.values()), address
        assert "default-src 'none'" in response["Content-Security-Policy"]
        assert "unsafe" not in response["Content-Security-Policy"]
        if "attachment" in response.get("Content-Disposition", ""):
            return
        assert not any(character in response.text for character in "\0\x1b\u202e"), address
        if "html" in response["Content-Type"]:
            tree = lxml.html.fromstring(response.content)
            assert not tree.xpath("//script[not(@src)] | //@*[starts-with(name(), 'on')] | //@style | //main//img"), (
                address
            )
            assert not [link for link in tree.xpath("//@href") if "script:" in link.lower()], address

    everywhere(EVIL)
    look_everywhere(client, check)
    assert "{{7*7}}" in text_of(page(client, f"/{REPO}/pull/7").h1)


@pytest.mark.sqlite_is_enough
def test_addresses_are_masked_everywhere_for_anonymous_readers_only(client):
    def check(address, response):
        text = response.content.decode(errors="replace")
        if "/history/" not in address:  # A file that is named after an address is linked by its name.
            text = text.replace(f"/src/{ADDRESS.replace('@', '%40')}", "")
            assert "carol.private" not in text + str(response.headers), address

    everywhere(ADDRESS)
    look_everywhere(client, check)
    assert "ca...@people.example" in text_of(page(client, f"/{REPO}/pull/7"))
    client.force_login(User.objects.create_user("ines"))
    response = client.get(f"/{REPO}/pull/7/mbox")
    assert ADDRESS in response.text
    assert "private" in response["Cache-Control"]


@pytest.mark.parametrize(
    "text",
    [
        "_alice@corp.example_",
        "联系alice@corp.example谢谢",
        "alice@corp.example--",
        "alice@corp.xn--p1ai",
        r"alice\@corp\.example",
        "alice&#64;corp.example",
    ],
)
def test_an_address_is_masked_however_markdown_spells_it(client, text):
    load(PULL.tell("2024-01-01", "eve", "commented", text, 5))
    for address in (f"/{REPO}/pull/7", f"/api/repos/{REPO}/threads/7", "/search?q=corp"):
        assert "alice" not in client.get(address).text


def test_an_attachment_is_downloaded_and_never_rendered(client):
    everywhere("<b>x</b>")
    link = page(client, Mail.objects.get(subject="Encoded é").get_absolute_url()).select_one(".attachments a")
    response = client.get(link["href"])
    assert (response["Content-Type"], response["X-Content-Type-Options"]) == (
        "application/octet-stream",
        "nosniff",
    )
    assert response["Content-Disposition"].startswith("attachment")
    assert response.content.strip() == b"Signed-off-by: <b>x</b>"


@pytest.mark.sqlite_is_enough
@pytest.mark.parametrize(
    "unit",
    [
        ">",
        "[",
        "*a **a ",
        "<div>",
        "<b>",
        "- ",
        "`a``",
        "a",
        "|a",
        ":a",
        "#1 ",
        "a@",
        "<!--",
        "![[]()",
        "\n>",
    ],
)
def test_pathological_markdown_is_rendered_to_the_end(client, unit):
    """No clock is consulted: at this size a quadratic renderer would simply not finish."""
    text = unit * (190_000 // len(unit))
    load(
        PULL.tell("2024-01-01", "eve", "commented", text, 5),
        PULL.tell("2024-01-02", "eve", "edited", f"end\n\n{text}", 5),
        index=False,
    )
    assert b"end" in client.get(f"/{REPO}/pull/7").content


def test_text_past_the_markdown_limits_is_shown_as_typed():
    assert markdown.to_html("> " * 500 + "<b>", Budget()).startswith("<pre>&gt; &gt;")


def test_searches_are_limited_for_each_client(demo, client, settings):
    settings.ARCHIVE_SEARCHES_PER_MINUTE, settings.ARCHIVE_PROXIES = 2, 1

    def search(address, sender):
        return client.get(f"{address}?q=x", headers={"X-Forwarded-For": sender})

    assert [search("/search", f"10.0.0.{n}, 192.0.2.1").status_code for n in range(3)] == [200, 200, 429]
    for address in ("/api/search", "/search.rss"):
        assert 1 <= int(search(address, "192.0.2.1")["Retry-After"]) <= 60
    assert search("/search", "192.0.2.2").status_code == client.get(JITTER).status_code == 200


@pytest.mark.parametrize("address", ["/login", "/admin/login/"])
def test_login_attempts_are_limited(client, address):
    User.objects.create_superuser("ines", password="right")
    attempts = [
        client.post(address, {"username": "ines", "password": "wrong"}).status_code for _ in range(LOGIN_ATTEMPTS)
    ]
    assert attempts == [200] * LOGIN_ATTEMPTS
    response = client.post(address, {"username": "ines", "password": "right"})
    assert (response.status_code, response.has_header("Retry-After")) == (429, True)


def test_a_setting_puts_the_whole_site_behind_login(demo, client, settings):
    settings.ARCHIVE_REQUIRE_LOGIN = True
    User.objects.create_user("ines", password="right")
    for address in ("/", JITTER, "/search?q=x", "/no/such", f"/lists/{DEV}"):
        assert client.get(address)["Location"].startswith("/login?next=")
    basic = {"Authorization": f"Basic {base64.b64encode(b'ines:right').decode()}"}
    for address in (f"/{REPO}/feed.rss", "/api/repos", "/api/openapi.json", "/sitemap.xml", f"{JITTER}/mbox"):
        assert (client.get(address).status_code, client.get(address, headers=basic).status_code) == (401, 200)
    assert client.get("/healthz").status_code == 200
    assert (
        "Add jitter"
        in client.post("/login", {"username": "ines", "password": "right", "next": JITTER}, follow=True).text
    )
