from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("archive", "0015_git")]

    operations = [
        migrations.AddField(model_name="mail", name="attached_texts", field=models.JSONField(default=list)),
    ]
