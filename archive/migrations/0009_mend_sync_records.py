from typing import Any

from django.db import migrations

from archive import packing
from archive.originals import Form, Hints, Original


def note_which_pages_were_filed(apps: Any, schema_editor: Any) -> None:
    pages = apps.get_model("archive", "Source").objects.filter(form="page").exclude(repo_hint="")
    for page in pages.iterator(chunk_size=100):
        bare = Original(page.name, Form.PAGE, packing.unpack(bytes(page.packed)), Hints("", page.list_hint))
        pages.filter(id=page.id).update(completes=bare.digest())


def forget_mistyped_paths(apps: Any, schema_editor: Any) -> None:
    set_aside = apps.get_model("archive", "SetAsideInput").objects
    set_aside.filter(source=None, reason__icontains="No such file or directory").delete()


def forget_syncs_that_never_succeeded(apps: Any, schema_editor: Any) -> None:
    apps.get_model("archive", "SyncedList").objects.filter(months=None).exclude(last_error="").update(last_synced=None)


class Migration(migrations.Migration):
    dependencies = [("archive", "0008_projects_people_and_jobs")]

    operations = [
        migrations.RunPython(note_which_pages_were_filed),
        migrations.RunPython(forget_mistyped_paths),
        migrations.RunPython(forget_syncs_that_never_succeeded),
    ]
