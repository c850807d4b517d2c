"""What was said of a file and done to it, under all its names."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import TypeVar
from urllib.parse import quote

from django.db.models import Q, QuerySet
from django.db.models.functions import Now

from archive.models import Comment, Commit, FileActivity, Repository
from archive.models.comments import CommentQuerySet
from archive.models.commits import CommitQuerySet
from archive.models.fields import starting_with
from archive.queries import renames
from archive.queries.activity import QuerySets
from archive.queries.renames import Rename
from archive.reversing import url_prefix
from archive.text.allowance import Allowance
from archive.text.display import masked

R = TypeVar("R", Comment, Commit)

# A review this many lines away still counts, as the numbers drift.
NEARBY = 3
_MOST_READ = 1000
# What the texts of one kind may cost that one request reads.
_MOST_TEXT = 10_000_000
_LINES_OF_A_REVIEW = 4
_HUNK_HEADER = re.compile(r"^@@ -\S+ \+([0-9]{1,9})(?:,([0-9]{1,9}))? @@", re.MULTILINE)


@dataclass
class FileHistory:
    """Of a file or folder, or of only some `lines` or a piece of `text` in it."""

    repository: Repository
    path: str
    lines: range | None = None
    text: str = ""
    # Set by `sources` if it could not read all that there is: the time from which it has everything.
    read_back_to: datetime | None = None

    def __post_init__(self) -> None:
        self.path = self.path.removeprefix("./").rstrip("/") or self.path

    def __str__(self) -> str:
        return f"{self.repository.name}: {self.path}"

    def get_absolute_url(self) -> str:
        url = url_prefix("history", self.repository.name) + quote(self.path)
        return f"{url}?line={self.span}" if self.lines else url

    @property
    def span(self) -> str:
        return "-".join(dict.fromkeys(map(str, (self.lines[0], self.lines[-1])))) if self.lines else ""

    @cached_property
    def renames(self) -> list[Rename]:
        """Those that brought files here from elsewhere, and the ones before those."""
        arrivals = renames.renames_among(_touches_of(self.repository, self.path))
        return renames.with_earlier([one for one in arrivals if not f"{one.old}/".startswith(f"{self.path}/")])

    @property
    def earlier_names(self) -> list[str]:
        return renames.earlier_names(self.repository, self.path)

    @property
    def renamed_to(self) -> str | None:
        return renames.later_name(self.repository, self.path)

    def touches(self) -> QuerySet[FileActivity]:
        earlier = FileActivity.objects.filter(id__any=renames.activity_before(self.renames))
        return _touches_of(self.repository, self.path) | earlier

    def exists(self) -> bool:
        return _touches_of(self.repository, self.path).exists()

    def sources(self, until: datetime | Now | None = None, enough: int | None = None) -> QuerySets:
        """The caller needs only `enough` items from before `until`."""
        touches = self.touches().filter(at__lte=until) if until else self.touches()
        is_narrowed = self.lines or self.text
        if enough and not is_narrowed:
            # The index has the times, so most of a busy folder's rows need never be read.
            times = touches.order_by("-at").values_list("at", flat=True).distinct()
            if oldest := times[enough + 1 : enough + 2]:
                touches = touches.filter(at__gte=oldest[0])
        comments = Comment.objects.filter(id__in=touches.values("comment_id"))
        commits = Commit.objects.without_diffs().filter(id__in=touches.values("commit_id"))
        if is_narrowed:
            comments = comments.filter(self._near_the_lines() | self._about_the_text(comments))
            commits = self._changing_either(commits)
        if self.read_back_to:
            comments, commits = comments.since(self.read_back_to), commits.since(self.read_back_to)
        return [comments, commits]

    @property
    def cursor_to_go_on(self) -> str | None:
        """For the page that starts where the reading stopped."""
        return f"{int(self.read_back_to.timestamp()) - 1}.{2**63 - 1}" if self.read_back_to else None

    def _near_the_lines(self) -> Q:
        if not self.lines:
            return Q()
        first, last = self.lines[0] - NEARBY, self.lines[-1] + NEARBY
        return Q(Q(line__lte=last) | Q(start_line__lte=last), line__gte=first)

    def _about_the_text(self, comments: CommentQuerySet) -> Q:
        """A hunk may be a whole new file, and its comment is about only the end of it."""
        if not self.text:
            return Q()
        word = max(self.text.split(), key=len)
        likely = comments.filter(Q(hunk__icontains=word) | Q(body__icontains=word)).only(
            "at", "hunk", "body", "deleted"
        )

        def texts_of(comment: Comment) -> list[str]:
            code = (comment.hunk or "").rsplit("\n", _LINES_OF_A_REVIEW)[-_LINES_OF_A_REVIEW:]
            return [*code, "" if comment.is_withheld else comment.body]

        return Q(id__any=list(self._having(likely, texts_of, self._is_in)))

    def _changing_either(self, commits: CommitQuerySet) -> CommitQuerySet:
        names = {self.path, *(rename.old for rename in self.renames)}

        def diffs_of(commit: Commit) -> list[str]:
            own = (file for file in commit.files if file["path"] in names or file["path"].startswith(f"{self.path}/"))
            return [file["diff"] for file in own]

        def is_wanted(diff: str) -> bool:
            return self._changes_the_lines(diff) or (bool(self.text) and self._changes_the_text(diff))

        rows = Commit.objects.filter(id__in=commits.values("id")).only("at", "files")
        return commits.filter(id__any=self._having(rows, diffs_of, is_wanted))

    def _having(
        self, rows: QuerySet[R], texts_of: Callable[[R], list[str]], is_wanted: Callable[[str], bool]
    ) -> Iterator[int]:
        """The newest first, for as long as the allowance lasts."""
        allowance, latest, read = Allowance(_MOST_TEXT), None, list[int]()
        for position, row in enumerate(rows.order_by("-at")[: _MOST_READ + 1].iterator(5)):
            texts, latest = texts_of(row), latest or row.at
            if position == _MOST_READ or not all(map(allowance.take_for, texts)):
                # The next page starts with this row. But it has to get further, so one that no page can read is listed.
                stop = min(row.at + timedelta(seconds=1), latest)
                self.read_back_to = max(stop, self.read_back_to or stop)
                yield from rows.filter(at=stop, at__lte=row.at).exclude(id__in=read).values_list("id", flat=True)
                return
            read.append(row.id)
            if any(map(is_wanted, texts)):
                yield row.id

    def _changes_the_lines(self, diff: str) -> bool:
        lines = self.lines or range(0)
        hunks = ((int(start), int(length or 1)) for start, length in _HUNK_HEADER.findall(diff))
        return bool(lines) and any(start < lines.stop and lines.start < start + length for start, length in hunks)

    def _changes_the_text(self, diff: str) -> bool:
        return self._is_in(*(line for line in diff.partition("\n@@")[2].split("\n") if line[:1] in ("+", "-")))

    def _is_in(self, *texts: str) -> bool:
        """As the reader sees them, or trying one text after another would spell out a masked address."""
        wanted = "".join(self.text.split()).casefold()
        likely = (text for text in texts if wanted in "".join(text.split()).casefold() or "..." in wanted)
        return any(wanted in "".join(masked(text).split()).casefold() for text in likely)


def lines_in(typed: str) -> range | None:
    """`272`, `272-280` or GitHub's `L272-L280`."""
    found = re.fullmatch(r"L?([0-9]{1,9})(?:C[0-9]+)?(?:[-,]L?([0-9]{1,9})(?:C[0-9]+)?)?", typed.strip())
    return range(int(found[1]), int(found[2] or found[1]) + 1) or None if found else None


