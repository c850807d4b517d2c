from typing import Any

from archive.management.base import ArchiveCommand
from archive.models import StoredOriginal
from archive.operations.rebuild import rebuild_archive
from archive.text.display import count_of


class Command(ArchiveCommand):
    help = "Derives everything again from the stored originals. The site and other commands go on meanwhile."
    gives_way = True

    def handle(self, *args: Any, **options: Any) -> None:
        problems = rebuild_archive(self)
        self.say(f"Rebuilt the archive from {count_of(StoredOriginal.objects.count(), 'original')}.")
        self.fail_if_any(problems)
