from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("transfer", "0007_claims"),
    ]

    operations = [
        migrations.AddField(
            model_name="import",
            name="edits",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="upload",
            name="place",
            field=models.CharField(blank=True, max_length=1000),
        ),
        migrations.AlterField(
            model_name="import",
            name="kind",
            field=models.CharField(
                choices=[
                    ("files", "Files"),
                    ("cleaning", "Cleaning"),
                    ("merge", "Merge"),
                    ("edit", "Edit"),
                    ("deletion", "Deletion"),
                ],
                default="files",
                max_length=10,
            ),
        ),
    ]
