from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from archive.models import Repository
from archive.rendering.threads import Options, ThreadContent, stored_content
from archive.web.context import may_remove
from archive.web.exporting import is_static
from archive.web.forms import ThreadForm
from archive.web.lookups import in_repository, tab_counts, thread_in


@in_repository
def thread(request: HttpRequest, repository: Repository, segment: str, number: int, tab: str = "") -> HttpResponse:
    """The URL of one of GitHub's other tabs, or of the wrong kind of thread, redirects."""
    thread = thread_in(repository, number)
    if request.path != thread.get_absolute_url():
        # Not permanent: a later mail may show that an issue is a pull request.
        return redirect(thread.get_absolute_url() + (f"?{request.GET.urlencode()}" if request.GET else ""))
    asked = ThreadForm.read(request.GET)
    # Related threads come from the search index, and would shift a static site's pages with every import.
    options = Options(asked["page"], asked["bots"], may_remove(request), shows_related=not is_static())
    context = {
        "repository": repository,
        "counts": tab_counts(repository),
        "tab": f"{thread.kind}s",
        "thread": thread,
        "content": stored_content(thread, options) or ThreadContent(thread, options, request),
        "was_typed": asked["typed"] == str(thread.number),
    }
    return render(request, "archive/thread.html", context)
