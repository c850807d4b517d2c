"""What `import_mail` and `sync` say when they end."""

from archive.management.base import FAILED, ArchiveCommand, command_line
from archive.models import Origin
from archive.operations.importer import Summary
from archive.originals import Form
from archive.text.display import count_of

_FILES = {Form.BACKUP, Form.ATTACHMENT}


class ImportingCommand(ArchiveCommand):
    def report_import(self, summary: Summary, as_json: bool, dry_run: bool = False) -> None:
        if as_json:
            self.say_json(
                {
                    "read": summary.read,
                    "new": summary.new,
                    "duplicate": summary.duplicate,
                    "set_aside": [{"input": problem.name, "reason": problem.reason} for problem in summary.set_aside],
                    "held": [{"origin": held.origin.name, "count": held.count} for held in summary.held],
                    "added": dict(sorted(summary.new_items.items())),
                    "updated": summary.updated,
                    "dry_run": dry_run,
                }
            )
        else:
            self.say(
                f"Read {count_of(summary.read, *_nouns_for(summary.forms))}: {summary.new:,} new, "
                f"{summary.duplicate:,} duplicate, {len(summary.set_aside):,} set aside."
            )
            if added := [
                count_of(n, kind, "pushes" if kind == "push" else "") for kind, n in summary.new_items.items()
            ]:
                self.say(f"{'Would add' if dry_run else 'Added'} {', '.join(added)}.")
            if summary.updated:
                self.say(f"{'Would update' if dry_run else 'Updated'} {count_of(summary.updated, 'thread')}.")
        for held in summary.held:
            origin, verb = held.origin, "Would hold" if dry_run else "Held"
            self.tell(f"{verb}: {count_of(held.count, 'original')} from {origin}: {origin.reason_for_holding}.")
            if origin.state == Origin.State.HELD and not dry_run:
                self.tell(f"  If anyone may read it: {command_line('publish', origin.name)}")
        if any(held.origin.doubt for held in summary.held):
            self.tell("To show private mail, with the whole site behind a login, add --private to that command.")
        self.fail_if_any(summary.set_aside)
        if summary.held:
            raise SystemExit(FAILED)


def _nouns_for(forms: set[Form]) -> tuple[str, str]:
    if Form.GIT in forms:
        return ("commit or tag", "commits and tags") if len(forms) == 1 else ("mail or commit", "mails and commits")
    return ("mail or file", "mails and files") if forms & _FILES else ("mail or page", "mails and pages")
