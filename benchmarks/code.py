"""Git as a source: how complete and how fast the import, blame and `why --diff` are, each beside git itself.

python -m benchmarks.code CHECKOUT BACKUP RANGE
python -m benchmarks.code --generated COMMITS...

BACKUP is the folder that github-metadata-backup wrote for that repository. The truth is read from it and from git.
"""

import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
from bs4 import BeautifulSoup

from benchmarks.processes import Archive
from benchmarks.why import Json, git, lines_of, reviewed_lines

_LINES, _PATHS, _FILES = 200, 60, 30


def _seconds(action: Callable[..., object], *arguments: str) -> float:
    started = time.monotonic()
    action(*arguments)
    return time.monotonic() - started


def _importing(backed_up: Archive, repo: str, work: Path) -> Archive:
    """Into an archive that has the backup. Returns the last."""
    ours, theirs = [], []
    for run in range(3):
        archive = Archive(shutil.copytree(backed_up.folder, work / str(run)), backed_up.engine)
        ours.append(archive.run("sync", "--git", Path.cwd(), "--repo", repo).seconds)
        theirs.append(_seconds(git, "log", "-p"))
    mine, peer = statistics.median(ours), statistics.median(theirs)
    print(f"Importing with {archive.engine}: {mine:.1f} s, {mine / peer:.1f} times git log -p")
    return archive


def _pages(site: httpx.Client, address: str) -> Iterator[BeautifulSoup]:
    page = BeautifulSoup(site.get(address).text, "lxml")
    yield page
    if following := page.select_one("a[rel=next]"):
        yield from _pages(site, address.partition("?")[0] + str(following["href"]))


def _completeness(site: httpx.Client, repo: str, pulls: list[Json]) -> None:
    merges = {
        file["pull"]["merge_commit_sha"]: file["pull"]["number"] for file in pulls if file["pull"].get("merged_at")
    }
    paths = sorted({part for path in git("ls-files").split() for part in (path, path.rpartition("/")[0])} - {""})
    wanted = in_history = in_search = 0
    for path in random.Random(1).sample(paths, _PATHS):
        following = ["--follow", "-M100%"] * Path(path).is_file()
        log = git("log", "--first-parent", "--diff-merges=first-parent", "-s", "--format=%H", *following, "--", path)
        true = {merges[sha] for sha in log.split() if sha in merges}
        links = (link["href"] for page in _pages(site, f"/{repo}/history/{path}") for link in page.select(".title"))
        listed = {int(found[1]) for link in links if (found := re.search(r"/pull/([0-9]+)$", str(link)))}
        rows = site.get("/search.jsonl", params={"q": f"is:pr is:title path:/{path}"}).text.splitlines()
        wanted, in_history = wanted + len(true), in_history + len(true & listed)
        in_search += len(true & {json.loads(row)["number"] for row in rows})
    print(f"Of {wanted} merges in git log: {in_history} in the history, {in_search} found by path:")


def _reviews(site: httpx.Client, repo: str, pulls: list[Json]) -> None:
    by_search = by_blame = 0
    for place, anchor in islice(reviewed_lines(pulls, random.Random(1)), _LINES):
        path, _, number = place.rpartition(":")
        by_search += f'#{anchor}"' in site.get("/search", params={"q": place}, follow_redirects=True).text
        line = site.get(f"/{repo}/blame/HEAD/{path}").text.partition(f'id="L{number}"')[2].partition('id="L')[0]
        by_blame += f'#{anchor}"' in line
    print(f"Of {_LINES} reviewed lines: {by_search} reached from the search box, {by_blame} marked in blame")


