"""Tallies the votes that were called during a period."""

from dataclasses import replace

from archive.models import Mail
from archive.queries import texts
from archive.reports.calls import Call, called_in
from archive.reports.parts import Ballot, Cast, Links, Listed, Result, Total
from archive.reports.scopes import Period
from archive.text.display import shown, start_of
from archive.text.own_words import LONGEST_READ, EarlierMails, Words
from archive.text.vote_results import Announcement, announcement_in
from archive.text.votes import UNCLEAR, WITHDRAWN, Vote, callers_vote, vote_in

_LONGEST_SENTENCE = 200
_TOTALS = {"+1": ("+1",), "0": ("+0", "0", "-0"), "-1": ("-1",)}


def ballots(links: Links, period: Period) -> list[Ballot]:
    calls = called_in(links.scope, period)
    mails = (post.mail for call in calls for post in call.posts)
    links.names.prefetch(name for mail in mails for name in (mail.writer, mail.sender))
    return [_Tally(call, links).ballot() for call in calls]


class _Tally:
    def __init__(self, call: Call, links: Links) -> None:
        self._call, self._links = call, links
        texts.load_excerpts((post.mail for post in call.posts), LONGEST_READ)
        self._words = [Words(post.mail.body) for post in call.posts]
        # By their place among the posts.
        self._announcements = self._read_announcements()

    def ballot(self) -> Ballot:
        result, closed_at = self._result()
        in_time, late = self._read_votes(closed_at)
        counted = [cast for cast in in_time if cast.vote not in (UNCLEAR.value, WITHDRAWN.value)]
        first = self._call.first
        return Ballot(
            thread=Listed(
                name=", ".join(first.lists),
                title=shown(first.heading),
                url=self._links.to(first.url_without_anchor if first.is_first else first.get_absolute_url()),
                author=self._name(first) if first.writer and self._call.caller else None,
                day=first.stamp and first.stamp[:10],
            ),
            has_call=bool(self._call.caller),
            result=result,
            totals={
                name: _total([cast for cast in counted if cast.vote in values]) for name, values in _TOTALS.items()
            },
            votes=counted,
            unclear=[cast for cast in in_time if cast.vote == UNCLEAR.value],
            withdrawn=[cast for cast in in_time if cast.vote == WITHDRAWN.value],
            late=late,
        )

    def _read_announcements(self) -> dict[int, Announcement]:
        """The caller's. Without any, what someone else announced is worth a link, but is not believed."""
        caller, by_the_caller, by_others = self._call.caller, {}, {}
        for place, (post, words) in enumerate(zip(self._call.posts, self._words, strict=True)):
            if not post.subject or (place == 0 and caller):
                continue
            if announcement := announcement_in(words, post.subject, self._call.title):
                if post.person == caller:
                    by_the_caller[place] = announcement
                elif post.is_result or not caller:
                    by_others[place] = Announcement("unclear", None)
        return by_the_caller or by_others

    def _result(self) -> tuple[Result | None, int]:
        """The caller's last clear word, and the place of the post that ended the vote."""
        said = self._announcements
        if not said:
            return None, len(self._call.posts)
        outcome = next((one.outcome for one in reversed(said.values()) if one.outcome != "unclear"), "unclear")
        places = [place for place in said if said[place].outcome == outcome]
        # A mail that is marked as the result is the one to cite.
        place = max(places, key=lambda place: self._call.posts[place].is_result)
        mail, sentence = self._call.posts[place].mail, said[place].sentence
        words = sentence and start_of(shown(sentence), _LONGEST_SENTENCE, "…")
        result = Result(outcome, self._link(mail), f"{mail.at:%Y-%m-%d}", words)
        return result, min(place for place in said if said[place].outcome in (outcome, "unclear"))

    def _read_votes(self, closed_at: int) -> tuple[list[Cast], list[Cast]]:
        """Each person's last word before the result, and after it."""
        in_time: dict[str, Cast] = {}
        late: dict[str, Cast] = {}
        earlier = EarlierMails()
        for place, (post, words) in enumerate(zip(self._call.posts, self._words, strict=True)):
            casts = in_time if place <= closed_at else late
            standing = casts.get(post.person)
            vote = self._vote(
                place, earlier, Vote(standing.vote, standing.binding) if standing else None, casts is late
            )
            if vote:
                casts[post.person] = Cast(self._name(post.mail), *vote, self._link(post.mail))
            elif standing and standing.vote == "-1" and place < closed_at:
                # An objection can be dropped in any words, such as "Found it, sorry".
                casts[post.person] = replace(standing, vote=UNCLEAR.value, binding=None)
            earlier.add(words)
        return list(in_time.values()), list(late.values())

    def _vote(self, place: int, earlier: EarlierMails, standing: Vote | None, is_late: bool) -> Vote | None:
        post, words, call = self._call.posts[place], self._words[place], self._call
        if (place == 0 and call.caller) or (place in self._announcements and post.person == call.caller):
            return None if standing or is_late else callers_vote(words, is_the_call=place == 0)
        answers_the_call = post.mail.references[-1:] in ([], [call.first.message_id])
        if not (vote := vote_in(words, earlier, standing, answers_the_call)):
            return None
        if not post.subject:
            # Outside the vote nobody votes, but a voter may think again.
            return UNCLEAR if standing and vote.value != standing.value else None
        # Another person's summary lists votes too.
        is_summary = announcement_in(words, post.subject._replace(outcome=None), call.title)
        if is_summary or (post.is_result and not post.is_reply) or not call.is_named_by(post.subject):
            vote = UNCLEAR
        # Talk about a result is full of +1 and -1.
        return None if is_late and not standing and vote in (UNCLEAR, WITHDRAWN) else vote

    def _name(self, mail: Mail) -> str:
        return shown(self._links.names.of(mail.writer, mail.sender)) if mail.writer else "Someone"

    def _link(self, mail: Mail) -> str:
        return self._links.to(mail.get_absolute_url())


def _total(casts: list[Cast]) -> Total:
    return Total(len(casts), sum(cast.binding is True for cast in casts))
