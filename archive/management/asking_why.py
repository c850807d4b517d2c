"""Puts the questions of `why` to an archive, with what a checkout on this machine can add."""

from pathlib import Path

from archive.git.program import Git
from archive.management.archives import Archive, Json
from archive.why import diffs
from archive.why.asking import Code, ask_in_checkout, checkout_around
from archive.why.places import Place, WrongPlaceError


def why_of_lines(archive: Archive, typed: str, repo: str) -> Json:
    """From the checkout that has the file, or else from the archive's own copy of the code."""
    place = Place.read(typed)
    asked = ask_in_checkout(place, repo)
    return asked.completed(archive.why(asked.question)) if asked else archive.why_in_its_code(place, repo)


def why_of_diff(archive: Archive, diff: str, repo: str) -> Json:
    """In a checkout, that tells the repository and who wrote the lines."""
    if not diff.strip():
        raise WrongPlaceError("The diff is empty.")
    question = diffs.question_about(diff, repo)
    if (git := checkout_around(Path.cwd())) and git.commits_named(["HEAD"]):
        question = diffs.with_commits(question, Code.in_checkout(git, repo))
    return archive.why_diff(question)


def why_of_range(archive: Archive, typed: str, repo: str, folder: Path) -> Json:
    if not (git := Git.around(folder)):
        raise WrongPlaceError("A range needs a git checkout. Outside one, give the diff itself.")
    return archive.why_diff(diffs.ask_of_range(git, typed, repo))
