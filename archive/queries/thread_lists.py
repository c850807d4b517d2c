"""A repository's threads, filtered and sorted by a query. This needs no index, so long as the query has no words."""

from dataclasses import dataclass

from django.db.models import Count, Min, Q, QuerySet

from archive.indexing.documents import KINDS
from archive.models import Label, Repository, Thread
from archive.queries import paging, thread_filters
from archive.queries.counts import Counts
from archive.queries.paging import Sorting
from archive.text.display import masked
from search import filters, planner, syntax
from search.syntax import And, Clause, Not, Or, Qualifier

SORTS = {
    "newest": paging.BY_NUMBER,
    "oldest": paging.BY_NUMBER._replace(descending=False),
    "updated": Sorting("at", "number", is_time=True),
    "comments": Sorting("comment_count", "number"),
}
# A list's tabs. Here "closed" is the state of that name, so the first four add up to all. Landed ones are among it.
STATES = {state: Q(state=state) for state in Thread.State.values} | {"landed": Q(landed=True)}
# GitHub's names, as its links have them.
_OTHER_SORTS = {
    "created-desc": "newest",
    "created-asc": "oldest",
    "updated-desc": "updated",
    "comments-desc": "comments",
}
_KINDS = {name: Q(kind=kind) for kind, name in KINDS.items()}
_MOST_LABELS = 20


class NeedsSearchError(Exception):
    """The query has words, or filters on single items."""


@dataclass(slots=True)
class ThreadList:
    repository: Repository
    kind: str | None
    rows: QuerySet[Thread]
    sort: str
    is_filtered: bool

    def page(
        self, state: str | None, cursor: str | None, size: int = paging.PAGE_SIZE, after: str | None = None
    ) -> paging.Page:
        return paging.in_order(self._in(state), SORTS[self.sort], cursor, size, after)

    def counts(self, stored: Counts) -> dict[str, int]:
        """For "all", and for each state."""
        if self.is_filtered or not self.kind:
            each = {f"_{state}": Count("id", filter=condition) for state, condition in STATES.items()}
            return {name[1:]: count for name, count in self.rows.aggregate(_all=Count("id"), **each).items()}
        by_state = {state: stored[f"{self.kind}_{state}"] for state in Thread.State.values}
        return {"all": stored[self.kind], **by_state, "landed": stored["landed"] if self.kind == "pull" else 0}

    def labels(self, state: str | None) -> list[tuple[str, int]]:
        """The commonest, each with the number of threads that would be left."""
        own = Label.objects.filter(repository=self.repository, thread__in=self._in(state))
        counted = own.values("folded").annotate(shown=Min("name"), count=Count("thread", distinct=True))
        return list(counted.order_by("-count", "folded").values_list("shown", "count")[:_MOST_LABELS])

    def _in(self, state: str | None) -> QuerySet[Thread]:
        return self.rows.filter(STATES[state]) if state else self.rows


def listed(repository: Repository, kind: str | None, query: str = "") -> ThreadList:
    """Raises `QueryError` or `NeedsSearchError`."""
    parsed = syntax.reworded(syntax.parse(query), str, masked)
    condition, sort = _condition(parsed), "newest"
    for leaf, _ in syntax.leaves(parsed):
        if isinstance(leaf, Qualifier) and leaf.name == "sort":
            sort = filters.choice(leaf.name, _OTHER_SORTS.get(leaf.value, leaf.value), tuple(SORTS))
    rows = repository.threads.filter(condition, **({"kind": kind} if kind else {}))
    return ThreadList(repository, kind, rows, sort, bool(condition))


def for_search(query: str) -> str:
    """With only those sorts that a search has too."""
    for one, _ in reversed(syntax.filters_in(query)):
        if one.name == "sort":
            sort = _OTHER_SORTS.get(one.value, one.value)
            query = f"{syntax.without(query, one.span)} {f'sort:{sort}' * (sort != 'comments')}".strip()
    return query


def _condition(clause: Clause) -> Q:
    match clause:
        case And():
            return Q(*filter(None, map(_condition, planner.with_alternatives(clause.clauses))))
        case Or():
            return Q(*map(_condition, clause.clauses), _connector=Q.OR)
        case Not():
            return ~_condition(clause.clause)
        case Qualifier(name="sort"):
            return Q()
        case Qualifier() if clause.name in filters.THREAD_FILTERS:
            thread_filter = filters.thread_filter(clause.name, clause.value)
            if thread_filter.name != "is" or thread_filter.value in thread_filters.STATES:
                return thread_filters.condition(thread_filter)
            if thread_filter.value in _KINDS:
                return _KINDS[str(thread_filter.value)]
    raise NeedsSearchError
