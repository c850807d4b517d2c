"""The archive that `why`, `show` and `mcp` ask: this machine's, or a site's through its API. Both answer alike."""

from pathlib import Path
from typing import Any, Protocol
from urllib.parse import quote

from django.conf import settings
from django.core.exceptions import ValidationError

from archive.git.program import Git
from archive.jumps.searching import search_or_jump
from archive.models import Repository
from archive.queries import files, paging, records
from archive.queries.files import FileHistory
from archive.rendering.transcript import shown_by_name
from archive.sources.inputs import public_name
from archive.why import diffs
from archive.why.answer import answer
from archive.why.archived import ask_the_archive
from archive.why.asking import Code, ask_in_checkout, checkout_around
from archive.why.diff_answer import answer_diff
from archive.why.places import Place, WrongPlaceError
from archive.why.question import DiffQuestion, Question
from archive.why.records import record_of, record_of_diff
from search.errors import SearchError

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


def why_of_lines(archive: Archive, typed: str, repo: str) -> Json:
    """From the checkout that has the file, or else from the archive's own copy of the code."""
    place = Place.read(typed)
    asked = ask_in_checkout(place, repo)
    return asked.completed(archive.why(asked.question)) if asked else archive.why_in_its_code(place, repo)


def why_of_diff(archive: Archive, diff: str, repo: str) -> Json:
    """In a checkout, that tells the repository and who wrote the lines."""
    question = diffs.question_about(diff, repo)
    if (git := checkout_around(Path.cwd())) and git.commits_named(["HEAD"]):
        question = diffs.with_commits(question, Code.in_checkout(git, repo))
    return archive.why_diff(question)


def why_of_range(archive: Archive, typed: str, repo: str, folder: Path) -> Json:
    if not (git := Git.around(folder)):
        raise WrongPlaceError("A range needs a git checkout. Outside one, give the diff itself.")
    return archive.why_diff(diffs.ask_of_range(git, typed, repo))


class LocalArchive:
    def search(self, query: str, limit: int) -> Json:
        try:
            found = search_or_jump(query, limit=limit, close=True)
        except SearchError as error:
            raise ValidationError(str(error)) from error
        return records.search_record(found, settings.ARCHIVE_BASE_URL)

    def show(self, target: str, page: int | None) -> Json:
        return shown_by_name(target, page, settings.ARCHIVE_BASE_URL, whole=True)

    def why(self, question: Question) -> Json:
        return record_of(answer(question), settings.ARCHIVE_BASE_URL)

    def why_in_its_code(self, place: Place, repo: str) -> Json:
        asked = ask_the_archive(place, repo)
        return asked.completed(self.why(asked.question))

    def why_diff(self, question: DiffQuestion) -> Json:
        return record_of_diff(answer_diff(question), settings.ARCHIVE_BASE_URL)

    def history(self, repo: str, path: str, line: str, text: str, limit: int) -> Json:
        repository = Repository.objects.named(repo)
        found = FileHistory(repository, path, files.lines_in(line), text.strip()) if repository else None
        if not found or not found.exists():
            raise ValidationError(f"The archive has nothing on {path} in {repo}.")
        rows = paging.newest_first(found.sources(), None, limit).rows
        return {"results": [records.public_record(row, settings.ARCHIVE_BASE_URL) for row in rows]}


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
        import httpx  # Loading it would slow the answer from a local archive.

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
