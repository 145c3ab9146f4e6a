from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0003_scan_jobs"),
    ]

    operations = [
        migrations.AddField(
            model_name="suggestion",
            name="subject",
            field=models.JSONField(null=True),
        ),
    ]
