"""The ways in which people name a line of code in the search box."""

import re
from dataclasses import dataclass
from urllib.parse import unquote, urlencode

from archive.models import Commit, Repository
from archive.parsers.github_names import REPO, SHA
from archive.queries import files, identifiers
from archive.queries.files import FileHistory
from archive.reversing import page_url
from archive.why.question import LONGEST_TEXT, Change, Line, Question

_FILE_URL = re.compile(rf"/({REPO})/(?:blob|blame|tree|commits)/([^#]+)(?:#(.*))?")
_FILE_AND_LINE = re.compile(
    r"(?:repo:(\S+) )?(?:\./)?([^\s:#]+)(?::|#L)([0-9]+(?:-L?[0-9]+)?)(?::[0-9]+)?:?(?: repo:(\S+))?"
)
# With any of blame's usual options: the hash, perhaps a file and an old number, who and when, the number, the text.
_BLAME = re.compile(
    rf"\^?(?P<sha>{SHA}|[0-9a-f]{{6}})(?: (?![0-9]+[ )])(?P<path>[^\s(]+))?(?: [0-9]+)? "
    r"(?:\(.{0,200}?(?:[0-9]{4}-[0-9]{2}-[0-9]{2}| ago )[^()]{0,40}|[0-9]+)\)(?P<text>.*)"
)


@dataclass(frozen=True, slots=True)
class BlamedLine:
    """A line of `git blame`, whose commit the archive has."""

    repository: Repository
    sha: str
    path: str
    text: str

    def __str__(self) -> str:
        return f"{self.repository.name}@{self.sha}"

    def get_absolute_url(self) -> str:
        named = {"commit": self.sha, "path": self.path, "text": self.text}
        query = urlencode({name: value for name, value in named.items() if value})
        return f"{page_url('why', self.repository.name)}?{query}"

    def question(self) -> Question:
        commit = next(iter(self.repository.commits.named(self.sha)), None)
        subject, paths = (commit.subject, commit.paths) if commit else ("", [])
        return Question(
            repositories=[self.repository.name],
            is_sure_of_repository=True,
            paths=[path[:LONGEST_TEXT] for path in ([self.path] if self.path else paths[:10])],
            lines=[Line(text=self.text[:LONGEST_TEXT])] if self.text else [],
            changes=[Change(sha=self.sha, subject=subject[:LONGEST_TEXT], path=self.path[:LONGEST_TEXT])],
        )


def named_by(text: str) -> list[FileHistory] | list[BlamedLine]:
    """`text` is on one line, with single spaces."""
    if blame := _BLAME.fullmatch(text):
        commits: list[Commit] = list(Commit.objects.with_hash(blame["sha"]).exclude(repository=None)[:10])
        path, code = blame["path"] or "", blame["text"].strip()
        return [BlamedLine(commit.repository, commit.sha, path, code) for commit in commits if commit.repository]
    if url := _FILE_URL.fullmatch(identifiers.local_part(text)):
        repository = Repository.objects.named(url[1]) or _forked_as(url[1])
        name = files.after_branch(repository, unquote(url[2])) if repository and "%00" not in url[2] else None
        return [FileHistory(repository, name, files.lines_in(url[3] or ""))] if repository and name else []
    if (found := _FILE_AND_LINE.fullmatch(text)) and re.search(r"[./]|file$|^[A-Z]{4,}$", found[2]):
        histories = files.named(found[2], files.lines_in(found[3]))
        within = Repository.objects.ids_matching(repo) if (repo := found[1] or found[4]) else None
        return [one for one in histories if within is None or one.repository.id in within]
    return []


def _forked_as(fork: str) -> Repository | None:
    same_name = Repository.objects.filter(id__in=Repository.objects.ids_matching(fork.partition("/")[2]))
    return same_name[0] if len(same_name) == 1 else None


def is_blame(text: str) -> bool:
    return len(text) < 2 * LONGEST_TEXT and "\n" not in text.strip() and bool(_BLAME.fullmatch(" ".join(text.split())))


def code_in_blame(text: str) -> str:
    """For a commit that the archive lacks, the code is all there is to search for. Any other text stays as it is."""
    blame = _BLAME.fullmatch(" ".join(text.split())) if is_blame(text) else None
    code = blame["text"].replace('"', " ").strip() if blame else ""
    return f'"{code}"' if code else text
