import re

import feedparser
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from archive.demo import story
from archive.fold.keys import comment_id, mail_id
from tests.browser.conftest import LONG, PASSWORD
from tests.helpers import DEV, JITTER, REPO

PAGES = [
    *(
        f"/{REPO}{rest}"
        for rest in (
            "",
            "/pulls",
            "/commits",
            "/pushes",
            "/activity/2024-03",
            "/history/broker",
            "/issues/408",
            "/pull/9",
            "/report",
            "/tree/main",
            f"/blame/main/{story.RETRY}",
            f"/why?path={story.RETRY}&line=46",
            "/pull/412/files",
        )
    ),
    *(
        JITTER,
        f"/{REPO}/commit/{story.MERGE}",
        "/",
        "/search?q=backoff",
        "/search?q=bakcoff",
        "/search.html?q=backoff",
        "/search?q=is:x",
        "/why",
        "/help/search",
        "/login",
    ),
    *(
        "/users/priya-n",
        "/projects/lantern",
        f"/lists/{DEV}",
        f"/mail/{mail_id('vote-240@people.example'):016x}",
        f"/original/{comment_id(REPO, 412, 'description'):016x}",
    ),
]


@pytest.mark.parametrize("javascript", [True, False])
def test_from_a_search_to_the_comment(open_tab, javascript):
    tab = open_tab(java_script_enabled=javascript, viewport={"width": 1000, "height": 500})
    tab.goto("/")
    tab.get_by_role("searchbox").fill("staging")
    tab.keyboard.press("Enter")
    tab.locator("a.hit").first.click()
    expect(tab.locator(":target")).to_contain_text("Tried it on staging")
    expect(tab.locator(":target")).to_be_in_viewport()


def test_the_box_keeps_a_pastes_lines_and_after_back_holds_the_query_shown(open_tab):
    tab = open_tab(permissions=["clipboard-read", "clipboard-write"])
    tab.goto("/search?q=staging")
    tab.evaluate("navigator.clipboard.writeText('-thundering\\n-herd')")
    tab.keyboard.press("/")
    tab.keyboard.press("Control+V")
    expect(tab.locator("#q")).to_have_value("-thundering\n-herd")
    tab.keyboard.press("Enter")
    expect(tab.locator("#q")).to_have_value("thundering herd")
    tab.go_back()
    expect(tab.locator("#q")).to_have_value("staging")
    # Playwright turns off the cache from which a browser brings a page back as it was left.
    tab.locator("#q").fill("one\ntwo")
    expect(tab.locator("#q")).to_have_value("one\ntwo")
    tab.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', {persisted: true}))")
    expect(tab.get_by_role("searchbox")).to_have_value("staging")


def test_from_a_hash_to_its_commit_to_its_pull_request(open_tab):
    tab = open_tab()
    tab.goto(f"/{REPO}")
    tab.keyboard.press("/")
    tab.keyboard.type(f"{story.MERGE[:8]}\n")
    expect(tab.locator("h1")).to_contain_text("(#412)")
    tab.get_by_role("link", name="[LANTERN-231] Add jitter").click()
    expect(tab.locator(".badge.large")).to_have_text("merged")


def test_from_a_path_to_its_history_to_a_review_in_another_thread(open_tab):
    tab = open_tab()
    tab.goto(JITTER)
    tab.locator(".review").get_by_role("link", name="lantern/client/retry.py").click()
    tab.locator(".rows li", has_text="Cap the reconnect backoff").locator("a.hit").click()
    expect(tab.locator(":target")).to_contain_text("session_timeout")


def test_bots_are_hidden_with_one_switch_and_a_link_opens_their_fold(open_tab):
    tab = open_tab()
    tab.goto(f"{JITTER}#issuecomment-7012")
    expect(tab.get_by_text("613 passed")).to_be_visible()
    tab.get_by_role("link", name="Hide 2 bot comments").click()
    expect(tab.get_by_role("link", name="Show 2 bot comments")).to_be_visible()
    expect(tab.get_by_text("613 passed")).to_have_count(0)


def test_a_link_into_a_long_thread_arrives_at_its_comment(open_tab):
    tab = open_tab()
    tab.goto(f"/{LONG.repo}/pull/{LONG.number}#issuecomment-700")
    expect(tab.get_by_text("Attempt 700")).to_be_in_viewport()


def test_subscribing_to_merges(open_tab):
    tab = open_tab()
    tab.goto(f"/{REPO}")
    address = tab.get_by_role("row", name="Merges").get_by_role("link", name="Atom").get_attribute("href")
    assert feedparser.parse(tab.request.get(address).body()).entries[0].title.startswith("ines-ortega merged")


def test_an_admin_hides_a_comment_without_a_shell(open_tab):
    tab = open_tab()
    tab.goto("/admin/")
    tab.get_by_label("Username").fill("ines")
    tab.get_by_label("Password").fill(PASSWORD)
    tab.get_by_role("button", name="Log in").click()
    tab.get_by_role("link", name="Import runs").click()
    expect(tab.locator("#result_list tbody tr")).to_have_count(3)
    tab.goto("/admin/archive/redaction/add/")
    tab.get_by_label("Target").fill(f"https://github.com/{REPO}/issues/408#issuecomment-7002")
    tab.get_by_role("button", name="Save", exact=True).click()
    expect(tab.locator("#result_list")).to_contain_text("ines")
    tab.goto("/search?q=Osaka")
    expect(tab.locator("h1")).to_have_text("No results")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 375)])
def test_every_kind_of_page_is_accessible_and_fits_the_screen(open_tab, scheme, width):
    tab, faults = open_tab(color_scheme=scheme, viewport={"width": width, "height": 800}), []
    for address in PAGES:
        tab.goto(address)
        tab.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        violations = Axe().run(tab).response["violations"]
        faults += [
            (address, v["id"], v["nodes"][0]["html"]) for v in violations if v["impact"] in ("serious", "critical")
        ]
        if tab.evaluate("document.documentElement.scrollWidth") > width:
            faults.append((address, "overflows"))
    assert faults == []


def test_a_mark_in_blame_opens_its_discussion_on_a_phone_without_javascript(open_tab):
    tab = open_tab(java_script_enabled=False, viewport={"width": 375, "height": 600})
    tab.goto(f"/{REPO}/blame/main/{story.RETRY}#L46")
    review = tab.get_by_text("Keep a floor?")
    assert not review.is_visible()
    tab.locator("#L46 summary").click()
    assert review.is_visible()


def test_verdicts_and_labels_are_above_the_timeline_on_a_phone_and_beside_it_on_a_desktop(open_tab):
    def boxes(width):
        tab = open_tab(viewport={"width": width, "height": 800})
        tab.goto(f"/{REPO}/pull/436")
        expect(tab.locator(".standing")).to_contain_text(re.compile("approved.*client", re.DOTALL))
        return (tab.locator(part).bounding_box() for part in (".standing", ".timeline"))

    standing, timeline = boxes(390)
    assert standing["y"] + standing["height"] <= timeline["y"]
    standing, timeline = boxes(1280)
    assert standing["x"] >= timeline["x"] + timeline["width"]
    assert abs(standing["y"] - timeline["y"]) < 20
