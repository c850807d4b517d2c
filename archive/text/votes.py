"""Reads the vote in one mail. Only a plain vote is counted: whatever else may be one is unclear."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from archive.text.own_words import EarlierMails, Sentence, Words


class Vote(NamedTuple):
    # +1, +0, 0, -0 or -1; or "unclear" or "withdrawn".
    value: str
    # As the voter says. None if they do not.
    binding: bool | None = None


UNCLEAR, WITHDRAWN = Vote("unclear"), Vote("withdrawn")


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_CONTEXT = 200
_VALUES = ("+1", "+0", "0", "-0", "-1")
_SIGNED = r"(?<![\w/=.+-])(?<!= )(?:[+-]0\.[1-9]|\+10+|[+-][01])|^\+ 1|^- 1(?= ?\(|$)"
# A bare 0 is usually a number, so it needs a place where a vote could stand.
_BEFORE_A_ZERO = "|".join(f"(?<={text} )" for text in (r"\]", r"\ba", "vote", "vote:", "vote is", "I'm", "I am"))
_ZERO = rf"(?:^|{_BEFORE_A_ZERO})0|(?:(?<=\bto )|(?<=> ))0(?! \w)"
_MENTION = _pattern(rf"(?:{_SIGNED}|{_ZERO})(?!\w|[.,:/-]\d| \(?\d{{3}}|'s)")
_BINDING = r"(?P<no>no[nt][- ]{0,3}|un)?binding\b|(?P<nb>nb)\)"
_ANY_BINDING = r"(?:no[nt][- ]{0,3})?binding"
_BINDING_BEFORE = _pattern(rf"\b(?:{_BINDING}) $")
_BINDING_AFTER = _pattern(rf"\]?(?: (?:from|for) me)?[ ,:(\[-]*(?:I?PMC,? )?(?:{_BINDING})(?! (?:is|are|tests?)\b)")

# What stands before a vote, from the start of its sentence.
_TICK = _pattern(r"\[ ?[x✓✔] ?\] ?$")
_NOTHING = _pattern(
    rf"[\[(]?(?:(?:an?|so|and|also|still|big|definite(?:ly)?|huge|late|resounding|strong|{_ANY_BINDING}),? )*"
)
_CLAUSE = _pattern(r"(?:[,;]| -|\bso) $")
_FIRST_PERSON = _pattern(
    r"(?:\bI(?: vote|'m voting| am voting|'m| am|(?:'ll| will)? (?:give|add|cast))(?: also| still| now)?(?: an?)?"
    r"|\bmy (?:own )?vote(?: is|:)(?: an?)?"
    r"|\b(?:here(?:'s| is)|this is|add(?:ing)?|cast(?:ing)?|including|put in) my(?: own)?"
    r"|(?:^|\bI(?:'ll| will)? )(?:start|kick|lead|begin)[\w ]{0,30} with (?:a|my(?: own)?))"
    rf"(?: {_ANY_BINDING})? $"
)
_OF_OTHERS = _pattern(rf"(?:\[ ?\]|\b(?:your|his|her|their|no|(?!here|it|that)\w+'s)(?: {_ANY_BINDING})?) \"?$")

# What follows a vote, to the end of its sentence.
_FROM_ME = _pattern(rf" (?:\(?{_ANY_BINDING}\)? )?(?:from|for) (?:me|my side)\b")
_NOTHING_MORE = _pattern(rf"(?: \(?{_ANY_BINDING}\)?)?[.!]?")
_END = _pattern(rf" ?(?:$|[^\w ]|{_ANY_BINDING}\b|now\b)")
# "+1 to fixing that" agrees with something else, and "-1 is returned" is about a number.
_OTHER_MATTER = _pattern(
    r" (?:(?:to|for|on|with) (?!me\b|my side|now\b"
    r"|(?:the |this )?(?:releas(?:e|ing)(?: it| this)?|rc|candidate|proposal)(?: ?[^\w ]|$))|from (?!me\b|my side)"
    r"|(?:about|and|are|as(?! well)|by|can|does|has|in|is|means|of|or|re|regarding|that|vote|was|were|will)\b)"
)
# More is asked of a -1: a word after it has to begin its reason. "-1 noted" is no objection.
_REASON = re.compile(r" (?:[A-Z][a-z]*|because|due|since|until|unless|the|this|there|sorry|to|for|on)\b")
_OTHER_VOTES = _pattern(
    rf"\"?(?: I?P?PMC| {_ANY_BINDING})? votes\b"
    r"| (?:vote )?(?:on|for|in|from) the (?:previous|last|earlier|prior) (?:rc|candidate|release)(?!.*(?:still|stands))"
)

_DOUBT_BEFORE = _pattern(
    r"\b(?:if|unless|once|when|until|assuming|otherwise|else|would|could|might|may|should|cannot|not(?! binding)"
    r"|never|was|were|had|said|says|probably|likely|provisional\w*|tentativ\w+|conditional\w*|almost)\b|n't\b|'d\b|\""
)
_CONDITION = (
    r"(?:if|once|when(?:ever)?|assuming|provid(?:ed|ing)|as (?:long|soon) as|subject to|conditional\w*|modulo|after)\b"
)
# "-1 until this is fixed" is against it today. "+1 once this is fixed" is not yet for it.
_DOUBT_AFTER = _pattern(rf"\b{_CONDITION}|\bon behalf\b|\?")
_NOT_YET = _pattern(r"\b(?:unless|until|pending|but only)\b")
_RECONSIDERED = _pattern(r"(?:not|n't|no longer|\bmy)\b")
_NOT_MEANT = _pattern(r"\b(?:kidding|joking|j/k|withdrawn|retracted|rescinded|revoked)\b")

_MINE = rf"my (?:own |earlier |previous |{_ANY_BINDING} )*\"?(?:[+-][01]\"?(?: vote)?|vote|veto)"
_CHANGE = _pattern(
    rf"\b(?:I(?:'m| am|'ll| will)? )?(?:chang|switch|updat|revis)(?:e|ing)? {_MINE}(?: from [+-]?[01])?(?: to)?(?: a)? "
    r"(?=[+-]?[01])"
)
_WITHDRAWAL = _pattern(rf"\b(?:withdraw|retract|rescind|revok|tak(?:e|ing) back)(?:e|ing)? {_MINE}")
_ABOUT_A_VOTE = _pattern(
    r"\bmy (?:\w+ )?(?:vote|veto)\b|\bI(?:'m| am)? (?:vote|veto|abstain)|\bvot(?:e|ing) against"
    r"|\b(?:withdraw|retract|rescind|revok)|\btake (?:it|that) back|\b(?:scratch|strike) that"
    r"|\b(?:ignore|disregard) my|^non[- ]?binding|\(binding\)"
)


def callers_vote(words: Words, is_the_call: bool) -> Vote | None:
    """A call lists the choices and a result the votes of others, so only "here is my +1" and its like count."""
    mentions = list(_mentions(words.own))
    votes = {one.vote for one in mentions if one.is_plain and one.is_in_first_person}
    if len(votes) == 1:
        return votes.pop()
    is_no_choice = is_the_call and {one.value for one in mentions if one.is_plain} == {"+1"}
    return UNCLEAR if is_no_choice or any(one.is_in_first_person for one in mentions) else None


def vote_in(
    words: Words, earlier: EarlierMails, standing: Vote | None = None, answers_the_call: bool = True
) -> Vote | None:
    """How a reply changes its writer's `standing` vote. None if it does not."""
    own = "\n".join(sentence.text for sentence in words.own)
    has_withdrawn, sentences = _without_second_thoughts(words.own)
    mentions = list(_mentions(sentences))
    plain = [one for one in mentions if one.is_plain and (answers_the_call or not one.may_only_agree)]
    if plain:
        values = {one.value for one in mentions}
        is_a_list = sum(not one.is_in_first_person for one in plain) > 1
        if len(values) > 1 or is_a_list or _NOT_MEANT.search(own) or earlier.are_repeated_in(own):
            return UNCLEAR
        vote = max((one.vote for one in plain), key=lambda vote: vote.binding is not None)
        return vote._replace(binding=standing.binding) if standing and vote.binding is None else vote
    if has_withdrawn:
        return UNCLEAR if mentions else WITHDRAWN
    # After a +1, "+1 to that" changes nothing, but "my +1 was hasty" may.
    is_new = any(_RECONSIDERED.search(one.before) or not standing or one.value != standing.value for one in mentions)
    if is_new or any(_ABOUT_A_VOTE.search(one.text) for one in words.own):
        return UNCLEAR
    return None if earlier.explain(words.rest) else UNCLEAR


