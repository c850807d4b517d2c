"""Keeps a private repository's backup out of the archive."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator

from archive.originals import Form, Original, SetAside


def without_private_repositories(found: Iterable[Original | SetAside]) -> Iterator[Original | SetAside]:
    """Only a pull request says whether its repository is private, so an issue may have to wait until the end."""
    private: dict[str, bool] = {}
    with tempfile.TemporaryFile() as spool:
        waiting = 0
        for one in found:
            if isinstance(one, SetAside) or one.form is not Form.BACKUP:
                yield one
                continue
            repo = one.hints.repo.lower()
            if one.private and not private.get(repo):
                reason = f"{one.hints.repo} is a private repository; to import it anyway, pass --allow-private"
                yield SetAside(one.name, reason)
            if one.private is not None:
                private[repo] = private.get(repo) or one.private
            if repo not in private:
                pickle.dump(one, spool)
                waiting += 1
            elif not private[repo]:
                yield one
        spool.seek(0)
        for original in (pickle.load(spool) for _ in range(waiting)):
            if not private.get(original.hints.repo.lower()):
                yield original
