import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("booking", "0003_fill_items_entries_and_acts")]

    operations = [
        migrations.AlterField(
            "clearance", "act", models.ForeignKey("documents.act", django.db.models.deletion.CASCADE, related_name="+")
        ),
        migrations.RemoveField("clearance", "note"),
        migrations.RemoveField("clearance", "user"),
        migrations.RemoveField("clearance", "created_at"),
        migrations.AlterField("item", "sha256", models.CharField(db_index=True, max_length=64)),
    ]
