"""Only Python's names change. The tables and columns keep theirs."""

from django.db import migrations, models

NEW_NAMES = {
    "Source": "StoredOriginal",
    "Sighting": "ItemSource",
    "Reading": "ParseRecord",
    "Tally": "StoredCount",
    "Version": "CacheVersion",
    "Unembedded": "PendingEmbedding",
}

renames = [
    migrations.DeleteModel("FiledPage"),
    *(migrations.AlterModelTable(old, f"archive_{old.lower()}") for old in NEW_NAMES),
    *(migrations.RenameModel(old, new) for old, new in NEW_NAMES.items()),
    migrations.CreateModel(
        "FiledPage", [], options={"proxy": True, "indexes": [], "constraints": []}, bases=("archive.storedoriginal",)
    ),
    migrations.RemoveIndex("ItemSource", "sighting_by_likeness"),
    migrations.RenameField("ItemSource", "likeness", "text_hash"),
    migrations.AlterField("ItemSource", "text_hash", models.BigIntegerField(db_column="likeness", null=True)),
    migrations.AddIndex("ItemSource", models.Index(fields=["text_hash", "loose"], name="sighting_by_likeness")),
]
for item in ("Comment", "Commit", "Event", "Mail", "Push"):
    renames += [
        migrations.RenameField(item, "origin", "earlier_repo"),
        migrations.AlterField(item, "earlier_repo", models.TextField(blank=True, db_column="origin")),
    ]


class Migration(migrations.Migration):
    dependencies = [("archive", "0012_job_paths")]

    operations = [migrations.SeparateDatabaseAndState(state_operations=renames)]
