"""The `gitbox-archive` command: Django's, with this project's commands first."""

import os
import sys
import tempfile
from contextlib import ExitStack

HELP = """\
GitBox Archive turns Apache GitBox mail back into pull requests.

Usage: gitbox-archive COMMAND [OPTIONS]      (COMMAND --help explains one)

Host a project:
  import_mail       Import mail, backups of GitHub and saved pages
  sync              Import what is new in Pony Mail's lists, in a git repository or on GitHub
  serve             Serve the site; with --worker, run the background jobs too
  worker            Run the background jobs alone
  createsuperuser   Make an account for /admin/

Ask it:
  search            Search from the terminal
  why               The pull request and reviews behind a line, or a whole change
  show              Print a conversation as Markdown
  mcp               Let a coding agent search and read the archive
  report            Say what happened in a repository or project
  export            Write the records, or the original mail
  export_site       Write the site as plain files, for any static host

Decide what it shows:
  alias             Join a renamed repository to its new name
  people            Join one person's logins, names and addresses
  origins           List where things came from, and what is public, held or private
  publish           Say that a list, repository or input is public
  withdraw          Take one off the site, or erase it
  redact            Hide or erase an item

Look after it:
  status            Show what it holds, and what needs an admin
  backup, restore   Save the archive to one file, or load it from one
  rebuild           Parse the stored originals again, after an upgrade
  reindex           Build a new search index and swap it in
  migrate           Upgrade the database now; any other command does so first

Examples:
  gitbox-archive serve --demo
  gitbox-archive sync '*@tvm.apache.org' --since 2024-01
  gitbox-archive import_mail dev-2021-03.mbox.gz saved-pages/
  gitbox-archive search 'flaky test repo:tvm is:merged'
  gitbox-archive sync --git https://github.com/apache/tvm.git
  gitbox-archive sync --github apache/tvm
  gitbox-archive why src/util.h:272
  gitbox-archive why --diff main..HEAD
  gitbox-archive alias apache/incubator-tvm apache/tvm

Django's own commands are listed by: gitbox-archive help --commands"""


def main() -> None:
    arguments = sys.argv[1:]
    if arguments in ([], ["-h"], ["--help"], ["help"]):
        print(HELP)
        return
    if arguments in (["--version"], ["version"]):
        from importlib.metadata import version  # Slow to load, and every delivered mail starts this program.

        print(version("gitbox-archive"))
        return
    os.environ["DJANGO_SETTINGS_MODULE"] = "archive.site.settings"
    with ExitStack() as stack:
        if arguments[0] == "serve" and "--demo" in arguments:
            _use_demo_archive(stack.enter_context(tempfile.TemporaryDirectory(prefix="gitbox-archive-demo-")))
        elif any(argument.partition("=")[0] == "--server" for argument in arguments):
            # The settings would make a data folder, which nobody who only asks a site needs.
            os.environ["ARCHIVE_DATA_DIR"] = stack.enter_context(tempfile.TemporaryDirectory(prefix="gitbox-archive-"))
        _run(arguments)


def _use_demo_archive(folder: str) -> None:
    """This has to happen before the settings load, so that the demo cannot touch the user's archive."""
    os.environ |= {"ARCHIVE_DATA_DIR": folder, "ARCHIVE_DEMO_DIR": folder}
    for name in ("DATABASE_URL", "ARCHIVE_SEARCH", "ARCHIVE_REQUIRE_LOGIN"):
        os.environ.pop(name, None)


def _run(arguments: list[str]) -> None:
    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line, get_commands

    try:
        django.setup()
        if arguments[0] not in (*get_commands(), "help"):
            print(f"Unknown command {arguments[0]!r}. See: gitbox-archive --help", file=sys.stderr)
            sys.exit(2)
        execute_from_command_line(["gitbox-archive", *arguments])
    except ImproperlyConfigured as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        print("\nStopped. Nothing is lost: run the same command again to go on.", file=sys.stderr)
        sys.exit(130)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
