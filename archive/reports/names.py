"""One name for each person, throughout a report."""

from collections.abc import Iterable

from archive.queries import people


class Names:
    """A person goes by the first of their names that the report asks for."""

    def __init__(self) -> None:
        self._people: dict[str, frozenset[str]] = {}
        self._chosen: dict[frozenset[str], str] = {}

    def prefetch(self, names: Iterable[str | None]) -> None:
        self._people |= people.names_of_each({name for name in names if name and name.lower() not in self._people})

    def all_of(self, name: str) -> frozenset[str]:
        """Every login, name and address of this person, in lower case."""
        self.prefetch([name])
        return self._people[name.lower()]

    def of(self, name: str, address: str | None = None) -> str:
        """A mail's sender may have been joined to a person by the address alone."""
        person = self.all_of(address if address and len(self.all_of(address)) > 1 else name)
        return self._chosen.setdefault(person, name)
