"""From a diff to a question for an archive: the lines that it touches, and the commits that wrote those."""

import re
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import groupby, pairwise

from archive import limits
from archive.git import trees
from archive.git.blame import Revision
from archive.git.program import PLAIN_DIFF, Git, GitError, TookTooLongError
from archive.parsers.charsets import decode, storable
from archive.parsers.diffs import unquoted
from archive.parsers.github_names import SHA
from archive.text.allowance import fair_share
from archive.text.display import always_masked
from archive.why.asking import Code
from archive.why.places import LONGEST_TEXT, WrongPlaceError
from archive.why.question import (
    MOST_COMMITS,
    MOST_FILES,
    MOST_LINES_OF_A_DIFF,
    DiffQuestion,
    TouchedFile,
    TouchedLine,
    bare,
    digest_of,
    digests_above,
    is_telling,
)

_FILE = re.compile(rf"^(?:index ({SHA})\.\..*\n)?--- ([^\t\n]+).*\n\+\+\+ ([^\t\n]+).*\n(?=@@ )", re.MULTILINE)
_HUNK = re.compile(r"@@ -([0-9]{1,8})(?:,([0-9]{1,9}))? \+[0-9]{1,9}(?:,([0-9]{1,9}))? @@")
_SUBJECT = re.compile(r"^Subject: \[[^\]\n]*PATCH[^\]\n]*\] (.+(?:\n .+)*)", re.MULTILINE)
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
# The side, as git writes it by default and with `diff.mnemonicPrefix`.
_PREFIX = re.compile(r"[abciwo]/")
_NO_FILE = "/dev/null"
_BLAMES_AT_ONCE = 4


def is_git_diff(text: str) -> bool:
    return "diff --git " in text and bool(_FILE.search(text.replace("\r\n", "\n")))


def question_about(diff: str, repo: str = "") -> DiffQuestion:
    """It does not say who wrote the lines. `with_commits` adds that."""
    if len(diff) > limits.DIFF_BYTES:
        raise WrongPlaceError(f"The diff is larger than the limit of {limits.in_mib(limits.DIFF_BYTES)}.")
    diff = _COLOUR.sub("", storable(diff)).replace("\r\n", "\n")
    headings = list(_FILE.finditer(diff))
    if diff.strip() and not headings and "diff --git " not in diff:
        raise WrongPlaceError("That is no diff. Expected what git diff or git format-patch prints.")
    bounds = pairwise([*headings[: MOST_FILES + 1], None])
    sections = [(one, diff[one.end() : after and after.start()]) for one, after in bounds if one][:MOST_FILES]
    # A generated file must leave room for the others.
    sizes = [text.count("\n") + 1 for _, text in sections]
    most = fair_share(sizes, MOST_LINES_OF_A_DIFF)
    files = []
    for heading, text in sections:
        lines, added = _touched(text.split("\n", most)[:most])
        path = _path_in(heading[2], heading[3])[:LONGEST_TEXT]
        files.append(TouchedFile(path=path, blob=heading[1], lines=lines, added=added))
    return DiffQuestion(
        repositories=[repo] if repo else [],
        is_sure_of_repository=bool(repo),
        files=files,
        subjects=[" ".join(subject.split())[:LONGEST_TEXT] for subject in _SUBJECT.findall(diff)][:MOST_COMMITS],
        is_partial=sum(sizes) > MOST_LINES_OF_A_DIFF or len(headings) > MOST_FILES,
    )


def ask_of_range(git: Git, typed: str, repo: str) -> DiffQuestion:
    """`main..HEAD` and `main...HEAD` are both the change since the two parted. `main` is that with uncommitted work."""
    start, is_range, end = typed.replace("...", "..").partition("..")
    if typed.endswith("^!"):
        start, is_range, end = typed[:-1], "..", typed[:-2]
    names = [start or "HEAD", end or "HEAD"]
    commits = git.commits_named(names)
    if missing := [name for name in names if name not in commits]:
        raise WrongPlaceError(f"This checkout has no commit {missing[0]!r}. Expected a range such as main..HEAD.")
    tip = commits[names[1]]
    try:
        base = git.run("merge-base", commits[names[0]], tip).strip()
    except GitError as error:
        advice = " This clone is shallow. Get the rest with: git fetch --unshallow" * bool(git.cut_off_commits())
        raise GitError(f"{names[0]} and {names[1]} have no commit in common.{advice}") from error
    diff = git.read("diff", *PLAIN_DIFF, "--find-renames", "--unified=3", base, *([tip] if is_range else []), "--")
    question = question_about(decode(diff), repo)
    subjects = git.run("log", "--no-merges", f"-n{MOST_COMMITS}", "--format=%s", f"{base}..{tip}").split("\n")[:-1]
    question.subjects, question.tip = [one[:LONGEST_TEXT] for one in subjects], tip if tip != base else None
    return with_commits(question, Code.in_checkout(git, repo, base), is_base=True)


