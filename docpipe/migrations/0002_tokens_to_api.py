"""Ties tokens to roles, then leaves tokens and webhooks to the app `api`. The tables keep their names."""

from django.contrib.postgres.fields import ArrayField
from django.db import migrations, models

# Each earlier token gave its account its role, and worked for as long as the account kept it.
REST_ON_OWN_ROLE = "UPDATE tokens SET rests_on = ARRAY[role]"


class Migration(migrations.Migration):
    dependencies = [("docpipe", "0001_initial")]

    operations = [
        migrations.AddField("token", "rests_on", ArrayField(models.CharField(max_length=20), default=list, blank=True)),
        migrations.AddField("token", "form_key", models.UUIDField(null=True, unique=True)),
        migrations.RunSQL(REST_ON_OWN_ROLE, migrations.RunSQL.noop),
        migrations.SeparateDatabaseAndState(
            state_operations=[migrations.DeleteModel(name) for name in ("WebhookAttempt", "Webhook", "Token")]
        ),
    ]
