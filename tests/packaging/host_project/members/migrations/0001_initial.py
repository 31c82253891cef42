import uuid

from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True
    operations = [
        migrations.CreateModel(
            name="Member",
            fields=[
                ("password", models.CharField(max_length=128, verbose_name="password")),
                ("last_login", models.DateTimeField(blank=True, null=True, verbose_name="last login")),
                ("key", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("handle", models.CharField(max_length=30, unique=True)),
                ("is_staff", models.BooleanField(default=False)),
            ],
            options={"abstract": False},
        )
    ]
