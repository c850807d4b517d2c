from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("archive", "0001_initial")]

    operations = [
        migrations.RenameModel("Touch", "FileActivity"),
        migrations.CreateModel(
            name="RebuildProgress",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("parser_version", models.PositiveSmallIntegerField()),
                ("done", models.BigIntegerField(default=0)),
                ("last", models.BigIntegerField()),
                ("repositories", models.JSONField(default=list)),
            ],
        ),
        migrations.AddField("redaction", "sources", models.JSONField(default=list, editable=False)),
        migrations.AddIndex("sighting", models.Index(fields=["source"], name="sighting_by_source")),
        migrations.AddIndex("sighting", models.Index(fields=["repository", "number"], name="sighting_by_thread")),
    ]