class _Mention(NamedTuple):
    """A number that may be a vote, with the rest of its sentence."""

    before: str
    value: str
    after: str
    sentence: Sentence
    opens_the_mail: bool

    @property
    def vote(self) -> Vote:
        said = _BINDING_AFTER.match(self.after) or _BINDING_BEFORE.search(self.before)
        return Vote(self.value, not (said["no"] or said["nb"]) if said else None)

    @property
    def is_plain(self) -> bool:
        is_stated = (self.is_in_first_person or self._stands_out) and not self._is_in_doubt
        return self.value in _VALUES and (is_stated or bool(_TICK.search(self.before)))

    @property
    def is_in_first_person(self) -> bool:
        if self.before.lower() == "my ":
            return bool(_NOTHING_MORE.fullmatch(self.after))
        return bool(_TICK.search(self.before) or _FIRST_PERSON.search(self.before) or _FROM_ME.match(self.after))

    @property
    def may_only_agree(self) -> bool:
        """A bare +1 below a quotation agrees with what is quoted."""
        return self.sentence.follows_a_quotation and not self.is_in_first_person and self.vote.binding is None

    @property
    def _stands_out(self) -> bool:
        says_binding, stands_alone = self.vote.binding is not None, bool(_END.match(self.after))
        if not _NOTHING.fullmatch(self.before):
            return bool(_CLAUSE.search(self.before)) and stands_alone and (self.value == "+1" or says_binding)
        if self.value == "0":  # Lists and logs also have lines that start with 0.
            return says_binding or (self.opens_the_mail and stands_alone)
        return stands_alone or (self.sentence.begins_a_line and (self.value != "-1" or bool(_REASON.match(self.after))))

    @property
    def _is_in_doubt(self) -> bool:
        from_me = _FROM_ME.match(self.after)
        return bool(
            _DOUBT_BEFORE.search(self.before)
            or _DOUBT_AFTER.search(self.after)
            or (self.value != "-1" and _NOT_YET.search(self.after))
            or _OTHER_MATTER.match(self.after, from_me.end() if from_me else 0)
        )


def _mentions(sentences: list[Sentence]) -> Iterator[_Mention]:
    """Without those that are plainly of another person or another vote."""
    for sentence in sentences:
        for found in _MENTION.finditer(sentence.text):
            before, after = sentence.text[: found.start()][-_CONTEXT:], sentence.text[found.end() :][:_CONTEXT]
            if not (_OF_OTHERS.search(before) or _OTHER_VOTES.match(after)):
                yield _Mention(before, found[0].replace(" ", ""), after, sentence, sentence is sentences[0])


def _without_second_thoughts(sentences: list[Sentence]) -> tuple[bool, list[Sentence]]:
    """Whether a vote is withdrawn, and the sentences without the vote that is withdrawn or changed."""
    has_withdrawn, kept = False, []
    for sentence in sentences:
        text = _CHANGE.sub("I vote ", sentence.text)
        found = _WITHDRAWAL.search(text)
        if found and not (_DOUBT_BEFORE.search(text[: found.start()]) or _DOUBT_AFTER.search(text[found.end() :])):
            has_withdrawn, text = True, text[: found.start()] + text[found.end() :]
        kept.append(sentence._replace(text=text))
    return has_withdrawn, kept
