"""What an anonymous reader downloads never applies with a masked address in it."""

import base64
from email.message import EmailMessage

import pytest
from django.contrib.auth.models import User

from archive.demo.letters import push
from archive.models import Mail
from archive.rendering.patches import LEFT_OUT
from tests.helpers import REPO, human, load, page

pytestmark = pytest.mark.django_db

ADDRESS = "wick.trimmers@people.example"
BASIC = {"Authorization": f"Basic {base64.b64encode(b'ines:right').decode()}"}


@pytest.fixture(autouse=True)
def account():
    User.objects.create_user("ines", password="right")


def patch(line):
    return f"diff --git a/HELP b/HELP\n--- a/HELP\n+++ b/HELP\n@@ -1 +1,2 @@\n Lantern\n+{line}\n"


def letter(text="See the file.", **encoding):
    message = EmailMessage()
    message["From"], message["Subject"] = "Gwen Abara <gwen@people.example>", "Wicks"
    message["List-Id"] = "<dev.lantern.apache.org>"
    message.set_content(text, **encoding)
    return message


def attached(client, content, **options):
    message = letter()
    message.add_attachment(content, filename="help.patch", **options)
    load(message.as_bytes())
    return page(client, Mail.objects.get().get_absolute_url()).select_one(".attachments a")["href"]


def downloads(client, **options):
    mail = Mail.objects.get()
    for address in (f"/original/{mail.id:016x}.eml", f"{mail.thread.get_absolute_url()}/mbox", "/search.mbox?q=wicks"):
        response = client.get(address, **options)
        assert response.status_code == 200
        yield response.getvalue().decode()


@pytest.mark.parametrize("charset", ["utf-8", "utf-16"])
def test_an_attachment_is_exact_or_needs_a_login(client, charset):
    content = patch(f"Ask {ADDRESS}").encode(charset)
    link = attached(client, content, maintype="text", subtype="x-patch", params={"charset": charset})
    refused = client.get(link)
    assert (refused.status_code, refused["WWW-Authenticate"][:5]) == (401, "Basic")
    assert "Lantern" not in refused.text
    assert client.get(link, headers=BASIC).content == content


def test_a_browser_is_led_to_the_login_and_back_to_the_file(client):
    link = attached(client, patch(f"Ask {ADDRESS}"))
    refused = client.get(link, headers={"Accept": "text/html"})
    assert refused.status_code == 403
    login = refused.text.partition('class="button" href="')[2].partition('"')[0]
    assert ADDRESS in client.post(login, {"username": "ines", "password": "right"}, follow=True).text


@pytest.mark.parametrize("charset", ["utf-8", "utf-16", "latin-1"])
def test_an_attachment_without_addresses_is_given_to_anyone_byte_for_byte(client, charset):
    content = patch("Café\r").encode(charset)
    link = attached(client, content, maintype="text", subtype="x-patch", params={"charset": charset})
    assert client.get(link).content == content


def test_an_attached_mail_needs_a_login(client):
    assert client.get(attached(client, letter(patch(ADDRESS), cte="base64"))).status_code == 401


@pytest.mark.parametrize(
    "mail",
    [
        human("2024-01-07", "Wicks", f"Try this.\n\n{patch(ADDRESS)}"),
        human("2024-01-07", "Wicks", f"Try this.\n\n  --- HELP\n  +++ HELP\n  @@ -0,0 +1 @@\n  +Lantern {ADDRESS}\n"),
        human("2024-01-07", "[RFC PATCH 1/2] Wicks", f"Try this.\n---\n{patch('Trim them')}"),
        letter(f"Try this.\n\n{patch('Café')}", charset="latin-1", cte="base64").as_bytes(),
    ],
    ids=["address", "indented", "git am", "charset"],
)
def test_an_inline_patch_that_would_be_altered_is_left_out(client, mail):
    load(mail)
    for text in downloads(client):
        assert "Try this." in text
        assert LEFT_OUT in text
        assert "+++" not in text
    assert not any(LEFT_OUT in text for text in downloads(client, headers=BASIC))


def test_an_inline_patch_without_addresses_stays_while_the_text_is_masked(client):
    load(human("2024-01-07", "Wicks", f"From {ADDRESS}:\n\n{patch('Trim them')}"))
    for text in downloads(client):
        assert patch("Trim them") in text
        assert ADDRESS not in text


def test_a_commits_diff_is_exact_or_left_out(client):
    load(push("2024-01-05", REPO, "a" * 40, "Gwen", "Add help", {"HELP": f"@@ -0,0 +1 @@\n+Ask {ADDRESS}"}))
    for address in ("/search.mbox?q=is:commit", f"/api/repos/{REPO}/commits/aaaaaaa"):
        assert b"+Ask" not in client.get(address).getvalue()
        assert f"+Ask {ADDRESS}".encode() in client.get(address, headers=BASIC).getvalue()
    assert client.get(f"/api/repos/{REPO}/commits/aaaaaaa").json()["diff_needs_login"]
    markdown = client.get(f"/{REPO}/commit/aaaaaaa.md").text
    assert "+Ask wi...@" in markdown
    assert "+++" not in markdown
