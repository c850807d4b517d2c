"""A conversation as compact Markdown, for reading in a terminal or by a program.

All that people wrote is in block quotes, so none of it can pose as a heading, an author or a link of ours.
"""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import groupby
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError

from archive.jumps import destinations
from archive.models import Comment, Commit, Event, Item, Mail, MailThread, Repository, Thread
from archive.parsers.github_names import NUMBER, REPO, SHA
from archive.queries import conversation, outcomes, texts, tickets, timeline
from archive.queries.texts import text_url
from archive.text import prose
from archive.text.allowance import Allowance, fair_share
from archive.text.display import count_of, end_of, inert_line, masked, shown, shown_title, start_of

PAGE_LENGTH = 40_000
_LINES_OF_A_HUNK, _LONGEST_HUNK, _LONGEST_QUOTE = 4, 15, 100
# For one request: the characters of all the texts together, and what a commit's diffs may cost.
_MOST_TEXT, _MOST_DIFFS = 450_000, 6_000_000
_END_OF_A_HUNK = 4000
# One that is never closed is matched too, or each would be read to the end of the text.
_HIDDEN = re.compile(r"<!--(?:[^-]++|-(?!->))*+(-->)?")
_ALSO_ON_GITHUB = re.compile(
    rf"/(?P<repo>{REPO})/(?:(?:pull|issues|discussions)/{NUMBER}|commit/{SHA}|(?:blob|blame|tree)/.+)(?:#.*)?"
)
_MARKUP = re.compile(r"[\\\[\]<]")


@dataclass(slots=True)
class Transcript:
    heading: str
    pages: list[str]

    def page(self, number: int, next_page: str) -> str:
        """`next_page` tells the reader how to get that."""
        if len(self.pages) == 1:
            return f"{self.heading}\n\n{self.pages[0]}\n"
        ending = f"Next: {next_page}" if number < len(self.pages) else "That is all."
        return f"{self.heading}\n\n{self.pages[number - 1]}\n\n---\nPage {number} of {len(self.pages)}. {ending}\n"


def joined(pages: list[str]) -> str:
    """One text from all that `Transcript.page` gave: the heading once, and no page's ending."""
    bodies = [page.rpartition("\n\n---\n")[0] for page in pages]
    return "\n\n".join([bodies[0], *(body.split("\n\n", 2)[2] for body in bodies[1:])]) + "\n"


def link_to(path: str, base_url: str, server_of: Callable[[str], str] = Repository.objects.server_of) -> str:
    """An archive that has no URL of its own points to GitHub or Jira for the pages that are there too."""
    if not base_url and path.startswith("/jira/browse/"):
        return settings.ARCHIVE_JIRA_URL + path.removeprefix("/jira")
    if not base_url and (found := _ALSO_ON_GITHUB.fullmatch(path)):
        return server_of(found["repo"]) + path
    return base_url + path


def transcript_of(subject: Thread | MailThread | Commit, base_url: str, whole: bool = False) -> Transcript:
    """Unless `whole`, the longest texts of a very large conversation are cut, each with a link to all of it."""
    writer = _Writer(base_url, whole)
    if isinstance(subject, Thread):
        facts, entries = writer.thread(subject)
    elif isinstance(subject, MailThread):
        facts = [count_of(subject.mail_count, "mail"), *subject.lists]
        entries = writer.mails(subject.mails.with_sizes().in_reading_order())
    else:
        facts, entries = writer.commit(subject)
    url = link_to(subject.get_absolute_url(), base_url)
    return Transcript(f"# {label(subject.heading)}\n\n{' · '.join(facts)}\n<{url}>", list(_paged(entries)))


def shown_by_name(target: str, page: int | None, base_url: str, whole: bool = False) -> dict[str, Any]:
    """For `show`. With no page, a comment or a reply is shown by itself. Raises `ValidationError`."""
    subject, item = destinations.conversation_named(target)
    if not page and (
        (isinstance(item, Comment) and item.key != "description") or (isinstance(item, Mail) and not item.is_first)
    ):
        url = link_to(subject.get_absolute_url(), base_url)
        state = f"{subject}, {subject.shown_state}. " if isinstance(subject, Thread) else ""
        heading = f"# {label(subject.heading)}\n\n{state}This is one part of <{url}>"
        return {
            "markdown": "\n\n".join([heading, *_Writer(base_url, whole).around(item)]) + "\n",
            "page": 1,
            "pages": 1,
        }
    transcript, number = transcript_of(subject, base_url, whole), page or 1
    if number > (pages := len(transcript.pages)):
        raise ValidationError(f"There is no page {number}. It has {count_of(pages, 'page')}.")
    return {"markdown": transcript.page(number, f"ask for page {number + 1}."), "page": number, "pages": pages}


def quoted(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in shown(text).strip("\n").splitlines())


