"""Reduces a pasted trace, log, diff or block of code to a query: the terms in it that few items have."""

import re
from collections.abc import Iterator

from search import dashes, syntax, tokens, words
from search.errors import QueryError
from search.filters import FILTERS
from search.planner import SCOPES, node_for_text
from search.session import SearchSession
from search.stopwords import STOPWORDS
from search.tokens import LONGEST_TOKEN
from search.tree import MOST_CLAUSES, Field, count_clauses

LONGEST_PASTE = 102_400
MOST_TERMS = 14

# Each term that is looked up costs time, so of a long paste only the start and the end are.
_MOST_LOOKED_UP = 600
_MOST_WORDS = 120
# This leaves room for the filters around the paste.
_MOST_CLAUSES = MOST_CLAUSES - 100
_FEWEST_WORDS_ON_SEVERAL_LINES = 12
# Without JavaScript the search box joins the lines, so these patterns cannot rely on line ends.
_SIGNS_OF_A_PASTE = re.compile(
    r"@@ -[0-9]+(?:,[0-9]+)? \+[0-9]|diff --git |Traceback \(most recent|File \"[^\"]{1,300}\", line [0-9]+, in "
    r"|\sat [\w$.<>/]{1,300}\([\w$ .]{1,100}:[0-9]+\)|#[0-9]+ +0x[0-9a-f]+ in "
)
_FILTER = rf'-?(?i:{"|".join(FILTERS)}):(?:"[^"\n]{{1,200}}"|[\w*<>/][^\s"()]{{0,200}})'
_FILTERS_BEFORE = re.compile(rf"(?:{_FILTER}(?:\s+|$)){{0,10}}")
_FILTERS_AFTER = re.compile(rf"(?:\s{_FILTER}){{1,10}}$")
_DASHED_WORD = re.compile(r"(?<!\S)-[^\s-]")
# A browser may have dropped the escape character before a colour code.
_COLOUR = re.compile(r"\x1b?\[[0-9;]{1,20}m|\x1b\[[mK]")
_LONGEST_UNSPACED_TERM = 4


def is_paste(text: str) -> bool:
    """Whether the text was pasted and not typed as a query. Raises `QueryError` if it is too long even for that."""
    if len(text) > LONGEST_PASTE:
        raise QueryError(f"The text is longer than the limit of {LONGEST_PASTE:,} characters. Paste a part of it.")
    text = text.strip()
    # What somebody has put in quotation marks is meant as it stands.
    bare = re.sub(r'"[^"\n]+"', '"…"', text)
    several_lines = "\n" in bare or sum(map(bare.count, ";{}")) > 2
    if _SIGNS_OF_A_PASTE.search(bare) or (
        several_lines and len(tokens.words_of(text)) >= _FEWEST_WORDS_ON_SEVERAL_LINES
    ):
        return True
    # A few short lines are searched as they stand, unless one of their words could be taken for an exclusion.
    if "\n" in bare and _DASHED_WORD.search(re.sub(_FILTER, "", bare)):
        return True
    try:
        query = syntax.parse(" ".join(text.split()))
    except QueryError:  # It is too long for a query.
        return len(words.compounds_of(text)) > 1
    clauses = syntax.with_words_wanted(query, dashes.options_in(query)).clauses
    plain = (clause.text for clause in clauses if isinstance(clause, syntax.Text) and not clause.quoted)
    return len(clauses) > 1 and sum(map(_clauses_of, plain)) > MOST_CLAUSES


def reduced(session: SearchSession, paste: str) -> str:
    """Return a query of the paste's rarest terms, with any filters that were typed before or after it.

    Terms that no item has are dropped, since they are likely to be from the searcher's own code.
    """
    filters, paste = _filters_around(paste.strip())
    terms = list({tokens.fold(term): term for term in _terms_in(paste)}.values())
    if len(terms) > _MOST_LOOKED_UP:
        terms = terms[: _MOST_LOOKED_UP // 2] + terms[-_MOST_LOOKED_UP // 2 :]
    by_field = (
        session.frequencies(field, list(map(words.token_of, terms))) for field in (Field.BODY, Field.DIFF, Field.ASIDE)
    )
    counts = dict(zip(terms, map(sum, zip(*by_field, strict=True)), strict=True))
    known = sorted((term for term in counts if counts[term]), key=counts.__getitem__) or list(counts)
    kept: set[str] = set()
    for term in known[:MOST_TERMS]:
        longer = " ".join((filters, *kept, term))
        is_short = len(longer) <= syntax.LONGEST_QUERY * 0.8 and len(tokens.words_of(longer)) <= _MOST_WORDS
        if is_short and sum(map(_clauses_of, (*kept, term))) <= _MOST_CLAUSES:
            kept.add(term)
    return " ".join([*filters.split(), *(term for term in counts if term in kept)])


def _filters_around(paste: str) -> tuple[str, str]:
    """Split the text into those filters and the rest."""
    before = _FILTERS_BEFORE.match(paste)
    start = before.end() if before else 0
    after = _FILTERS_AFTER.search(paste, max(start, len(paste) - syntax.LONGEST_QUERY // 2))
    end = after.start() if after else len(paste)
    return paste[:start] + paste[end:], paste[start:end]


def _terms_in(paste: str) -> Iterator[str]:
    """Numbers are left out: lines, times and addresses differ from run to run."""
    # Telling which e-mail addresses the archive has would give away what the site masks.
    for compound in words.compounds_of(re.sub(r"(?<!\S)\S{1,100}@[\w-]+\.\S+", " ", _COLOUR.sub("", paste))):
        if words.is_unspaced(compound):
            yield compound[:_LONGEST_UNSPACED_TERM]
            continue
        # A path begins differently on each machine.
        for term in dict.fromkeys((compound, compound.rpartition("/")[2])):
            if 2 < len(term) <= LONGEST_TOKEN and not term[0].isdigit() and term.lower() not in STOPWORDS:
                yield term


def _clauses_of(term: str) -> int:
    node = node_for_text(syntax.Text(term), frozenset(SCOPES))
    return count_clauses(node) if node else 0
