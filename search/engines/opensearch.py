"""OpenSearch: one index that any number of web and import processes share."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote, urlsplit

from opensearchpy import ConnectionTimeout, NotFoundError, OpenSearch, OpenSearchException, TransportError, helpers
from opensearchpy.exceptions import HTTP_EXCEPTIONS

from search import tree
from search.documents import COLUMNS, Entry, moment_of
from search.engines.base import Deadline, Matches, Row, public_name
from search.errors import TimeLimitError, UnavailableError
from search.tree import TEXT_FIELDS, Field, Node, Order, tags_of

Json = dict[str, Any]

ATTEMPTS = 5
FIRST_BACKOFF_SECONDS = 0.5
_BULK_SIZE = 1000
_PAGE_SIZE = 10_000
_WRITE_SECONDS = 120
_SORTS: dict[Order, list[Any]] = {
    Order.RELEVANCE: ["_score", {"moment": "desc"}],
    Order.NEWEST: [{"moment": "desc"}],
    Order.UPDATED: [{"moment": "desc"}],
    Order.OLDEST: [{"undated": "asc"}, {"moment": "asc"}],
}
_MAPPINGS = {
    "dynamic": "strict",
    "_source": {"enabled": False},
    "properties": {
        **{column: {"type": "long"} for column in COLUMNS},
        **{field.value: {"type": "text", "analyzer": "whitespace"} for field in TEXT_FIELDS},
        "tags": {"type": "keyword", "doc_values": False},
        "undated": {"type": "boolean"},
    },
}


@dataclass(frozen=True, slots=True)
class Cluster:
    # One node's URL, or several separated by commas. A URL may hold a user and a password.
    urls: str
    user: str = ""
    password: str = ""
    ca_file: str = ""


class OpenSearchEngine:
    window = 400
    most_rows = 10_000

    def __init__(self, cluster: Cluster, index: str) -> None:
        urls = [url.strip() for url in cluster.urls.split(",")]
        first = urlsplit(urls[0])
        user, password = (
            cluster.user or unquote(first.username or ""),
            cluster.password or unquote(first.password or ""),
        )
        # `gitbox-ARCHIVE-BUILD` is known by the alias `gitbox-ARCHIVE` while it is the live one.
        self._index, self._alias = index, index.rpartition("-")[0]
        self._client = OpenSearch(
            list(map(public_name, urls)),
            http_auth=(user, password) if user else None,
            ca_certs=cluster.ca_file or None,
            timeout=10,
            # A node that refuses or hangs is left out for a while, and one other is asked.
            max_retries=1,
            retry_on_timeout=len(urls) > 1,
        )

    def create(self) -> None:
        settings = {"auto_expand_replicas": "0-1", "max_terms_count": 1_000_000, "max_regex_length": 4000}
        with _faults():
            self._client.indices.create(index=self._index, body={"settings": settings, "mappings": _MAPPINGS})

    def exists(self) -> bool:
        try:
            return bool(self._client.indices.exists(index=self._index))
        except OpenSearchException:
            return True

    def publish(self) -> None:
        with _faults():
            others = [name for name in self._client.indices.get_alias(index=f"{self._alias}-*") if name != self._index]
            # One request, so the alias is never without an index.
            actions = [{"add": {"index": self._index, "alias": self._alias}}]
            actions += [{"remove_index": {"index": name}} for name in others]
            self._client.indices.update_aliases(body={"actions": actions})

    def destroy(self) -> None:
        with _faults(), suppress(NotFoundError):
            self._client.indices.delete(index=self._index)

    def write(self, entries: Iterable[Entry], removed: Collection[int]) -> None:
        gone = set(removed)

        def actions() -> Iterator[Json]:
            for entry in entries:
                gone.discard(entry.key)
                source = entry._asdict() | {"tags": entry.tags.split(), "undated": entry.moment < moment_of(1)}
                yield {"_id": str(entry.key), "_source": source}
            yield from ({"_op_type": "delete", "_id": str(key)} for key in gone)

        with _faults():
            # A bulk request would make a missing index anew, with the wrong mappings.
            self._client.indices.get_alias(index=self._index)
            failures = helpers.streaming_bulk(
                self._client,
                actions(),
                index=self._index,
                chunk_size=_BULK_SIZE,
                max_retries=ATTEMPTS - 1,
                initial_backoff=FIRST_BACKOFF_SECONDS,  # type: ignore[arg-type]
                raise_on_error=False,
                yield_ok=False,
                request_timeout=_WRITE_SECONDS,
            )
            # Deleting a document that is not there counts as a failure too, but has no error.
            errors = (result["error"] for _, failure in failures for result in failure.values() if "error" in result)
            if error := next(errors, None):
                raise UnavailableError(f"The search cluster refused a document: {error.get('reason')}.")
            self._client.indices.refresh(index=self._index, request_timeout=_WRITE_SECONDS)

    def search(self, queries: Sequence[Node], order: Order, limit: int, deadline: Deadline) -> list[Matches]:
        # The columns come back as sort values, which takes a third less time than fetching them as fields.
        sort = [*_SORTS[order], "key", "conversation", "place", "writer"]
        common = {"sort": sort, "stored_fields": "_none_", "track_total_hits": True}
        bodies = [common | {"query": _compile(query), "size": min(limit, _PAGE_SIZE)} for query in queries]
        replies = self._search(bodies, deadline)
        return [self._to_the_limit(body, reply, limit, deadline) for body, reply in zip(bodies, replies, strict=True)]

    def _to_the_limit(self, body: Json, reply: Json, limit: int, deadline: Deadline) -> Matches:
        """Asks for the further pages, if there are any."""
        rows: list[Row] = []
        while True:
            page = reply["hits"].get("hits", [])
            rows += map(_row_of, page)
            if len(page) < _PAGE_SIZE or len(rows) >= limit:
                return Matches.of(rows, max(reply["hits"]["total"]["value"], len(rows)))
            following = {"size": min(limit - len(rows), _PAGE_SIZE), "search_after": page[-1]["sort"]}
            [reply] = self._search([body | following], deadline)

    def conversations(self, query: Node, limit: int, deadline: Deadline) -> set[int] | None:
        terms = {"field": "conversation", "size": limit + 1, "shard_size": limit + 1}
        body = {"size": 0, "query": _unscored(_compile(query)), "aggs": {"each": {"terms": terms}}}
        buckets = self._search([body], deadline)[0]["aggregations"]["each"]["buckets"]
        return {bucket["key"] for bucket in buckets} if len(buckets) <= limit else None

    def frequencies(self, terms: Sequence[tree.Term], deadline: Deadline) -> list[int]:
        by_field = defaultdict[Field, list[str]](list)
        for term in terms:
            by_field[term.field].append(term.token)
        bodies = [
            {
                "size": 0,
                "query": {"terms": {field.value: tokens}},
                "aggs": {"each": {"filters": {"filters": [{"term": {field.value: token}} for token in tokens]}}},
            }
            for field, tokens in by_field.items()
        ]
        counts = {
            (field, token): bucket["doc_count"]
            for (field, tokens), reply in zip(by_field.items(), self._search(bodies, deadline), strict=True)
            for token, bucket in zip(tokens, reply["aggregations"]["each"]["buckets"], strict=True)
        }
        return [counts[term.field, term.token] for term in terms]

    def size(self, deadline: Deadline) -> int:
        return self.search([tree.All()], Order.NEWEST, 0, deadline)[0].count

    def _search(self, bodies: list[Json], deadline: Deadline) -> list[Any]:
        seconds = deadline.remaining()
        # Replicas score a little differently. One choice of them keeps the pages in step.
        header = {"preference": self._alias, "allow_partial_search_results": True}
        timeout = {"timeout": f"{int(seconds * 1000) + 1}ms"}
        lines = [line for body in bodies for line in (header, body | timeout)]
        with _faults():
            try:
                together = self._client.msearch(index=self._index, body=lines, request_timeout=seconds * 1.2)
            except ConnectionTimeout as error:
                raise TimeLimitError from error
            replies = list(together["responses"])
            for reply in replies:
                if "error" in reply:  # The request as a whole has succeeded, so the client has not raised it.
                    raise HTTP_EXCEPTIONS.get(reply["status"], TransportError)(reply["status"], reply["error"])
        if any(reply["timed_out"] for reply in replies):
            raise TimeLimitError
        if any(reply["_shards"]["failed"] for reply in replies):
            raise UnavailableError("Search is unavailable: part of the cluster did not answer.")
        return replies


def _row_of(hit: Json) -> Row:
    moment, key, conversation, place, writer = hit["sort"][-5:]
    return Row(hit.get("_score") or 0.0, key, conversation, moment, place, writer)


@contextmanager
def _faults() -> Iterator[None]:
    """The message may reach any reader, so it names neither hosts nor users."""
    try:
        yield
    except NotFoundError as error:
        raise UnavailableError("Search is unavailable: the cluster has lost the index.") from error
    except OpenSearchException as error:
        status = getattr(error, "status_code", None)
        cause = f"answered {status}" if isinstance(status, int) else f"cannot be reached ({type(error).__name__})"
        raise UnavailableError(f"Search is unavailable: the cluster {cause}.") from error


def _compile(node: Node) -> Json:
    match node:
        case tree.Term(field=Field.TAGS):
            return _unscored({"term": {"tags": node.token}})
        case tree.Term():
            return {"term": {node.field.value: node.token}}
        case tree.Phrase():
            return {"match_phrase": {node.field.value: " ".join(node.tokens)}}
        case tree.Pattern(field=Field.TAGS):
            return _unscored({"regexp": {"tags": {"value": f'"{node.prefix}"{node.rest}', "flags": "NONE"}}})
        case tree.Pattern():
            return {"prefix": {node.field.value: node.prefix}}
        case tree.Between():
            return _unscored({"range": {"moment": {"gte": moment_of(node.start), "lt": moment_of(node.end)}}})
        case tree.Among():
            return _unscored({"terms": {"conversation": list(node.conversations)}})
        case tree.All():
            must = [_compile(inner) for inner in node.of] or [_unscored({"match_all": {}})]
            return {
                "bool": {
                    "must": must,
                    "must_not": list(map(_compile, node.without)),
                    "should": list(map(_compile, node.bonus)),
                }
            }
        case tree.Either() if tags := tags_of(node):
            return _unscored({"terms": {"tags": tags}})
        case tree.Either():
            return {"bool": {"should": list(map(_compile, node.of))}} if node.of else {"match_none": {}}
        case tree.Best():
            return {"dis_max": {"queries": list(map(_compile, node.of))}}
        case tree.Boost():
            return {"bool": {"must": _compile(node.node), "boost": node.factor}}


def _unscored(query: Json) -> Json:
    return {"bool": {"filter": query}}
