"""A stand-in for as much of GitHub's API as github-backup asks for. Its replies have every field that is required."""

import base64
import json
import re
import threading
from dataclasses import dataclass, field
from functools import cache
from urllib.parse import urlencode

import jsonschema

TOKEN = "ghp_0f1rstT0kenForTheTests"
SHA = "9d2c41e07b5a8f3c6d1e0a4b7c8d9e0f1a2b3c4d"
OPENED = "2024-05-01T09:00:00Z"
PIXEL = b"\x89PNG\r\n\x1a\n a picture"
_USER_LINKS = "avatar events followers following gists organizations received_events repos starred subscriptions"
_REPOSITORY_LINKS = """archive assignees blobs branches collaborators comments commits compare contents contributors
    deployments downloads events forks git git_commits git_refs git_tags hooks issue_comment issue_events issues keys
    labels languages merges milestones notifications pulls releases ssh stargazers statuses subscribers subscription
    svn tags teams trees"""
_REPOSITORY_COUNTS = """forks forks_count network_count open_issues open_issues_count size stargazers_count
    subscribers_count watchers watchers_count"""
_PULL_LINKS = "comments commits diff issue patch review_comment review_comments statuses"


@dataclass
class Thread:
    # "pull", "issues" or "discussions", as in its address.
    kind: str
    number: int
    title: str
    body: str = "As the title says."
    updated: str = OPENED
    merged: bool = False
    # Texts by their ids.
    comments: dict = field(default_factory=dict)
    approvals: dict = field(default_factory=dict)
    review_comments: dict = field(default_factory=dict)


@dataclass
class Repository:
    name: str
    private: bool = False
    fork: bool = False
    threads: dict = field(default_factory=dict)

    def add(self, *arguments, **fields):
        thread = Thread(*arguments, **fields)
        self.threads[thread.number] = thread
        return thread


class GitHubServer:
    def __init__(self):
        self.repositories, self.organisations, self.token = {}, {"acme"}, TOKEN
        # Each is a host, a path without the API's prefix, and the token that came with it.
        self.requests = []
        # A reply to give in place of the true one, by path; or a function that may return one.
        self.faults = {}
        # As a company's server in private mode.
        self.needs_login = False
        self.page_size = 100
        self.released = threading.Event()
        self._replies = []

    def add(self, name, **fields):
        return self.repositories.setdefault(name, Repository(name, **fields))

    def hang(self):
        self.released.wait(60)

    @property
    def paths(self):
        return [path for _, path, _ in self.requests]

    def __call__(self, path, query, request):
        host, path = request.headers["Host"], re.sub(r"^/api(/v3)?", "", path)
        self.requests.append((host, path, token := _token_in(request.headers["Authorization"])))
        if (fault := self.faults.get(path)) and (reply := fault() if callable(fault) else fault):
            return reply
        if host == "github.com":
            return (200, {"Content-Type": "image/png"}, PIXEL) if "/user-attachments/" in path else error(404)
        if token not in (self.token, None) or (not token and self.needs_login):
            return error(401, "Bad credentials")
        site = _Site(host)
        if path == "/graphql":
            variables = json.loads(request.body)["variables"]
            found = self.repositories[f"{variables['owner']}/{variables['name']}"]
            return 200, {}, json.dumps({"data": {"repository": site.discussions(found, variables)}}).encode()
        try:
            route, body = self._answer(site, path, query, bool(token))
        except KeyError:
            return error(404)
        headers = {"X-RateLimit-Remaining": 4000}
        if isinstance(body, list):
            start = int(query.get("after", 0))
            if len(body) > (end := start + self.page_size):
                headers["Link"] = f'<{site.api}{path}?{urlencode(query | {"after": end})}>; rel="next"'
            body = body[start:end]
        self._replies.append((route, body))
        return 200, headers, json.dumps(body).encode()

    def _answer(self, site, path, query, is_logged_in):
        """The path as the OpenAPI description names it, and the reply."""
        visible = {name: one for name, one in self.repositories.items() if is_logged_in or not one.private}
        match path.split("/")[1:]:
            case ["user"]:
                return "/user", site.profile("robin")
            case [("orgs" | "users") as kind, owner, "repos"]:
                own = [one for name, one in visible.items() if name.startswith(f"{owner}/")]
                if not own or (kind == "orgs" and owner not in self.organisations):
                    raise KeyError(owner)
                route = "/orgs/{org}/repos" if kind == "orgs" else "/users/{username}/repos"
                return route, [site.repository(one) for one in own if kind == "orgs" or not one.private]
            case ["repos", owner, name, *rest]:
                route, body = site.within(visible[f"{owner}/{name}"], rest, query)
                return "/repos/{owner}/{repo}" + route, body
        raise KeyError(path)

    def check_replies(self, description):
        """Against a file of https://github.com/github/rest-api-description."""
        document = _as_json_schema(description)
        for route, body in self._replies:
            schema = document["paths"][route]["get"]["responses"]["200"]["content"]["application/json"]["schema"]
            jsonschema.Draft4Validator(schema | {"components": document["components"]}).validate(body)


