"""Where an original came from, and what it shows of whether that is public."""

import re
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from archive.parsers.github_names import REPO, on_server
from archive.parsers.jira_names import is_jira
from archive.parsers.mail import lists, senders
from archive.parsers.mail.parsed_mail import ParsedMail
from archive.parsers.observations import Fidelity, MailSeen, Observation, ThreadSeen

_GITHUB_ID = re.compile(rf"({REPO})/([\w-]+)/[^@]*@github\.com")
# The part of a Message-ID that follows the repository, in mail about what all its readers can see.
_OPEN_TO_READERS = {"commit", "discussions", "issue", "issues", "pull", "push", "releases", "repo-discussions"}


class Kind(StrEnum):
    LIST = "list"
    REPOSITORY = "repository"
    INPUT = "input"


class Reason(StrEnum):
    """How an origin is known to be public, or private. The values are stored."""

    NAME = "name"
    GITBOX = "gitbox"
    BACKUP = "backup"
    PAGE = "page"
    FETCH = "fetch"
    JIRA = "jira"


class OriginSeen(NamedTuple):
    kind: Kind
    # In lower case. Empty for the input, whose name a parser does not know.
    name: str = ""
    # Whether the original is public if this origin is. If not, the origin can still keep it from being shown.
    suffices: bool = True
    evidence: str = ""
    private_sign: str = ""


def origins_in(observations: list[Observation]) -> tuple[OriginSeen, ...]:
    """Its lists and repositories, or else the input."""
    of_lists = [_list(address) for address in sorted({address for seen in observations for address in seen.lists})]
    is_sent_privately = any(one.private_sign for one in of_lists)
    has_mail = any(isinstance(seen, MailSeen) for seen in observations)
    repositories: dict[str, OriginSeen] = {}
    for seen in observations:
        # A person's mail only quotes the repository that it names.
        if not seen.repo or isinstance(seen, MailSeen):
            continue
        name = seen.repo.lower()
        if is_jira(name):
            # Jira also mails of restricted tickets, to those who may read them. So only a mail's list makes it public.
            is_open = not is_sent_privately and any(one.evidence for one in of_lists)
            repositories[name] = OriginSeen(Kind.REPOSITORY, name, False, Reason.JIRA if is_open else "")
        else:
            is_gitbox = _is_from_gitbox(seen, name) and not is_sent_privately
            said = seen.public if isinstance(seen, ThreadSeen) else None
            if name not in repositories or said is not None:
                teller = Reason.BACKUP if seen.fidelity is Fidelity.BACKUP else Reason.PAGE
                repositories[name] = OriginSeen(
                    Kind.REPOSITORY,
                    name,
                    suffices=not of_lists or (is_gitbox and not has_mail),
                    evidence=Reason.GITBOX if is_gitbox else teller if said else "",
                    private_sign=teller if said is False else "",
                )
    for seen in observations:
        if isinstance(seen, ThreadSeen) and seen.server and seen.repo:
            # No word on its namesake at github.com shows it. Withdrawing either name takes it off the site.
            plain = repositories[seen.repo.lower()]
            return plain._replace(name=on_server(plain.name, seen.server)), OriginSeen(plain.kind, plain.name, False)
    origins = (*of_lists, *repositories.values())
    return origins if any(one.suffices for one in origins) else (OriginSeen(Kind.INPUT), *origins)


def origins_of_export(observations: list[Observation], is_apaches: bool, is_restricted: bool) -> tuple[OriginSeen, ...]:
    """A piece of Jira's JSON. Another Jira may have a project of the same name, and that says nothing of Apache's."""
    project, *others = dict.fromkeys((seen.repo or "").lower() for seen in observations)
    origins = [OriginSeen(Kind.REPOSITORY, name, name == project and is_apaches) for name in (project, *others)]
    if is_restricted:
        restricted = OriginSeen(Kind.REPOSITORY, f"{project}/restricted", private_sign=Reason.JIRA)
        return (restricted, *(one._replace(suffices=False) for one in origins))
    return tuple(origins) if is_apaches else (OriginSeen(Kind.INPUT), *origins)


def origins_of_mail(mail: ParsedMail, observations: list[Observation]) -> tuple[OriginSeen, ...]:
    """A notification that is not believed still goes when its repository is withdrawn."""
    origins = _origins_of_mail(mail, observations)
    claimed = {claim.repo.lower() for seen in observations for claim in getattr(seen, "claims", ()) if claim.repo}
    claimed -= {one.name for one in origins}
    return (*origins, *(OriginSeen(Kind.REPOSITORY, name, suffices=False) for name in sorted(claimed)))


def _origins_of_mail(mail: ParsedMail, observations: list[Observation]) -> tuple[OriginSeen, ...]:
    """GitHub also writes to one reader alone, of an advisory or their account. No origin makes such a mail public."""
    origins = origins_in(observations)
    is_from_github = senders.claims_github(mail) or mail.sender_address.lower().endswith("@github.com")
    if not is_from_github or mail.names_a_list or not isinstance(observations[0], MailSeen):
        return origins
    named = _GITHUB_ID.fullmatch(mail.message_id or "")
    if not named:
        return tuple(one._replace(suffices=False) for one in origins)
    repository = OriginSeen(Kind.REPOSITORY, named[1].lower(), suffices=False)
    of_lists = [one for one in origins if one.kind is Kind.LIST]
    if named[2] not in _OPEN_TO_READERS:
        return (repository, *(one._replace(suffices=False) for one in of_lists))
    if senders.may_speak_for_github(mail):
        return (*of_lists, repository._replace(suffices=True))
    return (*origins, repository)


@lru_cache(maxsize=1000)
def _list(address: str) -> OriginSeen:
    return OriginSeen(
        Kind.LIST,
        address,
        evidence=Reason.NAME if lists.has_public_name(address) else "",
        private_sign=Reason.NAME if lists.is_private(address) else "",
    )


def _is_from_gitbox(seen: Observation, repository: str) -> bool:
    """GitBox tells only of Apache's repositories. Another forge's notifier may tell of private ones."""
    is_first_hand = seen.notification or seen.fidelity in (Fidelity.BACKUP, Fidelity.RENDERED, Fidelity.GIT)
    return not is_first_hand and repository.startswith("apache/")