def named(path: str, lines: range | None, within: list[Repository] | None = None) -> list[FileHistory]:
    """The files whose path is this one, ends so, or is the end of it: a compiler may give more of a path, or less."""
    by_id = Repository.objects.in_bulk() if within is None else {row.id: row for row in within}
    touches = FileActivity.objects.filter(repository_id__any=by_id).values_list("repository_id", "path").distinct()
    parts = path.strip("/").split("/")
    endings = ["/".join(parts[start:]) for start in range(max(len(parts) - 1, 1))][-20:]
    found = list(touches.filter(path__in=endings)[:_MOST_READ])
    longest = max((len(name) for _, name in found), default=0)
    found = [one for one in found if len(one[1]) == longest] or list(
        touches.filter(path__endswith=f"/{endings[0]}")[:50]
    )
    return sorted((FileHistory(by_id[key], name, lines) for key, name in found), key=str)[:50]


def after_branch(repository: Repository, rest: str) -> str | None:
    """The path in GitHub's `BRANCH/PATH`, where the branch may have slashes too. None for an unknown file."""
    parts = rest.strip("/").split("/")
    paths = ("/".join(parts[start:]) for start in range(1, min(len(parts), 10)))
    return next((path for path in paths if _touches_of(repository, path).exists()), None)


def _touches_of(repository: Repository, path: str) -> QuerySet[FileActivity]:
    """Of a file, or of all that is under a folder."""
    return FileActivity.objects.filter(
        Q(repository=repository, path=path) | Q(starting_with("path", f"{path}/"), repository=repository)
    )
