"""Imports one mbox with us and with the peers, times the pages, and prints a table.

python -m benchmarks.speed MBOX [--postgres URL] [--hyperkitty PYTHON] [--stages small medium large]
"""

import argparse
import shutil
import tempfile
from collections.abc import Iterator
from itertools import chain, zip_longest
from pathlib import Path

import psycopg

from benchmarks import corpus, latency
from benchmarks.peers import HyperKitty, Notmuch, PublicInbox
from benchmarks.processes import Archive, Cost, size_of

Rows = Iterator[tuple[str, str]]

SMALL, MEDIUM, HYPERKITTY_MAILS = 20_000, 100_000, 4000


class Run:
    def __init__(self, options: argparse.Namespace, work: Path) -> None:
        self.options, self.work = options, work
        self.medium_rate: float | None = None

    def small(self) -> Rows:
        mbox, count = self._first(SMALL)
        ours = Archive(self.work / "small", "whoosh").run("import_mail", mbox)
        yield f"Import {count:,}: Whoosh", _rate(count, ours)
        if shutil.which("public-inbox-init"):
            yield (
                f"Import {count:,}: public-inbox",
                _rate(count, PublicInbox(self.work / "pi-small").load(mbox), count / ours.seconds),
            )
        if self.options.hyperkitty:
            mbox, few = self._first(HYPERKITTY_MAILS)
            theirs = HyperKitty(self.work / "hyperkitty", self.options.hyperkitty).load(mbox)
            yield f"Import {few:,}: HyperKitty on Whoosh", _rate(few, theirs, count / ours.seconds)

    def medium(self) -> Rows:
        mbox, count = self._first(MEDIUM)
        tantivy, whoosh = (
            Archive(self.work / "medium", "tantivy"),
            Archive(self.work / "medium-whoosh", "whoosh"),
        )
        ours = tantivy.run("import_mail", mbox)
        self.medium_rate = count / ours.seconds
        yield f"Import {count:,}: Tantivy, SQLite", _rate(count, ours)
        yield "Disk: Tantivy, SQLite", _disk(size_of(tantivy.folder), mbox)
        again = tantivy.run("import_mail", mbox)
        yield (
            "Import the same again",
            f"{again.seconds:.1f} s, {again.seconds / ours.seconds:.0%} of the first",
        )
        if url := self.options.postgres:
            postgres = Archive(self.work / "medium-postgres", "tantivy", url)
            yield f"Import {count:,}: Tantivy, PostgreSQL", _rate(count, postgres.run("import_mail", mbox))
            with psycopg.connect(url) as connection:
                ((stored,),) = connection.execute("SELECT pg_database_size(current_database())")
            yield "Disk: Tantivy, PostgreSQL", _disk(size_of(postgres.folder) + stored, mbox)
        yield f"Import {count:,}: Whoosh", _rate(count, whoosh.run("import_mail", mbox))
        if shutil.which("notmuch"):
            yield (
                f"Import {count:,}: notmuch",
                _rate(count, Notmuch(self.work / "notmuch").load(mbox), self.medium_rate),
            )
        if shutil.which("public-inbox-init"):
            inbox = PublicInbox(self.work / "pi")
            yield f"Import {count:,}: public-inbox", _rate(count, inbox.load(mbox), self.medium_rate)
            yield "Disk: public-inbox", _disk(size_of(inbox.folder), mbox)
        yield from self.searches()

    def searches(self) -> Rows:
        """Of the archives that `medium` left."""
        for engine, name in (("tantivy", "medium"), ("whoosh", "medium-whoosh")):
            with Archive(self.work / name, engine).served() as port:
                yield (
                    f"Search page: {engine.capitalize()}",
                    str(latency.time_pages(port, latency.our_searches())),
                )
        if (self.work / "pi").exists():
            with PublicInbox(self.work / "pi").served() as port:
                yield (
                    "Search page: public-inbox",
                    str(latency.time_pages(port, latency.public_inbox_searches())),
                )

    def large(self) -> Rows:
        archive = Archive(self.work / "large", "tantivy")
        count = sum(1 for _ in corpus.mails_in(self.options.mbox))
        ours = archive.run("import_mail", self.options.mbox)
        share = f"; {count / ours.seconds / self.medium_rate:.0%} of the rate at {MEDIUM:,}" if self.medium_rate else ""
        yield f"Import {count:,}: Tantivy, SQLite", _rate(count, ours) + share
        yield f"Disk at {count:,}", _disk(size_of(archive.folder), self.options.mbox)
        corpus.write_mbox(corpus.extremes(), extremes := self.work / "extremes.mbox")
        with archive.served() as port:
            paths = chain.from_iterable(zip_longest(latency.our_searches(), *latency.our_pages(port).values()))
            with archive.start("import_mail", extremes) as importing:
                load = latency.time_readers(port, list(filter(None, paths)), readers=32, seconds=60)
            rate = f"{len(load.milliseconds) / 60:.0f} requests/s, p99 {load.percentile(99):,.0f} ms"
            yield "32 readers during an import", f"{rate}, {load.errors + abs(importing.returncode)} errors"
        yield from self.pages()

    def pages(self) -> Rows:
        """Of the archive that `large` left."""
        archive = Archive(self.work / "large", "tantivy")
        number = corpus.LONG_COMMENTS + len(list(self.work.glob("*.eml"))) + 1
        (mail := self.work / f"{number}.eml").write_bytes(corpus.long_thread_comment(number).data)
        seconds = archive.run("import_mail", mail).seconds
        found = b'"total": 1,' in archive.output("search", "--json", f"marker{number}x")
        yield "One new mail, into the thread of 5,000", f"{seconds:.2f} s{'' if found else ', NOT FOUND'}"
        with archive.served() as port:
            for name, paths in {"Search page": latency.our_searches(), **latency.our_pages(port)}.items():
                yield name, str(latency.time_pages(port, paths))

    def _first(self, count: int) -> tuple[Path, int]:
        path = self.work / f"first-{count}.mbox"
        return path, corpus.write_mbox(corpus.mails_in(self.options.mbox, count), path)


def _rate(count: int, cost: Cost, our_rate: float | None = None) -> str:
    rate = count / cost.seconds
    return f"{rate:,.0f} mails/s, " + (
        f"we are {our_rate / rate:.1f}x" if our_rate else f"peak {cost.peak_bytes / 1e6:,.0f} MB"
    )


def _disk(size: int, mbox: Path) -> str:
    return f"{size / 1e6:,.0f} MB, {size / mbox.stat().st_size:.2f}x the mbox"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mbox", type=Path)
    parser.add_argument("--postgres", metavar="URL", help="an empty database")
    parser.add_argument(
        "--hyperkitty", type=Path, metavar="PYTHON", help="of an environment with hyperkitty and whoosh"
    )
    stages = ["small", "medium", "large"]
    parser.add_argument("--stages", nargs="+", choices=[*stages, "searches", "pages"], default=stages)
    parser.add_argument(
        "--work", type=Path, help="keep the archives here, for the stages `searches` and `pages` to use again"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        run = Run(options, (options.work or Path(scratch)).resolve())
        run.work.mkdir(parents=True, exist_ok=True)
        print("| Measure | Result |\n|---|---|")
        for stage in options.stages:
            for measure, result in getattr(run, stage)():
                print(f"| {measure} | {result} |", flush=True)


if __name__ == "__main__":
    main()
