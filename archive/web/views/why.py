"""Why some lines are as they are, and what was said before of the lines that a change touches."""

from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from archive.jumps.asking import ask_about
from archive.jumps.lines import BlamedLine, BlamedLines, LinesOfCode
from archive.models import Repository
from archive.queries.clones import Clone
from archive.queries.counts import Counts
from archive.queries.files import FileHistory
from archive.rendering.bodies import Bodies
from archive.rendering.code import Colourer
from archive.rendering.why_markdown import diff_lines
from archive.web import throttle
from archive.web.context import base_url
from archive.web.forms import BlamedForm, DiffForm, WhyForm
from archive.web.lookups import in_repository
from archive.why import diffs
from archive.why.answer import answer
from archive.why.diff_answer import DiffAnswer, answer_diff
from archive.why.places import Place, WrongPlaceError
from archive.why.records import record_of_diff
from archive.why.reviews import LONGEST_COMMENT


@in_repository
def lines(request: HttpRequest, repository: Repository) -> HttpResponse:
    """For `path` and `line`, or for lines of `git blame`: the `commit`, `path` and `text` of each."""
    if not request.GET:
        return redirect(reverse("why-diff", query={"repo": repository.name}))
    context: dict[str, object] = {"repository": repository, "counts": Counts.of(repository), "tab": "code"}
    try:
        if "commit" in request.GET:
            throttle.count_search(request)
            blamed = [BlamedLine(*line) for line in BlamedForm.read_each(request.GET)]
            asked = ask_about(BlamedLines(repository, blamed))
        else:
            values, clone = WhyForm.read(request.GET), Clone.of(repository)
            place = Place.read(f"{values['path']}:{values['line']}")
            if not clone:
                return redirect(FileHistory(repository, place.file, place.lines))
            throttle.count_blame(request)
            context["ref"] = values["ref"] or clone.default.name
            asked = ask_about(LinesOfCode(repository, place, values["ref"]))
    except WrongPlaceError as error:
        return render(request, "archive/refusal.html", {"message": str(error)}, status=404)
    question, found = asked.question, answer(asked.question)
    path = next(iter(question.paths), "")
    context |= {
        "asked": asked,
        "path": path,
        "code": list(zip(question.lines, Colourer().file([line.text for line in question.lines], path), strict=True)),
        "answer": found,
        "bodies": Bodies(
            [*(one.commit for one in found.changes if one.commit), *(c for one in found.reviews for c in one.comments)],
            longest=LONGEST_COMMENT,
        ),
    }
    return render(request, "archive/why.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
def diff(request: HttpRequest) -> HttpResponse:
    values = DiffForm.read(request.POST if request.method == "POST" else request.GET)
    if request.method != "POST":
        return render(request, "archive/why_diff.html", values)
    try:
        return diff_page(request, values["diff"], values["repo"].strip())
    except (WrongPlaceError, ValidationError) as error:
        problem = getattr(error, "message", str(error)).replace(" with --repo OWNER/NAME", " above")
        return render(request, "archive/why_diff.html", values | {"problem": problem}, status=400)


def diff_page(request: HttpRequest, text: str, repo: str = "") -> HttpResponse:
    """Raises `WrongPlaceError` if it is no diff, and `ValidationError` if its repository is not known."""
    throttle.count_blame(request)
    found: DiffAnswer = answer_diff(diffs.question_about(text, repo[:200]))
    context = {
        "diff": text,
        "repo": found.repository.name,
        "repository": found.repository,
        "counts": Counts.of(found.repository),
        "answer": found,
        "bodies": Bodies((one for _, review in found.reviews for one in review.comments), longest=LONGEST_COMMENT),
        "markdown": "\n".join(diff_lines(record_of_diff(found, base_url(request)))),
    }
    return render(request, "archive/why_diff.html", context)
