"""Leaves tokens and webhooks to the app `api`. The tables stay as they are."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("docpipe", "0002_token_roles"),
    ]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RemoveField(
                    model_name="webhook",
                    name="collections",
                ),
                migrations.RemoveField(
                    model_name="webhookattempt",
                    name="webhook",
                ),
                migrations.RemoveField(
                    model_name="webhookattempt",
                    name="event",
                ),
                migrations.DeleteModel(
                    name="Token",
                ),
                migrations.DeleteModel(
                    name="Webhook",
                ),
                migrations.DeleteModel(
                    name="WebhookAttempt",
                ),
            ]
        )
    ]
