import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0003_parcels"),
        ("transfer", "0006_synced_files"),
    ]

    operations = [
        migrations.CreateModel(
            name="Claim",
            fields=[
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="jobs.job",
                    ),
                ),
                ("attempt", models.PositiveIntegerField()),
                ("names", models.JSONField(null=True)),
                ("is_writing", models.BooleanField(default=False)),
            ],
        ),
        migrations.AddField(
            model_name="upload",
            name="offset",
            field=models.BigIntegerField(default=0),
        ),
    ]
