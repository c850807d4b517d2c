import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("archive", "0018_attached_texts"),
    ]

    operations = [
        migrations.CreateModel(
            name="TicketLink",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("other", models.BigIntegerField(db_index=True)),
            ],
        ),
        migrations.AddField(
            model_name="parserecord",
            name="root",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="thread",
            name="fields",
            field=models.JSONField(default=list),
        ),
        migrations.AlterField(
            model_name="origin",
            name="evidence",
            field=models.CharField(
                blank=True,
                choices=[
                    ("name", "it has the name of an Apache project's public list"),
                    ("gitbox", "GitBox mails of it, and not to a private list"),
                    ("backup", "a backup says that it is public"),
                    ("page", "a saved page says that it is public"),
                    ("fetch", "it was fetched without a login"),
                    ("jira", "Jira mails of it to a public list"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="origin",
            name="private_sign",
            field=models.CharField(
                blank=True,
                choices=[
                    ("name", "it has the name of a private list"),
                    ("backup", "a backup says that it is private"),
                    ("page", "a saved page says that it is private"),
                    ("fetch", "it was fetched with a login"),
                    ("jira", "Jira restricts who may read these"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="thread",
            name="kind",
            field=models.CharField(
                choices=[
                    ("pull", "pull request"),
                    ("issue", "issue"),
                    ("discussion", "discussion"),
                    ("ticket", "ticket"),
                ],
                max_length=10,
            ),
        ),
        migrations.AddIndex(
            model_name="parserecord",
            index=models.Index(condition=models.Q(("root__isnull", False)), fields=["root"], name="reading_by_root"),
        ),
        migrations.AddField(
            model_name="ticketlink",
            name="thread",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="archive.thread",
            ),
        ),
    ]
