"""Lists conversations by how well they answer a query: the full matches and, if wanted, close ones among them."""

from itertools import chain

from search import ranking
from search.asking import Asker
from search.clues import Clues
from search.documents import seconds_of
from search.groups import Group, groups_of
from search.matching import Evidence, Matcher
from search.meaning.base import Meaning, Near
from search.planner import SCOPES, Plan
from search.scoring import Candidate, Scorer
from search.tree import All, Among, Either, Node, Order

MOST_CLOSE = 20

# How many conversations are scored closely: of the full matches, by any of the words, and by meaning.
_FULL, _BY_ANY_WORD, _BY_MEANING = 40, 50, 25
_ITEMS_BY_ANY_WORD, _ITEMS_BY_MEANING = 400, 150
# A close match without enough of the words is this near in meaning. Any close match scores this share of the best.
_LEAST_SIMILARITY, _LEAST_OF_BEST = 0.4, 0.45
_LEAST_SIMILARITY_WITH_NO_WORD = 0.45
_FOR_EVERY_WORD_IN_ONE_ITEM = 1.0


class Relevance:
    """Only the likeliest few dozen are scored, and the same ones for every page. The other full matches follow them."""

    def __init__(self, asker: Asker, plan: Plan, survey: Evidence, close: bool, meaning: Meaning | None) -> None:
        self._asker, self._plan, self._survey = asker, plan, survey
        self._matcher = Matcher(asker, plan)
        self._close = close and bool(plan.plain)
        self._meaning = meaning if self._close and plan.scopes == set(SCOPES) else None
        self.clues = Clues(asker, plan, loose=self._close)
        self._scorer = Scorer(asker, plan, self.clues)
        self._roughly = _roughly_ranked(survey)
        self._ranked = self._rank()

    @property
    def close_count(self) -> int:
        return sum(group.close for group, _ in self._ranked)

    def page(self, offset: int, limit: int) -> tuple[list[Group], bool]:
        """And whether there are more."""
        scored = self._ranked[offset : offset + limit + 1]
        for group, candidate in scored:
            group.keys = candidate.best_keys()
            group.by_meaning = not candidate.items
            group.sorted_at = seconds_of(candidate.moments.get(group.keys[0], 0))
        self._note_what_they_lack([pair for pair in scored if pair[0].close])
        groups = [group for group, _ in scored]
        groups += self._unscored(max(offset - len(self._ranked), 0), limit + 1 - len(groups))
        return groups[:limit], len(groups) > limit

    def _rank(self) -> list[tuple[Group, Candidate]]:
        near = self._nearest()
        by_meaning = list(dict.fromkeys(item.conversation for item in near))[:_BY_MEANING]
        found = self._scorer.candidates({*self._roughly[:_FULL], *self._by_any_word(), *by_meaning})
        self._add_similarities(found, near)
        full = self._survey if self._survey.covers_all else self._matcher.among(found)
        scores = {conversation: self._scorer.score(candidate) for conversation, candidate in found.items()}
        for conversation in (scores.keys() & full.conversations) - full.scattered:
            scores[conversation] += _FOR_EVERY_WORD_IN_ONE_ITEM
        in_order = sorted(
            found.values(), key=lambda one: (scores[one.conversation], max(one.moments.values())), reverse=True
        )
        close = [
            one.conversation
            for one in in_order
            if one.conversation not in full.conversations and self._is_close(one, bool(near))
        ]
        best = max((scores[one] for one in (*(full.conversations & found.keys()), *close)), default=0.0)
        shown = {one for one in close[:MOST_CLOSE] if scores[one] >= min(best, _LEAST_OF_BEST * best)}
        return [
            (Group(one.conversation, [], one.conversation in full.scattered, close=one.conversation in shown), one)
            for one in in_order
            if one.conversation in full.conversations or one.conversation in shown
        ]

    def _by_any_word(self) -> list[int]:
        """A query of one word that is spelt right has no close matches by words."""
        plain = [clue for clue in self.clues.all if clue.text]
        if not self._close or (len(self._plan.wanted) + len(plain) < 3 and not any(clue.stand_in for clue in plain)):
            return []
        words = tuple(clue.loose_node for clue in plain if clue.items or clue.stand_in)
        required = self._plan.required
        words = self.clues.fitting(words, beside=required)
        node = All((Either(required),), bonus=words) if required else Either(words)
        rows = self._asker.matches(self._plan.filtered(node), Order.RELEVANCE, _ITEMS_BY_ANY_WORD).rows()
        return list(dict.fromkeys(row[2] for row in ranking.by_conversation(rows)))[:_BY_ANY_WORD]

    def _nearest(self) -> list[Near]:
        if not self._meaning or not self.clues.prose:
            return []
        among = None
        # Under a narrow filter, the nearest items of the whole archive would all be filtered out.
        if self._plan.filters and self._asker.count(passing := self._plan.filtered()) <= self._asker.engine.most_rows:
            among = self._asker.matches(passing, Order.NEWEST, self._asker.engine.most_rows).keys
        return self._meaning.nearest(self.clues.text, _ITEMS_BY_MEANING, among)

    def _add_similarities(self, found: dict[int, Candidate], near: list[Near]) -> None:
        if not self._meaning or not self.clues.prose:
            return
        keys = {key for one in found.values() for key in (one.conversation, *one.best_keys())}
        for similarity, key, conversation in (*near, *self._meaning.similarities(self.clues.text, keys)):
            if conversation in found and key in found[conversation].moments:
                found[conversation].similarities[key] = similarity

    def _is_close(self, candidate: Candidate, by_meaning: bool) -> bool:
        has = candidate.best_scores()
        if not self._close or any(clue not in has for clue in self.clues.all if not clue.text):
            return False
        near = by_meaning and candidate.similarity >= (_LEAST_SIMILARITY if has else _LEAST_SIMILARITY_WITH_NO_WORD)
        return near or self._scorer.has_enough(candidate)

    def _note_what_they_lack(self, close: list[tuple[Group, Candidate]]) -> None:
        """Small words are named only where nothing else is lacking."""
        clues = self.clues.wanted_as_typed()
        groups = [group for group, _ in close]
        as_typed = {clue: self._having(clue.node, groups) for clue in clues if clue.stand_in}
        for group, candidate in close:
            has = candidate.best_scores()
            group.lacks = tuple(
                clue.text
                for clue in clues
                if clue not in has or (clue.stand_in and group.conversation not in as_typed[clue])
            )
        groups = [group for group in groups if not group.lacks]
        for word in self.clues.small_words:
            having = self._having(self.clues.node_for(word), groups)
            for group in groups:
                group.lacks += () if group.conversation in having else (word,)

    def _having(self, node: Node, groups: list[Group]) -> set[int]:
        if not groups:
            return set()
        query = self._plan.filtered(Among(frozenset(group.conversation for group in groups)), node)
        return set(self._asker.matches(query, Order.NEWEST, self._asker.engine.most_rows).conversations)

    def _unscored(self, offset: int, limit: int) -> list[Group]:
        seen = {group.conversation for group, _ in self._ranked}
        further = () if self._survey.covers_all else (found for _, found in self._matcher.windows(Order.RELEVANCE))
        groups: list[Group] = []
        for evidence in chain([self._survey], further) if limit else ():
            new = [
                one
                for one in (self._roughly if evidence is self._survey else _roughly_ranked(evidence))
                if one not in seen
            ]
            seen.update(new)
            if wanted := new[offset : offset + limit - len(groups)]:
                own = evidence.among(set(wanted))
                groups += groups_of(wanted, own.leading_rows(), own)
            offset = max(offset - len(new), 0)
            if len(groups) == limit:
                break
        return groups


def _roughly_ranked(evidence: Evidence) -> list[int]:
    """By each word's best item, with those that have all the words in one item first."""
    if len(evidence.by_word) == 1:
        return list(dict.fromkeys(evidence.by_word[0].conversations))
    totals: dict[int, float] = dict.fromkeys(evidence.conversations, 0.0)
    for matches in evidence.by_word:
        for conversation, score in dict(zip(matches.conversations[::-1], matches.scores[::-1], strict=True)).items():
            totals[conversation] += score
    return sorted(totals, key=lambda one: (one in evidence.scattered, -totals[one], one))
