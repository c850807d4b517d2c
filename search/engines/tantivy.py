"""Tantivy: for archives too large for Whoosh to answer quickly."""

import re
import shutil
import threading
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tantivy
from tantivy import Occur, Query

from search import tree
from search.documents import COLUMNS, Entry, moment_of
from search.engines.base import Deadline, Matches, remove_other_builds
from search.errors import REINDEX_ADVICE, QueryError, UnavailableError
from search.tree import TEXT_FIELDS, Field, Node, Order

_HEAP_BYTES = 96_000_000
# Up to this many conversations, a choice between terms is quicker than a term set, which has an automaton to build.
_FEW_CONVERSATIONS = 400
_DATED = tree.Between(1, 2**33)


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for column in COLUMNS:
        builder.add_integer_field(column, indexed=column in ("key", "conversation"), fast=True)
    for field in TEXT_FIELDS:
        builder.add_text_field(field, tokenizer_name="whitespace")
    builder.add_text_field(Field.TAGS, tokenizer_name="whitespace", index_option="basic")
    return builder.build()


_SCHEMA = _schema()


@contextmanager
def _faults() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # A damaged file can make Rust panic, and that comes as an exception which cannot be imported.
        if not isinstance(error, ValueError | FileNotFoundError) and type(error).__name__ != "PanicException":
            raise
        raise UnavailableError(f"The search index cannot be used: {error}. {REINDEX_ADVICE}") from error


class TantivyEngine:
    window = 400
    most_rows = 30_000

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._opened: tuple[bytes, tantivy.Searcher] | None = None

    def create(self) -> None:
        self._path.mkdir(parents=True)
        with _faults():
            tantivy.Index(_SCHEMA, str(self._path))

    def exists(self) -> bool:
        return (self._path / "meta.json").exists()

    def publish(self) -> None:
        remove_other_builds(self._path)

    def destroy(self) -> None:
        self._opened = None
        shutil.rmtree(self._path, ignore_errors=True)

    def write(self, entries: Iterable[Entry], removed: Collection[int]) -> None:
        # Each write opens the index anew: one kept open would not know other processes' files.
        with _faults():
            writer = self._open().writer(_HEAP_BYTES, 1)
            try:
                self._fill(writer, entries, removed)
            except BaseException:
                writer.rollback()
                raise
            finally:
                writer.wait_merging_threads()
        for leftover in self._path.glob(".tmp*"):
            leftover.unlink(missing_ok=True)

    def _fill(self, writer: tantivy.IndexWriter, entries: Iterable[Entry], removed: Collection[int]) -> None:
        if removed:
            writer.delete_documents_by_query(Query.term_set_query(_SCHEMA, "key", list(removed)))
        for entry in entries:
            writer.add_document(_document(entry))
        writer.commit()

    @_faults()
    def search(self, queries: Sequence[Node], order: Order, limit: int, deadline: Deadline) -> list[Matches]:
        searcher, found = self._searcher(), []
        for query in queries:
            deadline.remaining()
            found.append(_matches(searcher, query, order, limit))
        return found

    @_faults()
    def conversations(self, query: Node, limit: int, deadline: Deadline) -> set[int] | None:
        deadline.remaining()
        terms = {"field": "conversation", "size": limit + 1, "segment_size": limit + 1, "order": {"_key": "asc"}}
        searcher = self._searcher()
        buckets = searcher.aggregate(_compile(query), {"each": {"terms": terms}})["each"]["buckets"]
        return {bucket["key"] for bucket in buckets} if len(buckets) <= limit else None

    @_faults()
    def frequencies(self, terms: Sequence[tree.Term], deadline: Deadline) -> list[int]:
        searcher = self._searcher()
        return [searcher.doc_freq(term.field, term.token) for term in terms]

    @_faults()
    def size(self, deadline: Deadline) -> int:
        return self._searcher().num_docs

    def _open(self) -> tantivy.Index:
        index = tantivy.Index.open(str(self._path))
        index.config_reader("manual")
        return index

    def _searcher(self) -> tantivy.Searcher:
        with self._lock:
            state = (self._path / "meta.json").read_bytes()
            if self._opened is None or self._opened[0] != state:
                self._opened = state, self._open().searcher()
            return self._opened[1]


