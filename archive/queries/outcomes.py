"""A thread's outcomes as a reader is told them: both ways round, and followed to where they ended."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from archive.fold import keys
from archive.models import Thread, ThreadOutcome
from archive.models.compiled import compiled
from archive.models.outcomes import Outcome, name_in
from archive.models.trackers import tracker_of

_LONGEST_CHAIN, _MOST_FROM_OTHERS, _MOST_READ = 10, 10, 1000


@dataclass(slots=True)
class Step:
    """Such as "Superseded by #12"."""

    wording: str
    # Of the other thread. Empty if there is none, and `thread` is None too if the archive lacks it.
    name: str
    thread: Thread | None
    evidence: str
    # The other thread's path here, or else its URL on its tracker.
    path: str = ""


@dataclass(slots=True)
class Told:
    # Each starts with an outcome of the thread, and goes on with what became of the other thread.
    chains: list[list[Step]] = field(default_factory=list)
    # The outcomes of other threads that lead here, such as "Supersedes #3".
    from_others: list[Step] = field(default_factory=list)

    @property
    def lines(self) -> list[list[Step]]:
        return [*self.chains, *([step] for step in self.from_others)]


def told_of(thread: Thread) -> Told:
    return told_of_each([thread])[thread.id]


def told_of_each(threads: Iterable[Thread]) -> dict[int, Told]:
    """By the thread's id. Each thread needs its repository."""
    by_id = {thread.id: thread for thread in threads}
    told: dict[int, Told] = defaultdict(Told)
    known: dict[tuple[str, int], Thread | None] = {}
    for thread in by_id.values():
        told[thread.id].chains = [_chain(thread, outcome, known) for outcome in thread.shown_outcomes]
    ids = _leading_to(by_id)[: _MOST_FROM_OTHERS * len(by_id)]
    for other in Thread.objects.filter(id__any=ids).with_repository().order_by("created", "number") if ids else ():
        for outcome in other.shown_outcomes:
            if thread_here := by_id.get(keys.thread_id(outcome.repo or "", outcome.number or 0)):
                name = name_in(thread_here.repository.name, other.repository.name, other.number)
                step = Step(outcome.wording_from_other, name, other, outcome.evidence, other.get_absolute_url())
                told[thread_here.id].from_others.append(step)
    return told


@compiled
def _leading_to(ids: Iterable[int]) -> Iterable[int]:
    return ThreadOutcome.objects.filter(other__any=ids).values_list("thread_id", flat=True)[:_MOST_READ]


def _chain(thread: Thread, first: Outcome, known: dict[tuple[str, int], Thread | None]) -> list[Step]:
    steps: list[Step] = []
    outcome: Outcome | None = first
    while outcome and len(steps) < _LONGEST_CHAIN:
        other, path = None, ""
        if outcome.repo and outcome.number:
            if (place := (outcome.repo, outcome.number)) not in known:
                known[place] = Thread.objects.in_bulk_by_number([place]).get(place)
            other = known[place]
            tracker = tracker_of(outcome.repo, thread.repository.server)
            path = other.get_absolute_url() if other else tracker.url(outcome.repo, outcome.number)
        if other and other in (thread, *(step.thread for step in steps)):
            break
        name = name_in(thread.repository.name, outcome.repo, outcome.number)
        steps.append(Step(outcome.wording, name, other, outcome.evidence, path))
        outcome = next(reversed(other.shown_outcomes), None) if other else None
    return steps


def as_text(steps: list[Step]) -> str:
    """Such as "Superseded by #12, then landed through #15 (merged)"."""
    words = [f"{step.wording.lower() if at else step.wording} {step.name}".strip() for at, step in enumerate(steps)]
    return ", then ".join(words) + (f" ({last.shown_state})" if (last := steps[-1].thread) else "")
