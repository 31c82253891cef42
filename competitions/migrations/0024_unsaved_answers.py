from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("competitions", "0023_run_user")]
    operations = [migrations.RenameModel("Draft", "UnsavedAnswers")]