class _Writer:
    def __init__(self, base_url: str, whole: bool) -> None:
        self._link_to = partial(link_to, base_url=base_url, server_of=cache(Repository.objects.server_of))
        self._whole = whole
        self._longest = sys.maxsize if whole else _MOST_TEXT
        self._diffs = Allowance(sys.maxsize if whole else _MOST_DIFFS)
        self._hunks_shown: set[tuple[str, str]] = set()

    def thread(self, thread: Thread) -> tuple[list[str], list[str]]:
        found = conversation.outline_of(thread)
        self._load(found.items)
        facts = [f"{thread.get_kind_display().capitalize()} {thread}", thread.shown_state]
        facts += [f"labels: {label(', '.join(thread.labels))}"] if thread.labels else []
        facts += [f"{name.lower()}: {label(value)}" for name, value in thread.shown_fields]
        has_description = any(item.key == "description" for item in found.items)
        items = [item for item in found.items if not (has_description and item.key == "opened")]
        entries = [entry for block in timeline.blocks_of(items) for entry in self._block(block)]
        if found.verdicts:
            verdicts = (
                f"- {label(one.author or 'Someone')} {one.verb} this {self._link(_day(one), one)}"
                for one in found.verdicts
            )
            entries[has_description:has_description] = ["## Verdicts\n\n" + "\n".join(verdicts), "## Timeline"]
        entries[:0] = self._outcomes(thread)
        if linked := tickets.linked_to(thread):
            lines = (f"- {self._link(str(one), one)} ({one.shown_state}) {label(one.heading)}" for one in linked)
            entries.append(f"## {thread.tracker.linked_heading}\n\n" + "\n".join(lines))
        for heading, commits in found.commit_groups:
            entries.append(f"## {heading}\n\n" + "\n".join(map(self._commit_line, commits)))
        return facts, entries

    def around(self, item: Comment | Mail) -> list[str]:
        """A comment with the others of its review thread, or a mail. A bot's is not folded."""
        if isinstance(item, Mail):
            return self.mails(list(Mail.objects.filter(id=item.id).with_sizes()))
        thread = item.thread
        comments = thread.comments.filter(**({"path": item.path} if item.path else {"id": item.id})).with_sizes()
        # Without a backup, the hunks tell which comments are one review thread.
        own = list(comments.defer(None).defer("body", "earlier").order_by("at", "key"))
        block = next(block for block in timeline.blocks_of([*own, *thread.events.reviews()]) if item in block.items)
        self._load(block.items)
        return [*self._outcomes(thread), *self._posts(block)]

    def _outcomes(self, thread: Thread) -> list[str]:
        lines = [
            f"- {outcomes.as_text(steps)}{f': {label(steps[-1].thread.heading)}' if steps[-1].thread else ''} "
            + " ".join(f"[evidence]({self._link_to(step.evidence)})" for step in steps)
            for steps in outcomes.told_of(thread).lines
        ]
        lines += ["- Closed as not planned"] * (thread.state_reason == "not_planned")
        return ["\n".join(lines)] if lines else []

    def commit(self, commit: Commit) -> tuple[list[str], list[str]]:
        facts = [f"Commit {commit}", label(commit.author or "Someone"), _day(commit)]
        message = commit.description
        entries = [quoted(start_of(message, self._longest)) + self._rest(commit, message)] if message else []
        for _, thread in conversation.threads_of(commit):
            entries += [f"- Discussed in {self._link(str(thread), thread)}: {label(thread.heading)}"] if thread else []
        for number, file in enumerate(commit.files, 1):
            heading = f"## {file['path']}\n\n"
            if not (self._diffs.take_for(heading, times=4) and self._diffs.take_for(file["diff"])):
                rest = count_of(len(commit.files) - number + 1, "more file")
                entries.append(f"Not shown here: {self._text_link(rest, commit, f'file-{number}')}")
                break
            entries.append(f"## {label(file['path'])}\n{_diff(file['diff'])}")
        return facts, entries

    def mails(self, mails: list[Mail]) -> list[str]:
        self._load(mails)
        return list(map(self._post, mails))

    def _load(self, items: Sequence[Item]) -> None:
        if self._whole:
            texts.load_texts(items)
        else:
            self._longest = fair_share((getattr(item, "length", 0) for item in items), _MOST_TEXT)
            texts.load_excerpts(items, self._longest, _END_OF_A_HUNK)

    def _post(self, item: Comment | Mail, note: str = "") -> str:
        body = start_of(item.body, self._longest)
        heading = f"**{label(getattr(item, 'writer', item.author) or 'Someone')}**{note} {self._link(_day(item), item)}"
        if isinstance(item, Mail):
            parts = (
                part if kind == "text" else _folded(part)
                for kind, part in prose.mail_blocks(body)
                if kind != "signature"
            )
            text = "\n\n".join([*parts, *(f"[attached: {file['name']}]" for file in item.attachments)])
        elif item.is_withheld:
            return f"{heading}: removed on {item.thread.tracker.name}"
        elif item.minimized_note:
            return f"{heading}: {label(item.minimized_note)}. {self._text_link('Read it', item, 'text')}"
        else:
            text = _with_quotations_folded(_HIDDEN.sub(lambda found: "" if found[1] else found[0], body))
        heading += ", of which the archive has only the start" * item.truncated
        return f"{heading}\n{quoted(text)}".rstrip() + self._rest(item, item.body)

    def _rest(self, item: Item, text: str) -> str:
        link = self._text_link("Read the whole text", item, "text")
        return f"\n\nThat is only the start. {link}" if len(text) > self._longest else ""

    def _text_link(self, text: str, item: Item, part: str) -> str:
        return f"[{text}]({self._link_to(text_url(item, part))})"

    def _block(self, block: timeline.Block) -> Iterator[str]:
        item = block.item
        if block.kind == "bots" or (
            block.kind == "comment" and item.bot and item.key != "description" and not block.verdict
        ):
            links = " ".join(self._link(str(number), one) for number, one in enumerate(block.items, 1))
            authors = label(", ".join(map(str, block.authors)))
            yield f"- {count_of(len(block.items), 'comment')} by {authors}, folded: {links}"
        elif isinstance(item, Event):
            if item.kind not in Event.MINOR:
                yield f"- {label(item.author or 'Someone')} {item.verb} this {self._link(_day(item), item)}"
        elif isinstance(item, Comment | Mail):
            yield from self._posts(block)

    def _posts(self, block: timeline.Block) -> Iterator[str]:
        item = block.item
        code = f"{self._code_under(item)}\n\n" if isinstance(item, Comment) and item.path else ""
        note = f" {block.verdict.verb} this" if block.verdict else " opened this" * (item.key == "description")
        posts = [self._post(one, note) for one in block.items if isinstance(one, Comment | Mail)]
        yield from (code + posts[0], *(f"↳ {post}" for post in posts[1:]))

    def _code_under(self, comment: Comment) -> str:
        count = max(min((comment.line or 0) - (comment.start_line or 10**9) + 1, _LONGEST_HUNK), _LINES_OF_A_HUNK)
        end = "\n".join((comment.hunk or "").split("\n")[-count:])
        lines = [line[:200] for line in shown(end if self._diffs.take_for(end) else end_of(end, 200)).split("\n")]
        heading = f"### {label(comment.path or '')}{f':{comment.line}' if comment.line else ''}"
        is_new = (place := (comment.path or "", "\n".join(lines))) not in self._hunks_shown
        self._hunks_shown.add(place)
        return (
            heading
            if not comment.hunk
            else f"{heading}\n{_code(lines)}"
            if is_new
            else f"{heading}, on the same code as above"
        )

    def _commit_line(self, commit: Commit) -> str:
        return f"- {self._link(commit.short_sha, commit)} {label(commit.subject)}".rstrip()

    def _link(self, text: str, row: Item | Thread) -> str:
        return f"[{text}]({self._link_to(row.get_absolute_url())})"


