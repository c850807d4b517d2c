"""What can go wrong in a search. Each message is written for the person who searched."""

REINDEX_ADVICE = "If it is damaged, build it anew with: gitbox-archive reindex"


class SearchError(Exception):
    pass


class QueryError(SearchError):
    """The query has a wrong value or is over a limit."""


class TimeLimitError(SearchError):
    def __init__(self) -> None:
        super().__init__("The search reached its time limit. Add a word or a filter to narrow it.")


class UnavailableError(SearchError):
    """The index is missing, out of date, damaged or out of reach."""
