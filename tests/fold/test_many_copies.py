"""Mails without an anchor join their backup with work in proportion to their number."""

import re
from datetime import datetime, timedelta

import pytest

from archive.demo.github import Backup
from archive.demo.letters import mail
from archive.fold import comments
from archive.fold.copies import copy_of
from archive.parsers.observations import CommentSeen
from archive.store import item_sources
from tests.helpers import DEV, HUNK, PULL, REPO, found_in, load, observed, records

# The seconds between comments, their words, whether they are on code, and whether they were edited since.
SHAPES = {
    "one day": (10, "Remark {}", False, False),
    "one minute": (0, "Remark {}", False, False),
    "one line": (3600, "Remark {}", True, False),
    "same words": (3600, "Retest this please", False, False),
    "same words on one line": (60, "Ditto", True, False),
    "all edited": (10, "Remark {}", False, True),
}


def mails_and_backup(shape, count):
    seconds, words, on_code, edited = SHAPES[shape]
    backup, mails = Backup(REPO, 7, PULL.title, "mira", "2014-01-01"), []
    for n in range(1, count + 1):
        at, text = datetime.fromisoformat("2014-02-01T01:00") + timedelta(seconds=n * seconds), words.format(n)
        if on_code:
            backup.on_code(at.isoformat(), "otto", n, ("a.py", HUNK, text))
            text = f"--- Diff: a.py ---\n{HUNK}\n--- End diff --\n\n{text}".replace("\n", "\n    ")
        else:
            backup.comment(at.isoformat(), "otto", text + ", reworded" * edited, n, "2014-02-02" if edited else None)
        where = "a diff in the pull request" if on_code else "the pull request"
        body = f"Github user otto commented on {where}:\n\n    {PULL.url}\n\n    {text}\n"
        sent = (at + timedelta(seconds=2)).isoformat()
        mails.append(mail(sent, "otto <git@git.apache.org>", "[GitHub] lantern pull request: Trim", body, DEV))
    return mails, found_in(backup.file())


@pytest.mark.parametrize("shape", SHAPES)
def test_each_mail_is_compared_with_a_few_comments_and_joins_its_own(shape, monkeypatch):
    compared, same = [], comments.same_comment
    monkeypatch.setattr(comments, "same_comment", lambda *pair: compared.append(pair) or same(*pair))
    mails, pieces = mails_and_backup(shape, 200)
    seens = (seen for original in (*mails, *pieces) for seen in observed(original, CommentSeen))
    folded = comments.fold_comments(copy_of(seen, source, {}) for source, seen in enumerate(seens))
    joined = {int(re.search("[0-9]+", one.key)[0]): [copy.source for copy in one.copies[1:]] for one in folded}
    assert joined == {n + 1: [n] for n in range(200)}
    assert len(compared) <= 200 * 40


@pytest.mark.django_db
@pytest.mark.parametrize("backup_first", [True, False])
def test_batch_after_batch_does_not_read_all_the_earlier_ones_again(backup_first, monkeypatch):
    parsed, parse = [], item_sources.parse
    monkeypatch.setattr(item_sources, "parse", lambda original: parsed.append(original) or parse(original))
    mails, pieces = mails_and_backup("same words", 120)
    for originals in (pieces, mails) if backup_first else (mails, pieces):
        load(*originals, batch_size=4, index=False)
    assert len(records("comment")) == 120
    assert len(parsed) <= 240 * 4
