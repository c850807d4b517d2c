"""Queries that a project's own people labelled: an issue's title, for the pull request that says it fixes it."""

import gzip
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_FIXES = re.compile(r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +(?:#|https://github\.com/\S+/issues/)(\d+)", re.I)


def cases(events: Path) -> Iterator[dict[str, Any]]:
    """From the GitHub events that the corpus was made of. Where several claim an issue, any of them is right."""
    with gzip.open(events, "rt", encoding="utf-8") as file:
        openings = {event["number"]: event for event in map(json.loads, file) if event["kind"] == "opened"}
    # The corpus numbers its threads from 1 with no gaps, but their texts have GitHub's numbers.
    in_corpus = {number: position for position, number in enumerate(sorted(openings), 1)}
    fixers: dict[int, set[int]] = {}
    for number, opening in openings.items():
        for fixed in map(int, _FIXES.findall(opening["body"] or "")) if opening["is_pr"] else ():
            if fixed in openings and not openings[fixed]["is_pr"]:
                fixers.setdefault(fixed, set()).add(in_corpus[number])
    for position, (issue, pulls) in enumerate(sorted(fixers.items())):
        split = "kept" if position % 2 else "tune"
        yield {"query": f"{openings[issue]['title']} is:pr", "numbers": pulls, "kind": "issue title", "split": split}
