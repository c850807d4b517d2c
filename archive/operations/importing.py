"""Imports files, folders, URLs and standard input."""

import os
import re
from collections.abc import Iterable
from contextlib import ExitStack

from django.core.exceptions import ValidationError
from django.db import transaction

from archive.db.locks import writing
from archive.indexing.background import BackgroundIndexer
from archive.operations.importer import Importer, Summary
from archive.operations.indexes import update_index
from archive.operations.reporting import SILENT, Reporter
from archive.originals import Hints, Original
from archive.parsers.github import REPO
from archive.parsers.headers import LIST_ADDRESS
from archive.sources import inputs

_LONGEST_DESCRIPTION = 2000


def import_mail(
    *names: str | os.PathLike[str],
    repo: str = "",
    mailing_list: str = "",
    allow_private: bool = False,
    dry_run: bool = False,
    reporter: Reporter = SILENT,
) -> Summary:
    """What it imported is searchable when it returns. An input that cannot be read is listed in the summary."""
    if repo and not re.fullmatch(REPO, repo):
        raise ValidationError(f"{repo!r} is not a repository name such as apache/tvm.")
    if mailing_list and not LIST_ADDRESS.fullmatch(mailing_list):
        raise ValidationError(f"{mailing_list!r} is not a list address such as dev@ant.apache.org.")
    arguments, hints = [os.fspath(name) for name in names], Hints(repo, mailing_list.lower())
    with ExitStack() as stack:
        if dry_run:
            stack.enter_context(writing())
            stack.callback(transaction.set_rollback, True)
        importer = Importer(", ".join(map(inputs.public_name, arguments))[:_LONGEST_DESCRIPTION], allow_private)
        with reporter.progress("Importing", inputs.total_size(arguments)) as advance, BackgroundIndexer() as index:
            importer.add(inputs.read(arguments, hints, advance), after_batch=index)
        importer.finish()
    if not dry_run:
        update_index(reporter)
    return importer.summary


def import_originals(description: str, originals: Iterable[Original], reporter: Reporter = SILENT) -> Summary:
    """For mail that is in memory already."""
    importer = Importer(description)
    importer.add(originals)
    importer.finish()
    update_index(reporter)
    return importer.summary
