"""Push mails from git-multimail: one commit with its diff, or a summary of a branch or tag."""

import re

from archive.parsers import diffs
from archive.parsers.apache import gitlog
from archive.parsers.github_names import REPO_NAME, SHA
from archive.parsers.mail.footers import without_footers
from archive.parsers.mail.parsed_mail import ParsedMail
from archive.parsers.observations import CommitSeen, Observation, PushSeen

FIRST_LINE = re.compile(r"This is an automated email from the ASF dual-hosted git repository\.")
_HEAD = re.compile(
    rf"\s*+{FIRST_LINE.pattern}\s{{1,9}}(?P<pusher>\S{{1,64}}) pushed a (?P<what>commit|change) to\s{{1,2}}"
    r"(?P<type>branch|annotated tag|tag|reference)\s{1,2}(?P<ref>\S{1,500})\s{1,3}"
    rf"in repository\s{{1,2}}https?://\S{{1,100}}/repos/\w{{1,20}}/(?P<name>{REPO_NAME})\.git\b[^\n]*"
)
_REVISION = re.compile(rf" {{0,9}}(from|new|adds?|omits?|discards?|at|was|tagging|to) +({SHA})(?: +(.*))?")
_RANGE = re.compile(rf"\((?:({SHA}) -> ({SHA})|now ({SHA})|was ({SHA}))\)$")
_TAG_LOG = re.compile(r"^- Log -+\n(.*?)\n-{20,}$", re.MULTILINE | re.DOTALL)
_FORCED = ("This update added new revisions after undoing", "This update removed existing revisions")
_SUPPRESSED = re.compile(r"\.\.\. [0-9]+ lines suppressed \.\.\.")
_OLD_FOOTER = "\nTo stop receiving notification emails like this one"
_STAND_INS = {"(unknown)", "unknown", "not-in-ldap"}


def parse(mail: ParsedMail) -> list[Observation] | None:
    head = _HEAD.match(mail.body)
    if not head:
        return None
    rest = without_footers(mail.body[head.end() :], mail.unsubscribe_addresses)
    if (footer := rest.rfind(_OLD_FOOTER)) >= 0:
        rest = rest[:footer].rstrip().removesuffix("\n--")
    lines = rest.split("\n")
    start = next((index for index, line in enumerate(lines) if gitlog.ENTRY.match(line)), len(lines))
    revisions = [found for line in lines[:start] if (found := _REVISION.fullmatch(line.rstrip()))]
    commits = _listed_commits(revisions)
    if start < len(lines):
        commits.append(_described_commit(lines[start:], mail.snippet))
    repo = f"apache/{head['name']}"
    pusher = None if head["pusher"] in _STAND_INS else head["pusher"]
    for commit in commits:
        commit.repo, commit.pusher = repo, pusher
        commit.when, commit.lists, commit.fidelity = mail.when, mail.lists, mail.fidelity
        commit.branch = head["ref"] if head["type"] == "branch" else None
    if head["what"] == "commit":
        return list(commits) or None
    summary = _summary(mail, head, revisions, rest)
    summary.repo, summary.pusher = repo, pusher
    return [summary, *commits]


def _listed_commits(revisions: list[re.Match[str]]) -> list[CommitSeen]:
    """The commits that the push put on the reference. `from` and `was` name its old tip."""
    subjects = {
        sha: subject or ""
        for word, sha, subject in (found.groups() for found in revisions)
        if word in ("new", "add", "adds") or (word == "at" and subject not in (None, "(commit)", "(tag)"))
    }
    return [CommitSeen(sha=sha, message=subject, partial=True) for sha, subject in subjects.items()]


def _described_commit(lines: list[str], snippet: bool) -> CommitSeen:
    commit, rest = gitlog.entry(lines)
    suppressed = bool(rest) and bool(_SUPPRESSED.fullmatch(rest[-1].strip()))
    commit.files = diffs.files_in(rest[:-1] if suppressed else rest)
    commit.truncated, commit.partial = snippet or suppressed, snippet and not rest
    return commit


def _summary(mail: ParsedMail, head: re.Match[str], revisions: list[re.Match[str]], rest: str) -> PushSeen:
    def named(*words: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(found[2] for found in revisions if found[1] in words))

    added, dropped = named("new", "add", "adds"), named("omit", "omits", "discard", "discards")
    old, new = next(iter(named("from", "was") or dropped), None), next(iter(named("at", "to")), None)
    action = "created" if named("at") else "deleted" if named("was") else "updated"
    if found := _RANGE.search(mail.subject):
        old, new = found[1] or found[4], found[2] or found[3]
        action = "updated" if found[1] else "created" if found[3] else "deleted"
    elif action == "updated" and added and not mail.snippet:
        new = new or added[-1]
    tag_log = _TAG_LOG.search(rest[:20_000]) if head["type"] == "annotated tag" else None
    return PushSeen(
        ref_type=head["type"],
        ref=head["ref"],
        action=action,
        old=old,
        new=new,
        forced=action == "updated" and (bool(dropped) or any(f"\n{mark}" in rest for mark in _FORCED)),
        added=added,
        dropped=dropped,
        note=tag_log[1].strip() if tag_log else "",
        **mail.provenance,
    )
