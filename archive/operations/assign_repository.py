"""Copied GitHub pages, which do not name their repository and have to be filed under one."""

import re
from collections.abc import Iterable
from dataclasses import replace

from django.db.models import Q

from archive.models import SetAsideInput, StoredOriginal
from archive.originals import Form, Original
from archive.store import holding

_OWNER = re.compile(rb"(?:commits?|commit [0-9a-f]{7,40})\s{1,4}into\s{0,4}([A-Za-z0-9-]{1,39}):")


def as_filed(original: Original, may_refile: bool) -> Original:
    """Without its repository, if that is not for this page: one `--repo` is given for a whole folder."""
    if original.form is not Form.PAGE or not original.hints.repo:
        return original
    bare = replace(original, hints=replace(original.hints, repo=""))
    owner = _OWNER.search(original.data)
    is_anothers = owner and owner[1].decode().lower() != original.hints.repo.partition("/")[0].lower()
    return bare if is_anothers or (not may_refile and filed([bare.digest()])) else original


def filed(digests: Iterable[str]) -> set[str]:
    """Those of the pages that are stored under some repository."""
    rows = StoredOriginal.objects.filter(completes__any=digests, completes__isnull=False)
    return {digest.hex for digest in rows.values_list("completes", flat=True) if digest}


def drop_other_filings(source_id: int, bare_digest: str) -> None:
    """The page that waited for a repository, or was filed under another. Call it while `writing`."""
    waiting = SetAsideInput.objects.filter(source__digest=bare_digest).values("source_id")
    others = StoredOriginal.objects.filter(Q(completes=bare_digest) | Q(id__in=waiting)).exclude(id=source_id)
    holding.delete_sources(others.values_list("id", flat=True))
