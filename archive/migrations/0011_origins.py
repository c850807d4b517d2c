from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def hide_replaced_wordings(apps: Any, schema_editor: Any) -> None:
    """Takes the wordings that a backup has replaced out of the index, and withholds the mails that have them."""
    comment, outbox, sighting, withheld = (
        apps.get_model("archive", name) for name in ("Comment", "Outbox", "Sighting", "Withheld")
    )
    edited = comment.objects.filter(via__contains="backup", edited=True).values_list("id", "item", "earlier")
    for key, item in [(key, item) for key, item, earlier in edited.iterator() if earlier]:
        outbox.objects.create(kind="comment", key=key)
        mails = set(sighting.objects.filter(item=item, source__form="mail").values_list("source_id", flat=True))
        withheld.objects.bulk_create(withheld(item=item, source_id=source, redacted=False) for source in mails)


class Migration(migrations.Migration):
    dependencies = [
        ("archive", "0010_proven_months_and_hidden_mail"),
    ]

    operations = [
        migrations.CreateModel(
            name="CommentListing",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("thread", models.BigIntegerField(db_index=True)),
                ("anchor_start", models.TextField()),
                ("at", models.DateTimeField()),
                ("ids", models.JSONField()),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Origin",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField(unique=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[("list", "list"), ("repository", "repository"), ("input", "input")], max_length=10
                    ),
                ),
                (
                    "evidence",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("name", "it has the name of an Apache project's public list"),
                            ("gitbox", "GitBox mails of it, and not to a private list"),
                            ("backup", "a backup says that it is public"),
                            ("page", "a saved page says that it is public"),
                            ("fetch", "it was fetched without a login"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "private_sign",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("name", "it has the name of a private list"),
                            ("backup", "a backup says that it is private"),
                            ("page", "a saved page says that it is private"),
                            ("fetch", "it was fetched with a login"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "imported_as",
                    models.CharField(
                        blank=True,
                        choices=[("public", "Public"), ("held", "Held"), ("private", "Private")],
                        max_length=10,
                    ),
                ),
                (
                    "decision",
                    models.CharField(
                        blank=True,
                        choices=[("public", "Public"), ("held", "Held"), ("private", "Private")],
                        max_length=10,
                    ),
                ),
                ("decided_by", models.TextField(blank=True)),
                ("sign_overruled", models.BooleanField(default=False)),
                ("shown_before", models.BooleanField(default=False)),
                (
                    "state",
                    models.CharField(
                        choices=[("public", "Public"), ("held", "Held"), ("private", "Private")],
                        db_index=True,
                        default="held",
                        max_length=10,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SourceOrigin",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("suffices", models.BooleanField()),
            ],
        ),
        migrations.CreateModel(
            name="UnfinishedPurge",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("target", models.TextField()),
            ],
        ),
        migrations.AddField(
            model_name="source",
            name="held_by",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="held",
                to="archive.origin",
            ),
        ),
        migrations.AddIndex(
            model_name="source",
            index=models.Index(condition=models.Q(("held_by__isnull", False)), fields=["held_by"], name="source_held"),
        ),
        migrations.AddField(
            model_name="sourceorigin",
            name="origin",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="sources",
                to="archive.origin",
            ),
        ),
        migrations.AddField(
            model_name="sourceorigin",
            name="source",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="origins",
                to="archive.source",
            ),
        ),
        migrations.RunPython(hide_replaced_wordings, migrations.RunPython.noop),
    ]
