"""The index is an ordinary Whoosh index, and only one module depends on Whoosh's insides."""

import ast
import json
import random
import subprocess
import sys
from pathlib import Path

import pytest

from search import engines, tree
from search.documents import Document, Entry, Role, entry_of
from search.engines.base import Deadline
from search.engines.whoosh import writing
from search.engines.whoosh.engine import WhooshEngine
from search.tree import Field, Order

WORDS = ["trim", "the", "wick", "wicket", "lamp", "oil", "burn", "low"]
FIELDS = [str(field) for field in Field]

# Each query as Whoosh's parser reads it, and whether an entry should match it.
QUERIES = {
    "wick": lambda entry: has(entry.body, "wick"),
    "Lamp": lambda entry: has(entry.body, "lamp"),
    "title:oil": lambda entry: has(entry.title, "oil"),
    "aside:oil": lambda entry: has(entry.aside, "oil"),
    "diff:oil": lambda entry: has(entry.diff, "oil"),
    '"trim the"': lambda entry: has(entry.body, "trim the"),
    '"the the wick"': lambda entry: has(entry.body, "the the wick"),
    "lamp.oil": lambda entry: has(entry.body, "lamp oil"),
    "wic*": lambda entry: has(entry.body, "wick") or has(entry.body, "wicket"),
    "lamp AND low": lambda entry: has(entry.body, "lamp") and has(entry.body, "low"),
    "lamp OR title:low": lambda entry: has(entry.body, "lamp") or has(entry.title, "low"),
    "tags:'is:pr'": lambda entry: has(entry.tags, "is:pr"),
    "tags:'author:ann' oil": lambda entry: has(entry.tags, "author:ann") and has(entry.body, "oil"),
    "absent": lambda entry: False,
}

PREAMBLE = """
import json, sys
sys.modules["search"] = sys.modules["archive"] = None  # Now neither can be imported.
from whoosh import index, qparser
opened, given = index.open_dir(sys.argv[1]), json.load(sys.stdin)
"""
SEARCH = """
parser, answers = qparser.QueryParser("body", opened.schema), {}
with opened.searcher() as searcher:
    for query in given["queries"]:
        hits = searcher.search(parser.parse(query), limit=given["limit"])
        answers[query] = [(hit["key"], hit["conversation"], hit.score) for hit in hits]
print(json.dumps(answers))
"""
WRITE = """
with opened.writer() as writer:
    for fields in given["documents"]:
        writer.add_document(**fields)
"""


def has(tokens, phrase):
    return f" {phrase} " in f" {tokens} "


def stock(script, path, **given):
    command = [sys.executable, "-I", "-W", "ignore", "-c", PREAMBLE + script, str(path)]
    done = subprocess.run(command, input=json.dumps(given), capture_output=True, text=True, cwd=path)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout or "null")


def stock_answers(path, queries=QUERIES, limit=None):
    return stock(SEARCH, path, queries=list(queries), limit=limit)


def entries_of(keys):
    rng = random.Random(str(keys))

    def text(longest):
        return " ".join(rng.choices(WORDS, k=rng.randint(0, longest)))

    return [
        entry_of(
            Document(
                key=2**60 + key,
                conversation=key // 3,
                role=Role.COMMENT,
                kind=rng.choice(["pr", "issue"]),
                author=rng.choice(["ann", "bob"]),
                title=text(3),
                body=text(40),
                aside=text(5),
                diff=text(5),
            )
        )
        for key in keys
    ]


def assert_stock_finds(path, live):
    for query, hits in stock_answers(path).items():
        expected = [(entry.key, entry.conversation) for entry in live if QUERIES[query](entry)]
        assert expected or query == "absent"
        assert sorted((key, conversation) for key, conversation, _ in hits) == sorted(expected), query


def our_answers(engine):
    nodes = [
        tree.Term(Field.BODY, "wick"),
        tree.Term(Field.TAGS, "is:pr"),
        tree.Phrase(Field.BODY, ("the", "the", "wick")),
        tree.Pattern(Field.TITLE, "wic"),
    ]
    return [found.rows() for found in engine.search(nodes, Order.RELEVANCE, 1000, Deadline.after(60))]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "test-1"


@pytest.fixture
def ours(path):
    engine = WhooshEngine(path)
    engine.create()
    return engine


