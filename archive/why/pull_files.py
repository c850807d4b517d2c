"""What a pull request changed, with its reviews on their lines."""

from dataclasses import dataclass, field

from archive import limits
from archive.git.program import PLAIN_DIFF
from archive.models import Comment, Commit, Thread
from archive.parsers import diffs
from archive.parsers.charsets import decode
from archive.parsers.observations import FileChange
from archive.queries import activity, texts, timeline
from archive.queries.clones import Clone
from archive.text.display import masked
from archive.why.matching import LineFinder, LineOfFile, ReviewedCode
from archive.why.reviews import END_OF_A_HUNK, LONGEST_COMMENT

_MOST_COMMENTS = 1000
_LARGEST_DIFF = 5 * limits.MIB


@dataclass(slots=True)
class ChangedFile:
    path: str
    old_path: str | None = None
    # None if it is not known, or not shown.
    diff: str | None = None
    is_hidden: bool = False
    # Review threads, by the index of their line in the diff.
    on_lines: dict[int, list[list[Comment]]] = field(default_factory=dict)
    # Those on lines that the diff does not have.
    outdated: list[list[Comment]] = field(default_factory=list)

    @property
    def is_changed(self) -> bool:
        return self.diff is not None or self.is_hidden


@dataclass(slots=True)
class PullFiles:
    files: list[ChangedFile]
    # Those that it came in as. Without any, only the files that were reviewed are known.
    commits: list[Commit]
    has_diff: bool
    is_partial: bool


def files_of(thread: Thread) -> PullFiles:
    commits = _as_merged(thread)
    changes, hidden, is_cut = _changes(thread, commits)
    files = {
        one.path: ChangedFile(one.path, one.old_path, is_hidden=True)
        if one.path in hidden
        else ChangedFile(one.path, one.old_path, one.diff)
        for one in changes
    }
    by_old_name = {file.old_path: file for file in files.values()}
    comments = list(
        thread.comments.filter(path__isnull=False).without_texts().order_by("at", "key")[: _MOST_COMMENTS + 1]
    )
    is_cut |= len(comments) > _MOST_COMMENTS
    texts.load_excerpts(activity.with_threads(comments := comments[:_MOST_COMMENTS]), LONGEST_COMMENT, END_OF_A_HUNK)
    for block in timeline.blocks_of(comments):
        own = [item for item in block.items if isinstance(item, Comment)]
        path = own[0].path or ""
        (files.get(path) or by_old_name.get(path) or files.setdefault(path, ChangedFile(path))).outdated.append(own)
    for file in files.values():
        if file.diff and file.outdated:
            _place(file, thread)
    return PullFiles(sorted(files.values(), key=lambda file: file.path), commits, bool(changes), is_cut)


def _as_merged(thread: Thread) -> list[Commit]:
    """The commits that are on the branch itself, the oldest first: a merge, a squashed commit or a rebased series."""
    joined = list(
        Commit.objects.without_diffs()
        .without_texts()
        .activity()
        .filter(pull_commit__thread=thread)
        .order_by("at", "sha")
    )
    hashes = {commit.sha for commit in joined}
    outermost = [commit for commit in joined if hashes.isdisjoint(commit.merges)]
    # Backports came later, on other branches.
    first = next((commit for commit in outermost if commit.branches), None)
    return [commit for commit in outermost if not first or set(commit.branches) & set(first.branches)]


def _changes(thread: Thread, commits: list[Commit]) -> tuple[list[FileChange], set[str], bool]:
    """Also the paths whose diff must not be shown, and whether some are left out."""
    if not commits:
        return [], set(), False
    clone = Clone.of(thread.repository)
    if clone and (ends := _ends_of(clone, thread, commits)):
        diff, size = [], 0
        options = (*PLAIN_DIFF, "--find-renames")
        for line in clone.git.lines("diff", *options, *ends, given="", longest=_LARGEST_DIFF + 1):
            if (size := size + len(line)) > _LARGEST_DIFF:
                break
            diff.append(line)
        changes = diffs.files_in(decode(b"".join(diff)).split("\n"))
        start, end = ends
        hidden = {
            one.path
            for one in changes
            if clone.has_removed_lines(end, one.path) or clone.has_removed_lines(start, one.old_path or one.path)
        }
        return list(changes), hidden, size > _LARGEST_DIFF
    # A merge's own diff is only what its author changed in resolving conflicts.
    is_whole = (
        len(commits) == 1
        and not thread.pull_commits.filter(commit__pushed=True)
        .exclude(commit=commits[0])
        .exclude(commit__merges=[])
        .exists()
    )
    return [FileChange(**file) for file in commits[0].files] if is_whole else [], set(), commits[0].truncated


def _ends_of(clone: Clone, thread: Thread, commits: list[Commit]) -> tuple[str, str] | None:
    """The commit before the first of these, and the last of those that follow that one without a gap."""
    graph = clone.git.run("rev-list", "--no-walk", "--parents", "--ignore-missing", *(one.sha for one in commits[:500]))
    parents = {sha: others for sha, *others in map(str.split, graph.splitlines()) if others}
    children = {others[0]: sha for sha, others in parents.items()}
    starts = (parents[one.sha][0] for one in commits if one.sha in parents and parents[one.sha][0] not in parents)
    if not (start := next(starts, None)):
        return None
    end = children[start]
    while True:
        # A merge among its own commits only caught up with the branch.
        if len(parents[end]) > 1 and end in thread.hashes:
            start = parents[end][-1]
        if end not in children:
            return start, end
        end = children[end]


def _place(file: ChangedFile, thread: Thread) -> None:
    """Moves each review thread onto its line, if the diff still has that."""
    rows = list(diffs.numbered(masked(file.diff or "")))
    sides = {}
    for side, other in (("+", "-"), ("-", "+")):
        own = [row for row in rows if row.sign != other]
        lines = LineOfFile.all_in([row.text for row in own], [row.new if side == "+" else row.old for row in own])
        sides[side] = own, LineFinder(lines, [()] * len(lines))
    threads, file.outdated = file.outdated, []
    for comments in threads:
        first = comments[0]
        own, finder = sides["-" if (first.hunk or "").rpartition("\n")[2].startswith("-") else "+"]
        if first.hunk and (match := finder.find(ReviewedCode.of(first.hunk, None, first.line), thread.id)):
            file.on_lines.setdefault(own[match.position].position, []).append(comments)
        else:
            file.outdated.append(comments)
