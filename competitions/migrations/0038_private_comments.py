from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("competitions", "0037_series")]

    operations = [migrations.RenameModel("Comment", "PrivateComment")]
