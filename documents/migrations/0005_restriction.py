from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("documents", "0004_open_reviews")]

    operations = [
        migrations.AddField("filing", "is_restricted", models.BooleanField(db_default=False, default=False)),
        migrations.AddIndex(
            "filing",
            models.Index(condition=models.Q(("is_restricted", True)), fields=["id"], name="filings_restricted"),
        ),
    ]
