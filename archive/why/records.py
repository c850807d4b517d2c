"""The answers as JSON, for the API and for `why --json`."""

from typing import Any

from archive.models import Thread
from archive.queries.outcomes import as_text
from archive.store.pulls import Pull
from archive.text.display import masked, start_of
from archive.why.answer import AboutPulls, Answer, Explained
from archive.why.diff_answer import DiffAnswer
from archive.why.reviews import LONGEST_COMMENT, Review

Record = dict[str, Any]


def record_of(found: Answer, base_url: str) -> Record:
    def of_change(one: Explained) -> Record:
        return {
            "commit": one.change.sha,
            "url": base_url + one.commit.get_absolute_url() if one.commit else None,
            "earlier": one.change.is_earlier,
            "move": one.change.is_move,
            "threads": [_of_pull(pull, found.about, base_url) for pull in one.pulls],
            "missing": one.missing,
        }

    changes = list(map(of_change, found.changes))
    latest = (thread for change in changes if not change["earlier"] for thread in change["threads"])
    threads: dict[int, Record] = {}
    for thread in latest:
        threads.setdefault(thread["number"], thread)
    return {
        "repo": found.repository.name,
        "commit": changes[0]["commit"],
        "threads": list(threads.values()),
        "reviews": [record for review in found.reviews for record in _of_review(review, base_url)],
        "tickets": [
            _of_thread(row, base_url)
            | {
                "key": row.key,
                "resolution": row.resolution,
                "description": masked(found.about.start_of_description(row)),
            }
            for row in found.tickets
        ],
        "references": [
            {"kind": getattr(row, "kind", "mail"), "title": row.heading, "url": base_url + row.get_absolute_url()}
            for row in found.references
        ],
        "changes": changes,
        "partial": found.is_partial,
    }


def record_of_diff(found: DiffAnswer, base_url: str) -> Record:
    return {
        "repo": found.repository.name,
        "threads": [_of_pull(one.pull, found.about, base_url) | {"lines": one.line_count} for one in found.pulls],
        "reviews": [
            record | {"path": file.path, "line": file.lines[review.position].number}
            for file, review in found.reviews
            for record in _of_review(review, base_url)
        ],
        "attempts": [_of_thread(one.thread, base_url) | {"evidence": one.evidence} for one in found.attempts],
        "reviewers": [{"login": one.login, "evidence": one.evidence} for one in found.reviewers],
        "notes": found.notes,
        "partial": found.is_partial,
    }


def _of_thread(thread: Thread, base_url: str) -> Record:
    return {
        "repo": thread.repository.name,
        "number": thread.number,
        "url": base_url + thread.get_absolute_url(),
        "title": thread.title,
        "state": thread.shown_state,
        "author": thread.author,
        "became": thread.outcome_texts,
    }


def _of_pull(pull: Pull, about: AboutPulls, base_url: str) -> Record:
    return _of_thread(pull.thread, base_url) | {
        "evidence": "; ".join(evidence.wording for evidence in pull.evidence),
        "certain": pull.is_certain,
        "description": masked(about.start_of_description(pull.thread)),
        "became": list(map(as_text, about.outcomes[pull.thread.id].lines)),
        "release": about.releases.get(pull.thread.id),
    }


def _of_review(review: Review, base_url: str) -> list[Record]:
    return [
        _of_thread(comment.thread, base_url)
        | {
            "url": base_url + comment.get_absolute_url(),
            "author": comment.author,
            "created": comment.stamp,
            "body": masked(start_of(comment.body, LONGEST_COMMENT)),
            "is_reply": comment is not review.comments[0],
            "code": review.code,
            "match": review.match,
        }
        for comment in review.comments
    ]
