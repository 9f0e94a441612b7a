from django.db import migrations, models

import documents.models.acts


class Migration(migrations.Migration):
    dependencies = [("documents", "0007_protect_acts")]

    operations = [
        migrations.AlterField(
            model_name="act",
            name="kind",
            field=models.CharField(choices=documents.models.acts.kind_choices, max_length=30),
        ),
    ]
