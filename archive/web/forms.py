"""The query parameters that pages and feeds take. django-ninja reads those of the API."""

from collections.abc import Mapping, Sequence
from itertools import islice, zip_longest
from typing import Any

from django import forms
from django.core.exceptions import BadRequest, ValidationError
from django.http import QueryDict

from archive.parsers.github_names import SHA
from archive.queries import activity, files, thread_lists
from archive.why.question import MOST_NAMES


class QueryForm(forms.Form):
    @classmethod
    def read(cls, data: Mapping[str, Any]) -> dict[str, Any]:
        """The cleaned values. A bad one raises `BadRequest`, which gives a 400 with its message."""
        form = cls(data)
        if not form.is_valid():
            first_errors = next(iter(form.errors.values()))
            raise BadRequest(first_errors[0])
        return form.cleaned_data


class OptionField(forms.ChoiceField):
    """One of some words, or `default` if it is left out."""

    def __init__(self, options: Sequence[str], message: str, default: str | None = None) -> None:
        choices = [(option, option) for option in options]
        super().__init__(choices=choices, required=False, error_messages={"invalid_choice": message})
        self.default = default

    def clean(self, value: Any) -> str | None:
        return super().clean(value) or self.default


class OnlyField(OptionField):
    def __init__(self, options: Sequence[str]) -> None:
        super().__init__(options, f"After only= comes one of: {', '.join(options)}.")


class PageField(forms.RegexField):
    def __init__(self) -> None:
        message = "The page must be a number from 1 up."
        super().__init__(r"\A[1-9][0-9]{0,8}\Z", required=False, error_messages={"invalid": message})

    def clean(self, value: Any) -> int:
        return int(super().clean(value) or 1)


class QueryField(forms.Field):
    """A search query, on one line and with single spaces."""

    def clean(self, value: str | None) -> str:
        return " ".join((value or "").split())


class HideField(forms.Field):
    """True for `hide`, and for the other ways of saying no."""

    def clean(self, value: str | None) -> bool:
        return (value or "").lower() in ("hide", "0", "no", "false")


class FlagField(forms.Field):
    """True if the parameter is there at all, even with no value."""

    def clean(self, value: str | None) -> bool:
        return value is not None


class VerbatimField(forms.Field):
    """Text as it was sent. Only a NUL, which PostgreSQL refuses, becomes a space."""

    def clean(self, value: str | None) -> str:
        return (value or "").replace("\0", " ")


class PageForm(QueryForm):
    page = PageField()


class CursorForm(QueryForm):
    """`archive.queries.paging` checks a cursor, as its form depends on how the list is sorted."""

    before = VerbatimField()
    after = VerbatimField()


class StreamForm(CursorForm):
    bots = HideField()


class PersonForm(QueryForm):
    only = OnlyField(activity.PERSON_FILTERS)


class ThreadForm(PageForm):
    bots = HideField()
    # The number that was typed into the search box, if that led here.
    typed = VerbatimField()


class ThreadListForm(CursorForm):
    state = OptionField(
        ("all", *thread_lists.STATES), "The state must be open, closed, merged, landed, unknown or all.", default="all"
    )
    q = QueryField()


class GoForm(QueryForm):
    to = forms.CharField(required=False)


class HistoryForm(QueryForm):
    line = forms.CharField(required=False)
    text = forms.CharField(required=False)

    def clean_line(self) -> range | None:
        typed = self.cleaned_data["line"]
        lines = files.lines_in(typed)
        if typed and not lines:
            raise ValidationError("After line= comes a number such as 272, or two such as 272-280.")
        return lines


class WhyForm(QueryForm):
    path = forms.CharField(strip=False, error_messages={"required": "After path= comes the path of a file."})
    line = forms.CharField(error_messages={"required": "After line= comes a number, two, or the name of a function."})
    ref = VerbatimField()


class BlamedForm(QueryForm):
    """A line of `git blame`."""

    commit = forms.RegexField(
        rf"\A{SHA}\Z",
        error_messages=dict.fromkeys(("required", "invalid"), "After commit= come 7 or more digits of a hash."),
    )
    path = VerbatimField()
    text = VerbatimField()

    @classmethod
    def read_each(cls, data: QueryDict) -> list[tuple[str, str, str]]:
        """The parameters come once for each line."""
        rows = zip_longest(*map(data.getlist, cls.base_fields))
        lines = [cls.read(dict(zip(cls.base_fields, row, strict=True))) for row in islice(rows, MOST_NAMES)]
        return [(line["commit"], line["path"], line["text"]) for line in lines]


class DiffForm(QueryForm):
    diff = VerbatimField()
    repo = VerbatimField()


class TextForm(PageForm):
    part = forms.Field(required=False)

    def clean_part(self) -> str:
        return str(self.data.get("part", "text"))


class FeedForm(QueryForm):
    bots = HideField()
    digest = OptionField(["daily"], "After digest= comes daily.")


class RepositoryFeedForm(QueryForm):
    only = OnlyField(activity.REPOSITORY_FILTERS)


class SearchForm(QueryForm):
    """The search box. A paste keeps its lines, by which it is told from a query."""

    q = VerbatimField()
    match = OptionField(("all", "best"), "After match= comes all or best.", default="best")
    # The small boxes on a thread's page and a project's send these.
    thread = VerbatimField()
    project = VerbatimField()


class ResultsForm(PageForm):
    # With either, the query is searched for even if it could be jumped to.
    text = FlagField()
    paste = FlagField()


class MatchesForm(PageForm):
    q = VerbatimField()


class SearchFeedForm(FeedForm):
    q = VerbatimField()


class DownloadForm(QueryForm):
    q = VerbatimField()


class RemovalTargetForm(QueryForm):
    target = VerbatimField()
