"""An exported site behind `python -m http.server`, at the top of a host and under a subfolder."""

import subprocess
import sys
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from archive.demo import story, ticket
from archive.demo.letters import GitBox, push
from benchmarks.processes import free_port, is_listening
from tests.helpers import HUNK, REPO, Installation, human, mbox_of, wait_until

SHA = "ab12cd34" * 5
IN_SMALL_PARTS = """
import django, os
os.environ["DJANGO_SETTINGS_MODULE"] = "archive.site.settings"
django.setup()
from archive.management.cli import main
from archive.static_site import search_index

search_index._WORDS_IN_A_PART = 1500
main()
"""
KILN = GitBox("apache/incubator-kiln", 412, "Glaze <b>twice</b>", to="commits@kiln.apache.org")


@pytest.fixture(scope="module")
def exported(browser, tmp_path_factory):
    archive = Installation({"ARCHIVE_DATA_DIR": str(tmp_path_factory.mktemp("data")), "DATABASE_URL": ""})
    mails = (
        KILN.tell("2024-01-01", "potter", "opened", "It cracks in `kiln.fire_twice(cone_six,größe_max)`."),
        KILN.tell("2024-01-02", "otto", "commented", "Celadon `<img src=x onerror=alert(1)>` crazes when cooled", 5),
        push("2024-01-03", REPO, SHA, "Mira Sol", "Trim", {"wick.py": HUNK}),
        *(human("2024-01-04", f"Candle {n}", "Tallow", Message_ID=f"<a:{n}@mail.example>") for n in range(12)),
    )
    archive.run("import_mail", "-", input=mbox_of(*story.originals(), *ticket.originals(), *mails))
    archive.run("alias", KILN.repo, "apache/kiln")
    in_parts = Installation(archive.environment, (sys.executable, "-c", IN_SMALL_PARTS))
    in_parts.run("export_site", folder := tmp_path_factory.mktemp("host") / "old mail")
    assert (folder / "search/pagefind-2").is_dir()
    return folder


@pytest.fixture(scope="module")
def hosts(exported):
    def serve(folder):
        command = [sys.executable, "-m", "http.server", "-b", "127.0.0.1", "-d", folder, str(port := free_port())]
        servers.append(subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
        wait_until(lambda: is_listening(port))
        return f"http://127.0.0.1:{port}/"

    servers = []
    yield {"top": serve(exported), "subfolder": serve(exported.parent) + "old%20mail/"}
    for server in servers:
        server.terminate()
        server.wait()


@pytest.fixture
def site(request, hosts):
    return hosts[getattr(request, "param", "subfolder")]


def search(tab, query, **filters):
    tab.goto(f"search/?{urlencode({'q': query, **filters})}")
    tab.wait_for_selector("#results[aria-busy=false]", state="attached")
    return tab.locator("#results .title").all_inner_texts()


@pytest.mark.parametrize("site", ["top", "subfolder"], indirect=True)
def test_half_remembered_words_lead_to_the_comment(open_tab, site):
    (tab := open_tab()).goto("./")
    tab.fill("#q", "why is it that the celadon crazed in winter")
    tab.press("#q", "Enter")
    first = tab.locator("#results li").first
    expect(first.locator(".title")).to_have_text("Glaze <b>twice</b>")
    expect(first.locator("mark")).to_have_text(["Celadon", "crazes"])
    expect(first.locator(".hit")).to_contain_text("<img src=x onerror=alert(1)>")
    expect(first.locator(".close")).to_contain_text("Lacks winter")
    first.locator(".hit").click()
    expect(tab).to_have_url(f"{site}apache/kiln/pull/412/#issuecomment-5")
    tab.go_back()
    expect(tab.locator("#q")).to_have_value("why is it that the celadon crazed in winter")


def test_filters_phrases_and_more_results(open_tab):
    tab = open_tab()
    assert len(search(tab, "tallow")) == 10
    tab.click("#more")
    expect(tab.locator("#results li")).to_have_count(12)
    assert search(tab, "qwertyuiop") == search(tab, '"cooled when"') == search(tab, "celadon is:merged") == []
    assert search(tab, '"when cooled"') == search(tab, "celadon jitter repo:kiln") == ["Glaze <b>twice</b>"]
    assert search(tab, "celadon jitter", project="kiln") == search(tab, "repo:kiln") == ["Glaze <b>twice</b>"]
    search(tab, "celadon tallow")
    tab.select_option("[name=kind]", "pr")
    expect(tab.locator("#results .title")).to_have_text(["Glaze <b>twice</b>"])
    expect(tab.locator("[name=kind]")).to_have_value("pr")


def test_a_name_is_found_wherever_code_has_it(open_tab):
    tab = open_tab()
    for query in ("fire_twice", "cone_six", "größe_max", '"kiln.fire_twice(cone_six,größe_max"'):
        assert search(tab, query)[0] == "Glaze <b>twice</b>"
        expect(tab.locator("#summary")).to_contain_text("1 conversation")
        expect(tab.locator(".hit")).to_contain_text("größe_max")


def test_names_jump(open_tab, site, exported):
    tab, key = open_tab(), next((exported / "jira/browse").glob("*[0-9]")).name
    for typed, path in {
        "#408": f"{REPO}/issues/408/",
        "kiln#412": "apache/kiln/pull/412/",
        "#412 repo:kiln": "apache/kiln/pull/412/",
        SHA[:9]: f"{REPO}/commit/{SHA}/",
        key.lower(): f"jira/browse/{key}/",
        f"{KILN.url}/files#issuecomment-5": "apache/kiln/pull/412/#issuecomment-5",
    }.items():
        tab.goto(f"search/?{urlencode({'q': typed})}")
        expect(tab).to_have_url(site + path)
    tab.goto("search/?q=<a:3@mail.example>")
    expect(tab.locator("h1")).to_have_text("Candle 3")
    assert len(search(tab, "#412")) == 2
    assert search(tab, f"{SHA[:7]}ffff") == search(tab, "candlestick") == []


def test_an_old_name_leads_on_without_javascript(open_tab, site):
    (tab := open_tab(java_script_enabled=False)).goto(f"{KILN.repo}/issues/412")
    expect(tab).to_have_url(f"{site}apache/kiln/pull/412/")
    expect(tab.locator("#issuecomment-5")).to_contain_text("Celadon")
