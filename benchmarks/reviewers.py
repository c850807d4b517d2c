"""Whether those who reviewed a change's lines before are a better guess at its reviewers than the most active lately.

python -m benchmarks.reviewers CHECKOUT BACKUP

The archive in ARCHIVE_DATA_DIR has that backup. For each merged pull request it uses only what came before its opening.
"""

import json
import os
import random
import sys
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from archive.site.startup import open_archive
from benchmarks.why import Json, git

_PULLS, _GUESSES, _LATELY = 100, 3, timedelta(days=90)


def _reviews_in(file: Json) -> list[tuple[datetime, str]]:
    """When each was given, and by whom. The author's own replies and bots do not count."""
    given = [*file["comments"], *(event for event in file["events"] if event.get("event") == "reviewed")]
    users = ((one.get("submitted_at") or one.get("created_at"), one.get("user") or {}) for one in given)
    author = (file["pull"]["user"] or {}).get("login")
    return [
        (datetime.fromisoformat(at), user["login"])
        for at, user in users
        if at and user.get("type") == "User" and user["login"] != author
    ]


def main() -> None:
    checkout, backup = sys.argv[1:]
    files = [json.loads(path.read_bytes()) for path in sorted(Path(backup).glob("pulls/*.json"))]
    reviews = {file["pull"]["number"]: _reviews_in(file) for file in files}
    open_archive()
    from archive.git.program import Git
    from archive.why.diff_answer import answer_diff
    from archive.why.diffs import ask_of_range

    os.chdir(checkout)
    merges, repo = set(git("rev-list", "--merges", "HEAD").split()), files[0]["pull"]["base"]["repo"]["full_name"]
    pulls = [file["pull"] for file in files if file["pull"].get("merge_commit_sha") in merges]
    found, reviewers = Counter[str](), 0
    for pull in random.Random(1).sample([pull for pull in pulls if reviews[pull["number"]]], _PULLS):
        opened, sha = datetime.fromisoformat(pull["created_at"]), pull["merge_commit_sha"]
        before = {
            number: {login for at, login in own if at < opened and login != pull["user"]["login"]}
            for number, own in reviews.items()
        }
        lately = Counter(
            login
            for number, own in reviews.items()
            for login in before[number] & {login for at, login in own if opened - _LATELY <= at < opened}
        )
        of_lines = Counter[str]()
        for behind in answer_diff(ask_of_range(Git(Path.cwd()), f"{sha}^1..{sha}", repo)).pulls:
            of_lines.update(dict.fromkeys(before.get(behind.pull.thread.number, ()), behind.line_count))
        # The same, of those who are still active, and filled up with the most active.
        both = {login: (of_lines[login], count) for login, count in lately.items()}
        true = {login for _, login in reviews[pull["number"]]}
        reviewers += len(true)
        scores: dict[str, dict[str, Any]] = {"Most active lately": lately, "Of the lines": of_lines, "Both": both}
        for name, score in scores.items():
            found[name] += len(true.intersection(sorted(sorted(score), key=score.__getitem__, reverse=True)[:_GUESSES]))
    for name, count in found.items():
        print(f"{name}: {count} of {reviewers} reviewers")


if __name__ == "__main__":
    main()
