import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("names", "0001_initial"),
        ("review", "0002_tracks"),
    ]

    operations = [
        migrations.AddField(
            model_name="entry",
            name="name",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.RESTRICT, related_name="entries", to="names.name"
            ),
        ),
    ]