def error(status, message="Not Found", **headers):
    return (
        status,
        {name.replace("_", "-"): value for name, value in headers.items()},
        json.dumps({"message": message}).encode(),
    )


def _token_in(header):
    scheme, _, value = (header or "").partition(" ")
    return base64.b64decode(value).decode().partition(":")[0] if scheme == "Basic" else value or None


@cache
def _as_json_schema(description):
    """OpenAPI 3.0 has its own way to allow a null."""
    return json.loads(
        description.read_bytes(),
        object_hook=lambda one: {"anyOf": [one, {"type": "null"}]} if one.get("nullable") is True else one,
    )


def _links(url, names):
    return {f"{name}_url": f"{url}/{name}" for name in names.split()}


def _hypermedia(url, names):
    return {"_links": {name: {"href": url} for name in names.split()}}


class _Site:
    """Writes GitHub's objects, with the addresses of one host."""

    def __init__(self, host):
        is_github = host == "api.github.com"
        self.web = "https://github.com" if is_github else f"https://{host}"
        self.api = f"https://{host}" if is_github else f"{self.web}/api/v3"

    def within(self, repository, path, query):
        threads = sorted(repository.threads.values(), key=lambda thread: thread.updated, reverse=True)
        state = query.get("state")
        listed = [one for one in threads if state in ("all", "closed" if one.merged else "open")]
        match path:
            case []:
                return "", self.repository(repository)
            case ["issues"]:
                due = (one for one in listed if one.kind != "discussions" and one.updated >= query.get("since", ""))
                return "/issues", [self.issue(repository, one) for one in due]
            case ["pulls"]:
                return "/pulls", [self.pull(repository, one) for one in listed if one.kind == "pull"]
        thread = repository.threads[int(path[1])]
        page = self._page(repository, thread)
        match path:
            case ["pulls", _]:
                return "/pulls/{pull_number}", self.pull(repository, thread) | self._details(thread)
            case ["issues", _, "comments"]:
                comments = [self._post(page, "issuecomment-", *one) for one in thread.comments.items()]
                return "/issues/{issue_number}/comments", [one | _links(page, "issue") for one in comments]
            case ["issues", _, "events"]:
                event = {"event": "labeled", "label": {"name": "bug", "color": "d73a4a"}, "actor": self.user("ines")}
                event |= self._node(900 + thread.number) | {"commit_id": None, "commit_url": None, "created_at": OPENED}
                return "/issues/{issue_number}/events", [event | {"performed_via_github_app": None}]
            case ["pulls", _, "comments"]:
                place = {"path": "kiln.py", "diff_hunk": "@@ -1 +1 @@\n-cold\n+hot", "original_commit_id": SHA}
                comments = [self._on_pull(page, "discussion_r", *one) for one in thread.review_comments.items()]
                return "/pulls/{pull_number}/comments", [
                    one | place | {"pull_request_review_id": 1} for one in comments
                ]
            case ["pulls", _, "reviews"]:
                reviews = [self._on_pull(page, "pullrequestreview-", *one) for one in thread.approvals.items()]
                verdict = {"state": "APPROVED", "submitted_at": OPENED}
                return "/pulls/{pull_number}/reviews", [one | verdict for one in reviews]
            case ["pulls", _, "commits"]:
                return "/pulls/{pull_number}/commits", [self._commit(repository)]
        raise KeyError(path)

    def user(self, login):
        url, number = f"{self.api}/users/{login}", sum(login.encode())
        own = {"login": login, "html_url": f"{self.web}/{login}", "type": "User", "site_admin": False}
        return self._node(number) | _links(url, _USER_LINKS) | own | {"url": url, "gravatar_id": ""}

    def profile(self, login):
        unknown = dict.fromkeys(("bio", "blog", "company", "email", "hireable", "location", "name"))
        counts = dict.fromkeys(("followers", "following", "public_gists", "public_repos"), 0)
        return self.user(login) | unknown | counts | {"created_at": OPENED, "updated_at": OPENED}

    def repository(self, repository):
        owner, name = repository.name.split("/")
        url, page = f"{self.api}/repos/{repository.name}", f"{self.web}/{repository.name}"
        return {
            **self._node(7),
            **_links(url, _REPOSITORY_LINKS),
            **dict.fromkeys(_REPOSITORY_COUNTS.split(), 0),
            **dict.fromkeys(("description", "homepage", "language", "license", "mirror_url")),
            **dict.fromkeys(("archived", "disabled", "has_downloads", "has_pages", "has_projects", "has_wiki"), False),
            **dict.fromkeys(("created_at", "pushed_at", "updated_at"), "2024-04-01T00:00:00Z"),
            "name": name,
            "full_name": repository.name,
            "owner": self.user(owner),
            "default_branch": "main",
            "url": url,
            "html_url": page,
            "clone_url": f"{page}.git",
            "has_issues": True,
            "has_discussions": True,
            "private": repository.private,
            "fork": repository.fork,
        }

    def issue(self, repository, thread):
        url = f"{self.api}/repos/{repository.name}/issues/{thread.number}"
        own = self._thread(repository, thread, url) | _links(url, "comments events labels repository")
        pull = {"pull_request": _links(url, "diff html patch") | {"url": url}} if thread.kind == "pull" else {}
        return own | pull | {"comments": len(thread.comments)}

    def pull(self, repository, thread):
        url = f"{self.api}/repos/{repository.name}/pulls/{thread.number}"
        branch = {"label": "main", "ref": "main", "sha": SHA, "user": self.user("gwen")}
        return {
            **self._thread(repository, thread, url),
            **_links(url, _PULL_LINKS),
            **_hypermedia(url, "comments commits html issue review_comment review_comments self statuses"),
            **dict.fromkeys(("base", "head"), branch | {"repo": self.repository(repository)}),
            "auto_merge": None,
            "merge_commit_sha": SHA,
            "merged_at": thread.updated if thread.merged else None,
        }

    def discussions(self, repository, variables):
        """From the GraphQL API, which has no OpenAPI description."""

        def post(url, text):
            return {"url": url, "body": text, "author": {"login": "otto"}, "createdAt": OPENED, "updatedAt": OPENED}

        def page_of(nodes):
            return {"totalCount": len(nodes), "nodes": nodes, "pageInfo": {"hasNextPage": False, "endCursor": None}}

        if thread := repository.threads.get(variables.get("number")):
            page = self._page(repository, thread)
            comments = [post(f"{page}#discussioncomment-{key}", text) for key, text in thread.comments.items()]
            own = {"number": thread.number, "title": thread.title, "updatedAt": thread.updated}
            return {"discussion": post(page, thread.body) | own | {"comments": page_of(comments)}}
        listed = [one for one in repository.threads.values() if one.kind == "discussions"]
        nodes = [{"number": one.number, "title": one.title, "updatedAt": one.updated} for one in listed]
        return {"hasDiscussionsEnabled": True, "discussions": page_of(nodes)}

    def _page(self, repository, thread):
        return f"{self.web}/{repository.name}/{thread.kind}/{thread.number}"

    def _node(self, number):
        return {"id": number, "node_id": f"N_{number}", "url": f"{self.api}/nodes/{number}"}

    def _thread(self, repository, thread, url):
        return {
            **self._node(thread.number),
            "url": url,
            "html_url": self._page(repository, thread),
            "number": thread.number,
            "title": thread.title,
            "body": thread.body,
            "user": self.user("gwen"),
            "author_association": "MEMBER",
            "state": "closed" if thread.merged else "open",
            "closed_at": thread.updated if thread.merged else None,
            "created_at": OPENED,
            "updated_at": thread.updated,
            "assignee": None,
            "milestone": None,
            "labels": [],
            "locked": False,
        }

    def _details(self, thread):
        return {
            "additions": 12,
            "deletions": 3,
            "changed_files": 1,
            "commits": 1,
            "comments": len(thread.comments),
            "review_comments": len(thread.review_comments),
            "merged": thread.merged,
            "merged_by": self.user("ines") if thread.merged else None,
            "mergeable": None,
            "mergeable_state": "unknown",
            "maintainer_can_modify": False,
        }

    def _post(self, page, anchor, number, text):
        own = {"html_url": f"{page}#{anchor}{number}", "body": text, "user": self.user("otto")}
        return self._node(number) | own | {"created_at": OPENED, "updated_at": OPENED, "author_association": "MEMBER"}

    def _on_pull(self, page, *post):
        links = _links(page, "pull_request") | _hypermedia(page, "html pull_request self")
        return self._post(page, *post) | links | {"commit_id": SHA}

    def _commit(self, repository):
        url = f"{self.api}/repos/{repository.name}/commits/{SHA}"
        signature = {"name": "Gwen Abara", "email": "gwen@people.example", "date": OPENED}
        commit = {"author": signature, "committer": signature, "message": "Fire hotter", "comment_count": 0}
        return {
            **_links(url, "comments html"),
            "url": url,
            "sha": SHA,
            "node_id": "C_1",
            "author": None,
            "committer": None,
            "parents": [],
            "commit": commit | {"url": url, "tree": {"sha": SHA, "url": url}},
        }
