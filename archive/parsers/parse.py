"""The parsers' one entry point."""

import re
from collections import Counter
from dataclasses import dataclass, field

from archive.originals import Form, Original, UnreadableError
from archive.parsers import dispatch
from archive.parsers.jira_names import OWNER, is_jira
from archive.parsers.mail import mime, ordinary
from archive.parsers.observations import CommentSeen, MailSeen, Observation
from archive.parsers.origins import OriginSeen, origins_in, origins_of_mail
from archive.parsers.wording import essence, short_digest

PARSER_FAULT = "a fault in the parser; please report it"


@dataclass
class Parsed:
    observations: list[Observation] = field(default_factory=list)
    message_id: str | None = None
    # Why there are no observations.
    problem: str = ""
    origins: tuple[OriginSeen, ...] = ()
    # One of Jira's mails, read as ordinary mail. Links and redactions may name it so.
    as_mail: MailSeen | None = None

    @property
    def root(self) -> str | None:
        """For one of Jira's mails: the Message-ID that they all refer to, which no mail need have."""
        return next(iter(self.as_mail.references), None) if self.as_mail else None

    @property
    def exact_id(self) -> str:
        """Tells it from another mail with the same Message-ID, and is the same for its copies on other lists."""
        said = ((getattr(seen, "kind", ""), essence(getattr(seen, "body", ""))) for seen in self.observations)
        return f"{self.message_id}~{short_digest(*(f'{kind} {words}' for kind, words in said))}"


def message_id_in(name: str) -> str:
    """`name` is a Message-ID, or a `Parsed.exact_id`."""
    return re.sub(r"~[0-9a-f]{12}\Z", "", name)


def parse(original: Original) -> Parsed:
    try:
        if original.form is Form.MAIL:
            return _mail(original)
        # The libraries for the other forms are slow to load, and most imports are only mail.
        if original.form is Form.BACKUP and original.data.startswith(b'{"ticket":'):
            from archive.parsers.jira import pieces as of_jira

            observations, origins = of_jira.parse(original.data)
            return Parsed(observations, origins=origins)
        if original.form is Form.BACKUP:
            from archive.parsers.github.backups import pieces

            return _of_github(pieces.parse(original.data))
        if original.form is Form.ATTACHMENT:
            from archive.parsers.github.backups import attachments

            return _of_github(attachments.parse(original.data))
        if original.form is Form.GIT:
            from archive.parsers import git

            return _of_github(git.parse(original.data))
        if original.form is Form.PURGED:
            from archive.parsers import purged_originals

            return _with_origins(purged_originals.load(original.data))
        from archive.parsers.pages import detect

        return _of_github(_number_repeats(detect.parse(original.data, original.hints)))
    except UnreadableError as error:
        return Parsed(problem=str(error))
    except Exception as error:
        # One strange mail must not stop an import. It is kept, and `rebuild` reads it after a fix.
        return Parsed(problem=f"{PARSER_FAULT} ({type(error).__name__}: {error})")


def _mail(original: Original) -> Parsed:
    mail = mime.read_mail(original.data, original.hints)
    if not (mail.body.strip() or mail.subject or mail.sender_address or mail.attachments):
        raise UnreadableError("the mail has no sender, subject or text")
    observations = dispatch.observe(mail)
    parsed = Parsed(observations, mail.message_id, origins=origins_of_mail(mail, observations))
    if len(observations) > 1 and all(is_jira(seen.repo) for seen in observations):
        parsed.as_mail, observations[1].stands_for = ordinary.parse(mail), mail.message_id
    return parsed


def _of_github(observations: list[Observation]) -> Parsed:
    if any(is_jira((seen.repo or "").lower()) for seen in observations):
        raise UnreadableError(f"its repository's owner is {OWNER}, and that name is kept for tickets")
    return _with_origins(observations)


def _with_origins(observations: list[Observation]) -> Parsed:
    if not observations:
        return Parsed()
    return Parsed(observations, origins=origins_in(observations))


def _number_repeats(observations: list[Observation]) -> list[Observation]:
    """Two "+1"s on one page are two items, though nothing else tells them apart."""
    repeats: Counter[tuple[object, ...]] = Counter()
    for seen in observations:
        if isinstance(seen, CommentSeen | MailSeen):
            alike = (seen.repo, seen.number, seen.author, seen.when, essence(seen.body))
            seen.occurrence = repeats[alike]
            repeats[alike] += 1
    return observations
