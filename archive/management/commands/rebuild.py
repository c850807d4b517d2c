from typing import Any

from archive.management.base import ArchiveCommand
from archive.models import Source
from archive.rendering.text import count_of
from archive.store.rebuild import rebuild


class Command(ArchiveCommand):
    help = "Derives everything again from the stored originals. The site shows the old archive until it is done."

    def handle(self, *args: Any, **options: Any) -> None:
        total = Source.objects.count()
        with self.progress("Rebuilding", total) as advance:
            problems = rebuild(advance)
        self.update_index()
        self.say(f"Rebuilt the archive from {count_of(total, 'original')}.")
        self.fail_if_any(problems)
