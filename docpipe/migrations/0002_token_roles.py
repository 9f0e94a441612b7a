from django.contrib.postgres.fields import ArrayField
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("docpipe", "0001_initial")]

    operations = [
        migrations.AddField("token", "rests_on", ArrayField(models.CharField(max_length=20), default=list, blank=True)),
        migrations.AddField("token", "form_key", models.UUIDField(null=True, unique=True)),
        # Each earlier token gave its account its role, and worked for as long as the account kept it.
        migrations.RunSQL("UPDATE tokens SET rests_on = ARRAY[role]", migrations.RunSQL.noop),
    ]
