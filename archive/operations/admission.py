"""An import's part in keeping things private: it notes where each original came from, and what the admin said."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from django.conf import settings
from django.db.models import Count

from archive.db import bulk, versions
from archive.models import Origin, SourceOrigin, StoredOriginal
from archive.operations.reporting import SILENT, Reporter
from archive.originals import Form, Input
from archive.parsers.charsets import storable
from archive.parsers.origins import Kind, OriginSeen, Reason
from archive.parsers.parse import Parsed
from archive.store import holding
from archive.store.holding import From

PUBLIC, PRIVATE = Origin.State.PUBLIC, Origin.State.PRIVATE
LOGIN_WARNING = (
    "While the archive shows anything private, the whole site needs a login, whatever ARCHIVE_REQUIRE_LOGIN says."
)
_LONGEST_NAME = 500


@dataclass(frozen=True)
class Permission:
    """What the admin said of an import. Without any, only evidence publishes."""

    public: bool = False
    private: bool = False
    # The lists and repositories that were named, in lower case.
    named: Collection[str] = ()

    @classmethod
    def given(cls, public: bool = False, private: bool = False, named: Iterable[str] = ()) -> "Permission":
        """A site that needs a login admits anything as private."""
        return cls(public, private or settings.ARCHIVE_REQUIRE_LOGIN, {name.lower() for name in named if name})


class Arrival(NamedTuple):
    source: int
    origins: Sequence[OriginSeen]
    input: Input
    form: str
    list_hint: str = ""


@dataclass(frozen=True)
class Held:
    origin: Origin
    count: int


def arrival_of(source: StoredOriginal, parsed: Parsed) -> Arrival:
    """For a stored original, whose name is all that is left of its input: a mailbox, or a file in a folder."""
    name = source.name.rpartition(", mail ")[0] or source.name.rpartition("/")[0] or source.name
    return Arrival(source.id, parsed.origins, Input(name), source.form, source.list_hint)


class Admission:
    """One for each import. Call its methods while `writing`."""

    def __init__(self, permission: Permission, reporter: Reporter = SILENT) -> None:
        self.permission, self._reporter = permission, reporter
        # What came to be shown of the originals that were held.
        self.released: Counter[str] = Counter()
        self._held: set[int] = set()
        self._inputs: dict[str, int] = {}
        self._public_in_the_end: set[int] = set()
        self._has_warned = False
        # For one batch: the origins that it has met, and those whose other originals have to be looked at again.
        self._origins: dict[tuple[Kind, str], Origin] = {}
        self._changed: set[Origin] = set()

    def record(self, arrivals: Iterable[Arrival]) -> dict[int, list[From]]:
        """Notes the origins of originals that have none yet, and neither holds nor shows anything."""
        self._origins = {}
        found = {arrival.source: self._origins_of(arrival) for arrival in arrivals if arrival.origins}
        links = ((source, origin.id, suffices) for source, own in found.items() for origin, suffices in own)
        bulk.insert_values(SourceOrigin, ("source_id", "origin_id", "suffices"), links)
        return found

    def admit(self, arrivals: Iterable[Arrival]) -> dict[int, int]:
        """For originals that are not derived yet. Returns the id of the origin that is to hold each, if one is."""
        found = self.record(arrivals)
        self._apply_changes(besides=found)
        holders = {source: holder.id for source, own in found.items() if (holder := holding.holder_among(own))}
        self._held.update(holders)
        return holders

    def admit_again(self, arrivals: Sequence[Arrival]) -> None:
        """For originals that were imported once more, perhaps with other options."""
        self._origins, left = {}, set()
        stored = holding.origins_of(arrival.source for arrival in arrivals)
        for arrival in arrivals:
            origins = []
            for origin, suffices in stored.get(arrival.source, ()):
                if origin.kind != Kind.INPUT:
                    origins.append(From(self._origins.setdefault((Kind(origin.kind), origin.name), origin), suffices))
                elif self._has_word_on(arrival.input) and not origin.decision:
                    # The word is about this input. The earlier one may have held other mail too.
                    origins.append(From(own := self._origin(Kind.INPUT, arrival.input.name), suffices))
                    SourceOrigin.objects.filter(source=arrival.source, origin=origin).update(origin=own)
                    left.add(origin.id)
            self._give_word(origins, arrival)
        self._apply_changes()
        self._held.update(stored)
        self.released += holding.reconsider(stored if left else ())
        holding.drop_unused(left)

    def note_repository(self, name: str, evidence: str, private_sign: str) -> None:
        """What GitHub says of it now. That holds for what came earlier too, even if nothing new comes."""
        self._origins = {}
        origin = self._origin(Kind.REPOSITORY, name)
        self._note(origin, evidence=evidence, private_sign=private_sign)
        if self.permission.private and origin.state != PUBLIC:
            self._note(origin, imported_as=PRIVATE)
        self._apply_changes()
        self._held.update(StoredOriginal.objects.filter(held_by=origin).values_list("id", flat=True))

    def finish(self) -> list[Held]:
        """Returns what is still held of this import."""
        for origin in Origin.objects.filter(id__any=self._public_in_the_end, imported_as=""):
            self._note(origin, imported_as=PUBLIC)
        self._apply_changes()
        for name, key in self._inputs.items():  # The earlier input of this name may be gone by now.
            Origin.objects.filter(id=key).update(name=_free_name(name, key))
        counts = dict(
            StoredOriginal.objects.held().filter(id__any=self._held).values_list("held_by").annotate(Count("id"))
        )
        return [Held(origin, counts[origin.id]) for origin in Origin.objects.filter(id__any=counts).order_by("name")]

    def warn_of_login(self) -> None:
        if not self._has_warned and not Origin.objects.private().exists():
            self._reporter.tell(
                f"What is not known to be public is admitted as private, unless it was withdrawn. {LOGIN_WARNING}"
            )
        self._has_warned = True

    def _origins_of(self, arrival: Arrival) -> list[From]:
        origins = []
        for seen in arrival.origins:
            origin = self._origin(seen.kind, seen.name or arrival.input.name)
            self._note(origin, evidence=seen.evidence, private_sign=seen.private_sign)
            origins.append(From(origin, seen.suffices))
        self._give_word(origins, arrival)
        return origins

    def _has_word_on(self, input: Input) -> bool:
        return self.permission.public or self.permission.private or input.fetched_openly

    def _give_word(self, origins: list[From], arrival: Arrival) -> None:
        permission, input = self.permission, arrival.input
        # Anyone can write another list's name into a mail. The word is on the one that it is known to come from.
        meant = (
            [origin for origin, _ in origins if origin.name == arrival.list_hint]
            or [origin for origin, suffices in origins if suffices]
            or [origin for origin, _ in origins[:1]]
        )
        for origin, _ in origins:
            is_meant = origin in meant
            if is_meant and input.fetched_openly:
                self._note(origin, evidence=Reason.FETCH)
            if is_meant and input.fetched_with_login:
                self._note(origin, private_sign=Reason.FETCH)
            is_said_public = (permission.public and is_meant) or (
                origin.name in permission.named and not permission.private
            )
            if is_said_public and not origin.private_sign:
                # A later file of a backup may still say that its repository is private.
                if arrival.form in (Form.BACKUP, Form.ATTACHMENT):
                    self._public_in_the_end.add(origin.id)
                else:
                    self._note(origin, imported_as=PUBLIC)
            elif permission.private and (is_meant or origin.private_sign):
                self._note(origin, imported_as=PRIVATE)

    def _origin(self, kind: Kind, name: str) -> Origin:
        if (kind, name) not in self._origins:
            is_input = kind is Kind.INPUT
            origin = (
                self._input(name) if is_input else Origin.objects.get_or_create(name=name, defaults={"kind": kind})[0]
            )
            self._origins[kind, name] = origin
        return self._origins[kind, name]

    def _input(self, name: str) -> Origin:
        """Each import of an input is an origin of its own: the word on one upload is none on the next."""
        origin = Origin.objects.filter(id=self._inputs.get(name, 0)).first()
        origin = origin or Origin.objects.create(name=_free_name(name), kind=Kind.INPUT)
        self._inputs[name] = origin.id
        return origin

    def _note(self, origin: Origin, **facts: str) -> None:
        """What is known of an origin only grows, so the order of imports does not matter. Private outweighs public."""
        news = {
            field: value
            for field, value in facts.items()
            if value and (not getattr(origin, field) or value == PRIVATE != getattr(origin, field))
        }
        if not news:
            return
        before = origin.state, origin.is_barred
        for field, value in news.items():
            setattr(origin, field, value)
        if origin.due_state == PRIVATE:
            self.warn_of_login()
        origin.save()
        if (origin.state, origin.is_barred) != before:
            self._changed.add(origin)
        if (origin.state == PRIVATE) != (before[0] == PRIVATE):
            versions.change_everything()

    def _apply_changes(self, besides: Iterable[int] = ()) -> None:
        if self._changed:
            self.released += holding.reconsider(holding.sources_of(self._changed).difference(besides))
            # What a new private sign has taken off the site is reported too.
            self._held |= holding.sources_of(origin for origin in self._changed if origin.is_barred)
            self._changed = set()


def _free_name(name: str, own_id: int = 0) -> str:
    name = storable(name)[-_LONGEST_NAME:]
    taken = set(Origin.objects.filter(name__startswith=name).exclude(id=own_id).values_list("name", flat=True))
    return next(one for number in count(1) if (one := f"{name} ({number})" if number > 1 else name) not in taken)
