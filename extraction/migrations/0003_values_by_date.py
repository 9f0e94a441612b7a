from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("extraction", "0002_ruling")]

    operations = [
        migrations.AddIndex(
            model_name="value",
            index=models.Index(
                condition=models.Q(("date__isnull", False)), fields=["field", "date", "record"], name="values_by_date"
            ),
        ),
    ]
