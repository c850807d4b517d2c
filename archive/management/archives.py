"""The archive that `why`, `show` and `mcp` ask: this machine's, or a site's through its API. Both answer alike."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Protocol
from urllib.parse import quote

from django.conf import settings
from django.core.exceptions import ValidationError

from archive.models import Repository
from archive.queries import files, paging
from archive.queries.files import FileHistory
from archive.why.places import Place
from search.errors import SearchError

if TYPE_CHECKING:
    from archive.why.question import DiffQuestion, Question

Json = dict[str, Any]

_SECONDS = 30


class Archive(Protocol):
    """Each raises `ValidationError`, with a message for whoever asked."""

    def search(self, query: str, limit: int) -> Json: ...
    def show(self, target: str, page: int | None) -> Json: ...
    def why(self, question: Question) -> Json: ...
    def why_in_its_code(self, place: Place, repo: str) -> Json: ...
    def why_diff(self, question: DiffQuestion) -> Json: ...
    def history(self, repo: str, path: str, line: str, text: str, limit: int) -> Json: ...


def archive_at(server: str | None) -> Archive:
    return Site(server) if server else LocalArchive()


class LocalArchive:
    """Each method imports what it needs, since loading code is most of a command's time."""

    def search(self, query: str, limit: int) -> Json:
        from archive.jumps.searching import search_or_jump
        from archive.queries.records import search_record

        try:
            found = search_or_jump(query, limit=limit, close=True)
        except SearchError as error:
            raise ValidationError(str(error)) from error
        return search_record(found, settings.ARCHIVE_BASE_URL)

    def show(self, target: str, page: int | None) -> Json:
        from archive.rendering.transcript import shown_by_name

        return shown_by_name(target, page, settings.ARCHIVE_BASE_URL, whole=True)

    def why(self, question: Question) -> Json:
        from archive.why.answer import answer
        from archive.why.records import record_of

        return record_of(answer(question), settings.ARCHIVE_BASE_URL)

    def why_in_its_code(self, place: Place, repo: str) -> Json:
        from archive.why.archived import ask_the_archive

        asked = ask_the_archive(place, repo)
        return asked.completed(self.why(asked.question))

    def why_diff(self, question: DiffQuestion) -> Json:
        from archive.why.diff_answer import answer_diff
        from archive.why.records import record_of_diff

        return record_of_diff(answer_diff(question), settings.ARCHIVE_BASE_URL)

    def history(self, repo: str, path: str, line: str, text: str, limit: int) -> Json:
        from archive.queries.records import public_record

        repository = Repository.objects.named(repo)
        found = FileHistory(repository, path, files.lines_in(line), text.strip()) if repository else None
        if not found or not found.exists():
            raise ValidationError(f"The archive has nothing on {path} in {repo}.")
        rows = paging.newest_first(found.sources(), None, limit).rows
        return {"results": [public_record(row, settings.ARCHIVE_BASE_URL) for row in rows]}


class Site:
    def __init__(self, url: str) -> None:
        self._url = url.rstrip("/").removesuffix("/api")

    def search(self, query: str, limit: int) -> Json:
        return self._ask("results", "search", json={"q": query, "limit": limit, "match": "best"})

    def show(self, target: str, page: int | None) -> Json:
        return self._ask("markdown", "show", params={"target": target} | ({"page": str(page)} if page else {}))

    def why(self, question: Question) -> Json:
        return self._ask("changes", "why", json=question.model_dump(mode="json", exclude_defaults=True))

    def why_in_its_code(self, place: Place, repo: str) -> Json:
        return self._ask("changes", "why/lines", params={"place": f"{place.file}:{place.within}", "repo": repo})

    def why_diff(self, question: DiffQuestion) -> Json:
        return self._ask("reviewers", "why/diff", json=question.model_dump(mode="json", exclude_defaults=True))

    def history(self, repo: str, path: str, line: str, text: str, limit: int) -> Json:
        route = f"repos/{quote(repo)}/history/{quote(path, safe='')}"
        return self._ask("results", route, params={"line": line, "text": text, "limit": limit})

    def _ask(self, expected_key: str, route: str, **request: Any) -> Json:
        import httpx  # Loading these would slow the answer from a local archive.

        from archive.sources.inputs import public_name

        name, user = public_name(self._url), settings.ARCHIVE_SERVER_USER
        login = (user, settings.ARCHIVE_SERVER_PASSWORD) if user else None
        method = "POST" if "json" in request else "GET"
        try:
            reply = httpx.request(method, f"{self._url}/api/{route}", auth=login, timeout=_SECONDS, **request)
            body = reply.json() if "json" in reply.headers.get("Content-Type", "") else {}
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            raise ValidationError(f"{name} did not answer: {error or type(error).__name__}") from error
        if reply.status_code == 401:
            raise ValidationError(f"{name} needs a login. Set ARCHIVE_SERVER_USER and ARCHIVE_SERVER_PASSWORD.")
        if reply.is_redirect:
            raise ValidationError(f"{name} has moved to {reply.headers.get('Location', '').partition('/api/')[0]}.")
        if not isinstance(body, dict) or not (expected_key in body or "detail" in body):
            raise ValidationError(f"{name} answered {reply.status_code}, and not as a GitBox Archive does.")
        if reply.status_code == 404 and "/history/" in route:
            raise ValidationError(f"{name} has nothing on that path in that repository.")
        if not reply.is_success:
            raise ValidationError(f"{name}: {body.get('detail')}")
        return body
