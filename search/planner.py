"""Step 2, plan: turns a parsed query into the trees of tokens and filters that an engine answers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from search import dashes, filters, syntax, words
from search.documents import HEAD, Role, tag
from search.errors import QueryError
from search.filters import FILTERS, THREAD_FILTERS
from search.syntax import And, Clause, Not, Or, Qualifier, Text
from search.thread_filters import NoThreadFilters, ThreadFilter, ThreadFilters
from search.tree import MOST_CLAUSES, All, Among, Boost, Either, Field, Node, Order, Term, count_clauses

FIELD_WEIGHTS = {Field.TITLE: 2.0, Field.BODY: 1.0, Field.ASIDE: 0.25, Field.DIFF: 0.2}
# What may follow `in:`.
SCOPES = ("title", "body", "comments", "diff")

IS_HEAD = Term(Field.TAGS, HEAD)
IS_BOT = Term(Field.TAGS, "is:bot")
IS_BODY = Term(Field.TAGS, f"role:{Role.BODY}")
_IS_COMMENT = Either(tuple(Term(Field.TAGS, f"role:{role}") for role in (Role.COMMENT, Role.REVIEW)))


@dataclass(frozen=True, slots=True)
class Plan:
    # One node for each word, phrase or choice of words. A full match has all of them.
    wanted: tuple[Node, ...]
    # The part of `wanted` that even a close match must have: phrases and choices.
    required: tuple[Node, ...]
    # The rest of `wanted`, as it was typed: the plain words, which a close match may lack.
    plain: tuple[Text, ...]
    filters: tuple[Node, ...]
    excluded: tuple[Node, ...]
    order: Order
    # Where the words must be, from `in:`.
    scopes: frozenset[str]
    # What to highlight.
    texts: tuple[Text, ...]
    # The words that have a minus sign and are searched for all the same, as `-v` is.
    options: tuple[Text, ...]
    # The query asks only about whole conversations, so one document of each, its head, is enough to answer it.
    heads_suffice: bool
    # A filter chooses some of a conversation's items, as `author:` does.
    filters_items: bool

    @property
    def is_empty(self) -> bool:
        return not (self.wanted or self.filters or self.excluded)

    @property
    def node(self) -> All:
        """The tree for the items that have every word by themselves."""
        return self.filtered(*self.wanted)

    def filtered(self, *nodes: Node) -> All:
        """Return the tree for the items that match these nodes and pass the query's filters and exclusions."""
        return All((*nodes, *self.filters), self.excluded)

    def heads_only(self) -> Self:
        return replace(self, filters=(*self.filters, IS_HEAD))

    def without_exclusions(self, *nodes: Node) -> Self:
        return replace(self, excluded=tuple(node for node in self.excluded if node not in nodes))


def plan(
    query: And,
    conversations_of: Callable[[Node], frozenset[int]],
    thread_filters: ThreadFilters | None = None,
    usage_of: dashes.Usage = dashes.unused,
) -> Plan:
    """`conversations_of` asks the index, which `commenter:` has to do before the search itself."""
    options = dashes.options_in(query, usage_of)
    query = syntax.with_words_wanted(query, options)
    leaves = list(syntax.leaves(query))
    clauses = with_alternatives(query.clauses)
    compiler = _Compiler(_scopes(leaves), conversations_of, thread_filters or NoThreadFilters(), _top_filters(clauses))

    wanted, required, plain, filter_nodes, excluded = [], [], [], [], []
    for clause in clauses:
        node = compiler.compile(clause.clause if isinstance(clause, Not) else clause)
        if node is None:
            continue
        if isinstance(clause, Not):
            excluded.append(node)
        elif isinstance(clause, Text) and not clause.quoted:
            wanted.append(node)
            plain.append(clause)
        elif any(isinstance(leaf, Text) for leaf, _ in syntax.leaves(clause)):
            wanted.append(node)
            required.append(node)
        else:
            filter_nodes.append(node)

    sorts = _sorts(leaves)
    if sorts and len(sorts) == len(leaves):  # A query of nothing but `sort:` lists everything.
        filter_nodes.append(All())
    if count_clauses(All((*wanted, *filter_nodes), tuple(excluded))) > MOST_CLAUSES:
        raise QueryError(
            f"The query takes more than the limit of {MOST_CLAUSES} clauses. A word takes up to 12, "
            "a name such as a_b_c up to 44, and anything in quotation marks 4."
        )
    texts = tuple(leaf for leaf, negated in leaves if isinstance(leaf, Text) and not negated)
    order = sorts[-1] if sorts else Order.RELEVANCE
    if order is Order.RELEVANCE and not (wanted and texts):  # Without words there is nothing to rank by.
        order = Order.NEWEST
    return Plan(
        wanted=tuple(wanted),
        required=tuple(required),
        plain=tuple(plain),
        filters=tuple(dict.fromkeys(filter_nodes)),
        excluded=tuple(excluded),
        order=order,
        scopes=compiler.scopes,
        texts=texts,
        options=options,
        heads_suffice=not any(isinstance(leaf, Text) or _is_per_item(leaf) for leaf, _ in leaves),
        filters_items=any(
            isinstance(leaf, Qualifier) and leaf.name != "in" and not negated and _is_per_item(leaf)
            for leaf, negated in leaves
        ),
    )


