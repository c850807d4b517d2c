"""How an operation tells its caller what it is doing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Reporter:
    """This one says nothing. A command's writes to the terminal, and the admin's to its page."""

    def tell(self, line: str) -> None:
        """A message for whoever started the operation."""

    def advise(self, text: str, command: str) -> None:
        """A message with the command that acts on it. The admin's first page has a button instead."""
        self.tell(text)

    @contextmanager
    def progress(self, label: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
        """Gives a function, which is called with each amount of work done."""
        yield lambda done: None


SILENT = Reporter()
