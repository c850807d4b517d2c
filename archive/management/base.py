"""What all the commands share: a ready database, safe output, progress, and errors in plain words."""

import argparse
import getpass
import json
import re
import shlex
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import Error as DatabaseError

from archive import workers
from archive.db.schema import ensure_schema
from archive.git.program import GitError
from archive.indexing import live
from archive.models import Origin
from archive.operations.reporting import Reporter
from archive.originals import NO_REPOSITORY, SetAside
from archive.text import display
from search.errors import UnavailableError

FAILED, WRONG_CALL = 1, 2
_MOST_NAMED = 5
_RESUME = "Nothing stored earlier is lost; fix the cause and run the same command again."


def matching(pattern: str, expected: str) -> Callable[[str], str]:
    """An argparse type."""

    def check(value: str) -> str:
        if not re.fullmatch(pattern, value, re.ASCII):
            raise argparse.ArgumentTypeError(f"expected {expected}, not {value!r}")
        return value

    return check


def add_server_option(parser: CommandParser) -> None:
    address = matching(r"https?://\S+", "an http or https address")
    parser.add_argument(
        "--server", type=address, metavar="URL", help="ask this site, and not an archive on this machine"
    )


def user_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "command line"


def command_line(command: str, argument: str) -> str:
    """To be pasted into a shell."""
    return f"gitbox-archive {command} {'-- ' * argument.startswith('-')}{shlex.quote(argument)}"


class ArchiveCommand(BaseCommand, Reporter):
    works_in_bulk = True
    # Whether it may run for long with nobody waiting, so that the site's readers should come first.
    gives_way = False
    # Whether it tells its progress without a terminal too. Cron would mail those lines.
    logs_progress = False
    requires_system_checks: list[str] = []  # They would load the whole site for every delivery.
    suppressed_base_arguments = {
        "--force-color",
        "--no-color",
        "--pythonpath",
        "--settings",
        "--traceback",
        "--verbosity",
        "--version",
    }

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        return super().create_parser(prog_name, subcommand, allow_abbrev=False, **kwargs)

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            if not options.get("server"):
                live.wanted_engine(None)  # A wrong setting is told now, not after an hour's import.
                ensure_schema()
            with display.addresses_shown():
                return super().execute(*args, **options)
        except ValidationError as error:
            raise CommandError(display.inert(" ".join(error.messages))) from error
        except (UnavailableError, GitError) as error:
            raise CommandError(display.inert(str(error))) from error
        except DatabaseError as error:
            cause = " ".join(str(error).split())
            raise CommandError(f"The database failed: {display.inert(cause)}. {_RESUME}") from error
        except BrokenExecutor as error:
            raise CommandError(f"A helper process was killed, perhaps for lack of memory. {_RESUME}") from error
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f" ({error.filename})" if error.filename else ""
            raise CommandError(display.inert(f"{error.strerror or error}{place}. {_RESUME}")) from error

    def run_from_argv(self, argv: list[str]) -> None:
        for stream in (sys.stdout, sys.stderr):
            if hasattr(stream, "reconfigure"):
                stream.reconfigure(errors="backslashreplace")
        if self.works_in_bulk:
            workers.collect_garbage_seldom()
        if self.gives_way:
            workers.give_way()
        super().run_from_argv(argv)

    def say(self, line: str = "") -> None:
        """A result. Mail text in it cannot drive the terminal."""
        self.stdout.write(display.inert_line(line))

    def tell(self, line: str) -> None:
        """Progress, or a message."""
        self.stderr.write(display.inert_line(line), style_func=str)

    def advise(self, text: str, command: str) -> None:
        self.tell(f"{text} Run: gitbox-archive {command}")

    def confirm(self, warning: str) -> None:
        if not sys.stdin.isatty():
            raise CommandError(display.inert(f"{warning} Confirm it with --no-input."), returncode=WRONG_CALL)
        if not self.asks(warning):
            raise CommandError("Nothing was changed.")

    def asks(self, question: str) -> bool:
        self.tell(f"{question} Type yes to go on.")
        return sys.stdin.readline().strip().lower() in ("y", "yes")

    def say_json(self, value: Any) -> None:
        self.stdout.write(json.dumps(value, indent=2))

    @contextmanager
    def progress(self, label: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
        if not sys.stderr.isatty():
            yield self._progress_lines(label, total)
            return
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(label, total=total)
            yield lambda done: bar.advance(task, done)

    def _progress_lines(self, label: str, total: int | None) -> Callable[[int], None]:
        """For a log: a line every few seconds, and so none from a short run."""
        done, last = 0, time.monotonic()

        def advance(amount: int) -> None:
            nonlocal done, last
            done += amount
            if total and self.logs_progress and time.monotonic() - last > 15:
                last = time.monotonic()
                self.tell(f"{label}: {min(done / total, 1):.0%}")

        return advance

    def tell_of_login(self) -> None:
        if private := Origin.objects.private().order_by("name")[:_MOST_NAMED]:
            self.tell(f"The site needs a login, as it shows {', '.join(origin.name for origin in private)}.")

    def fail_if_any(self, problems: Sequence[SetAside]) -> None:
        for problem in problems:
            self.tell(f"Set aside: {problem.name}: {problem.reason}")
            if problem.reason.startswith(NO_REPOSITORY):
                self.tell("  Import it again with --repo OWNER/NAME")
        if problems:
            raise SystemExit(FAILED)
