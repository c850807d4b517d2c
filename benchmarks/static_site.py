"""What `export_site` costs, and how well its search finds a thread, beside the live site.

    python -m benchmarks.static_site speed MBOX...
    python -m benchmarks.static_site relevance MBOX [--events FILE] [--split tune]

Both need Chromium.
"""

import argparse
import re
import shutil
import sqlite3
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import unquote, urlencode, urlsplit

from playwright.sync_api import Page, sync_playwright

from archive.demo.letters import GitBox
from benchmarks import fixes, relevance
from benchmarks.processes import Archive, free_port, serving, size_of

_NEWEST_PULL = """SELECT name, number, replace(at, ' ', 'T') FROM archive_thread
JOIN archive_repository r ON r.id = repository_id WHERE kind = 'pull' ORDER BY created DESC LIMIT 1"""


class Browser:
    def __init__(self, folder: Path, port: int, tab: Page) -> None:
        self.folder, self.tab, self.url = folder, tab, f"http://127.0.0.1:{port}"
        self.loaded: set[str] = set()
        tab.context.on("request", lambda request: self.loaded.add(urlsplit(request.url).path))

    def search(self, query: str) -> list[int | None]:
        """For each of the first results, the number of its thread."""
        self.loaded.clear()
        self.tab.goto(f"{self.url}/search/?{urlencode({'q': query})}")
        self.tab.wait_for_selector("#results[aria-busy=false], .timeline", state="attached")
        links = self.tab.eval_on_selector_all("#results .title", "links => links.map(link => link.href)")
        numbers = (re.search(r"/(?:pull|issues)/(\d+)/$", link) for link in links or [self.tab.url])
        return [found and int(found[1]) for found in numbers]

    def bytes_loaded(self) -> int:
        """By the last search, as on a first visit to a host that compresses nothing."""
        paths = (self.folder / unquote(path[1:]) for path in self.loaded)
        return sum((path / "index.html" if path.is_dir() else path).stat().st_size for path in paths)


@contextmanager
def browsing(folder: Path) -> Iterator[Browser]:
    port = free_port()
    command = ["sh", "-c", 'exec "$@" 2>/dev/null', "-", sys.executable, "-m", "http.server", "-b", "127.0.0.1", "-d"]
    with serving([*command, folder, str(port)], {}, port), sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        yield Browser(folder, port, chromium.new_context().new_page())


def export(archive: Archive, folder: Path) -> tuple[float, float, int]:
    """Seconds for the pages, seconds for the search index, and the peak of memory."""
    began = time.time()
    cost = archive.run("export_site", folder)
    # The index is built last, so the newest page tells when it was begun.
    pages = max(path.stat().st_mtime for path in folder.rglob("*.html")) - began
    return pages, cost.seconds - pages, cost.peak_bytes


def speed(mbox: Path, work: Path) -> None:
    archive, folder = Archive(work / "data", "tantivy"), work / "site"
    archive.run("import_mail", mbox)
    first, index, peak = export(archive, folder)
    files = sum(path.is_file() for path in folder.rglob("*"))
    print(
        f"{mbox.name}: {files:,} files, {size_of(folder) / 1e6:.0f} MB; {first:.0f} s, and {index:.0f} s for the index"
    )
    print(f"  Peak of memory: {peak / 1e6:.0f} MB", flush=True)
    with closing(sqlite3.connect(archive.folder / "archive.sqlite3")) as database:
        repo, number, last = database.execute(_NEWEST_PULL).fetchone()
    # The second changes the reports of ten years, and adds a month and a quarter to every page that lists those.
    comments = {
        "the newest pull request": (repo, number, last),
        "an old one, in a new quarter": (relevance.REPOSITORY, 486, "2026-12-01"),
    }
    for key, (where, (repo, number, when)) in enumerate(comments.items(), 9_000_000_000):
        pull = GitBox(repo, number, "", to="commits@bench.apache.org")
        (work / "new.eml").write_bytes(pull.tell(when, "sipa", "commented", f"One more on {where}.", key))
        archive.run("import_mail", work / "new.eml")
        second = export(archive, folder)[0]
        print(f"  After a comment on {where}: {second:.1f} s, {second / first:.1%} of the first", flush=True)
    with browsing(folder) as browser:
        sizes = [browser.bytes_loaded() for case in relevance.written_cases()[::4] if browser.search(case["query"])]
    print(f"  A search loads {statistics.median(sizes) / 1e3:.0f} kB at the median, and at most {max(sizes) / 1e3:.0f}")


def compare(mbox: Path, work: Path, cases: list[relevance.Case]) -> None:
    archive = Archive(work / "data", "whoosh")
    archive.run("import_mail", mbox)
    archive.run("export_site", work / "site")
    with archive.served() as server, browsing(work / "site") as browser:
        for name, rank in (("Live", relevance.ours(server.port, "best")), ("Static", browser.search)):
            scores = relevance.scores_by_kind(rank, cases)
            kinds = ", ".join(f"{kind} {statistics.mean(own):.2f}" for kind, own in scores.items())
            print(f"{name}: MRR@10 {statistics.mean(one for own in scores.values() for one in own):.3f} ({kinds})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["speed", "relevance"])
    parser.add_argument("mboxes", type=Path, nargs="+")
    parser.add_argument("--events", type=Path, help="as for benchmarks.relevance")
    parser.add_argument("--split", choices=["kept", "tune"], default="kept")
    options = parser.parse_args()
    cases = [*relevance.written_cases(), *(fixes.cases(options.events) if options.events else ())]
    for mbox in options.mboxes:
        with tempfile.TemporaryDirectory() as work:
            if options.what == "speed":
                speed(mbox, Path(work))
            else:
                compare(mbox, Path(work), [case for case in cases if case["split"] == options.split])


if __name__ == "__main__":
    main()
