"""How many of the outcomes that the archive claims for closed pull requests are right, and how many it finds.

python -m benchmarks.outcomes tune|test [-v]

The archive in ARCHIVE_DATA_DIR has the backup and the history of bitcoin-core/secp256k1.
"""

import json
import sys
from pathlib import Path

from archive.site.startup import open_archive

_LABELS = Path(__file__).with_name("outcome_labels.jsonl")


def main() -> None:
    open_archive()
    from archive.models import Thread

    labels = [label for label in map(json.loads, _LABELS.read_text().splitlines()) if label["set"] == sys.argv[1]]
    claimed = right = wanted = found = 0
    for label in labels:
        thread = Thread.objects.get(number=label["number"])
        # The labels leave out a successor in another repository.
        outcomes = [one for one in thread.outcomes if one["repo"] in (None, thread.repository.name)]
        true = {one["number"] for one in label["outcomes"]}
        ours = [one["number"] for one in outcomes]
        claimed, right = claimed + len(ours), right + sum(one in (*true, *label["also_acceptable"]) for one in ours)
        wanted, found = wanted + len(true), found + len(true.intersection(ours))
        if "-v" in sys.argv and true != set(ours):
            print(label, outcomes)
    print(f"Right: {right} of {claimed}. Found: {found} of {wanted}.")


if __name__ == "__main__":
    main()
