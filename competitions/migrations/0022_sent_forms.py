from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("competitions", "0021_complete_old_workings")]
    operations = [migrations.RenameModel("Tap", "SentForm")]
