from django.conf import settings
from django.db import migrations, models

KINDS = [("speech", "What is said"), ("picture", "What is seen")]
ORIGINS = [("file", "From a file"), ("media", "From the media"), ("model", "Made by a model")]
TIME_BASES = [
    ("media", "Seconds from the media's first frame"),
    ("tape", "Seconds added to the start timecode"),
    ("timecode", "House timecode, frame by frame"),
]


class Migration(migrations.Migration):
    dependencies = [("corpus", "0004_distinct_archive_ids"), migrations.swappable_dependency(settings.AUTH_USER_MODEL)]

    operations = [
        migrations.CreateModel(
            name="Track",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("project", models.ForeignKey("projects.project", models.CASCADE, related_name="tracks")),
                ("programme", models.ForeignKey("corpus.programme", models.CASCADE, related_name="tracks")),
                ("kind", models.CharField(choices=KINDS, max_length=10)),
                ("language", models.CharField("language", max_length=20)),
                ("origin", models.CharField(choices=ORIGINS, default="file", max_length=10)),
                ("file_name", models.CharField(blank=True, max_length=300)),
                (
                    "time_base",
                    models.CharField("The file's times count", choices=TIME_BASES, default="media", max_length=10),
                ),
                ("time_base_chosen", models.BooleanField(default=False)),
                ("time_offset", models.FloatField("offset in seconds", blank=True, default=0)),
                ("file_rate", models.CharField(blank=True, max_length=20)),
                ("cue_count", models.PositiveIntegerField(default=0)),
                ("duration", models.FloatField(null=True)),
                ("published", models.BooleanField(default=True)),
                ("copy_of", models.ForeignKey("corpus.track", models.CASCADE, null=True, related_name="+")),
                (
                    "signed_off_by",
                    models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"),
                ),
                ("signed_off_at", models.DateTimeField(null=True)),
            ],
            options={"ordering": ["pk"]},
        ),
    ]
