"""From some lines of a file to a question for an archive."""

import shutil
from collections import Counter
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from archive import limits
from archive.git import remotes, trees
from archive.git.blame import Blamed, Revision
from archive.git.program import Git, GitError
from archive.why import history
from archive.why.history import Described, Origin
from archive.why.places import LONGEST_TEXT, MOST_LINES, Place, WrongPlaceError, functions_in
from archive.why.question import (
    LONGEST_FUNCTION,
    MOST_CHANGES,
    MOST_NAMES,
    Function,
    Line,
    Question,
    bare,
    digest_of,
    digests_above,
    is_telling,
)

_LARGEST_FILE = 20 * limits.MIB


@dataclass(slots=True)
class Asked:
    question: Question
    # These are for showing the answer, and stay on this machine.
    commits: dict[str, Described]
    notes: list[str]

    def completed(self, answer: dict[str, Any]) -> dict[str, Any]:
        """An archive's answer as JSON, with what only the asker knows."""
        question = self.question
        return answer | {
            "path": question.paths[0],
            "lines": [{"number": line.number, "text": line.text} for line in question.lines],
            "function": question.function and question.function.name,
            "changes": [change | self.commits[change["commit"]].as_json() for change in answer["changes"]],
            "notes": self.notes,
        }


@dataclass(frozen=True)
class Code:
    """What is asked about: a checkout, or the archive's own clone."""

    revision: Revision
    # The names that its repository may have, the likeliest first.
    repos: list[str]
    is_sure_of_repository: bool
    # It leaves out a commit that must not be shown.
    describe: Callable[[Collection[str]], dict[str, Described]] = field(repr=False)

    @classmethod
    def in_checkout(cls, git: Git, repo: str, sha: str | None = None) -> "Code":
        names = (
            [repo]
            if repo
            else list(dict.fromkeys(filter(None, map(remotes.name_in, remotes.remotes_of(git).values()))))
        )
        revision = Revision(git, sha)
        return cls(revision, names[:MOST_NAMES], bool(repo), partial(history.described_by_git, revision, names))


def checkout_around(folder: Path) -> Git | None:
    return Git.around(folder) if shutil.which("git") else None


def ask_in_checkout(place: Place, repo: str = "") -> Asked | None:
    """None if the file is in no checkout, and so has to be looked for in the archive."""
    file = Path(place.file).resolve()
    if not (file.is_file() and (git := checkout_around(file.parent))):
        return None
    if file.stat().st_size > _LARGEST_FILE:
        raise WrongPlaceError(f"{place.file} is larger than the limit of {limits.in_mib(_LARGEST_FILE)}.")
    if not (text := trees.lines_in(file.read_bytes())):
        raise WrongPlaceError(f"{place.file} is {'not text' if text is None else 'empty'}.")
    wanted, path = place.lines_in(text), file.relative_to(git.folder.resolve()).as_posix()
    if not git.run("ls-files", "--", path):
        raise GitError(f"{trees.name_of(path)} is not committed, so it has no history yet.")
    return ask(Code.in_checkout(git, repo), path, text, wanted)


def ask(code: Code, path: str, text: list[str], wanted: range, hidden: Collection[int] = ()) -> Asked:
    """`path` is as git takes it. Nothing is asked of the `hidden` lines."""
    notes = [f"That is {len(wanted):,} lines. This is about the first {MOST_LINES}."] * (len(wanted) > MOST_LINES)
    wanted, revision = wanted[:MOST_LINES], code.revision
    with ThreadPoolExecutor() as pool:
        renames = pool.submit(history.earlier_names, revision, path)
        blaming = pool.submit(history.origins, revision, path, wanted, len(text))
        function = _function_around(path, text, wanted)
        origins = [origin for number, origin in blaming.result().items() if number not in hidden]
        commits = _commits_behind(code, _with_a_history(revision.git, origins, notes), pool, notes)
    if not commits:
        raise WrongPlaceError("The commit that wrote this was removed from the archive.")
    changes = [one.change for one in commits.values()]
    changes.sort(key=lambda one: (one.is_earlier, one.is_move, -one.authored.timestamp() if one.authored else 0))
    paths = [trees.name_of(path), *(change.path for change in changes), *map(trees.name_of, renames.result())]
    counts = Counter(map(bare, text))
    question = Question(
        repositories=code.repos,
        is_sure_of_repository=code.is_sure_of_repository,
        paths=list(dict.fromkeys(name[:LONGEST_TEXT] for name in paths))[:MOST_NAMES],
        lines=[
            Line(
                text=text[number - 1][:LONGEST_TEXT],
                number=number,
                above=digests_above(text, number - 1),
                is_unique=counts[bare(text[number - 1])] == 1,
            )
            for number in wanted
        ],
        changes=changes,
        function=function,
    )
    return Asked(question, commits, notes)


def _commits_behind(
    code: Code, origins: list[Origin], pool: ThreadPoolExecutor, notes: list[str]
) -> dict[str, Described]:
    """Those that wrote the lines, those that moved them, and those that came before."""
    git = code.revision.git
    wrote: dict[str, list[Blamed]] = {sha: [] for sha in history.latest_first(git, {one.wrote.sha for one in origins})}
    for origin in origins:
        wrote[origin.wrote.sha].append(origin.wrote)
    if len(wrote) > MOST_CHANGES:
        notes.append(f"These lines come from {len(wrote)} commits. Only the latest {MOST_CHANGES} are shown.")
    moved = {one.moved.sha: one.moved.path for one in origins if one.moved and one.moved.is_committed}
    latest = {sha: own[0].path for sha, own in wrote.items()} | moved
    has_room = len(latest) < MOST_CHANGES
    histories = pool.map(partial(history.earlier_changes, code.revision), wrote.values() if has_room else ())
    unwanted = latest.keys() | git.cut_off_commits()
    earlier = {sha: path for own in histories for sha, path in own if sha not in unwanted}
    paths = dict(list((latest | earlier).items())[:MOST_CHANGES])
    patch_ids = {sha: pool.submit(history.patch_id_of, git, sha, path) for sha, path in paths.items()}
    commits = code.describe(paths)
    for sha, one in commits.items():
        one.change.path, one.change.patch_id = trees.name_of(paths[sha])[:LONGEST_TEXT], patch_ids[sha].result()
        one.change.is_earlier, one.change.is_move = sha in earlier, sha in moved and sha not in wrote
    return commits


def _with_a_history(git: Git, origins: list[Origin], notes: list[str]) -> list[Origin]:
    """What there is to say of the other lines is added to the notes."""
    cut_off = git.cut_off_commits()
    if not all(origin.wrote.is_committed for origin in origins):
        notes.append("An uncommitted line has no history yet.")
    if any(origin.wrote.sha in cut_off for origin in origins):
        notes.append("This shallow clone lacks the history of a line. Get it with: git fetch --unshallow")
    known = [origin for origin in origins if origin.wrote.is_committed and origin.wrote.sha not in cut_off]
    if origins and not known:
        raise GitError(" ".join(notes))
    return known


def _function_around(path: str, text: list[str], wanted: range) -> Function | None:
    """The innermost that has the first of the lines."""
    around = (one for one in functions_in(path, text) if wanted.start in one.lines)
    if not (function := min(around, key=lambda one: len(one.lines), default=None)):
        return None
    counts = Counter(map(bare, text))
    own = [text[number - 1] for number in function.lines[:LONGEST_FUNCTION]]
    digests = [digest_of(line) if is_telling(line) and counts[bare(line)] == 1 else "" for line in own]
    return Function(name=function.name[:LONGEST_TEXT], first_line=function.lines.start, lines=digests)
