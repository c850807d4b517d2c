from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("archive", "0017_outcomes")]

    operations = [
        migrations.AddField(model_name="mail", name="attached_texts", field=models.JSONField(default=list)),
    ]
