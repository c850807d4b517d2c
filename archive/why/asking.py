"""From `FILE:LINE` to a question for an archive."""

import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from archive import limits
from archive.parsers.charsets import decode
from archive.parsers.github_names import NUMBER
from archive.why import history
from archive.why.git import CheckoutError, Git
from archive.why.history import Origin
from archive.why.question import (
    LONGEST_TEXT,
    MOST_CHANGES,
    MOST_LINES,
    MOST_NAMES,
    Change,
    Line,
    Question,
    bare,
    digests_above,
)

# As an editor, a compiler or GitHub writes it.
_PLACE = re.compile(rf"(?P<file>.+?)(?::|#L)(?P<first>{NUMBER})(?:[-,]L?(?P<last>{NUMBER})|:[0-9]+)?:?")
_LARGEST_FILE = 20 * limits.MIB


class WrongPlaceError(CheckoutError):
    """There is no such file or line."""


@dataclass(slots=True)
class Asked:
    question: Question
    lines: range
    # These are for showing the answer, and stay on this machine.
    authors: dict[str, str]
    notes: list[str]


def ask(place: str, repo: str = "") -> Asked:
    file, wanted, text = _read(place)
    git = Git.around(file)
    path = file.relative_to(git.folder.resolve()).as_posix()
    if not git.run("ls-files", "--", path):
        raise CheckoutError(f"{path} is not committed, so it has no history yet.")
    with ThreadPoolExecutor() as pool:
        renames = pool.submit(history.earlier_names, git, path)
        blamed, notes = _with_a_history(git, history.origins(git, path, wanted, len(text)))
        commits = history.latest_first(git, {origin.sha for origin in blamed})
        if len(commits) > MOST_CHANGES:
            notes.append(f"These lines come from {len(commits)} commits. Only the latest {MOST_CHANGES} are shown.")
        described = _described(git, sorted(blamed, key=lambda origin: commits.index(origin.sha)), pool)
    changes = [change for change, _ in described]
    changes.sort(key=lambda one: (one.is_earlier, one.is_move, -one.authored.timestamp() if one.authored else 0))
    counts = Counter(map(bare, text))
    question = Question(
        repositories=[repo] if repo else git.repositories()[:MOST_NAMES],
        is_sure_of_repository=bool(repo),
        paths=list(dict.fromkeys([path, *(change.path for change in changes), *renames.result()]))[:MOST_NAMES],
        lines=[
            Line(
                text=text[index][:LONGEST_TEXT],
                above=digests_above(text, index),
                is_unique=counts[bare(text[index])] == 1,
            )
            for index in range(wanted.start - 1, wanted.stop - 1)
        ],
        changes=changes,
    )
    return Asked(question, wanted, {change.sha: author for change, author in described}, notes)


def _described(git: Git, blamed: list[Origin], pool: ThreadPoolExecutor) -> list[tuple[Change, str]]:
    """The commits that wrote the lines, those that moved them, and those that came before."""
    by_commit: dict[str, list[Origin]] = {}
    for origin in blamed:
        by_commit.setdefault(origin.sha, []).append(origin)
    moves = {one.moved_by.sha: one.moved_by.path for one in blamed if one.moved_by}
    latest = {sha: own[0].path for sha, own in by_commit.items()} | moves
    latest.pop(history.UNCOMMITTED, None)
    describing = [pool.submit(history.described, git, sha, latest[sha], False) for sha in list(latest)[:MOST_CHANGES]]
    histories = pool.map(partial(history.earlier_changes, git), list(by_commit.values())[:MOST_CHANGES])
    unwanted = latest.keys() | git.cut_off_commits()
    earlier = {sha: path for own in histories for sha, path in own if sha not in unwanted}
    room = MOST_CHANGES - len(describing)
    describing += [pool.submit(history.described, git, sha, earlier[sha], True) for sha in list(earlier)[:room]]
    described = [future.result() for future in describing]
    for change, _ in described:
        change.is_move = change.sha in moves and change.sha not in by_commit
    return described


def _read(place: str) -> tuple[Path, range, list[str]]:
    if not (found := _PLACE.fullmatch(place)) or "\0" in place:
        raise WrongPlaceError(f"Expected FILE:LINE or FILE:LINE-LINE, such as src/util.h:272, not {place!r}.")
    name, first = found["file"], int(found["first"])
    file, wanted = Path(name).resolve(), range(first, int(found["last"] or first) + 1)
    if not file.is_file():
        raise WrongPlaceError(f"There is no file {name}.")
    if file.stat().st_size > _LARGEST_FILE:
        raise WrongPlaceError(f"{name} is larger than the limit of {limits.in_mib(_LARGEST_FILE)}.")
    text = [line.rstrip("\r") for line in decode(file.read_bytes()).removesuffix("\n").split("\n")]
    if not file.stat().st_size:
        raise WrongPlaceError(f"{name} is empty.")
    if not wanted or first < 1 or wanted[-1] > len(text):
        raise WrongPlaceError(f"{name} has no line {place[len(name) + 1 :]}. Its lines are 1 to {len(text)}.")
    if len(wanted) > MOST_LINES:
        raise WrongPlaceError(f"That is more than the limit of {MOST_LINES} lines.")
    return file, wanted, text


def _with_a_history(git: Git, origins: list[Origin]) -> tuple[list[Origin], list[str]]:
    """And what to say of the other lines."""
    cut_off = git.cut_off_commits()
    problems = []
    if any(origin.sha == history.UNCOMMITTED for origin in origins):
        problems.append("An uncommitted line has no history yet.")
    if any(origin.sha in cut_off for origin in origins):
        problems.append("This shallow clone lacks the history of a line. Get it with: git fetch --unshallow")
    if not (known := [origin for origin in origins if origin.sha not in (history.UNCOMMITTED, *cut_off)]):
        raise CheckoutError(" ".join(problems))
    return known, problems
