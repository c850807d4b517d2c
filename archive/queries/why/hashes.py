"""The commits that many hashes name, with one query. A question may have hundreds."""

from collections.abc import Collection

from django.db.models import Q

from archive.fold.keys import SHORT_SHA
from archive.models import Commit, Repository
from archive.models.fields import starting_with


def commits_by_hash(hashes: Collection[str], repository: Repository | None = None) -> dict[str, list[Commit]]:
    """As `addresses.commits_in` finds them for each hash, in any repository unless one is given."""
    starts = Q(*(starting_with("sha", start) for start in {sha[:SHORT_SHA] for sha in hashes}), _connector=Q.OR)
    rows = Commit.objects.filter(starts).select_related("repository").defer("files", "message", "paths")
    commits = [row for row in rows if row.repository and repository in (None, row.repository)] if hashes else []
    found = {sha: [row for row in commits if row.sha.startswith(sha) or sha.startswith(row.sha)] for sha in hashes}
    if repository:
        return {sha: [row for row in own if row.sha == sha] or own for sha, own in found.items()}
    return found
