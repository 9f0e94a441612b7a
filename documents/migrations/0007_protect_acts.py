import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("documents", "0006_reason_codes")]

    operations = [
        migrations.AlterField(
            model_name="act",
            name="collection",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="acts", to="documents.collection"
            ),
        ),
    ]
