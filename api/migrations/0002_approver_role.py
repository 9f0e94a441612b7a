from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("api", "0001_from_docpipe"),
    ]

    operations = [
        migrations.AlterField(
            model_name="token",
            name="role",
            field=models.CharField(
                choices=[
                    ("uploader", "uploader"),
                    ("reviewer", "reviewer"),
                    ("approver", "approver"),
                    ("auditor", "auditor"),
                    ("privacy", "privacy"),
                    ("admin", "admin"),
                ],
                max_length=20,
                verbose_name="role",
            ),
        ),
    ]
