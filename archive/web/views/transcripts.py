"""A conversation's URL plus `.md`."""

from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from archive.models import Commit, MailThread, Repository, Thread
from archive.rendering.transcript import transcript_of
from archive.web.context import base_url
from archive.web.forms import PageForm
from archive.web.lookups import in_repository, mail_thread_at, or_404, thread_in


@in_repository
def thread(request: HttpRequest, repository: Repository, segment: str, number: int) -> HttpResponse:
    return _page(request, thread_in(repository, number))


@in_repository
def commit(request: HttpRequest, repository: Repository, sha: str) -> HttpResponse:
    found = repository.commits.named(sha)
    return _page(request, or_404(found[0] if len(found) == 1 else None))


@require_safe
def revision(request: HttpRequest, name: str) -> HttpResponse:
    found = Commit.objects.revisions_named(name)
    return _page(request, or_404(found[0] if len(found) == 1 else None))


@require_safe
def mail_thread(request: HttpRequest, hex_id: str) -> HttpResponse:
    return _page(request, mail_thread_at(hex_id))


def _page(request: HttpRequest, subject: Thread | MailThread | Commit) -> HttpResponse:
    base, number = base_url(request), PageForm.read(request.GET)["page"]
    transcript = transcript_of(subject, base)
    if number > len(transcript.pages):
        raise Http404
    following = f"<{base}{subject.get_absolute_url()}.md?page={number + 1}>"
    headers = {"X-Robots-Tag": "noindex"} | (
        {"Link": f'{following}; rel="next"'} if number < len(transcript.pages) else {}
    )
    return HttpResponse(transcript.page(number, following), "text/markdown; charset=utf-8", headers=headers)
