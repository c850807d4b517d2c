from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("archive", "0003_upgrade_stored_rows"),
    ]

    operations = [
        migrations.CreateModel(
            name="Embedding",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.BigIntegerField(unique=True)),
                ("conversation", models.BigIntegerField()),
                ("vector", models.BinaryField()),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="MeaningState",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("model", models.TextField()),
                ("digest", models.TextField()),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Unembedded",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.PositiveSmallIntegerField(
                        choices=[(1, "Thread"), (2, "Commit"), (3, "Mail"), (4, "Comment")]
                    ),
                ),
                ("key", models.BigIntegerField(db_index=True)),
            ],
            options={
                "indexes": [models.Index(fields=["kind", "id"], name="unembedded_in_order")],
            },
        ),
    ]
