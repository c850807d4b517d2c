from typing import Any

from django.db import migrations, models

from archive import upgrades


def take_back_copied_permissions(apps: Any, schema_editor: Any) -> None:
    upgrades.take_back_copied_permissions(
        apps.get_model("archive", "SyncedList"), apps.get_model("archive", "ImportRun")
    )


class Migration(migrations.Migration):
    dependencies = [
        ("archive", "0009_mend_sync_records"),
    ]

    operations = [
        migrations.CreateModel(
            name="HiddenMail",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.UUIDField(unique=True)),
                ("fingerprint", models.CharField(db_index=True, max_length=32)),
            ],
        ),
        migrations.AddField(
            model_name="syncedlist",
            name="found_with_login",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name="syncedmonth",
            name="checked",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="syncedmonth",
            name="is_proven",
            field=models.BooleanField(default=False, verbose_name="proven whole"),
        ),
        migrations.AddField(
            model_name="syncedmonth",
            name="shown",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AlterField(
            model_name="syncedlist",
            name="allow_private",
            field=models.BooleanField(
                default=False,
                help_text="Log in, and show private mail. On *@domain it holds for every list there. While the archive shows anything private, the whole site needs a login.",
            ),
        ),
        migrations.DeleteModel(
            name="ShortMonth",
        ),
        migrations.RunPython(take_back_copied_permissions),
    ]
