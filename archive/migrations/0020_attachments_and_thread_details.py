import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("archive", "0019_tickets"),
    ]

    operations = [
        migrations.AddField(
            model_name="alias",
            name="through",
            field=models.CharField(blank=True, default="", editable=False, max_length=140),
        ),
        migrations.AddField(
            model_name="comment",
            name="minimized",
            field=models.TextField(null=True),
        ),
        migrations.AddField(
            model_name="thread",
            name="additions",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="thread",
            name="changed_files",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="thread",
            name="deletions",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="thread",
            name="draft",
            field=models.BooleanField(null=True),
        ),
        migrations.AddField(
            model_name="thread",
            name="milestone",
            field=models.TextField(null=True),
        ),
        migrations.AddField(
            model_name="thread",
            name="was_open",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="storedoriginal",
            name="form",
            field=models.CharField(
                choices=[
                    ("mail", "mail"),
                    ("page", "page"),
                    ("backup", "backup"),
                    ("attachment", "attachment"),
                    ("git", "git"),
                    ("remnant", "remnant"),
                ],
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="Attachment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("item", models.BigIntegerField(db_index=True)),
                ("key", models.TextField()),
                ("comment_keys", models.JSONField(default=list)),
                ("url", models.TextField()),
                ("name", models.TextField()),
                ("content_type", models.TextField()),
                ("size", models.PositiveIntegerField()),
                (
                    "source",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="archive.storedoriginal",
                    ),
                ),
                (
                    "thread",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="attachments",
                        to="archive.thread",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
    ]
