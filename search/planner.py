"""Turns a parsed query into the trees that an engine answers."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

from search import commands, qualifiers, syntax, tokens, words
from search.catalogue import Catalogue, EmptyCatalogue, Fact
from search.clauses import MOST_CLAUSES, clauses_in
from search.documents import HEAD, Role, tag
from search.errors import QueryError
from search.syntax import FACTS, And, Clause, Not, Or, Qualifier, Text
from search.tree import All, Among, Boost, Either, Field, Node, Order, Phrase, Term

WEIGHTS = {Field.TITLE: 2.0, Field.BODY: 1.0, Field.ASIDE: 0.25, Field.DIFF: 0.2}
SCOPES = ("title", "body", "comments", "diff")
_NEIGHBOUR_BONUS = 0.5
# An item has only one of each, so naming two means either.
_SINGLE_VALUED = ("repo", "org", "project", "author", "opener", "thread")

IS_HEAD = Term(Field.TAGS, HEAD)
IS_BOT = Term(Field.TAGS, "is:bot")
_IS_BODY = Term(Field.TAGS, f"role:{Role.BODY}")
_IS_COMMENT = Either(tuple(Term(Field.TAGS, f"role:{role}") for role in (Role.COMMENT, Role.REVIEW)))


@dataclass(slots=True)
class Plan:
    # The clauses that look for words, each of which must match.
    wanted: tuple[Node, ...]
    filters: tuple[Node, ...]
    excluded: tuple[Node, ...]
    bonus: tuple[Node, ...]
    order: Order
    # What to highlight.
    texts: tuple[Text, ...]
    scopes: frozenset[str]
    # The query asks only about conversations as wholes.
    heads_suffice: bool
    # The plain words, which a close match may lack, and the rest of `wanted`, which it may not.
    plain: tuple[Text, ...] = ()
    required: tuple[Node, ...] = ()
    # The options of a pasted command line. They exclude nothing, and count towards the ranking.
    flags: tuple[Text, ...] = ()
    # A filter chooses some of a conversation's items, as `author:` does.
    filters_items: bool = False

    @property
    def is_empty(self) -> bool:
        return not (self.wanted or self.filters or self.excluded)

    @property
    def node(self) -> All:
        """The items that have every word by themselves."""
        return All((*self.wanted, *self.filters), self.excluded, self.bonus)

    @property
    def of_heads(self) -> "Plan":
        return replace(self, filters=(*self.filters, IS_HEAD))

    def narrowed(self, *nodes: Node) -> All:
        """The items that match these and pass the filters and exclusions."""
        return All((*nodes, *self.filters), self.excluded)


def plan(query: And, conversations_of: Callable[[Node], frozenset[int]], catalogue: Catalogue | None = None) -> Plan:
    flags = commands.options_in(query)
    query = And(tuple(clause for clause in query.clauses if not (isinstance(clause, Not) and clause.clause in flags)))
    leaves = list(syntax.leaves(query))
    options = [(leaf, negated) for leaf, negated in leaves if isinstance(leaf, Qualifier)]
    clauses = with_alternatives(query.clauses)
    compiler = _Compiler(_scopes(options), conversations_of, catalogue or EmptyCatalogue(), _shared_facts(clauses))
    wanted, filters, excluded, plain, required = [], [], [], [], []
    for clause in clauses:
        if (node := compiler.node(clause.clause if isinstance(clause, Not) else clause)) is None:
            continue
        if isinstance(clause, Not):
            excluded.append(node)
        elif any(isinstance(leaf, Text) for leaf, _ in syntax.leaves(clause)):
            wanted.append(node)
            if isinstance(clause, Text) and not clause.quoted:
                plain.append(clause)
            else:
                required.append(node)
        else:
            filters.append(node)
    texts = tuple(leaf for leaf, negated in leaves if isinstance(leaf, Text) and not negated)
    sorts = [qualifiers.choice(leaf, leaf.value, tuple(Order)) for leaf, _ in options if leaf.name == "sort"]
    if sorts and not (wanted or filters or excluded) and len(sorts) == len(leaves):
        filters.append(All())
    order = Order(sorts[-1]) if sorts else Order.RELEVANCE
    if clauses_in(All((*wanted, *filters), tuple(excluded))) > MOST_CLAUSES:
        raise QueryError(
            f"The query takes more than the limit of {MOST_CLAUSES} clauses. A word takes up to 12, "
            "a name such as a_b_c up to 44, and anything in quotation marks 4."
        )
    return Plan(
        wanted=tuple(wanted),
        filters=tuple(dict.fromkeys(filters)),
        excluded=tuple(excluded),
        bonus=_neighbours(query) if order is Order.RELEVANCE else (),
        order=Order.NEWEST if order is Order.RELEVANCE and not (wanted and texts) else order,
        texts=(*texts, *flags),
        plain=tuple(plain),
        required=tuple(required),
        flags=flags,
        filters_items=any(
            not (negated or leaf.name == "in" or qualifiers.is_about_conversation(leaf)) for leaf, negated in options
        ),
        scopes=compiler.scopes,
        heads_suffice=all(isinstance(leaf, Qualifier) and qualifiers.is_about_conversation(leaf) for leaf, _ in leaves),
    )


def _scopes(options: list[tuple[Qualifier, bool]]) -> frozenset[str]:
    named: dict[bool, set[str]] = {False: set(), True: set()}
    for leaf, negated in options:
        if leaf.name == "in":
            named[negated].update(qualifiers.choice(leaf, value, SCOPES) for value in leaf.value.split(","))
    return frozenset((named[False] or set(SCOPES)) - named[True])


def _shared_facts(clauses: list[Clause]) -> frozenset[Fact]:
    """Those that hold for the whole query. Asking for them together gives the engine the smallest sets."""
    own = [clause for clause in clauses if isinstance(clause, Qualifier) and clause.name in (*FACTS, "repo", "is")]
    facts = map(qualifiers.fact_for, own)
    return frozenset(fact for fact in facts if fact.name != "is" or fact.value == "mail")


def with_alternatives(clauses: tuple[Clause, ...]) -> list[Clause]:
    others = list(clauses)
    for name in _SINGLE_VALUED:
        same = tuple(clause for clause in clauses if isinstance(clause, Qualifier) and clause.name == name)
        if len(same) > 1:
            others = [*(clause for clause in others if clause not in same), Or(same)]
    return others


def _neighbours(query: And) -> tuple[Node, ...]:
    """Words typed side by side score more where they stand side by side."""
    typed = [
        word
        for clause in query.clauses
        if isinstance(clause, Text) and not clause.quoted and not words.is_prefix(clause)
        for word in tokens.words_of(clause.text)
    ]
    return tuple(
        Boost(Phrase(field, pair), WEIGHTS[field] * _NEIGHBOUR_BONUS)
        for pair in pairwise(typed[:12])
        for field in (Field.TITLE, Field.BODY)
    )


@dataclass(slots=True)
class _Compiler:
    scopes: frozenset[str]
    conversations_of: Callable[[Node], frozenset[int]]
    catalogue: Catalogue
    shared_facts: frozenset[Fact]

    def node(self, clause: Clause) -> Node | None:
        """None for a clause that asks for nothing."""
        match clause:
            case Text():
                return node_for_text(clause, self.scopes)
            case Qualifier(name="in" | "sort"):
                return None
            case Qualifier(name="commenter"):
                author = Term(Field.TAGS, tag("author", clause.value.removeprefix("@")))
                return Among(self.conversations_of(All((author, _IS_COMMENT))))
            case Qualifier(name="project"):
                members = self.catalogue.members(clause.value.strip())
                own = (*_tags("repo", members.repos), *_tags("list", members.lists))
                return All((Either(own),), without=(Either(_tags("repo", members.other_repos)),))
            case Qualifier() if clause.name in FACTS:
                return Among(self.catalogue.conversations(self.shared_facts | {qualifiers.fact_for(clause)}))
            case Qualifier():
                return qualifiers.node_for(clause)
            case Not():
                inner = self.node(clause.clause)
                return All(without=(inner,)) if inner else None
            case And() | Or():
                clauses = with_alternatives(clause.clauses) if isinstance(clause, And) else clause.clauses
                nodes = tuple(filter(None, map(self.node, clauses)))
                return None if not nodes else All(nodes) if isinstance(clause, And) else Either(nodes)


def _tags(name: str, values: Iterable[str]) -> tuple[Node, ...]:
    return tuple(Term(Field.TAGS, tag(name, value)) for value in values)


def node_for_text(text: Text, scopes: frozenset[str], weights: Mapping[Field, float] = WEIGHTS) -> Node | None:
    """None for a text with nothing in it to look for."""
    nodes = {field: Boost(node, weight) for field, weight in weights.items() if (node := words.node_for(text, field))}
    if not nodes:
        return None
    options: list[Node] = [nodes[Field(scope)] for scope in ("title", "diff") if scope in scopes]
    own = (nodes[Field.BODY], nodes[Field.ASIDE])
    if {"body", "comments"} <= scopes:
        options += own
    elif {"body", "comments"} & scopes:
        options.append(All((Either(own), _IS_BODY if "body" in scopes else _IS_COMMENT)))
    return Either(tuple(options))
