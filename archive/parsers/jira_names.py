"""Jira's names. The ticket HADOOP-4 is stored as thread 4 of the repository `jira/HADOOP`."""

import re

APACHE_URL = "https://issues.apache.org/jira"
OWNER = "jira"
PROJECT = r"[A-Z][A-Z0-9_]{1,30}"
KEY = rf"{PROJECT}-[1-9][0-9]{{0,8}}"
SUBJECT = re.compile(rf"\[jira\] (?:\[(?P<new>[\w ]{{1,30}})\]|(?P<old>[\w ]{{1,30}}):) \((?P<key>{KEY})\) ?", re.I)

_KEY = re.compile(KEY)


def repo_of(project: str) -> str:
    return f"{OWNER}/{project.upper()}"


def is_jira(repo: str | None) -> bool:
    return (repo or "").startswith(f"{OWNER}/")


def is_key(text: str) -> bool:
    return bool(_KEY.fullmatch(text))


def place_of_key(key: str) -> tuple[str, int]:
    """The repository and the number."""
    project, _, number = key.rpartition("-")
    return repo_of(project), int(number)


def key_of(repo: str, number: int) -> str:
    return f"{repo.partition('/')[2].upper()}-{number}"


def ticket_in_subject(subject: str) -> str | None:
    found = SUBJECT.match(subject)
    return found["key"].upper() if found else None
