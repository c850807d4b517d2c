"""No text makes the renderer do more than its budget allows."""

import emoji
import pytest
from hypothesis import given
from hypothesis import strategies as st

from archive.rendering import diffs, markdown
from archive.rendering.budget import Budget
from archive.rendering.code import Colourer
from archive.text.allowance import Allowance, fair_share
from archive.text.display import always_masked, end_of, start_of

LINK = f"<a href='http://wick.example/{'y' * 2000}'>"
BLOCKS = "<p>x" * 1000


@pytest.mark.parametrize(
    "text",
    [
        f"<p>{LINK}{BLOCKS}",
        f"<p>{LINK}<!-- </a> -->{BLOCKS}",
        f"<p>{LINK}<br title='</a>'>{BLOCKS}",
        f"<div>{LINK}<table></a></table></div>{BLOCKS}",
        f"<table>{LINK}<td></a></td></table>{BLOCKS}",
        f"[<table>](http://wick.example/{'y' * 2000})</table>\n\n{BLOCKS}",
        "<p>" + "".join(f"<b n{n}>" for n in range(90)) + BLOCKS,
        "<div><!-- </div> -->" * 1000,
        "<div>" + "<sub><p></sub></p>" * 1000,
    ],
    ids=range(9),
)
def test_elements_that_a_parser_would_keep_open_are_shown_as_typed(text):
    assert markdown.to_html(text, Budget()) == markdown.as_typed(text)


@given(
    st.lists(st.sampled_from([LINK, "</a>", "<table>", "</table>", "<td>", "<object>", "<svg>", "<!--", "-->", '"']))
)
def test_no_arrangement_of_tags_repeats_a_link_in_every_block(tags):
    text = f"<div><p>{''.join(tags[:12])}{BLOCKS}"
    assert len(markdown.to_html(text, Budget())) < 20 * len(text)


def test_careless_html_is_still_rendered():
    html = markdown.to_html("<div>a < b, List<Object> <b>open<ul>" + "<li>item" * 300, Budget())
    assert html.startswith("<div>a &lt; b, List <b>open<ul><li>item</li>")
    assert html.count("<li>") == 300


def test_short_texts_that_give_much_html_share_one_budget():
    text = "a|" * 70 + "\n" + ":-:|" * 70 + "\n" + "b\n" * 68
    budget = Budget()
    rendered = [markdown.to_html(text, budget) for _ in range(100)]
    assert (rendered[0][:7], rendered[-1]) == ("<table>", markdown.as_typed(text))
    assert sum(map(len, rendered)) < 2_200_000


def test_a_page_loads_the_lexers_of_only_so_many_languages():
    colourer = Colourer()
    languages = ["c", "cpp", "java", "go", "rust", "js", "ts", "ruby", "lua", "bash", "json", "toml"]
    for language in languages:
        colourer.lines(["x"], language)
    assert colourer.lines(["if"], "python") == ["if"]
    assert Colourer().lines(["if"], "python") == ['<span class="k">if</span>']


@pytest.mark.parametrize("code", [":+1:", ":tada:", ":warning:", ":thumbs_up:", ":cat:", ":no_such_thing:"])
def test_emoji_are_those_of_the_library(code):
    assert markdown.Decorator(None, {}, Colourer()).decorate(code) == emoji.emojize(code, language="alias")


def test_an_edit_that_is_too_costly_to_compare_is_one_removal_and_one_addition():
    before, after = (" ".join(f"w{n} {mark}{n}" for n in range(100)) for mark in "ab")
    budget = Budget()
    assert diffs.render_difference(before, after, budget).count("<del>") == 100
    budget.comparisons = Allowance(0)
    assert diffs.render_difference(before, after, budget) == f"<del>{before}</del><ins>{after}</ins>"


@pytest.mark.parametrize("between", [" ", ",", "谢"])
def test_no_cut_falls_inside_an_address(between):
    text = between.join(["Dear", "carol.private@people.example", "hello"])
    cuts = (start_of(text, length) for length in range(6, len(text)))
    assert {always_masked(one).strip(between) for one in cuts} == {"Dear", f"Dear{between}ca...@people.example"}
    assert end_of(text, 15) == f"carol.private@people.example{between}hello"


@pytest.mark.parametrize(("sizes", "share"), [([], 100), ([30, 70], 100), ([10, 500, 900], 45), ([80, 80], 50)])
def test_only_the_largest_are_cut_to_a_fair_share(sizes, share):
    assert fair_share(sizes, 100) == share
