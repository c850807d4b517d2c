"""A sync lets go of a list or repository as soon as the admin pauses, removes or changes it."""

from collections.abc import Iterator
from contextlib import contextmanager

from archive import cancelling
from archive.models.synced import Synced


@contextmanager
def unless_changed(synced: Synced) -> Iterator[None]:
    """Ends the block quietly, at its next `cancelling.check`."""
    try:
        with cancelling.cancelled_when(synced.is_outdated):
            yield
    except cancelling.CancelledError:
        cancelling.check()  # The whole job may be meant.
