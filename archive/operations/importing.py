"""Imports files, folders, URLs and standard input."""

import os
import re
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from django.core.exceptions import ValidationError
from django.db import transaction

from archive.db.locks import writing
from archive.indexing.background import BackgroundIndexer
from archive.models import StoredOriginal
from archive.operations import assign_repository
from archive.operations.admission import Permission
from archive.operations.importer import Importer, Summary
from archive.operations.indexes import update_index
from archive.operations.reporting import SILENT, Reporter
from archive.originals import Hints, Input, Original, within
from archive.parsers.github_names import REPO
from archive.parsers.mail.headers import LIST_ADDRESS
from archive.parsers.parse import parse
from archive.sources import content, inputs, streams

_LONGEST_DESCRIPTION = 2000


def import_mail(
    *names: str | os.PathLike[str],
    repo: str = "",
    mailing_list: str = "",
    allow_private: bool = False,
    dry_run: bool = False,
    public: bool = False,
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
        description = ", ".join(map(inputs.public_name, arguments))[:_LONGEST_DESCRIPTION]
        importer = Importer(description, Permission.given(public, allow_private, [repo, mailing_list]), reporter)
        if allow_private:
            importer.admission.warn_of_login()
        importer.named = {str(Path(argument)) for argument in arguments} | {"standard input"}
        with reporter.progress("Importing", inputs.total_size(arguments)) as advance, BackgroundIndexer() as index:
            importer.add(inputs.read(arguments, hints, advance), after_batch=index)
        importer.finish()
    if not dry_run:
        update_index(reporter)
    return importer.summary


def import_upload(path: Path, name: str, repo: str, permission: Permission, reporter: Reporter = SILENT) -> Summary:
    """`name` is the one that its owner knows it by."""
    importer = Importer(name, permission, reporter)
    importer.named = {name}
    with path.open("rb") as file, reporter.progress("Importing", path.stat().st_size) as advance:
        originals = content.read(name, streams.counted(streams.chunks_of(file), advance), Hints(repo))
        originals = content.at_least_one(name, originals)
        with BackgroundIndexer() as index:
            importer.add(within(Input(f"upload of {name}"), originals), after_batch=index)
    importer.finish()
    update_index(reporter)
    return importer.summary


def import_originals(description: str, originals: Iterable[Original], reporter: Reporter = SILENT) -> Summary:
    """For mail that is in memory already."""
    importer = Importer(description)
    importer.add(originals)
    importer.finish()
    update_index(reporter)
    return importer.summary


def file_page(page: StoredOriginal, repo: str, reporter: Reporter = SILENT) -> None:
    """Files a stored page under a repository, or under another one."""
    original = page.original()
    original = replace(original, hints=replace(original.hints, repo=repo))
    if not assign_repository.as_filed(original, may_refile=True).hints.repo:
        raise ValidationError(f"The page says that it is from a repository of another owner than {repo}.")
    if problem := parse(original).problem:
        raise ValidationError(f"The page cannot be read even so: {problem}.")
    importer = Importer(f"{page.name} as part of {repo}", Permission.given(named=[repo]), reporter)
    importer.named = {page.name}
    importer.add([original])
    importer.finish()
    update_index(reporter)