def label(text: str) -> str:
    """One line that can make neither a link nor a tag."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(inert_line(shown_title(text)).split()))


def _day(item: Item) -> str:
    return (item.stamp or "undated")[:10]


def _code(lines: list[str]) -> str:
    """Indented, which unlike a fence no line of the code can end, and no end of a page either."""
    return "\n" + "\n".join(f"    {line}".rstrip() for line in shown("\n".join(lines)).splitlines())


def _diff(diff: str) -> str:
    """`patch` reads an indented diff too. So one with a mask in it loses the lines that name its file."""
    return _code((diff if masked(diff) == diff else diff[diff.find("\n@@") + 1 :]).splitlines())


def _with_quotations_folded(markdown: str) -> str:
    in_code, kinds = False, []
    lines = markdown.split("\n")
    for line in lines:
        in_code ^= line.lstrip().startswith("```")
        kinds.append(not in_code and line.startswith(">"))
    runs = (
        (is_quote, "\n".join(line for _, line in run))
        for is_quote, run in groupby(zip(kinds, lines, strict=True), lambda pair: pair[0])
    )
    return "\n".join(_folded(text) if is_quote and not text.startswith("> [!") else text for is_quote, text in runs)


def _folded(quotation: str) -> str:
    """Its start, which is enough to tell what is answered."""
    text = shown(" ".join(line.lstrip("> ") for line in quotation.split("\n")).strip())
    return f"> {text[:_LONGEST_QUOTE]}{' […]' * (len(text) > _LONGEST_QUOTE)}"


def _paged(entries: Iterable[str]) -> Iterator[str]:
    page: list[str] = []
    length = 0
    for part in (part for entry in entries for part in _parts(entry)):
        if page and length + len(part) > PAGE_LENGTH:
            yield "\n\n".join(page)
            page, length = [], 0
        page.append(part)
        length += len(part) + 2
    yield "\n\n".join(page)


def _parts(entry: str) -> Iterator[str]:
    """An entry that is longer than a page goes on in the next, still quoted or indented."""
    start, margin = 0, ""
    while len(entry) - start > PAGE_LENGTH:
        end = entry.rfind("\n", start + PAGE_LENGTH // 2, start + PAGE_LENGTH)
        yield margin + entry[start : end if end > 0 else start + PAGE_LENGTH]
        start, margin = (end + 1, "") if end > 0 else (start + PAGE_LENGTH, "> ")
    yield margin + entry[start:]
