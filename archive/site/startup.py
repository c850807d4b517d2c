"""Opens an archive for a Python program. See docs/python.md."""

import os

import django


def open_archive(folder: str | os.PathLike[str] | None = None) -> None:
    """Call it once, before importing anything that uses the database. It makes or upgrades the archive as needed."""
    if folder is not None:
        os.environ["ARCHIVE_DATA_DIR"] = os.fspath(folder)
    os.environ["DJANGO_SETTINGS_MODULE"] = "archive.site.settings"
    django.setup()

    from archive.db.schema import ensure_schema
    from archive.operations.indexes import upgrade_index

    ensure_schema()
    upgrade_index()
