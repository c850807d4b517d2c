"""Imports one mbox with us and with the peers, times the pages, and prints a table.

python -m benchmarks.speed MBOX [--postgres URL] [--opensearch URL] [--hyperkitty PYTHON] [--stages STAGE...]
"""

import argparse
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path
from statistics import median

from benchmarks import corpus, latency, servers
from benchmarks.peers import HyperKitty, Notmuch, PublicInbox
from benchmarks.processes import Archive, Cost, size_of

Rows = Iterator[tuple[str, str]]

SMALL, MEDIUM, HYPERKITTY_MAILS = 20_000, 100_000, 4000
READERS, READING_SECONDS = 32, 60
FEW_READERS, THREADS = 8, 400
TURNS = 3
STAGES = ("small", "threads", "medium", "notmuch", "engines", "searches", "large", "readers", "pages", "large_whoosh")


class Run:
    """Each stage is a method. `searches` needs `medium` and `engines`; `readers` and `pages` need `large`."""

    def __init__(self, options: argparse.Namespace, work: Path, cleanup: ExitStack) -> None:
        self.options, self.work, self.cleanup = options, work, cleanup
        self.medium_rate: float | None = None
        self.mediums = {name: Archive(work / f"medium-{name}", name.lower()) for name in ("Tantivy", "Whoosh")}
        self.largest = Archive(work / "large", "tantivy")
        self.inbox = PublicInbox(work / "public-inbox")

    def small(self) -> Rows:
        mbox, count = self._first(SMALL)
        ours = Archive(self.work / "small", "whoosh").run("import_mail", mbox)
        yield f"Import {count:,}: Whoosh", _ours(count, ours)
        rates = {"Whoosh": count / ours.seconds}
        if shutil.which("public-inbox-init"):
            theirs = PublicInbox(self.work / "public-inbox-small").load(mbox)
            yield f"Import {count:,}: public-inbox", _theirs(count, theirs, rates)
        if self.options.hyperkitty:
            mbox, count = self._first(HYPERKITTY_MAILS)
            theirs = HyperKitty(self.work / "hyperkitty", self.options.hyperkitty).load(mbox)
            yield f"Import {count:,}: HyperKitty on Whoosh", _theirs(count, theirs, rates)

    def threads(self) -> Rows:
        archive = Archive(self.work / "threads", "tantivy")
        archive.run("import_mail", self._first(SMALL)[0])
        paths = latency.some_threads(archive.folder / "archive.sqlite3", THREADS + 100)
        shares = defaultdict[str, list[float]](list)
        for when in ("after an import", "after the worker"):
            if when == "after the worker":
                archive.run("worker", "--once")
            for _ in range(TURNS):
                with archive.served() as server:
                    rate = partial(latency.rate_with_readers, server.port, readers=FEW_READERS)
                    rate(paths[THREADS:])  # Each process loads its templates.
                    first, robots = rate(paths[:THREADS]), rate(["/robots.txt"] * 5 * THREADS)
                    shares[f"First visits {when}"].append(first / robots)
                    shares[f"Repeats {when}"].append(rate(paths[:THREADS] * 5) / robots)
        for name, own in shares.items():
            yield f"{name}, {FEW_READERS} readers", f"{median(own):.2f}x robots.txt"

    def medium(self) -> Rows:
        mbox, count = self._first(MEDIUM)
        tantivy = self.mediums["Tantivy"]
        first = tantivy.run("import_mail", mbox)
        self.medium_rate = count / first.seconds
        yield f"Import {count:,}: Tantivy, SQLite", _ours(count, first)
        again = tantivy.run("import_mail", mbox)
        yield "Import the same again", f"{again.seconds:.1f} s, {again.seconds / first.seconds:.1%} of the first"
        yield "Disk: Tantivy, SQLite", _disk(size_of(tantivy.folder), mbox)
        if self.options.postgres:
            postgres = Archive(self.work / "medium-postgres", "tantivy", self._new_database())
            yield f"Import {count:,}: Tantivy, PostgreSQL", _ours(count, postgres.run("import_mail", mbox))
            stored = servers.database_size(postgres.database_url)
            yield "Disk: Tantivy, PostgreSQL", _disk(size_of(postgres.folder) + stored, mbox)
            same = tantivy.output("export") == postgres.output("export")
            yield "Export from SQLite and from PostgreSQL", "the same bytes" if same else "DIFFERENT"

    def notmuch(self) -> Rows:
        """We take turns with it, as the machine's speed drifts."""
        sizes = {SMALL: ("Tantivy", "Whoosh"), MEDIUM: ("Tantivy",)} if shutil.which("notmuch") else {}
        for size, engines in sizes.items():
            (mbox, count), ours, theirs = self._first(size), defaultdict[str, list[float]](list), []
            for _ in range(TURNS):
                with tempfile.TemporaryDirectory(dir=self.work) as folder:
                    for name in engines:
                        cost = Archive(Path(folder, name), name.lower()).run("import_mail", mbox)
                        ours[name].append(count / cost.seconds)
                    theirs.append(count / Notmuch(Path(folder, "notmuch")).load(mbox).seconds)
            yield f"Import {count:,}: notmuch", _median_rate(theirs)
            for name, rates in ours.items():
                times = median(rates) / median(theirs)
                yield f"Import {count:,}: {name}", f"{_median_rate(rates)}; {times:.1f}x notmuch"

    def engines(self) -> Rows:
        mbox, count = self._first(MEDIUM)
        whoosh = self.mediums["Whoosh"].run("import_mail", mbox)
        yield f"Import {count:,}: Whoosh, SQLite", _ours(count, whoosh)
        if shutil.which("public-inbox-init"):
            theirs = self.inbox.load(mbox)
            yield f"Import {count:,}: public-inbox", _theirs(count, theirs, {"Whoosh": count / whoosh.seconds})
            yield "Disk: public-inbox", _disk(size_of(self.inbox.folder), mbox)
        if url := self.options.opensearch:
            self.cleanup.enter_context(servers.without_leftover_indexes(url))
            shared = self.mediums["OpenSearch"] = Archive(self.work / "medium-OpenSearch", url, self._new_database())
            yield f"Import {count:,}: OpenSearch, PostgreSQL", _ours(count, shared.run("import_mail", mbox))
            yield "Disk: OpenSearch, one copy of the index", _disk(servers.newest_index_size(url), mbox)

    def searches(self) -> Rows:
        with ExitStack() as stack:
            sites = {
                name: (stack.enter_context(archive.served()).port, latency.our_searches())
                for name, archive in self.mediums.items()
            }
            if self.inbox.folder.exists():
                sites["public-inbox"] = stack.enter_context(self.inbox.served()).port, latency.public_inbox_searches()
            for name, timings in latency.time_in_turns(sites).items():
                yield f"Search page: {name}", str(timings)

    def large(self) -> Rows:
        count, cost = self._import_all(self.largest)
        share = f", {count / cost.seconds / self.medium_rate:.0%} of the rate at {MEDIUM:,}" if self.medium_rate else ""
        yield f"Import {count:,}: Tantivy, SQLite", _ours(count, cost) + share
        yield f"Disk at {count:,}", _disk(size_of(self.largest.folder), self.options.mbox)

    def readers(self) -> Rows:
        """The import is of the shapes that the mbox lacks, which `pages` then measures too."""
        corpus.write_mbox(corpus.extremes(), extremes := self.work / "extremes.mbox")
        with self.largest.served() as server:
            pages = self._pages().values()
            repeated, new = _mixed(*pages), _mixed(latency.our_searches(), *pages)
            with self.largest.start("import_mail", extremes) as importing:
                load = latency.time_readers(server.port, repeated, new, READERS, READING_SECONDS)
                overlap = "" if importing.poll() is None else ", THE IMPORT ENDED EARLY"
                after = server.unmapped_bytes()
        errors = load.errors + abs(importing.returncode)
        rate = f"{len(load.milliseconds) / READING_SECONDS:.0f} requests/s, p99 {load.percentile(99):,.0f} ms"
        yield f"{READERS} readers during an import", f"{rate}, {errors} errors{overlap}"
        yield "The site's memory after that", f"{after / 1e6:,.0f} MB without mapped files"

    def pages(self) -> Rows:
        number = corpus.LONG_COMMENTS + len(list(self.work.glob("*.eml"))) + 1
        (mail := self.work / f"{number}.eml").write_bytes(corpus.long_thread_comment(number).data)
        seconds = self.largest.run("import_mail", mail).seconds
        found = b'"total": 1,' in self.largest.output("search", "--json", f"marker{number}x")
        yield "One new mail, into the thread of 5,000", f"{seconds:.2f} s{'' if found else ', NOT FOUND'}"
        with self.largest.served() as server:
            kinds = {"Search page, Tantivy": latency.our_searches(), **self._pages()}
            sites = {name: (server.port, paths) for name, paths in kinds.items()}
            for name, timings in latency.time_in_turns(sites).items():
                yield f"First visit: {name}", str(timings)
            rates = latency.rates_of_repeats(server.port, {"/robots.txt": ["/robots.txt"], **self._pages()})
            for name, rate in rates.items():
                yield f"Repeat visit: {name}", f"{rate:,.0f} requests/s, {rate / rates['/robots.txt']:.2f}x robots.txt"

    def large_whoosh(self) -> Rows:
        count, cost = self._import_all(archive := Archive(self.work / "large-whoosh", "whoosh"))
        yield f"Import {count:,}: Whoosh, SQLite", _ours(count, cost)
        with archive.served() as server:
            timings = latency.time_in_turns({"": (server.port, latency.our_searches())}, rounds=3)[""]
        yield f"Search page at {count:,}: Whoosh", str(timings)

    def _pages(self) -> dict[str, list[str]]:
        return latency.our_pages(self.largest.folder / "archive.sqlite3")

    def _import_all(self, archive: Archive) -> tuple[int, Cost]:
        return sum(1 for _ in corpus.mails_in(self.options.mbox)), archive.run("import_mail", self.options.mbox)

    def _first(self, count: int) -> tuple[Path, int]:
        path = self.work / f"first-{count}.mbox"
        return path, corpus.write_mbox(corpus.mails_in(self.options.mbox, count), path)

    def _new_database(self) -> str:
        return self.cleanup.enter_context(servers.new_database(self.options.postgres))