def _document(entry: Entry) -> tantivy.Document:
    """Typed calls are quicker than the constructor, which has to guess each value's type."""
    document = tantivy.Document()
    for name, value in zip(Entry._fields, entry, strict=True):
        if isinstance(value, int):
            document.add_integer(name, value)
        elif isinstance(value, str) and value:
            document.add_text(name, value)
    return document


def _matches(searcher: tantivy.Searcher, query: Node, order: Order, limit: int) -> Matches:
    if order is Order.OLDEST:
        dated, hits = _top(searcher, tree.All((query, _DATED)), order, limit)
        undated, more = _top(searcher, tree.All((query,), without=(_DATED,)), order, limit - len(hits))
        count, hits = dated + undated, hits + more
    else:
        count, hits = _top(searcher, query, order, limit)
    addresses = [address for _, address in hits]
    scores = [score for score, _ in hits] if order is Order.RELEVANCE else [0.0] * len(hits)
    columns: list[Any] = [searcher.fast_field_values(column, addresses) for column in COLUMNS]
    return Matches(count, scores, *columns)


def _top(searcher: tantivy.Searcher, query: Node, order: Order, limit: int) -> tuple[int, list[Any]]:
    options: dict[str, Any] = {}
    if order is not Order.RELEVANCE:
        direction = tantivy.Order.Asc if order is Order.OLDEST else tantivy.Order.Desc
        options = {"order_by_field": "moment", "order": direction}
    result: Any = searcher.search(_compile(query), max(min(limit, searcher.num_docs), 1), **options)
    return result.count, result.hits[:limit]


def _compile(node: Node) -> Query:
    match node:
        case tree.Term(field=Field.TAGS):
            return _unscored(Query.term_query(_SCHEMA, node.field, node.token, "basic"))
        case tree.Term():
            return Query.term_query(_SCHEMA, node.field, node.token, "freq")
        case tree.Phrase():
            return Query.phrase_query(_SCHEMA, node.field, list(node.tokens))
        case tree.Pattern():
            try:
                query = Query.regex_query(_SCHEMA, node.field, re.escape(node.prefix) + node.rest)
            except ValueError as error:
                raise QueryError("A wildcard pattern in the query is too involved.") from error
            return _unscored(query) if node.field is Field.TAGS else query
        case tree.Between():
            if node.start >= node.end:
                return Query.empty_query()
            bounds = moment_of(node.start), moment_of(node.end) - 1
            return _unscored(Query.range_query(_SCHEMA, "moment", tantivy.FieldType.Integer, *bounds))
        case tree.Among() if 0 < len(node.conversations) <= _FEW_CONVERSATIONS:
            each = (Query.term_query(_SCHEMA, "conversation", one, "basic") for one in node.conversations)
            return _unscored(Query.boolean_query([(Occur.Should, query) for query in each]))
        case tree.Among():
            return _unscored(Query.term_set_query(_SCHEMA, "conversation", list(node.conversations)))
        case tree.All():
            clauses = [(Occur.Must, _compile(inner)) for inner in node.of]
            clauses = clauses or [(Occur.Must, _unscored(Query.all_query()))]
            clauses += [(Occur.MustNot, _compile(inner)) for inner in node.without]
            clauses += [(Occur.Should, _compile(inner)) for inner in node.bonus]
            return Query.boolean_query(clauses)
        case tree.Either():
            return Query.boolean_query([(Occur.Should, _compile(inner)) for inner in node.of])
        case tree.Best():
            return Query.disjunction_max_query([_compile(inner) for inner in node.of])
        case tree.Boost():
            return Query.boost_query(_compile(node.node), node.factor)


def _unscored(query: Query) -> Query:
    return Query.const_score_query(query, 0.0)