def test_stock_whoosh_finds_what_was_written_and_not_what_was_removed(ours, path):
    first, second = entries_of(range(300)), entries_of(range(300, 400))
    ours.write(first, ())
    assert_stock_finds(path, first)
    ours.write(second, [entry.key for entry in first[:50]])
    assert_stock_finds(path, first[50:] + second)


def test_stock_whoosh_reads_merged_segments(ours, path):
    live = []
    for start in range(0, 400, 40):
        removed, live = live[:7], live[7:] + (batch := entries_of(range(start, start + 40)))
        ours.write(batch, [entry.key for entry in removed])
    assert len(list(path.glob("*.seg"))) < 6
    assert_stock_finds(path, live)


def test_stock_whoosh_scores_as_if_it_had_written_the_index(ours, path, tmp_path):
    entries, own = entries_of(range(300)), tmp_path / "own-1"
    ours.write(entries, ())
    WhooshEngine(own).create()
    names = ["key", "conversation", *FIELDS]
    stock(WRITE, own, documents=[{name: getattr(entry, name) for name in names} for entry in entries])
    answers = stock_answers(path)
    assert answers == stock_answers(own)
    assert len({score for _, _, score in answers["wick"]}) > 20
    # With a limit, Whoosh skips postings by the statistics of their blocks.
    assert stock_answers(path, ["wick"], limit=5)["wick"] == answers["wick"][:5]


def test_the_engine_goes_on_after_stock_whoosh_optimizes(ours, path, tmp_path):
    first, second = entries_of(range(300)), entries_of(range(300, 400))
    ours.write(first, ())
    ours.write(second, [entry.key for entry in first[:50]])
    stock("opened.optimize()", path)
    assert len(list(path.glob("*.seg"))) == 1
    live, fresh = first[50:] + second, WhooshEngine(tmp_path / "fresh-1")
    fresh.create()
    fresh.write(live, ())
    assert our_answers(ours) == our_answers(fresh)

    (optimized,) = path.glob("*.seg")
    for start in range(400, 1200, 100):
        live += (batch := entries_of(range(start, start + 100)))
        ours.write(batch, ())
    assert not optimized.exists()
    assert_stock_finds(path, live)


def test_a_segment_gives_all_of_a_terms_postings_and_every_row(ours, path):
    blank = Entry(0, 0, 0, 0, 0, "", "", "", "", "")
    ours.write([blank._replace(key=7, body="oil lamp oil"), blank._replace(key=8, body="low oil"), blank], ())
    opened = writing.open_index(str(path))
    segment = writing.open_segment(opened, *writing.stored_segments(opened))
    postings = segment.occurrences(Field.BODY, b"oil")
    assert (list(postings.numbers), list(postings.counts)) == ([0, 1], [2, 1])
    assert list(postings.positions({0})[0]) == [0, 2]
    assert {number: list(places) for number, places in postings.positions({1}, offset=1).items()} == {1: [0]}
    assert list(segment.columns["key"]) == [7, 8, 0]


def private_names(source, inherited):
    """The underscore names that a module takes from other code, and the `inherited` ones that it uses."""
    nodes = list(ast.walk(ast.parse(source)))
    classes = [node for node in nodes if isinstance(node, ast.ClassDef)]
    owners = {"self", *(node.name for node in classes)}
    names = {node.name for node in nodes if isinstance(node, ast.alias)}
    names |= {node.attr for node in nodes if isinstance(node, ast.Attribute) and ast.unparse(node.value) not in owners}
    for subclass in (node for node in classes if node.bases):
        inside = list(ast.walk(subclass))
        methods = {node.name for node in inside if isinstance(node, ast.FunctionDef)}
        attributes = {node.attr for node in inside if isinstance(node, ast.Attribute)}
        names |= (methods | attributes) & inherited
    return {name for name in names if name.startswith("_") and not name.endswith("__")}


def test_only_one_module_uses_private_names_of_whoosh(ours, path):
    with writing.open_index(str(path)).writer() as writer:
        inherited = set(dir(writer))
    sources = {file.name: file.read_text() for file in Path(engines.__file__).parent.rglob("*.py")}
    using = [name for name, source in sources.items() if "whoosh" in source and private_names(source, inherited)]
    assert using == ["internals.py"]
