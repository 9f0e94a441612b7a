import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("documents", "0002_acts_notes_and_reasons"), ("review", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="decision",
            name="act",
            field=models.OneToOneField(
                blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, to="documents.act"
            ),
        ),
    ]
