"""Turns a parsed query into the trees that an engine answers."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from search import qualifiers, syntax, tokens, words
from search.documents import HEAD, Role, tag
from search.syntax import And, Clause, Not, Or, Qualifier, Text
from search.tree import All, Among, Boost, Either, Field, Node, Order, Phrase, Term

WEIGHTS = {Field.TITLE: 2.0, Field.BODY: 1.0, Field.ASIDE: 0.25, Field.DIFF: 0.2}
SCOPES = ("title", "body", "comments", "diff")
_NEIGHBOUR_BONUS = 0.5
# An item has one repository and one author, so naming two means either.
_SINGLE_VALUED = ("repo", "author")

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

    @property
    def is_empty(self) -> bool:
        return not (self.wanted or self.filters or self.excluded)

    @property
    def node(self) -> All:
        return All((*self.wanted, *self.filters), self.excluded, self.bonus)


def plan(query: And, conversations_of: Callable[[Node], frozenset[int]]) -> Plan:
    leaves = list(syntax.leaves(query))
    options = [(leaf, negated) for leaf, negated in leaves if isinstance(leaf, Qualifier)]
    compiler = _Compiler(_scopes(options), conversations_of)
    wanted, filters, excluded = [], [], []
    for clause in _with_alternatives(query.clauses):
        if (node := compiler.node(clause.clause if isinstance(clause, Not) else clause)) is None:
            continue
        if isinstance(clause, Not):
            excluded.append(node)
        elif any(isinstance(leaf, Text) for leaf, _ in syntax.leaves(clause)):
            wanted.append(node)
        else:
            filters.append(node)
    texts = tuple(leaf for leaf, negated in leaves if isinstance(leaf, Text) and not negated)
    sorts = [qualifiers.choice(leaf, leaf.value, tuple(Order)) for leaf, _ in options if leaf.name == "sort"]
    if sorts and not (wanted or filters or excluded) and len(sorts) == len(leaves):
        filters.append(All())
    order = Order(sorts[-1]) if sorts else Order.RELEVANCE
    return Plan(
        wanted=tuple(wanted),
        filters=tuple(filters),
        excluded=tuple(excluded),
        bonus=_neighbours(query) if order is Order.RELEVANCE else (),
        order=Order.NEWEST if order is Order.RELEVANCE and not (wanted and texts) else order,
        texts=texts,
        scopes=compiler.scopes,
        heads_suffice=all(isinstance(leaf, Qualifier) and qualifiers.is_about_conversation(leaf) for leaf, _ in leaves),
    )


def _scopes(options: list[tuple[Qualifier, bool]]) -> frozenset[str]:
    named: dict[bool, set[str]] = {False: set(), True: set()}
    for leaf, negated in options:
        if leaf.name == "in":
            named[negated].update(qualifiers.choice(leaf, value, SCOPES) for value in leaf.value.split(","))
    return frozenset((named[False] or set(SCOPES)) - named[True])


def _with_alternatives(clauses: tuple[Clause, ...]) -> list[Clause]:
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

    def node(self, clause: Clause) -> Node | None:
        """None for a clause that asks for nothing."""
        match clause:
            case Text():
                return self._text(clause)
            case Qualifier(name="in" | "sort"):
                return None
            case Qualifier(name="commenter"):
                author = Term(Field.TAGS, tag("author", clause.value.removeprefix("@")))
                return Among(self.conversations_of(All((author, _IS_COMMENT))))
            case Qualifier():
                return qualifiers.node_for(clause)
            case Not():
                inner = self.node(clause.clause)
                return All(without=(inner,)) if inner else None
            case And() | Or():
                clauses = _with_alternatives(clause.clauses) if isinstance(clause, And) else clause.clauses
                nodes = tuple(filter(None, map(self.node, clauses)))
                return None if not nodes else All(nodes) if isinstance(clause, And) else Either(nodes)

    def _text(self, text: Text) -> Node | None:
        nodes = {
            field: Boost(node, weight) for field, weight in WEIGHTS.items() if (node := words.node_for(text, field))
        }
        if not nodes:
            return None
        options: list[Node] = [nodes[Field(scope)] for scope in ("title", "diff") if scope in self.scopes]
        own = (nodes[Field.BODY], nodes[Field.ASIDE])
        if {"body", "comments"} <= self.scopes:
            options += own
        elif {"body", "comments"} & self.scopes:
            options.append(All((Either(own), _IS_BODY if "body" in self.scopes else _IS_COMMENT)))
        return Either(tuple(options))
