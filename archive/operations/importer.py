"""An import: keeps each new original and derives from it, one batch to a transaction."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace

from django.db.models import Max, Q, TextField
from django.db.models.functions import Cast
from django.utils import timezone

from archive import limits, workers
from archive.db import bulk
from archive.db.locks import writing
from archive.models import ImportRun, Origin, SetAsideInput, StoredOriginal
from archive.operations import assign_repository, prepare
from archive.operations.admission import Admission, Arrival, Held, Permission
from archive.operations.prepare import Prepared
from archive.operations.reporting import SILENT, Reporter
from archive.originals import Form, Input, Original, SetAside, UnreadableError
from archive.parsers.charsets import storable
from archive.parsers.parse import Parsed
from archive.store import purged
from archive.store.batching import BatchGrowth
from archive.store.rederive import derive_new
from archive.store.rules import Rules

BATCH_SIZE = 2000
_BATCH_BYTES = 24 * limits.MIB
_SOURCE_COLUMNS = (
    "id",
    "digest",
    "form",
    "name",
    "repo_hint",
    "list_hint",
    "arrived",
    "packed",
    "completes",
    "held_by_id",
)


@dataclass(slots=True)
class Summary:
    """Every mail, page or backup file read is new, a duplicate, or set aside. An unreadable file is only set aside."""

    read: int = 0
    new: int = 0
    duplicate: int = 0
    set_aside: list[SetAside] = field(default_factory=list)
    new_items: Counter[str] = field(default_factory=Counter)
    # What was stored, now or before, and is not shown.
    held: list[Held] = field(default_factory=list)
    # Those of the originals that were read.
    forms: set[Form] = field(default_factory=set)
    # How many threads that were there before have another title, labels, fields, milestone, size or draft status.
    updated: int = 0

    def __add__(self, other: "Summary") -> "Summary":
        return Summary(
            self.read + other.read,
            self.new + other.new,
            self.duplicate + other.duplicate,
            self.set_aside + other.set_aside,
            self.new_items + other.new_items,
            self.held + other.held,
            self.forms | other.forms,
            self.updated + other.updated,
        )


class Importer:
    def __init__(
        self,
        description: str,
        permission: Permission | None = None,
        reporter: Reporter = SILENT,
        batch_size: int = BATCH_SIZE,
    ) -> None:
        self.summary = Summary()
        self.admission, self._batch_size = Admission(permission or Permission.given(), reporter), batch_size
        self._processes = workers.parsers() if batch_size >= BATCH_SIZE else 0
        self._run = ImportRun(inputs=storable(description))
        self._refused_before = set(SetAsideInput.objects.filter(source=None).values_list("name", flat=True))
        self._to_record: list[SetAside] = []
        # The inputs that were named one by one. Only such a page moves from one repository to another.
        self.named: set[str] = set()
        self._cleared: set[str] = set()
        self._backup_files: set[str] = set()
        self._new_backup_files: set[str] = set()
        # Those that this import has added or updated.
        self._threads: set[int] = set()
        self._growth = BatchGrowth(batch_size)

    def add(self, found: Iterable[Original | SetAside], after_batch: Callable[[], None] = lambda: None) -> None:
        """If `found` raises `UnreadableError`, all that it gave before is stored first."""
        unknown = filter(None, map(self._unknown, self._batches(found)))
        with closing(workers.map_ahead(prepare.prepare_all, unknown, self._processes)) as prepared:
            for batch in prepared:
                self._store(batch)
                after_batch()

    def set_aside(self, problem: SetAside) -> None:
        """For an input of which nothing is kept."""
        problem = SetAside(storable(problem.name), storable(problem.reason), problem.exists)
        self.summary.set_aside.append(problem)
        if problem.exists:
            self._to_record.append(problem)

    def clear_failure(self, name: str) -> None:
        """An input of this name has been read, so an earlier failure under it is over."""
        if name in self._refused_before:
            self._refused_before.remove(name)
            self._cleared.add(name)

    def finish(self) -> None:
        self._run.finished = timezone.now()
        with writing():
            self.summary.held = self.admission.finish()
            self.summary.new_items += self.admission.released
            self._record()

    def _batches(self, found: Iterable[Original | SetAside]) -> Iterator[list[Original]]:
        batch: list[Original] = []
        size = 0
        failure = None
        try:
            for original in self._originals(found):
                batch.append(original)
                size += len(original.data)
                if len(batch) >= self._batch_size * self._growth.factor or size >= _BATCH_BYTES * self._growth.factor:
                    yield batch
                    batch, size = [], 0
        except UnreadableError as error:
            failure = error
        if batch:
            yield batch
        if failure:
            raise failure

    def _originals(self, found: Iterable[Original | SetAside]) -> Iterator[Original]:
        for original in found:
            if isinstance(original, SetAside):
                self.set_aside(original)
                continue
            if self._refused_before:
                self.clear_failure(original.name)
                self.clear_failure(original.name.rpartition(", mail ")[0])
            yield assign_repository.as_filed(original, may_refile=original.name in self.named)

    def _unknown(self, batch: list[Original]) -> list[tuple[str, Original]]:
        """Drops the originals that are stored already, before any time is spent on parsing them."""
        by_digest = {original.digest(): original for original in reversed(batch)}
        pages = [digest for digest, original in by_digest.items() if original.form is Form.PAGE]
        known = _stored(by_digest) | (assign_repository.filed(pages) if pages else set())
        failed = SetAsideInput.objects.filter(source__digest__any=known).values_list("source__digest", "reason")
        again = [SetAside(storable(by_digest[digest.hex].name), reason) for digest, reason in failed]
        self.summary.set_aside += again
        self._admit_again({digest: by_digest[digest] for digest in known})
        unknown = [(digest, original) for digest, original in reversed(by_digest.items()) if digest not in known]
        # A backup's file counts once, and as a duplicate until one of its pieces proves to be new.
        files = {original.name for original in batch if original.form is Form.BACKUP} - self._backup_files
        self._backup_files |= files
        self.summary.forms.update(original.form for original in batch)
        read = len(files) + sum(original.form is not Form.BACKUP for original in batch)
        self.summary.read += read
        self.summary.duplicate += read - len(again) - sum(original.form is not Form.BACKUP for _, original in unknown)
        return unknown

    def _store(self, batch: list[Prepared]) -> None:
        with writing():
            rules = Rules.load()
            # Another import may have stored some of them meanwhile.
            known = _stored(prepared.digest for prepared in batch)
            self.summary.duplicate += sum(p.digest in known and not p.is_piece for p in batch)
            batch = [_without_purged(p, rules) for p in batch if p.digest not in known]
            numbered = list(enumerate(batch, (StoredOriginal.objects.aggregate(last=Max("id"))["last"] or 0) + 1))
            held = self.admission.admit(
                Arrival(source, p.parsed.origins, p.input, p.form, p.hints.mailing_list) for source, p in numbered
            )
            bulk.insert_values(
                StoredOriginal, _SOURCE_COLUMNS, (_row(source, p, held.get(source)) for source, p in numbered)
            )
            outcome = derive_new([(source, p.parsed) for source, p in numbered if source not in held], rules)
            self.summary.new_items += outcome.new_items
            self.summary.updated += len(outcome.updated_threads - self._threads)
            self._threads |= outcome.new_threads | outcome.updated_threads
            self._growth.note(outcome.folded)
            for source, prepared in numbered:
                self._account(source, prepared, is_new=source in outcome.novel or source in held)
            self._record()

    def _admit_again(self, known: dict[str, Original]) -> None:
        """This import's options may say more of a stored original than the last one's did."""
        undecided = Q(held_by__isnull=False)
        if self.admission.permission.private:
            undecided |= Q(origins__origin__imported_as=Origin.State.PUBLIC)
        rows = StoredOriginal.objects.filter(undecided, digest__any=known).values_list("id", "digest").distinct()
        if known and rows.exists():
            with writing():
                originals = ((source, known[digest.hex]) for source, digest in rows)
                self.admission.admit_again(
                    [Arrival(key, (), o.input or Input(o.name), o.form, o.hints.mailing_list) for key, o in originals]
                )

    def _account(self, source: int, prepared: Prepared, is_new: bool) -> None:
        if problem := prepared.parsed.problem:
            self.summary.set_aside.append(SetAside(prepared.name, storable(problem)))
            SetAsideInput.objects.create(name=prepared.name, reason=storable(problem), source_id=source)
            return
        if not prepared.is_piece:
            self.summary.new += is_new
            self.summary.duplicate += not is_new
        elif is_new and prepared.name not in self._new_backup_files:
            self._new_backup_files.add(prepared.name)
            self.summary.new += 1
            self.summary.duplicate -= 1
        if prepared.completes:
            assign_repository.drop_other_filings(source, prepared.completes)

    def _record(self) -> None:
        run, summary = self._run, self.summary
        run.read, run.new, run.duplicate = summary.read, summary.new, summary.duplicate
        run.set_aside = len(summary.set_aside)
        run.save()
        for names in bulk.batched(self._cleared | {problem.name for problem in self._to_record}, 500):
            SetAsideInput.objects.filter(source=None, name__in=names).delete()
        SetAsideInput.objects.bulk_create(SetAsideInput(name=p.name, reason=p.reason) for p in self._to_record)
        self._refused_before -= {problem.name for problem in self._to_record}
        self._to_record, self._cleared = [], set()


def _without_purged(prepared: Prepared, rules: Rules) -> Prepared:
    """The original as it may be stored. It keeps its digest, so the next import knows it."""
    kept = purged.survivors(rules.believed(0, prepared.parsed).observations, 0, rules) if rules.redactions else None
    if kept is None:
        return prepared
    parsed = Parsed(kept, origins=prepared.parsed.origins)
    return replace(prepared, form=Form.PURGED, packed=purged.packed(kept), parsed=parsed)


def _stored(digests: Iterable[str]) -> set[str]:
    # As text, since making a `UUID` of each would take longer than finding it.
    rows = StoredOriginal.objects.filter(digest__any=digests).values_list(Cast("digest", TextField()), flat=True)
    return {digest.replace("-", "") for digest in rows}


def _row(source: int, p: Prepared, held_by: int | None) -> tuple[object, ...]:
    return (
        source,
        p.digest,
        p.form.value,
        p.name,
        p.hints.repo,
        p.hints.mailing_list,
        p.hints.arrived,
        p.packed,
        None if p.parsed.problem else p.completes,
        held_by,
    )
