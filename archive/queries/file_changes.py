"""The history of a file or folder by pull request."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime

from django.db.models import BigIntegerField, Max
from django.db.models.functions import Coalesce

from archive.models import Comment, Commit, Thread
from archive.queries import activity, paging, texts
from archive.queries.files import FileHistory
from archive.queries.hits import READ_FOR_AN_EXCERPT, excerpt_of
from search.highlight import Fragment

_BY_LATEST = paging.Sorting("latest", "conversation", is_time=True)
_CONVERSATION = Coalesce(
    "comment__thread_id", "commit__pull_commit__thread_id", "commit_id", output_field=BigIntegerField()
)


@dataclass(slots=True)
class FileChange:
    """What one pull request did to the path and said of it. A commit with no known pull request stands alone."""

    conversation: Thread | Commit
    latest: datetime
    commits: list[Commit] = field(default_factory=list)
    comment_count: int = 0
    first_comment: Comment | None = None

    @property
    def excerpt(self) -> list[Fragment]:
        return excerpt_of(self.first_comment) if self.first_comment and not self.first_comment.is_withheld else []


def page_of(history: FileHistory, before: str | None, after: str | None) -> paging.Page:
    """Its rows are `FileChange`s, the latest first."""
    touches = history.touches().annotate(conversation=_CONVERSATION)
    grouped = (
        touches.values("conversation").annotate(latest=Max("at")).values_list("conversation", "latest", named=True)
    )
    page = paging.in_order(grouped, _BY_LATEST, before, after=after)
    ids = [row.conversation for row in page.rows]
    commit_ids: dict[int, dict[int, None]] = defaultdict(dict)
    comment_ids: dict[int, list[int]] = defaultdict(list)
    own = touches.filter(conversation__any=ids).order_by("at", "id")
    for conversation, commit, comment in own.values_list("conversation", "commit_id", "comment_id"):
        if commit:
            commit_ids[conversation][commit] = None
        else:
            comment_ids[conversation].append(comment)
    commits = Commit.objects.without_diffs().without_texts().defer("paths")
    commit_rows = {row.id: row for row in commits.filter(id__any=(key for own in commit_ids.values() for key in own))}
    firsts = list(Comment.objects.without_texts().filter(id__any=(own[0] for own in comment_ids.values())))
    texts.load_excerpts(activity.with_threads(firsts), READ_FOR_AN_EXCERPT)
    first_of = {comment.thread_id: comment for comment in firsts}
    threads = {row.id: row for row in Thread.objects.with_repository().filter(id__any=ids)}
    page.rows = [
        FileChange(
            conversation,
            latest,
            [commit_rows[commit] for commit in commit_ids[key] if commit in commit_rows and commit != key],
            len(comment_ids[key]),
            first_of.get(key),
        )
        for key, latest in page.rows
        if (conversation := threads.get(key) or commit_rows.get(key))
    ]
    return page