def _ours(count: int, cost: Cost) -> str:
    peak = f"{cost.peak_bytes / 1e6:,.0f} MB ({cost.peak_unmapped_bytes / 1e6:,.0f} without mapped files)"
    return f"{count / cost.seconds:,.0f} mails/s, {peak}"


def _theirs(count: int, cost: Cost, our_rates: dict[str, float]) -> str:
    rate = count / cost.seconds
    return f"{rate:,.0f} mails/s; we are " + ", ".join(f"{ours / rate:.1f}x on {on}" for on, ours in our_rates.items())


def _median_rate(rates: list[float]) -> str:
    return f"{median(rates):,.0f} mails/s, the median of " + ", ".join(f"{rate:.0f}" for rate in rates)


def _mixed(*kinds: list[str]) -> list[str]:
    return list(filter(None, chain.from_iterable(zip_longest(*kinds))))


def _disk(size: int, mbox: Path) -> str:
    return f"{size / 1e6:,.0f} MB, {size / mbox.stat().st_size:.2f}x the mbox"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mbox", type=Path)
    parser.add_argument("--postgres", metavar="URL", help="a server on which databases may be made and dropped")
    parser.add_argument("--opensearch", metavar="URL", help="a cluster that nothing else uses; needs --postgres")
    parser.add_argument("--hyperkitty", type=Path, metavar="PYTHON", help="of an environment with hyperkitty, whoosh")
    parser.add_argument("--stages", nargs="+", choices=STAGES, default=STAGES)
    parser.add_argument("--work", type=Path, help="keep the archives here, for a later run of `searches` or `pages`")
    options = parser.parse_args()
    if options.opensearch and not options.postgres:
        parser.error("--opensearch needs --postgres")
    with ExitStack() as cleanup:
        work = options.work or Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        work.mkdir(parents=True, exist_ok=True)
        run = Run(options, work.resolve(), cleanup)
        print("| Measure | Result |\n|---|---|")
        for stage in options.stages:
            for measure, result in getattr(run, stage)():
                print(f"| {measure} | {result} |", flush=True)


if __name__ == "__main__":
    main()
