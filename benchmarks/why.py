"""How often `why` names the right pull request, and shows a line's review, in a real checkout.

python -m benchmarks.why CHECKOUT BACKUP [LINES]

BACKUP is the folder that github-metadata-backup wrote for that repository. The truth is read from it and from plain
`git blame`, without any of the product's code. The archive is the one in ARCHIVE_DATA_DIR.
"""

import json
import os
import random
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from archive.site.startup import open_archive

Json = dict[str, Any]


def git(*arguments: str) -> str:
    return subprocess.run(["git", *arguments], capture_output=True, text=True, errors="replace", check=True).stdout


@cache
def lines_of(path: str) -> list[str]:
    return Path(path).read_text(errors="replace").split("\n")[:-1] if Path(path).is_file() else []


def _lines_with_a_pull_request(pulls: list[Json], chance: random.Random) -> Iterator[tuple[str, set[int]]]:
    having: dict[str, set[int]] = {}
    for file in (file for file in pulls if file["pull"].get("merged_at")):
        for sha in (file["pull"].get("merge_commit_sha"), *(event.get("sha") for event in file["events"])):
            having.setdefault(sha, set()).add(file["pull"]["number"])
    # Generated tables would be most of the lines.
    paths = [path for path in git("ls-files").split("\n") if 0 < len(lines_of(path)) < 10_000]
    places = [(path, number) for path in paths for number in range(1, len(lines_of(path)) + 1)]
    for path, number in chance.sample(places, len(places)):
        sha = git("blame", "-w", "--porcelain", f"-L{number},{number}", "--", path)[:40]
        if sha in having:
            yield f"{path}:{number}", having[sha]


def reviewed_lines(pulls: list[Json], chance: random.Random) -> Iterator[tuple[str, str]]:
    """Each with its review's anchor. A line still stands if exactly one line of that file reads the same."""
    comments = [comment for file in pulls for comment in file["comments"] if not comment.get("in_reply_to_id")]
    for comment in chance.sample(comments, len(comments)):
        last = comment["diff_hunk"].rpartition("\n")[2]
        numbers = [n for n, line in enumerate(lines_of(comment["path"]), 1) if line.strip() == last[1:].strip() != ""]
        if len(numbers) == 1 and last[0] in "+ ":
            yield f"{comment['path']}:{numbers[0]}", comment["html_url"].partition("#")[2]


def main() -> None:
    checkout, backup, count = [*sys.argv[1:], "200"][:3]
    pulls = [json.loads(path.read_bytes()) for path in sorted(Path(backup).glob("pulls/*.json"))]
    open_archive()
    from archive.why.answer import answer
    from archive.why.asking import ask_in_checkout
    from archive.why.places import Place
    from archive.why.question import Question

    def ask(place: str) -> Question:
        asked = ask_in_checkout(Place.read(place), repo)
        assert asked
        return asked.question

    os.chdir(checkout)
    repo, chance = pulls[0]["pull"]["base"]["repo"]["full_name"], random.Random(1)
    named: list[bool] = []
    without_git_history: list[bool] = []
    shown = []
    for _, (place, numbers) in zip(range(int(count)), _lines_with_a_pull_request(pulls, chance), strict=False):
        question = ask(place)
        for outcomes in (named, without_git_history):
            outcomes.append(any(pull.thread.number in numbers for pull in answer(question).changes[0].pulls[:1]))
            question.changes[0].merges = []
    for _, (place, anchor) in zip(range(int(count)), reviewed_lines(pulls, chance), strict=False):
        reviews = answer(ask(place)).reviews
        shown.append(any(comment.key == anchor for review in reviews for comment in review.comments))
    for label, outcomes in (
        ("Named first", named),
        ("The same, without merge commits", without_git_history),
        ("Review shown", shown),
    ):
        print(f"{label}: {sum(outcomes)} of {len(outcomes)}")


if __name__ == "__main__":
    main()
