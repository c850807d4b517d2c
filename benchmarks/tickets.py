"""How fast Jira's mail is imported, beside GitBox's.

python -m benchmarks.tickets JIRA_MBOX GITBOX_MBOX [MAILS]

Jira's mail in the first is repeated, each time as another project's, until there is enough.
"""

import os
import re
import statistics
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from archive.originals import Original
from benchmarks.corpus import mails_in, write_mbox
from benchmarks.processes import Archive, Cost


def _repeated(path: Path) -> Iterator[Original]:
    mails = [mail for mail in mails_in(path) if re.search(rb"(?m)^From: .*<jira@apache\.org>", mail.data)]
    for turn in count():
        for mail in mails:
            data = re.sub(rb"\b([A-Z]{3,})(?=-[0-9])", rb"\g<1>%d" % turn, mail.data)
            yield replace(mail, data=data.replace(b".JavaMail.", b".%d.JavaMail." % turn))


def main() -> None:
    jira, gitbox, *rest = sys.argv[1:]
    size, engine = int(rest[0]) if rest else 20_000, os.environ.get("ARCHIVE_SEARCH", "whoosh")
    costs: dict[str, list[Cost]] = {"Jira": [], "GitBox": []}
    with TemporaryDirectory() as folder:
        work = Path(folder)
        write_mbox(islice(_repeated(Path(jira)), size), work / "Jira")
        write_mbox(mails_in(Path(gitbox), size), work / "GitBox")
        for run in range(3):
            for name, own in costs.items():
                own.append(Archive(work / f"{name}-{run}", engine).run("import_mail", work / name))
    for name, own in costs.items():
        rate = size / statistics.median(cost.seconds for cost in own)
        print(f"{name}: {rate:.0f} mails a second, {max(cost.peak_bytes for cost in own) / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
