"""Runs and measures programs."""

import mmap
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

MANAGE = (sys.executable, str(Path(__file__).resolve().parent.parent / "manage.py"))

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    seconds: float
    # Of the process and all its children together.
    peak_bytes: int = 0
    # Less the pages of mapped files, which the system takes back when memory is short.
    peak_unmapped_bytes: int = 0


@dataclass(frozen=True)
class Server:
    port: int
    pid: int

    def unmapped_bytes(self) -> int:
        return sum(resident - mapped for resident, mapped in _memory(self.pid))


@dataclass(frozen=True)
class Archive:
    folder: Path
    engine: str
    database_url: str = ""

    @property
    def environment(self) -> dict[str, str]:
        return {
            "ARCHIVE_DATA_DIR": str(self.folder),
            "ARCHIVE_SEARCH": self.engine,
            "ARCHIVE_SEARCHES_PER_MINUTE": "0",
            "DATABASE_URL": self.database_url,
        }

    def run(self, *arguments: str | Path) -> Cost:
        return measure([*MANAGE, *arguments], self.environment)

    def output(self, *arguments: str | Path) -> bytes:
        return subprocess.check_output([*MANAGE, *arguments], env=os.environ | self.environment)

    def start(self, *arguments: str | Path) -> subprocess.Popen[bytes]:
        return subprocess.Popen([*MANAGE, *arguments], env=os.environ | self.environment, stdout=subprocess.DEVNULL)

    @contextmanager
    def served(self) -> Iterator[Server]:
        port = free_port()
        with serving([*MANAGE, "serve", "--bind", f"127.0.0.1:{port}"], self.environment, port) as server:
            yield server


def measure(command: Command, environment: Mapping[str, str]) -> Cost:
    started, peak, unmapped = time.monotonic(), 0, 0
    with subprocess.Popen(command, env={**os.environ, **environment}, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            memory = list(_memory(process.pid))
            peak = max(peak, sum(resident for resident, _ in memory))
            unmapped = max(unmapped, sum(resident - mapped for resident, mapped in memory))
            time.sleep(0.05)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(time.monotonic() - started, peak, unmapped)


@contextmanager
def serving(command: Command, environment: Mapping[str, str], port: int) -> Iterator[Server]:
    with subprocess.Popen(command, env={**os.environ, **environment}, stdout=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None and not is_listening(port):
                time.sleep(0.1)
            yield Server(port, server.pid)
        finally:
            server.terminate()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def size_of(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def _memory(pid: int) -> Iterator[tuple[int, int]]:
    """For the process and each descendant: its resident bytes, and those that are of files. Linux only."""
    with suppress(OSError):
        pages = Path(f"/proc/{pid}/statm").read_text().split()
        yield int(pages[1]) * mmap.PAGESIZE, int(pages[2]) * mmap.PAGESIZE
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                yield from _memory(int(child))
