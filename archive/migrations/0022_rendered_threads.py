import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("archive", "0021_sync_settings"),
    ]

    operations = [
        migrations.CreateModel(
            name="RenderedThread",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("fingerprint", models.TextField()),
                ("as_of", models.BigIntegerField()),
                ("scopes", models.JSONField()),
                ("summary", models.TextField()),
                ("packed_html", models.BinaryField()),
            ],
            options={
                "abstract": False,
            },
        ),
    ]
