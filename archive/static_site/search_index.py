"""What the browser searches: Pagefind's index of every conversation, and the tables of the names that jump."""

import json
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import pagefind_bin
from django.core.exceptions import ValidationError
from django.template.loader import render_to_string

from archive.indexing.documents import KINDS
from archive.models import Comment, Commit, Mail, MailThread, Thread
from archive.queries import activity, projects
from archive.static_site.responses import as_static
from archive.static_site.site import Conversation, Site
from archive.text import prose
from archive.text.display import shown, start_of

SCRIPT = "search/pagefind-1/pagefind.js"
# Pagefind holds about 400 bytes of memory for each.
_WORDS_IN_A_PART = 1_650_000
# Of one comment or mail. What goes on for longer is a log.
_LONGEST_TEXT = 10_000
# Pagefind also writes search boxes of its own, which the site does not use.
_USED = ("pagefind.js", "pagefind-worker.js", "pagefind-entry.json", "wasm.en.*", "*.pf_meta", "*/*.pf_*")
# Pagefind ends a word only at a space, and so would not find `trim_wick` in `trim_wick(lamp)`. As in search.js.
_SIGNS_IN_A_WORD = re.compile(r"(?<=\w)(?!(?<=[0-9])\.[0-9])[!-/:-@\[-^`{-~]+(?=\w)")


class Post(NamedTuple):
    anchor: str
    author: str | None
    text: str
    is_minor: bool = False


class Jump(NamedTuple):
    # What is typed, such as `145`, `hadoop-4` or the first seven digits of a hash.
    name: str
    folder: str
    label: str
    title: str


class Document(NamedTuple):
    """Pagefind reads HTML. It gets a page for each conversation, with only what people wrote there themselves."""

    file: str
    html: str
    jumps: list[Jump]


def documents_of(site: Site, ids: list[int]) -> list[Document]:
    documents = []
    with as_static(site):
        conversations, posts = activity.conversations(ids), _posts_in(ids)
        project_of = {
            (kind, str(member)): project.name
            for project in projects.every_project().values()
            for kind, members in (("repo", project.repositories), ("list", project.lists))
            for member in members
        }
        for row in conversations:
            file, filters = site.address(row.get_absolute_url()).file, set(_filters_of(row))
            filters |= {("project", project_of[member]) for member in filters & project_of.keys()}
            label = str(row) if not isinstance(row, MailThread) else ", ".join(row.lists)
            context = {"row": row, "label": label, "filters": sorted(filters), "posts": posts[row.id]}
            jumps = [Jump(name, file.removesuffix("index.html"), label, shown(row.heading)) for name in _names_of(row)]
            documents.append(Document(file, render_to_string("archive/static_site/indexed.html", context), jumps))
    return documents


class SearchIndex:
    """A large one is built in parts, which the browser searches together."""

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._jumps: list[Jump] = []
        self._conversations = self._parts = self._room = 0

    def add(self, document: Document) -> None:
        if self._room <= 0:
            self._parts, self._room = self._parts + 1, _WORDS_IN_A_PART
        path = self._scratch / str(self._parts) / document.file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(document.html, "utf-8")
        self._jumps += document.jumps
        self._conversations += 1
        self._room -= len(document.html.split())

    def files(self) -> Iterator[tuple[str, bytes]]:
        yield "search/index.json", json.dumps({"parts": self._parts, "conversations": self._conversations}).encode()
        yield from _jump_tables(self._jumps)
        for part in range(1, self._parts + 1):
            output = _run_pagefind(self._scratch / str(part))
            for path in sorted(path for pattern in _USED for path in output.glob(pattern)):
                yield f"search/pagefind-{part}/{path.relative_to(output).as_posix()}", path.read_bytes()


def _run_pagefind(documents: Path) -> Path:
    output = documents.with_suffix(".pagefind")
    command = [pagefind_bin.get_executable(), "--site", documents, "--output-path", output, "--silent"]
    # In its own folder, since Pagefind obeys a pagefind.yml wherever it is started.
    done = subprocess.run(command, cwd=documents, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        raise ValidationError(f"Pagefind could not build the search index: {done.stderr.strip() or done.returncode}")
    return output


def _jump_tables(jumps: Iterable[Jump]) -> Iterator[tuple[str, bytes]]:
    """One for each last character of a name, so that a search loads a sixteenth of them."""
    tables: dict[str, list[Jump]] = {digit: [] for digit in "0123456789abcdef"}
    for jump in sorted(jumps):
        tables[jump.name[-1]].append(jump)
    for digit, table in tables.items():
        lines = ",\n".join(json.dumps(jump) for jump in table)
        yield f"search/names/{digit}.json", f"[{lines}]\n".encode()


def _names_of(row: Conversation) -> list[str]:
    if isinstance(row, Commit):
        return [row.sha[:7] if row.repository else row.sha]
    if not isinstance(row, Thread):
        return []
    if not row.key:
        return [str(row.number)]
    earlier = row.events.filter(kind="transferred").exclude(detail=None).values_list("detail", flat=True)
    return [key.lower() for key in (row.key, *earlier) if key[-1:].isdigit()]


def _filters_of(row: Conversation) -> Iterator[tuple[str, str]]:
    yield from (("list", address) for address in row.lists)
    if isinstance(row, MailThread):
        yield "kind", "mail"
        return
    if row.repository:
        yield "repo", row.repository.name
    if isinstance(row, Commit):
        yield "kind", "commit"
    else:
        yield "kind", KINDS[row.kind]
        yield "state", row.shown_state


def _posts_in(ids: list[int]) -> dict[int, list[Post]]:
    posts = defaultdict[int, list[Post]](list)
    comments = Comment.objects.filter(thread_id__any=ids).defer("hunk", "earlier").order_by("at", "key")
    for comment in comments:
        if not (comment.is_withheld or comment.minimized_note):
            own = prose.split_markdown(comment.body, comment.kind == Comment.Kind.DESCRIPTION)[0]
            posts[comment.thread_id].append(Post(comment.key, comment.author, _cut(own), comment.bot))
    for commit in Commit.objects.filter(id__any=ids).without_diffs():
        posts[commit.id].append(Post("content", commit.author, _cut(commit.description)))
    for mail in Mail.objects.filter(thread_id__any=ids).order_by("at", "id"):
        own = prose.split_mail(mail.body)[0]
        posts[mail.thread_id].append(Post(mail.anchor, mail.writer, _cut(own), mail.bot))
    return posts


def _cut(text: str) -> str:
    words = shown(start_of(text, _LONGEST_TEXT)).split()
    return " ".join(_SIGNS_IN_A_WORD.sub(r"\g<0> ", word) if "_" in word else word for word in words)
