"""A repository's folders and files, and their blame."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from archive.git import trees
from archive.git.trees import Entry
from archive.models import Repository
from archive.queries import files
from archive.queries.clones import Clone, Ref
from archive.queries.counts import Counts
from archive.rendering.bodies import Bodies
from archive.rendering.code import Colourer
from archive.rendering.filters import history_url
from archive.web import errors, throttle
from archive.web.lookups import in_repository
from archive.web.views.paths import crumbs_of
from archive.why.blame import blame
from archive.why.reviews import LONGEST_COMMENT

_MOST_ENTRIES, _MOST_TAGS = 2000, 20


@in_repository
def code(request: HttpRequest, repository: Repository, page: str, path: str) -> HttpResponse:
    """`path` starts with a branch, a tag or a hash."""
    clone = Clone.of(repository)
    if not (clone and (found := clone.split(path))):
        return _without_the_code(request, repository, page, path)
    ref, name = found
    entry = clone.entry_at(ref, name) if name else Entry("", "tree", ref.commit, 0)
    if not entry:
        return _without_the_code(request, repository, "blob", path)
    if (entry.kind == "tree") != (page == "tree"):
        return redirect(repository.code_url("tree" if entry.kind == "tree" else "blob", ref.name, name))
    context = {
        "repository": repository,
        "counts": Counts.of(repository),
        "tab": "code",
        "view": page,
        "ref": ref,
        "is_default": ref == clone.default,
        "path": name,
        "crumbs": crumbs_of(name),
    }
    if page == "tree":
        return render(request, "archive/tree.html", context | _of_folder(clone, ref, entry))
    # Hiding a removed commit's lines may take a blame too.
    (throttle.count_blame if page == "blame" or clone.removed_commits else throttle.count_search)(request)
    return render(request, "archive/file.html", context | _of_file(clone, ref, entry, page == "blame"))


def _without_the_code(request: HttpRequest, repository: Repository, page: str, path: str) -> HttpResponse:
    """GitHub's URL of a file then leads to its history, which says what is missing."""
    if name := files.after_branch(repository, path):
        return redirect(history_url(name, repository))
    if page != "tree":
        raise Http404
    if Counts.of(repository)["git"] and not Clone.of(repository):
        return errors.refusal(
            request, 404, f"The archive has the commits of {repository}, but now no copy of its files."
        )
    return redirect("repository", repository.name)


def _of_folder(clone: Clone, ref: Ref, folder: Entry) -> dict[str, Any]:
    entries = sorted(
        trees.entries_in(clone.git, ref.commit, folder.path), key=lambda one: (one.kind != "tree", one.name)
    )
    latest = clone.repository.pushes.new_tags().filter(via__contains="git").values_list("ref", flat=True)[:_MOST_TAGS]
    tags = [tag for tag in dict.fromkeys(latest) if tag in clone.synced.tags]
    return {"entries": entries[:_MOST_ENTRIES], "more": len(entries[_MOST_ENTRIES:]), "tags": tags}


def _of_file(clone: Clone, ref: Ref, entry: Entry, with_blame: bool) -> dict[str, Any]:
    file = clone.file(ref, entry)
    context: dict[str, Any] = {"file": file}

    def colour() -> None:
        context["html"] = Colourer().file(file.lines, entry.name)

    if not (with_blame and file.lines):
        colour()
        return context
    found = blame(clone, ref, file, meanwhile=colour)
    comments = (comment for own in found.reviews.values() for review in own for comment in review.comments)
    return context | {"blame": found, "bodies": Bodies(comments, longest=LONGEST_COMMENT)}