def with_commits(question: DiffQuestion, code: Code, is_base: bool = False) -> DiffQuestion:
    """Unless the code `is_base` of the diff, the commit that each file is from has to be found first."""
    git, tip = code.revision.git, code.revision.sha or "HEAD"
    files = [file for file in question.files if file.lines]
    bases = {} if is_base else _commits_with_blobs(git, tip, files)
    revisions = {sha: Revision(git, sha) for sha in {tip, *bases.values()}}
    with ThreadPoolExecutor(_BLAMES_AT_ONCE) as pool:
        blamings = [pool.submit(_blame, revisions[bases.get(file.blob or "", tip)], file) for file in files]
        question.is_partial |= not all(blaming.result() for blaming in blamings)
    counts = Counter(line.commit for file in files for line in file.lines if line.commit)
    for sha in git.cut_off_commits():
        question.is_partial |= bool(counts.pop(sha, 0))
    question.is_partial |= len(counts) > MOST_COMMITS
    commits = code.describe({sha for sha, _ in counts.most_common(MOST_COMMITS)}) if counts else {}
    question.changes = [commits[sha].change for sha in sorted(commits)]
    question.repositories, question.is_sure_of_repository = code.repos, code.is_sure_of_repository
    return question


def _path_in(old: str, new: str) -> str:
    names = [unquoted(name.rstrip()) for name in (old, new) if name.rstrip() != _NO_FILE] or [_NO_FILE]
    has_prefix = all(map(_PREFIX.match, names)) and len(set(names)) == len(names)
    return names[0][2:] if has_prefix else names[-1]  # Without git, the old file is a copy such as `x.orig`.


def _touched(lines: list[str]) -> tuple[list[TouchedLine], list[str]]:
    """Of one file: the old lines that it removes or adds beside, and digests of the lines that it adds."""
    touched, added = [], []
    for start, hunk in _hunks(lines):
        old = [line[1:] for line in hunk if line[0] != "+"]
        removed, beside, index = set[int](), set[int](), 0
        for is_context, group in groupby(hunk, lambda line: line[0] == " "):
            count = sum(line[0] != "+" for line in group)
            if not is_context:
                removed.update(range(index, index + count))
                beside.update(() if count else (index - 1, index))
            index += count
        touched += [
            TouchedLine(
                text=old[at][:LONGEST_TEXT],
                number=start + at or None,
                above=digests_above(old, at),
                is_unique=False,
                is_removed=at in removed,
            )
            for at in sorted(removed | beside)
            if 0 <= at < len(old) and old[at].strip()
        ]
        added += [digest_of(line[1:]) for line in hunk if line[0] == "+" and is_telling(line[1:])]
    return touched, list(dict.fromkeys(added))


def _hunks(lines: list[str]) -> Iterator[tuple[int, list[str]]]:
    """The number of each one's first old line, and its lines. An editor may have cut the space off an empty one."""
    rest = iter(lines)
    for header in filter(None, map(_HUNK.match, rest)):
        old, new, hunk = int(header[2] or 1), int(header[3] or 1), list[str]()
        while (old > 0 or new > 0) and (line := next(rest, "@") or " ")[0] in " +-\\":
            if line[0] != "\\":
                old, new = old - (line[0] != "+"), new - (line[0] != "-")
                hunk.append(line)
        yield int(header[1]), hunk


def _commits_with_blobs(git: Git, tip: str, files: list[TouchedFile]) -> dict[str, str]:
    """For each file's old hash, a commit that had the file so. The diff may be of a change long past."""
    wanted = {file.blob: file.path for file in files if file.blob and trees.is_plain(file.path)}
    if not wanted:
        return {}
    log = ("log", "--first-parent", "--diff-merges=first-parent", "--raw", "--no-abbrev", "--no-renames", "--format=%H")
    found, commit = {}, ""
    for line in git.run_briefly(*log, tip, "--", *wanted.values(), seconds=5).split("\n")[:-1]:
        if line.startswith(":"):
            found[line.split()[3]] = commit
        elif line:
            commit = line
    lengths = set(map(len, wanted))
    return {blob[:length]: sha for blob, sha in found.items() for length in lengths if blob[:length] in wanted}


def _blame(revision: Revision, file: TouchedFile) -> bool:
    """Notes each line's commit. False if there was no time for that."""
    with suppress(TookTooLongError):
        entry = trees.entry_at(revision.git, revision.sha or "HEAD", file.path)
        is_readable = entry and entry.kind == "blob" and entry.size <= limits.FILE_ON_A_PAGE
        text = trees.lines_of(revision.git, entry) if entry and is_readable else None
        if entry and text and (numbers := _numbers_in(text, file.lines)):
            runs = groupby(enumerate(sorted(set(numbers.values()))), lambda pair: pair[1] - pair[0])
            spans = [range(run[0][1], run[-1][1] + 1) for run in (list(group) for _, group in runs)]
            blamed = revision.blame(entry.path, spans)
            for index, number in numbers.items():
                file.lines[index].commit = blamed[number].sha if number in blamed else None
        return True
    return False


def _numbers_in(text: list[str], lines: list[TouchedLine]) -> dict[int, int]:
    """Where each is in the file, by its index. That is the diff's own number, unless the file has changed since."""
    places: dict[str, list[int]] = {}
    # Masked, or sending one guess after another would spell out an address.
    for number, line_of_file in enumerate(always_masked("\n".join(text)).split("\n"), 1):
        places.setdefault(bare(line_of_file), []).append(number)
    numbers = {}
    for index, line in enumerate(lines):
        same = places.get(bare(always_masked(line.text)), [])
        line.is_unique = len(same) == 1
        if line.number and line.number in same:
            numbers[index] = line.number
        elif line.is_unique and is_telling(line.text):
            numbers[index] = same[0]
    return numbers
