from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("privacy", "0003_carry_over")]

    operations = [migrations.DeleteModel(name="Measure")]
