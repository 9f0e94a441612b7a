from django.db import migrations

import documents.models.documents


class Migration(migrations.Migration):
    dependencies = [("documents", "0002_acts")]

    operations = [
        migrations.AddField(
            model_name="transcript", name="marks", field=documents.models.documents.MarksField(default=list)
        ),
    ]
