"""Push mails from git-wip-us.apache.org, to 2019. A large commit is spread over several mails."""

import re
from collections.abc import Iterator

from archive.parsers import diffs, text
from archive.parsers.apache import gitlog
from archive.parsers.dates import read_date
from archive.parsers.github_names import REPO_NAME, SHA
from archive.parsers.mail.footers import without_footers
from archive.parsers.mail.headers import split_sender, whole_address
from archive.parsers.mail.parsed_mail import ParsedMail
from archive.parsers.observations import CommitSeen, Moment, Observation, PushSeen

FIRST_LINE = re.compile(rf"Repository: ({REPO_NAME}) *$", re.MULTILINE)
_SUBJECT = re.compile(rf"(?:\[[^\]]{{1,20}}\] ){{0,4}}(?:({REPO_NAME}) )?(?:git commit:|Git Push Summary)")
_URL = rf"https?://git[\w.-]{{0,30}}\.apache\.org/repos/asf/({REPO_NAME})"
_PROJECT = re.compile(rf"Project: {_URL}/repo\b")
_BLOB = re.compile(rf"{_URL}/blob/({SHA})/")
_FIELD = re.compile(r"(Branch|Commit|Author|Authored): (.*)")
_REF = re.compile(rf" *refs/(heads|tags|remotes)/(\S+) (?:({SHA}) -> ({SHA})|\[(created|deleted)\] ({SHA}))(.*)")
_UPDATED = re.compile(r"Updated (?:Branches|Tags):")
_RULE = "-" * 70


def parse(mail: ParsedMail) -> list[Observation] | None:
    body = mail.body.lstrip()
    subject, repository = _SUBJECT.match(mail.subject), FIRST_LINE.match(body)
    # A project may have chosen its own subject, so a sender with no name, as the hook had, counts too.
    if not (subject or repository or _UPDATED.match(body) or _BLOB.match(body) or _is_hook(mail)):
        return None
    lines = without_footers(body, mail.unsubscribe_addresses).split("\n")
    refs, start = _references(lines)
    commit = _commit(lines[start:], mail.snippet)
    name = repository[1] if repository else subject[1] if subject else None
    repo = commit.repo if commit else f"apache/{name}" if name else None
    if repo is None:
        return None
    local = mail.sender_address.partition("@")[0]
    pusher = local if local and "..." not in local else None
    seen: list[CommitSeen | PushSeen] = list(_pushes(refs))
    if commit:
        seen.append(commit)
    for item in seen:
        item.repo, item.pusher = repo, pusher
        item.when, item.lists, item.fidelity = mail.when, mail.lists, mail.fidelity
    return list(seen) or None


def _is_hook(mail: ParsedMail) -> bool:
    return (
        not mail.sender_name
        and mail.sender_address.endswith("@apache.org")
        and not (mail.subject.lower().startswith(("re:", "fw", "svn ")))
    )


def _references(lines: list[str]) -> tuple[list[re.Match[str]], int]:
    """The `refs/...` lines that open the first mail of a push, and where they end."""
    refs: list[re.Match[str]] = []
    if not (FIRST_LINE.match(lines[0]) or _UPDATED.match(lines[0])):
        return refs, 0
    for index, line in enumerate(lines):
        heading = _UPDATED.match(line)
        if found := _REF.match(line, heading.end() if heading else 0):
            refs.append(found)
        elif line.strip() and not heading and index:
            return refs, index
    return refs, len(lines)


def _pushes(refs: list[re.Match[str]]) -> Iterator[PushSeen]:
    for kind, name, old, new, action, only, note in (found.groups() for found in refs):
        yield PushSeen(
            ref_type="tag" if kind == "tags" else "branch",
            ref=name[:500],
            action=action or "updated",
            old=only if action == "deleted" else old,
            new=only if action == "created" else new,
            forced="forced" in note,
        )


def _commit(lines: list[str], snippet: bool) -> CommitSeen | None:
    first_file = next((index for index, line in enumerate(lines) if _BLOB.match(line)), len(lines))
    # A cherry-picked message can quote an earlier block, so the real one is the last.
    blocks = [(index, found) for index in range(first_file) if (found := _PROJECT.match(lines[index]))]
    if blocks:
        start, project = blocks[-1]
        fields = {found[1]: found[2].strip() for line in lines[start:first_file] if (found := _FIELD.match(line))}
        sha = fields.get("Commit", "").rpartition("/")[2]
        if not re.fullmatch(SHA, sha):
            return None
        authored = read_date(fields.get("Authored", ""))
        branch = fields.get("Branch", "")
        commit = CommitSeen(
            repo=f"apache/{project[1]}",
            sha=sha,
            author=gitlog.name_of(fields.get("Author", "")),
            address=whole_address(split_sender(fields.get("Author", ""))[1]),
            authored=Moment(authored) if authored else None,
            message=text.joined(lines[:start]),
            branch=branch.removeprefix("refs/heads/")[:500] if branch.startswith("refs/heads/") else None,
        )
    elif first_file == 0 and lines and (blob := _BLOB.match(lines[0])):
        start, commit = 0, CommitSeen(repo=f"apache/{blob[1]}", sha=blob[2], partial=True)
    else:
        return None
    commit.files = diffs.files_in([line for line in lines[start:] if line != _RULE and not _BLOB.match(line)])
    commit.truncated = snippet
    return commit
