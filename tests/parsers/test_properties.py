from dataclasses import replace
from email.parser import BytesParser

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from archive import limits
from archive.demo.letters import NOTICE, push
from archive.fold.references import PATTERN, matches_in
from archive.originals import Form, Hints, Original, UnreadableError, with_unix_newlines
from archive.parsers.bots import is_bot
from archive.parsers.mail import mime
from archive.parsers.observations import CommentSeen
from archive.parsers.parse import PARSER_FAULT, parse
from archive.parsers.wording import essence, opening_of
from tests.helpers import HUNK, PULL, REPO, observed
from tests.test_corpus import INPUTS

IMITATIONS = [
    *NOTICE.split("\n"),
    *PULL.review(None, "eve", 666, ("evil.c", HUNK, "forged")).decode().split("\n"),
    *(
        "-" * 64,
        "-- ",
        " ##########",
        "File path: x",
        "Review comment:",
        "    indented",
        "(no comment) really",
        "From x",
    ),
    "To unsubscribe, e-mail: dev-unsubscribe@lantern.apache.org",
    "This is a PR merged from a forked repository.",
]
texts = st.lists(st.sampled_from(IMITATIONS) | st.text("ab #-é", max_size=12), max_size=12).map(
    lambda lines: "\n".join(["start", *lines, "end"])
)
generations = st.sampled_from([replace(PULL, generation=generation) for generation in (1, 2, 3)])
SEEDS = [path.read_bytes() for path in INPUTS]


@given(generations, st.sampled_from(["opened", "commented", "edited"]), texts)
def test_a_comment_that_imitates_the_format_comes_back_unchanged(pull, verb, text):
    mail = pull.tell("2024-01-01", "mira", verb, text, 0 if verb == "opened" else 5)
    assert [(seen.author, seen.body) for seen in observed(mail, CommentSeen)] == [("mira", text)]


@given(generations, st.lists(st.tuples(texts, texts), min_size=1, max_size=3))
def test_reviews_that_imitate_the_format_come_back_unchanged(pull, pairs):
    pairs = pairs[: 1 if pull.generation == 1 else None]
    reviews = [
        (f"src/{n}.c", "@@ -1 +1 @@\n " + code.replace("\n", "\n "), text) for n, (code, text) in enumerate(pairs)
    ]
    seen = observed(pull.review("2024-01-01", "mira", 5, *reviews), CommentSeen)
    assert [(one.path, one.hunk, one.body) for one in seen] == reviews


@st.composite
def damaged(draw):
    data = draw(st.sampled_from(SEEDS))
    data = data.partition(b"\n")[2] if data.startswith(b"From ") else data
    for _ in range(draw(st.integers(0, 4))):
        start = draw(st.integers(0, len(data)))
        other = draw(st.sampled_from(SEEDS))
        splice = draw(
            st.binary(max_size=6) | st.integers(0, len(other)).map(lambda at, other=other: other[at : at + 90])
        )
        data = data[:start] + splice + data[start + draw(st.sampled_from([0, 1, 20, 5000])) :]
    return data


@settings(max_examples=500)
@given(damaged() | st.binary(), st.sampled_from(Form))
def test_no_bytes_make_a_parser_raise(data, form):
    parsed = parse(Original("x", form, data, Hints(repo=REPO)))
    assert PARSER_FAULT not in parsed.problem
    assert "\\x00" not in repr(parsed.observations).replace("\\\\", "")


@settings(max_examples=300)
@given(damaged())
@example(b"From: mira@example.org\nNo header\n\nText\n")
@example(b"Subject: Wicks\nFrom here\n\nText\n")
@example(b"Subject: Wicks\r\rText\n\nMore\n")
def test_plain_text_is_the_same_as_if_the_parser_had_read_it(data):
    whole = BytesParser(mime.Part).parsebytes(with_unix_newlines(data).lstrip(b"\n"))
    if whole.get_content_type() == "text/plain":
        message = mime.parse_message(data)
        assert list(message.raw_items()) == list(whole.raw_items())
        assert mime.content_of(message) == mime.content_of(whole)