def with_alternatives(clauses: tuple[Clause, ...]) -> list[Clause]:
    """Rewrite `repo:a repo:b`, which nothing could match, as `repo:a OR repo:b`."""
    rewritten = list(clauses)
    for name in (name for name, spec in FILTERS.items() if spec.single_valued):
        same = tuple(clause for clause in clauses if isinstance(clause, Qualifier) and clause.name == name)
        if len(same) > 1:
            rewritten = [*(clause for clause in rewritten if clause not in same), Or(same)]
    return rewritten


def node_for_text(text: Text, scopes: frozenset[str], weights: Mapping[Field, float] = FIELD_WEIGHTS) -> Node | None:
    """Return the tree that finds a word or phrase in any field, or None if it has nothing to look for."""
    nodes = {field: Boost(node, weight) for field, weight in weights.items() if (node := words.node_for(text, field))}
    if not nodes:
        return None
    options: list[Node] = [nodes[Field(scope)] for scope in ("title", "diff") if scope in scopes]
    # Descriptions and comments share these two fields, and differ only by their role.
    in_text = (nodes[Field.BODY], nodes[Field.ASIDE])
    if {"body", "comments"} <= scopes:
        options += in_text
    elif {"body", "comments"} & scopes:
        options.append(All((Either(in_text), IS_BODY if "body" in scopes else _IS_COMMENT)))
    return Either(tuple(options))


def _is_per_item(qualifier: Qualifier) -> bool:
    return filters.is_per_item(qualifier.name, qualifier.value)


def _sorts(leaves: Sequence[syntax.Leaf]) -> list[Order]:
    values = (leaf.value for leaf, _ in leaves if isinstance(leaf, Qualifier) and leaf.name == "sort")
    return [Order(filters.choice("sort", value, tuple(Order))) for value in values]


def _scopes(leaves: Sequence[syntax.Leaf]) -> frozenset[str]:
    included, excluded = set[str](), set[str]()
    for leaf, negated in leaves:
        if isinstance(leaf, Qualifier) and leaf.name == "in":
            scopes = excluded if negated else included
            scopes.update(filters.choice("in", value, SCOPES) for value in leaf.value.split(","))
    return frozenset((included or set(SCOPES)) - excluded)


def _top_filters(clauses: list[Clause]) -> frozenset[ThreadFilter]:
    """Return the thread filters that apply to the whole query.

    They are added to every question for the database, so that it hands the engine the smallest sets.
    """
    qualifiers = (clause for clause in clauses if isinstance(clause, Qualifier) and clause.name in THREAD_FILTERS)
    found = (filters.thread_filter(qualifier.name, qualifier.value) for qualifier in qualifiers)
    # `is:mail` tells the database which table to ask. The index answers every other `is:`.
    return frozenset(one for one in found if one.name != "is" or one.value == "mail")


@dataclass(frozen=True, slots=True)
class _Compiler:
    scopes: frozenset[str]
    conversations_of: Callable[[Node], frozenset[int]]
    thread_filters: ThreadFilters
    top_filters: frozenset[ThreadFilter]

    def compile(self, clause: Clause) -> Node | None:
        """Return None for a clause that asks for nothing."""
        match clause:
            case Text():
                return node_for_text(clause, self.scopes)
            case Qualifier():
                return self._compile_filter(clause.name, clause.value)
            case Not():
                inner = self.compile(clause.clause)
                return All(without=(inner,)) if inner else None
            case And():
                nodes = self._compile_each(with_alternatives(clause.clauses))
                return All(nodes) if nodes else None
            case Or():
                nodes = self._compile_each(clause.clauses)
                return Either(nodes) if nodes else None

    def _compile_each(self, clauses: Iterable[Clause]) -> tuple[Node, ...]:
        return tuple(node for clause in clauses if (node := self.compile(clause)))

    def _compile_filter(self, name: str, value: str) -> Node | None:
        if name in ("in", "sort"):
            return None
        if name == "commenter":
            author = Term(Field.TAGS, tag("author", value.removeprefix("@")))
            return Among(self.conversations_of(All((author, _IS_COMMENT))))
        if name == "project":
            members = self.thread_filters.members(value.strip())
            own = (*_tags("repo", members.repos), *_tags("list", members.lists))
            return All((Either(own),), without=(Either(_tags("repo", members.other_repos)),))
        if FILTERS[name].in_database or (name == "is" and filters.read_value(name, value) in filters.IS_IN_DATABASE):
            return Among(self.thread_filters.conversations(self.top_filters | {filters.thread_filter(name, value)}))
        node = filters.index_filter(name, value)
        if name == "path" and (earlier := self.thread_filters.before_renames(value.strip())):
            return Either((node, All((Among(earlier), Either((IS_HEAD, IS_BODY))))))
        return node


def _tags(name: str, values: Iterable[str]) -> tuple[Node, ...]:
    return tuple(Term(Field.TAGS, tag(name, value)) for value in values)
