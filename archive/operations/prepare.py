"""The part of an import that needs no database, and so can run in another process."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from archive import packing
from archive.originals import Form, Hints, Input, Original
from archive.parsers.charsets import storable
from archive.parsers.github.cleaning import without_reader
from archive.parsers.parse import Parsed, parse
from archive.text.tokens import mail_without_tokens


@dataclass
class Prepared:
    digest: str
    name: str
    form: Form
    hints: Hints
    packed: bytes
    parsed: Parsed
    input: Input
    # The digest that this page had if it was set aside for want of `--repo`.
    completes: str | None = None
    # One of the many that a backup's file is cut into.
    is_piece: bool = False


def prepare_all(originals: Sequence[tuple[str, Original]]) -> list[Prepared]:
    return [prepare(digest, original) for digest, original in originals]


def prepare(digest: str, original: Original) -> Prepared:
    completes, original = None, without_tokens(original)
    if original.form is Form.PAGE:
        if original.hints.repo:
            completes = replace(original, hints=replace(original.hints, repo="")).digest()
        original = _without_secrets(original)
    return Prepared(
        digest=digest,
        name=storable(original.name),
        form=original.form,
        hints=original.hints,
        packed=packing.pack(original.data),
        parsed=parse(original),
        input=original.input or Input(original.name),
        completes=completes,
        is_piece=original.form is Form.BACKUP,
    )


def without_tokens(original: Original) -> Original:
    """Removes access tokens and, from GitHub's notification mail, all that names its recipient."""
    if original.form is Form.ATTACHMENT:  # A file that was altered would pass for the true one.
        return original
    clean = without_reader if original.form is Form.MAIL else mail_without_tokens
    return original if (data := clean(original.data)) is original.data else replace(original, data=data)


def _without_secrets(page: Original) -> Original:
    from archive.parsers.pages import detect  # BeautifulSoup is slow to load, and most imports are only mail.

    return replace(page, data=detect.without_secrets(page.data))