def _blame(site: httpx.Client, repo: str) -> None:
    paths = [path for path in git("ls-files").split() if 0 < len(lines_of(path)) < 10_000]
    times = []
    for path in random.Random(1).sample(paths, _FILES):
        # No other request has named this commit, whose files are the same.
        address = f"/{repo}/blame/{git('rev-parse', 'HEAD^2').strip()}/{path}"
        times.append((_seconds(git, "blame", path), _seconds(site.get, address), _seconds(site.get, address)))
    ratios = sorted(first / peer for peer, first, _ in times)
    peer, first, repeat = (1000 * statistics.median(column) for column in zip(*times, strict=True))
    print(f"Blame: git {peer:.0f} ms, a first visit {first:.0f} ms, a repeat {repeat:.0f} ms")
    print(f"  Times git's: median {statistics.median(ratios):.1f}, at most {ratios[-1]:.1f}")


def _real(checkout: str, backup: str, change: str, work: Path) -> None:
    pulls = [json.loads(path.read_bytes()) for path in sorted(Path(backup).glob("pulls/*.json"))]
    repo = pulls[0]["pull"]["base"]["repo"]["full_name"]
    (backed_up := Archive(work / "backup", os.environ.get("ARCHIVE_SEARCH", "whoosh"))).run("import_mail", backup)
    os.chdir(checkout)
    archive = _importing(backed_up, repo, work)
    hunks = git("diff", change).count("\n@@ ")
    seconds = statistics.median(archive.run("why", "--diff", change, "--repo", repo).seconds for _ in range(3))
    print(f"A diff of {hunks} hunks: {seconds:.1f} s")
    with (
        archive.served() as server,
        httpx.Client(base_url=f"http://127.0.0.1:{server.port}", trust_env=False, timeout=60) as site,
    ):
        _reviews(site, repo, pulls)
        _blame(site, repo)
        _completeness(site, repo, pulls)


def _history(count: int) -> Iterator[str]:
    """For `git fast-import`: pull requests of four commits and a merge, on 2,000 files, with a tag every thousand."""
    chance = random.Random(1)
    words = [f"{one}_{other}" for one in range(100) for other in ("wick", "flame", "oil", "glass", "soot")]
    files = [[" ".join(chance.choices(words, k=5)) for _ in range(40)] for _ in range(2000)]
    changed = ""
    for mark in range(1, count + 1):
        is_merge, main = mark % 5 == 0, (mark - 1) // 5 * 5
        message = (
            f"Merge pull request #{mark // 5} from ines/topic" if is_merge else " ".join(chance.choices(words, k=8))
        )
        yield f"commit refs/heads/main\nmark :{mark}\ncommitter Ines <ines@people.example> {10**9 + 600 * mark} +0000\n"
        yield f"data <<END\n{message}\nEND\n"
        if is_merge:
            yield f"from :{main or 1}\nmerge :{mark - 1}\n{changed}"
            changed = ""
        else:
            lines = files[number := chance.randrange(len(files))]
            lines[chance.randrange(len(lines))] = " ".join(chance.choices(words, k=5))
            changed += (
                file := f"M 644 inline src/{number % 40}/{number}.txt\ndata <<END\n{chr(10).join(lines)}\nEND\n"
            )
            yield file
        if mark % 1000 == 0:
            yield f"reset refs/tags/v{mark // 1000}\nfrom :{mark}\n"


def make_repository(folder: Path, count: int) -> None:
    git("init", "--quiet", "--bare", "--initial-branch=main", str(folder))
    subprocess.run(["git", "-C", folder, "fast-import", "--quiet"], input="".join(_history(count)).encode(), check=True)


def _generated(count: int, work: Path) -> None:
    make_repository(folder := work / f"{count}.git", count)
    archive = Archive(work / str(count), os.environ.get("ARCHIVE_SEARCH", "whoosh"))
    archive.run("status")
    cost = archive.run("sync", "--git", folder, "--repo", "apache/lantern")
    print(
        f"{count:,} commits: {cost.seconds:.0f} s, {count / cost.seconds:.0f} a second, {cost.peak_bytes / 1e6:.0f} MB"
    )


def main() -> None:
    with TemporaryDirectory() as work:
        if sys.argv[1] == "--generated":
            for count in sys.argv[2:]:
                _generated(int(count), Path(work))
        else:
            checkout, backup, change = sys.argv[1:]
            _real(checkout, backup, change, Path(work))


if __name__ == "__main__":
    main()
