import datetime
import django.db.models.deletion
from typing import Any
from django.db import migrations, models

from archive.fold.keys import id_near, id_of


def move_out_of_the_counts(apps: Any, schema_editor: Any) -> None:
    mailing_list, entry = apps.get_model("archive", "MailingList"), apps.get_model("archive", "ListEntry")

    def take(*scope: str) -> list[tuple[str, int, datetime.datetime]]:
        counts = apps.get_model("archive", "StoredCount").objects.filter(scope=id_of("tally", *scope))
        rows = list(counts.values_list("label", "count", "latest"))
        counts.delete()
        return rows

    for address, count, latest in take("lists"):
        row = mailing_list.objects.create(
            id=id_of("tally", "list", address), address=address, count=count, latest=latest
        )
        for label, *_ in take("list", address):
            month = label.removeprefix("undated")
            entry.objects.bulk_create(
                entry(
                    id=id_near(id_of("tally", "list", address, month), address, month, conversation),
                    mailing_list=row,
                    month=month,
                    conversation_id=int(conversation),
                    count=items,
                    latest=at,
                )
                for conversation, items, at in take("list", address, label)
            )


class Migration(migrations.Migration):
    dependencies = [
        ("archive", "0013_plain_names"),
    ]

    operations = [
        migrations.CreateModel(
            name="MailingList",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("count", models.IntegerField()),
                (
                    "latest",
                    models.DateTimeField(default=datetime.datetime(1970, 1, 1, 0, 0, tzinfo=datetime.timezone.utc)),
                ),
                ("address", models.TextField()),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="ListEntry",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("count", models.IntegerField()),
                (
                    "latest",
                    models.DateTimeField(default=datetime.datetime(1970, 1, 1, 0, 0, tzinfo=datetime.timezone.utc)),
                ),
                ("month", models.CharField(blank=True, max_length=7)),
                ("conversation_id", models.BigIntegerField()),
                (
                    "mailing_list",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="entries",
                        to="archive.mailinglist",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["mailing_list", "month", "latest"], name="list_entry_by_time")],
            },
        ),
        # Going back loses only derived rows, which a rebuild makes again.
        migrations.RunPython(move_out_of_the_counts, migrations.RunPython.noop),
    ]
