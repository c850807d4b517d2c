"""A thread that the worker has rendered gives the page that the reader would have got anyway."""

import random
from datetime import timedelta

import pytest
from django.http import HttpRequest
from django.utils import timezone

from archive.demo import backup, discussion, story, ticket
from archive.demo.letters import GitBox
from archive.models import RenderedThread, Thread
from archive.operations import prerendering
from archive.operations.prerendering import Prerenderer
from archive.rendering import threads
from archive.rendering.threads import Options, ThreadContent, stored_content
from tests.checkouts import AFTER, MERGED, OPENED
from tests.helpers import JITTER, PULL, REPO, command, human, load

SEVEN = f"/{REPO}/pull/7"


@pytest.fixture(autouse=True)
def without_the_page_cache(settings):
    settings.ARCHIVE_CACHED_PAGES = 0


def prerender():
    renderer = Prerenderer()
    while renderer.render_some():
        pass


def stored_numbers():
    return {thread.number for thread in Thread.objects.all() if stored_content(thread, Options())}


def test_the_worker_stores_the_same_pages_and_they_take_few_queries(demo, client, django_assert_max_num_queries):
    urls = [thread.get_absolute_url() for thread in Thread.objects.all()]
    rendered = [client.get(url).text for url in urls]
    command("worker", "--once")
    for url, text in zip(urls, rendered, strict=True):
        with django_assert_max_num_queries(7):
            assert client.get(url).text == text
    assert not Prerenderer().render_some()


@pytest.mark.sqlite_is_enough
def test_in_whatever_order_things_arrive_no_stored_page_is_out_of_date(db, monkeypatch):
    # These two may lag.
    monkeypatch.setattr(threads, "related_threads", lambda thread: [])
    monkeypatch.setattr("archive.queries.counts.active_among", set)
    originals = [one for part in (story, backup, discussion, ticket) for one in part.originals()]
    random.Random(0).shuffle(originals)
    kept = 0
    for start in range(0, len(originals), 4):
        load(*originals[start : start + 4])
        for thread in Thread.objects.with_repository():
            if stored := stored_content(thread, Options()):
                assert stored.html == ThreadContent(thread, Options(), HttpRequest()).html, thread
                kept += 1
        prerender()
    assert kept > 30


def test_a_new_thread_renews_only_the_pages_that_name_it(db, client):
    other = GitBox(REPO, 8, "Sweep the soot")
    load(PULL.tell("2024-01-01", "mira", "opened", "See #9"), other.tell("2024-01-02", "ada", "opened", "Dusty"))
    prerender()
    load(GitBox(REPO, 9, "Polish the glass").tell("2024-01-03", "ada", "opened", "Cloudy"))
    assert stored_numbers() == {8}
    assert 'title="Polish the glass"' in client.get(SEVEN).text


def test_a_release_shows_at_once(db, client, checkout):
    checkout.merge("Merge pull request #7 from priya-n/wick", ("Trim it", AFTER))
    load(OPENED, MERGED)
    checkout.sync()
    prerender()
    checkout.git("tag", "v1.0")
    checkout.sync()
    assert "first released in v1.0" in client.get(SEVEN).text


def test_after_a_day_a_page_is_rendered_afresh(demo):
    prerender()
    RenderedThread.objects.update(created=timezone.now() - timedelta(hours=25))
    assert not stored_numbers()
    prerender()
    assert 412 in stored_numbers()


def test_a_better_spelling_of_the_repository_renews_its_pages(db):
    load(PULL.tell("2024-01-01", "mira", "opened", "Soot"))
    prerender()
    load(GitBox("apache/Lantern", 8, "Sweep").tell("2024-01-02", "ada", "opened", "Dusty"))
    assert not stored_numbers()


def test_replies_that_move_to_another_thread_leave_its_page(db, client):
    other = GitBox(REPO, 8, "Sweep the soot")
    load(
        PULL.tell("2024-01-02", "mira", "opened", "Soot", Message_ID="<seven@mail.example>"),
        other.tell("2024-01-01", "ada", "opened", "Dusty", Message_ID="<eight@mail.example>"),
        human(
            "2024-01-04", "Re: Soot", "Use a brush", In_Reply_To="<seven@mail.example>", Message_ID="<b@mail.example>"
        ),
    )
    prerender()
    assert "Use a brush" in client.get(SEVEN).text
    load(human("2024-01-03", "Re: Soot", "Or a rag", References="<b@mail.example> <eight@mail.example>"))
    assert ["Use a brush" in client.get(url).text for url in (SEVEN, f"/{REPO}/pull/8")] == [False, True]


def test_it_holds_no_address_and_is_not_given_to_who_may_see_them(db, client, admin_client):
    load(PULL.tell("2025-01-01", "gwen", "opened", "Ask someone@people.example"))
    command("worker", "--once")
    row = RenderedThread.objects.get()
    assert "someone@" not in row.html + row.summary
    assert ["someone@" in reader.get(SEVEN).text for reader in (client, admin_client)] == [False, True]


def test_hiding_bots_is_not_answered_from_it(demo, client):
    prerender()
    assert "Hide " in client.get(JITTER).text
    assert "Hide " not in client.get(f"{JITTER}?bots=hide").text


def test_another_setting_or_version_renders_afresh(demo, settings):
    prerender()
    settings.ARCHIVE_SHOW_REMOVED = True
    assert not stored_numbers()


@pytest.mark.parametrize("options", [(), ("--purge", "--no-input")])
def test_a_removal_deletes_them_all_even_one_that_is_being_rendered(demo, monkeypatch, options):
    def rendered_before_the_removal(*arguments):
        content = ThreadContent(*arguments)
        monkeypatch.undo()
        command("redact", f"{JITTER}#issuecomment-7013", *options)
        assert not RenderedThread.objects.exists()
        return content

    prerender()
    RenderedThread.objects.filter(id=Thread.objects.get(number=412).id).delete()
    monkeypatch.setattr(prerendering, "ThreadContent", rendered_before_the_removal)
    assert Prerenderer().render_some()
    assert not RenderedThread.objects.exists()


def test_only_the_newest_are_kept_and_none_behind_a_login(demo, settings):
    prerender()
    settings.ARCHIVE_RENDERED_THREADS = 2
    prerender()
    assert stored_numbers() == {thread.number for thread in Thread.objects.order_by("-at")[:2]}
    settings.ARCHIVE_REQUIRE_LOGIN = True
    prerender()
    assert not RenderedThread.objects.exists()


def test_it_waits_for_an_import_to_be_indexed(db):
    load(PULL.tell("2025-01-01", "gwen", "opened", "Soot"), index=False)
    assert not Prerenderer().render_some()


def test_a_page_that_fails_stops_no_other(demo, monkeypatch, caplog):
    def failing(thread, *arguments):
        if thread.number == 412:
            raise ValueError
        return ThreadContent(thread, *arguments)

    monkeypatch.setattr(prerendering, "ThreadContent", failing)
    prerender()
    assert stored_numbers() == set(Thread.objects.values_list("number", flat=True)) - {412}
    assert "apache/lantern#412 could not be rendered" in caplog.text
