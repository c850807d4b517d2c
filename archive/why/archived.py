"""Asks about the archive's own clone of a repository, for whoever has no checkout."""

from collections.abc import Collection
from functools import partial

from archive.fold import keys
from archive.git.blame import Revision
from archive.git.trees import Entry
from archive.models import Commit, Repository
from archive.queries import files
from archive.queries.clones import Clone, Ref
from archive.why.asking import Asked, Code, ask
from archive.why.history import Described
from archive.why.places import Place, WrongPlaceError
from archive.why.question import Merge


def code_in(clone: Clone, ref: Ref) -> Code:
    repository = clone.repository
    return Code(Revision(clone.git, ref.commit), [repository.name], True, partial(_described, repository))


def ask_the_archive(place: Place, repo: str = "", ref_name: str = "") -> Asked:
    """Of the default branch, unless a tag or commit is named. Without `repo`, of the only one that has the file."""
    found = files_named(place.file, [clone_of(repo)] if repo else None, ref_name)
    if not found:
        raise WrongPlaceError(
            f"{repo} has no file {place.file}{f' at {ref_name}' if ref_name else ''}."
            if repo
            else f"There is no file {place.file} in a git checkout, nor in any code that the archive has."
        )
    if len(found) > 1:
        choices = ", ".join(f"{entry.name} in {clone.repository}" for clone, _, entry in found[:10])
        raise WrongPlaceError(f"{place.file} may be any of these. Give its whole path, and --repo: {choices}")
    clone, ref, entry = found[0]
    file = clone.file(ref, entry)
    if file.problem:
        raise WrongPlaceError(f"{entry.name} {file.problem}.")
    return ask(code_in(clone, ref), entry.path, file.lines, place.lines_in(file.lines), file.hidden)


def clone_of(repo: str) -> Clone:
    if not (repository := Repository.objects.named(repo)):
        raise WrongPlaceError(f"The archive has no repository {repo}.")
    if not (clone := Clone.of(repository)):
        raise WrongPlaceError(f"The archive does not have the code of {repo}. Ask in a git checkout of it.")
    return clone


def files_named(typed: str, clones: list[Clone] | None = None, ref_name: str = "") -> list[tuple[Clone, Ref, Entry]]:
    """Those whose path is this one, ends so, or is the end of it. Without `clones`, in any repository."""
    typed = typed.removeprefix("./")
    if clones and (exact := _existing([(clone, typed) for clone in clones], ref_name)):
        return exact
    histories = files.named(typed, None, [clone.repository for clone in clones] if clones else None)
    by_repository = {clone.repository: clone for clone in clones or ()} or {
        repository: clone for repository in {one.repository for one in histories} if (clone := Clone.of(repository))
    }
    return _existing(
        [(by_repository[one.repository], one.path) for one in histories if one.repository in by_repository], ref_name
    )


def _existing(paths: list[tuple[Clone, str]], ref_name: str) -> list[tuple[Clone, Ref, Entry]]:
    return [
        (clone, ref, entry)
        for clone, path in paths
        if (ref := clone.ref_named(ref_name)) and (entry := clone.entry_at(ref, path))
    ]


def stored_commits(repository: Repository, hashes: Collection[str], *fields: str) -> dict[str, Commit]:
    """By their full hashes, with only these fields loaded. One that was removed has no row."""
    families = {keys.commit_family_id(repository.name, sha) for sha in hashes}
    rows = repository.commits.filter(item__any=families).only("repository", "sha", *fields)
    return {row.sha: row for row in rows if row.sha in hashes}


def described(row: Commit) -> Described:
    return Described.of(row.sha, row.author or "", row.created, row.message, [Merge(sha=merge) for merge in row.merges])


def _described(repository: Repository, hashes: Collection[str]) -> dict[str, Described]:
    rows = stored_commits(repository, hashes, "author", "created", "message", "merges")
    return {sha: described(row) for sha, row in rows.items()}
