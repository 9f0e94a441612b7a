from django.db import migrations

NOW_IN_ACTS = ["kind", "user", "is_audit", "seconds", "fields_checked", "fields_changed", "undone", "created_at"]


class Migration(migrations.Migration):
    dependencies = [("review", "0003_acts_from_decisions")]

    operations = [migrations.RemoveField(model_name="decision", name=name) for name in NOW_IN_ACTS]
