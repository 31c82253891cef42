from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("competitions", "0009_seasons")]
    operations = [migrations.RenameModel("Submission", "IdempotencyKey")]
