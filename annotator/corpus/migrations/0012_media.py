from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0011_smaller_rows"),
        ("projects", "0004_viewers"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="programme",
            name="media_length",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="programme",
            name="media_name",
            field=models.CharField(blank=True, max_length=300),
        ),
        migrations.AddField(
            model_name="programme",
            name="media_original",
            field=models.CharField(blank=True, max_length=1000),
        ),
        migrations.AddField(
            model_name="programme",
            name="media_type",
            field=models.CharField(blank=True, max_length=20),
        ),
        migrations.AddField(
            model_name="programme",
            name="pictures",
            field=models.CharField(blank=True, max_length=100),
        ),
        migrations.AddField(
            model_name="track",
            name="made_by",
            field=models.CharField(blank=True, max_length=300),
        ),
        migrations.AlterField(
            model_name="programme",
            name="media",
            field=models.CharField(blank=True, max_length=1000),
        ),
        migrations.AddIndex(
            model_name="track",
            index=models.Index(condition=models.Q(("made_by__gt", "")), fields=["project"], name="generated_tracks"),
        ),
    ]