@pytest.mark.parametrize("generation", [1, 2, 3])
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_notifications_are_not_parsed_line_by_line(monkeypatch, generation, line_end):
    """An import's speed depends on it, and the results would not show that it was lost."""
    monkeypatch.setattr(BytesParser, "parsebytes", pytest.fail)
    delivered = b"Received: by hermes.example;\n\tMon, 01 Jan 2024 00:00:05 +0000\nContent-Transfer-Encoding: 8bit\n"
    for mail in (
        replace(PULL, generation=generation).tell("2024-01-01", "mira", "commented", "Très bien", 5),
        push("2024-01-01", REPO, "a" * 40, "Mira Voss", "Trim", {"a.c": HUNK}),
    ):
        assert mime.read_mail((delivered + mail).replace(b"\n", line_end), Hints()).body


@pytest.mark.parametrize("encoding", [b"8bit", b"quoted-printable"])
def test_a_reply_token_is_removed_in_any_encoding(encoding):
    data = b"Content-Transfer-Encoding: %b\n\nWrite to reply+SECRET@reply.github.com\n" % encoding
    assert mime.read_mail(data, Hints()).body == "Write to reply+removed@reply.github.com\n"


PHRASES = [
    *("#12", "a/b#3", "@mira", "LANTERN-9", "abc1234", "ABCDEF12", "x@y.org", "1.", "+1", ":tada:", "-", "[x]"),
    *("```c", "<b", ">", "<!--", "-->", "](url)", "Σ", "...", "\n", "https://github.com/a/b/pull/4"),
    *("f" * 40, "wicks" * 4, "trimmed" * 3),
]
prose = st.lists(st.tuples(st.sampled_from(PHRASES), st.sampled_from([" ", " ", ""])), max_size=40).map(
    lambda pairs: "".join(map("".join, pairs))
)


@settings(max_examples=500)
@given(prose)
def test_the_shortcuts_to_a_texts_opening_and_references_change_neither(text):
    assert opening_of(text) == essence(text[:600])[:40]
    assert [found.span() for found in matches_in(text)] == [found.span() for found in PATTERN.finditer(text)]


FILLERS = [
    b" ",
    b"\n",
    b"a",
    b"-",
    b"\n##########",
    b"<",
    b"<!--",
    b"(",
    b"=?a?q?",
    b'";',
    b"\n>",
    b"a@",
    b"\ncommit ",
    b"{",
    b"\n@a",
]


@pytest.mark.parametrize("path", INPUTS, ids=lambda path: path.name)
def test_long_runs_of_one_thing_are_parsed_to_the_end(path):
    """No clock is consulted: at this size a quadratic parser would simply not finish."""
    data = path.read_bytes()
    is_mail = path.suffix in (".eml", ".mbox")
    data = data.partition(b"\n")[2] if path.suffix == ".mbox" else data
    for position, filler in enumerate(FILLERS):
        cut = len(data) * (position % 5 + 1) // 6
        swollen = data[:cut] + filler * (150_000 // len(filler)) + data[cut:]
        assert (
            PARSER_FAULT
            not in parse(Original("x", Form.MAIL if is_mail else Form.PAGE, swollen, Hints(repo=REPO))).problem
        )


def test_mime_nested_too_deep_is_refused_by_name():
    data = b"".join(b'Content-Type: multipart/mixed; boundary="b%d"\n\n--b%d\n' % (n, n) for n in range(5000))
    with pytest.raises(UnreadableError, match=f"deeper than the limit of {limits.MIME_DEPTH}"):
        mime.read_mail(data, Hints())


def test_html_nested_too_deep_is_refused_by_name():
    assert "nested deeper" in parse(Original("x", Form.PAGE, b"<html>" + b"<div>" * 5000)).problem


def test_bots_are_told_from_people_with_similar_names():
    assert all(
        map(
            is_bot,
            ["github-actions[bot]", "mxnet-label-bot", "SparkQA", "hadoop-yetus", "Apache Jenkins Server"],
        )
    )
    assert not any(map(is_bot, ["talbot", "abbott", "Robert Jenkins", "bottomley", "luci"]))
