import time
from argparse import ArgumentTypeError
from contextlib import suppress
from fnmatch import fnmatch
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser
from django.db import close_old_connections

from archive.management.base import FAILED, WRONG_CALL, matching
from archive.management.importing import ImportingCommand
from archive.models import GitHubBackup, SyncedList, SyncedRepository
from archive.models.operations import LISTS, MONTH
from archive.moderation.rechecking import recheck
from archive.operations import git_sync, github_sync
from archive.operations.admission import LOGIN_WARNING, Permission
from archive.operations.importer import Summary
from archive.operations.sync import PAUSE_SECONDS, lists_to_sync, sync
from archive.parsers.github_names import REPO


def _on_github(typed: str) -> str:
    if name := github_sync.name_in(typed):
        return name
    raise ArgumentTypeError(f"expected OWNER or OWNER/NAME, or its address at {settings.ARCHIVE_GITHUB_URL}")


def _wants_all(options: dict[str, Any]) -> bool:
    return bool(options["all"]) or not (options["lists"] or options["git"] or options["github"])


class Command(ImportingCommand):
    help = "Imports what is new on Pony Mail, in git or on GitHub. With nothing named: all that was synced before."
    gives_way = True

    def add_arguments(self, parser: CommandParser) -> None:
        address = matching(LISTS, "an address such as dev@ant.apache.org, or '*@ant.apache.org'")
        seconds = matching(r"[0-9]{1,6}(?:\.[0-9]+)?", "a number of seconds")
        parser.add_argument("lists", nargs="*", type=address, metavar="LIST")
        parser.add_argument(
            "--since", type=matching(MONTH, "YYYY-MM"), metavar="YYYY-MM", help="the first month; remembered"
        )
        parser.add_argument(
            "--base-url",
            type=matching(r"https?://\S+", "an http or https address"),
            metavar="URL",
            help="the Pony Mail server, if not lists.apache.org; remembered",
        )
        parser.add_argument("--git", metavar="URL|PATH", help="a repository's default branch and tags; remembered")
        parser.add_argument(
            "--repo",
            type=matching(REPO, "OWNER/NAME"),
            metavar="OWNER/NAME",
            help="its name on GitHub, and your word that it is public",
        )
        parser.add_argument(
            "--github",
            type=_on_github,
            metavar="OWNER[/NAME]",
            help="its pull requests, issues and discussions, with ARCHIVE_GITHUB_TOKEN; remembered",
        )
        parser.add_argument("--all", action="store_true", help="also sync all that was synced before")
        parser.add_argument(
            "--allow-private",
            action="store_true",
            help="show private mail and repositories too; the whole site then needs a login; remembered",
        )
        parser.add_argument(
            "--pause",
            type=seconds,
            default=PAUSE_SECONDS,
            metavar="SECONDS",
            help=f"between requests ({PAUSE_SECONDS})",
        )
        parser.add_argument("--every", type=seconds, metavar="SECONDS", help="keep running, and sync this often")
        parser.add_argument(
            "--recheck", action="store_true", help="import nothing; list the mail that the server no longer has"
        )
        parser.add_argument("--json", action="store_true", help="print the summary as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["repo"] and not options["git"]:
            raise CommandError("--repo goes with --git.", returncode=WRONG_CALL)
        if options["recheck"] and (options["git"] or options["github"]):
            raise CommandError("--recheck is for lists, and cannot go with --git or --github.", returncode=WRONG_CALL)
        if options["github"] and not options["lists"] and (options["base_url"] or options["since"]):
            raise CommandError(
                "--base-url and --since are for lists. For GitHub Enterprise, set ARCHIVE_GITHUB_URL.",
                returncode=WRONG_CALL,
            )
        if options["allow_private"]:
            self.tell(f"What only a login can read is admitted as private. {LOGIN_WARNING}")
        if not options["every"]:
            if not (self._lists(options) or self._repositories(options) or self._backups(options)):
                raise CommandError(
                    "Nothing has been synced yet, or all of it is paused. "
                    "Name a list, such as dev@ant.apache.org, or give --git URL or --github OWNER/NAME.",
                    returncode=WRONG_CALL,
                )
            self._sync(options)
            return
        while True:
            with suppress(SystemExit):  # What was set aside has been reported, and is tried again next time.
                self._sync(options)
            time.sleep(float(options["every"]))
            close_old_connections()

    def _recheck(self, lists: list[SyncedList], options: dict[str, Any]) -> None:
        known = [one for one in SyncedList.objects.all() if any(fnmatch(one.address, named.address) for named in lists)]
        if not known:
            raise CommandError("That list has not been synced yet.", returncode=WRONG_CALL)
        findings = [recheck(synced, float(options["pause"]), self) for synced in known]
        gone = [mail for found in findings for mail in found.gone]
        problems = [problem for found in findings for problem in found.problems]
        if options["json"]:
            self.say_json({"gone": [{"list": mail.synced_list.address, "url": mail.address} for mail in gone]})
        elif gone:
            for mail in gone:
                self.say(f"Gone from {mail.synced_list} {mail.month}: {mail.address}")
            self.tell("Remove each with: gitbox-archive redact ADDRESS")
        elif not problems:
            self.tell("The server still has all the mail that is shown here.")
        for problem in problems:
            self.tell(problem)
        if problems:
            raise SystemExit(FAILED)

    def _lists(self, options: dict[str, Any]) -> list[SyncedList]:
        if (options["git"] or options["github"]) and not options["lists"]:
            return lists_to_sync() if options["all"] else []
        remembered = {name: options[name] for name in ("since", "base_url", "allow_private")}
        return lists_to_sync(options["lists"], also_known=options["all"], **remembered)

    def _repositories(self, options: dict[str, Any]) -> list[SyncedRepository]:
        named = [git_sync.repository_at(options["git"], options["repo"] or "")] if options["git"] else []
        return named + [one for one in git_sync.repositories_to_sync() if _wants_all(options) and one not in named]

    def _backups(self, options: dict[str, Any]) -> list[GitHubBackup]:
        named = [github_sync.backup_of(options["github"], options["allow_private"])] if options["github"] else []
        return named + [one for one in github_sync.backups_to_sync() if _wants_all(options) and one not in named]

    def _sync(self, options: dict[str, Any]) -> None:
        lists, repositories = self._lists(options), self._repositories(options)
        if options["recheck"]:
            self._recheck(lists, options)
            return
        summary = sync(lists, float(options["pause"]), self) if lists else Summary()
        if backups := self._backups(options):
            summary += github_sync.sync_backups(backups, self)
        if repositories := repositories + git_sync.add_repositories_of(lists):
            is_private = options["allow_private"] and bool(options["git"])
            permission = Permission.given(private=is_private, named=[options["repo"]])
            summary += git_sync.sync_repositories(repositories, permission, self)
        self.report_import(summary, options["json"])
