import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from bs4 import BeautifulSoup

from archive.text import gfm
from tests.helpers import PULL, REPO, ROOT, load, page, text_of

WIDE_TABLES = ("a|" * 720 + "\n" + "-|" * 720 + "\n" + "b\n" * 720 + "\n") * 15


def thread_with(client, *texts):
    load(*(PULL.tell("2024-01-01", "mira", "commented", text, n) for n, text in enumerate(texts, 1)), index=False)
    return page(client, f"/{REPO}/pull/7")


def test_githubs_extensions_are_rendered():
    text = "| a |\n|--:|\n| ~~b~~ |\n\n- [ ] www.example.org/__init__.py\nnext <xmp>\n\n```c\nint x;\n```"
    html = BeautifulSoup(gfm.unsafe_html(text), "lxml")
    assert html.select_one("td[align=right] del").text == "b"
    assert html.select_one("li > input + a:has(+ br)")["href"] == "http://www.example.org/__init__.py"
    assert "next <xmp>" in html.text
    assert html.select_one("pre[lang=c]").text == "int x;\n"


def test_an_alert_has_its_title_and_no_other_class_gets_through(db, client):
    thread = thread_with(client, '> [!WARNING]\n> Hot glass\n\n<div class="card" id="q">x</div><li id="timeline">y')
    assert text_of(thread.select_one(".prose .markdown-alert-warning")) == "Warning Hot glass"
    assert not thread.select(".prose .card, .prose [id]")


def test_each_comments_footnotes_link_to_its_own(db, client):
    thread = thread_with(client, "One[^1]\n\n[^1]: first", "Two[^1]\n\n[^1]: second")
    for mark, note in zip(thread.select(".prose sup a"), ("first ↩", "second ↩"), strict=True):
        (target,) = thread.find_all(id=mark["href"][1:])
        assert (text_of(target), target.a["href"]) == (note, f"#{mark['id']}")


@pytest.mark.parametrize("margin", ["", "> ", "  "])
def test_tables_that_ask_for_millions_of_cells_are_shown_as_typed(margin):
    text = "".join(margin + line for line in WIDE_TABLES.splitlines(keepends=True))
    html = gfm.unsafe_html(text)
    assert len(html) < 5 * len(text)
    assert html.count("a|a|") == text.count("a|a|")


def test_footnote_marks_inside_one_another_are_rendered_to_the_end():
    """No clock is consulted: with footnotes on, this takes minutes."""
    assert "sup" not in gfm.unsafe_html("[^" * 60_000 + "a" + "]" * 60_000 + "[^a]\n\n[^a]: x")


def test_a_long_table_is_still_a_table():
    assert gfm.unsafe_html("a|b|c\n-|-|-\n" + "1||\n" * 5000).count("<td>") == 15_000


def test_no_repeated_sign_overflows_a_small_stack():
    """In a process of its own, since an overflow would end it. A server's threads have 2 MB."""
    units = [
        "a@b.co ",
        "a&#64;b.co ",
        "> ",
        ">- ",
        "*a ",
        "[^a]: ",
        "![",
        "~~a ",
        "www.a.co ",
        "- [ ] ",
        "> [!TIP]\n> ",
        "<b>",
    ]
    program = f"""
import threading
from archive.text.gfm import unsafe_html
threading.stack_size(1024 * 1024)
texts = [unit * count + "x" + unit[::-1] * count for unit in {units!r} for count in (250, 100_000 // len(unit))]
thread = threading.Thread(target=lambda: print(len(list(map(unsafe_html, texts)))))
thread.start()
"""
    done = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, f"{2 * len(units)}\n")


def test_threads_that_render_at_once_lose_no_links():
    text = "see https://example.org/a and ~~old~~ www.example.org\n\n" * 300
    with ThreadPoolExecutor(4) as pool:
        assert {html.count("<a ") for html in pool.map(gfm.unsafe_html, [text] * 100)} == {600}
