"""The ways in which people name a line of code in the search box."""

import re
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote, urlencode

from archive.models import Commit, Repository
from archive.parsers.github_names import REPO, SHA
from archive.queries import files, identifiers
from archive.queries.clones import Clone
from archive.queries.files import FileHistory
from archive.reversing import page_url
from archive.why.places import FUNCTION, LONGEST_TEXT, Place

_FILE_URL = re.compile(rf"/({REPO})/(blob|blame|tree|commits)/([^#]+)(?:#(.*))?")
_FILE_AND_LINE = re.compile(
    rf"(?:repo:(\S+) )?(?:\./)?([^\s:#]+)(?:(?::|#L)([0-9]+(?:-L?[0-9]+)?)(?::[0-9]+)?:?|:({FUNCTION})(?:\(\))?)"
    r"(?: repo:(\S+))?"
)
# With any of blame's usual options: the hash, perhaps a file and an old number, who and when, and the number.
_BLAME = re.compile(
    rf"(?<!\S)[\^?*]{{0,2}}(?P<sha>{SHA}|[0-9a-f]{{6}})(?: (?![0-9]+[ )])(?P<path>[^\s(]+))?(?: [0-9]+)? "
    r"(?:\(.{0,200}?(?:[0-9]{4}-[0-9]{2}-[0-9]{2}| ago )[^()]{0,40}|[0-9]+)\)"
)
# They have to fit in a URL.
_MOST_BLAMED, _LONGEST_BLAMED = 20, 200


class BlamedLine(NamedTuple):
    """A line of `git blame`."""

    sha: str
    path: str
    text: str


@dataclass(frozen=True, slots=True)
class BlamedLines:
    """The archive has the commit of at least one."""

    repository: Repository
    lines: list[BlamedLine]

    def __str__(self) -> str:
        return f"{self.repository.name}@{self.lines[0].sha}"

    def get_absolute_url(self) -> str:
        named = (pair for line in self.lines for pair in zip(("commit", "path", "text"), line, strict=True))
        return f"{page_url('why', self.repository.name)}?{urlencode(list(named))}"


@dataclass(frozen=True, slots=True)
class LinesOfCode:
    """Some lines or a function, in a repository whose code the archive has."""

    repository: Repository
    place: Place
    # Empty for the default branch.
    ref: str = ""

    def __str__(self) -> str:
        return f"{self.repository.name}: {self.place.file}:{self.place.within}"

    def get_absolute_url(self) -> str:
        named = {"path": self.place.file, "line": self.place.within} | ({"ref": self.ref} if self.ref else {})
        return f"{page_url('why', self.repository.name)}?{urlencode(named, safe='/')}"


@dataclass(frozen=True, slots=True)
class CodePage:
    """A whole file or folder, as a link to GitHub names it."""

    history: FileHistory
    url: str

    def get_absolute_url(self) -> str:
        return self.url


Code = FileHistory | BlamedLines | LinesOfCode | CodePage


def named_by(text: str) -> list[Code]:
    """`text` is on one line, with single spaces."""
    if blamed := _blamed_lines(text):
        commits = (
            commit for line in blamed for commit in Commit.objects.with_hash(line.sha).exclude(repository=None)[:10]
        )
        found = {commit.repository: commit for commit in commits if commit.repository}
        return [BlamedLines(repository, _with_long_hashes(repository, blamed)) for repository in found]
    if url := _FILE_URL.fullmatch(identifiers.local_part(text)):
        repository = Repository.objects.named(url[1]) or _forked_as(url[1])
        return _linked(repository, url[2], unquote(url[3]), url[4] or "") if repository and "%00" not in url[3] else []
    if (found_file := _FILE_AND_LINE.fullmatch(text)) and re.search(r"[./]|file$|^[A-Z]{4,}$", found_file[2]):
        before, path, numbers, function, after = found_file.groups("")
        ids = Repository.objects.ids_matching(before or after) if before or after else None
        histories = files.named(
            path, files.lines_in(numbers), None if ids is None else list(Repository.objects.filter(id__in=ids))
        )
        in_code = [_in_the_code(one, function) for one in histories]
        return (
            [*filter(None, in_code)] if function else [new or old for new, old in zip(in_code, histories, strict=True)]
        )
    return []


def _in_the_code(history: FileHistory, function: str) -> LinesOfCode | None:
    clone = Clone.of(history.repository)
    if not (clone and (function or history.lines) and clone.entry_at(clone.default, history.path)):
        return None
    return LinesOfCode(history.repository, Place(history.path, history.lines or range(0), function))


def _linked(repository: Repository, page: str, ref_and_path: str, anchor: str) -> list[Code]:
    """Without the code, or without that branch, there is only the file's history."""
    lines, clone = files.lines_in(anchor), Clone.of(repository) if page != "commits" else None
    if clone and (found := clone.split(ref_and_path)) and clone.entry_at(*found):
        ref, path = found
        if lines:
            return [LinesOfCode(repository, Place(path, lines), "" if ref == clone.default else ref.name)]
        return [CodePage(FileHistory(repository, path), repository.code_url(page, ref.name, path))]
    name = files.after_branch(repository, ref_and_path)
    return [FileHistory(repository, name, lines)] if name else []


def _with_long_hashes(repository: Repository, lines: list[BlamedLine]) -> list[BlamedLine]:
    """Blame cuts a digit off the hash of a first commit. A line whose hash is then too short to ask for is left out."""
    known = {
        line.sha: [*repository.commits.with_hash(line.sha).values_list("sha", flat=True), line.sha][0] for line in lines
    }
    return [line._replace(sha=known[line.sha]) for line in lines if re.fullmatch(SHA, known[line.sha])]


def _forked_as(fork: str) -> Repository | None:
    same_name = Repository.objects.filter(id__in=Repository.objects.ids_matching(fork.partition("/")[2]))
    return same_name[0] if len(same_name) == 1 else None


def _blamed_lines(text: str) -> list[BlamedLine]:
    """A search box turns the line ends of a paste into spaces, so each line is known by how it starts."""
    text = " ".join(text[: _MOST_BLAMED * LONGEST_TEXT].split())
    starts = list(_BLAME.finditer(text)) if _BLAME.match(text) else []
    ends = [*(start.start() for start in starts[1:]), len(text)]
    return [
        BlamedLine(
            start["sha"],
            start["path"] or "",
            text[start.end() : end].strip()[: LONGEST_TEXT if len(starts) == 1 else _LONGEST_BLAMED],
        )
        for start, end in zip(starts[:_MOST_BLAMED], ends, strict=False)
    ]


def is_blame(text: str) -> bool:
    return bool(_blamed_lines(text))


def code_in_blame(text: str) -> str:
    """For commits that the archive lacks, the longest line is all there is to search for. Other text stays as it is."""
    code = max((line.text.replace('"', " ").strip() for line in _blamed_lines(text)), key=len, default="")
    return f'"{code}"' if code else text
