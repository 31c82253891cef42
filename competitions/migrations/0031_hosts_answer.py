from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("competitions", "0030_data_files_in_storage")]

    operations = [
        migrations.AlterField(
            model_name="entrant",
            name="status",
            field=models.CharField(
                choices=[
                    ("pending", "Awaiting approval"),
                    ("active", "Active"),
                    ("removed", "Removed"),
                    ("disqualified", "Disqualified"),
                    ("host", "Host"),
                ],
                default="active",
                max_length=12,
            ),
        ),
    ]
