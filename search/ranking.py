"""A quick order of conversations from their items' scores. It chooses those that `scoring` then looks at closely."""

from search.documents import read_place
from search.engines.base import Row, in_order
from search.tree import Order

# A conversation that keeps coming back to the words is more likely the one.
RUNNERS_UP = (0.3, 0.15)
# A merge repeats its pull request's title, and the discussion is what people look for.
COMMIT_WEIGHT = 0.7


def by_conversation(rows: list[Row]) -> list[Row]:
    """The same rows, with each conversation's together. Ties go newest first."""
    grouped: dict[int, list[Row]] = {}
    for row in in_order(rows, Order.RELEVANCE):
        grouped.setdefault(row[2], []).append(row)
    return [row for own in sorted(grouped.values(), key=_score, reverse=True) for row in own]


def _score(rows: list[Row]) -> float:
    best = rows[0]
    score = best[0] + sum(row[0] * share for row, share in zip(rows[1:3], RUNNERS_UP, strict=False))
    return score * COMMIT_WEIGHT if read_place(best[4])[1] == "commit" else score
