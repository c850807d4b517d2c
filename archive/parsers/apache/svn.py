"""Subversion commit mails from svnmailer. A large commit is spread over numbered parts."""

import re

from archive.parsers import text
from archive.parsers.dates import read_date
from archive.parsers.mail.footers import without_footers
from archive.parsers.mail.parsed_mail import ParsedMail
from archive.parsers.observations import CommitSeen, FileChange, Moment, Observation

HEAD = re.compile(r"Author: (\S{1,64}) *\nDate: ([^\n]{0,80})\nNew Revision: ([0-9]{1,10})\b[^\n]*")
_LATER_PART = re.compile(r"svn commit: r([0-9]{1,10}) \[[0-9]+/[0-9]+\]")
_LIST_HEADING = re.compile(r"(?:Added|Removed|Modified|Deleted|Replaced): *")
_FILE_HEADING = re.compile(r"(?:Added|Removed|Modified|Copied|Propchange|Deleted|Replaced): +(\S.*)")
_PATH_NOTES = ("   (with props)", "   (props changed)", "   (contents, props changed)")
_CUT = ("[... ", "[This commit notification would consist of")


def parse(mail: ParsedMail) -> list[Observation] | None:
    body = mail.body.lstrip()
    head, part = HEAD.match(body), _LATER_PART.match(mail.subject)
    if head:
        # The log's date has no zone and is UTC; newer mailers add both a zone and a spelt-out copy.
        authored = read_date(head[2].partition(" (")[0])
        commit = CommitSeen(sha=f"r{head[3]}", author=head[1], authored=Moment(authored) if authored else None)
    elif part:
        account = mail.sender_address.partition("@")[0]
        author = account[:64] if account and "..." not in account else None
        commit = CommitSeen(sha=f"r{part[1]}", author=author, partial=True)
    else:
        return None
    lines = without_footers(body[head.end() if head else 0 :], mail.unsubscribe_addresses).split("\n")
    sections = [index for index in range(len(lines)) if _starts_section(lines, index)]
    preamble = lines[: sections[0] if sections else None]
    listed: list[str] = []
    if head:
        commit.message, listed = _log_and_paths(preamble)
    diffs: dict[str, list[str]] = {path: [] for path in listed}
    for start, end in zip(sections, [*sections[1:], len(lines)], strict=False):
        path = lines[start].partition(": ")[2].partition(" (from r")[0].strip().rstrip("/")
        diffs.setdefault(path, []).append(text.joined(lines[start:end]))
    commit.files = tuple(FileChange(path, diff="\n\n".join(found)) for path, found in diffs.items() if path)
    commit.truncated = mail.snippet or any(line.startswith(_CUT) for line in lines)
    commit.when, commit.lists, commit.fidelity = mail.when, mail.lists, mail.fidelity
    return [commit]


def _starts_section(lines: list[str], index: int) -> bool:
    if not _FILE_HEADING.match(lines[index]):
        return False
    following = [line for line in lines[index + 1 : index + 3] if not line.startswith("URL: ")]
    return bool(following) and following[0].startswith(("=" * 20, "-" * 20))


def _log_and_paths(lines: list[str]) -> tuple[str, list[str]]:
    start = next((index + 1 for index, line in enumerate(lines) if line.startswith("Log:")), 0)
    # A log may have a `Modified:` line of its own, so the lists are found from the end.
    indented = any(line.startswith("    ") for line in lines[start:])
    end = len(lines)
    for index in reversed(range(start, len(lines))):
        line = lines[index]
        if _LIST_HEADING.fullmatch(line):
            end = index
        elif indented and line.strip() and not line.startswith(("    ", *_CUT, "which exceeds")):
            break
    paths = []
    for line in lines[end:]:
        path = line.strip()
        is_path = line.startswith("    ") or not indented
        if is_path and path and not _LIST_HEADING.fullmatch(line) and not path.startswith("- copied"):
            for note in _PATH_NOTES:
                path = path.removesuffix(note.strip()).rstrip()
            paths.append(path.rstrip("/"))
    return text.joined(lines[start:end]), paths
