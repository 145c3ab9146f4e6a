"""Documents have other words and ids now, so they are dropped, and every track waits to be indexed again."""

import django.db.models.deletion
from django.db import migrations, models

DROP_WORDS = "DROP TABLE IF EXISTS search_words"


def track(field, **options):
    return field(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="corpus.track", **options)


class Migration(migrations.Migration):
    dependencies = [("corpus", "0006_first_tracks"), ("search", "0001_initial")]

    operations = [
        migrations.RunSQL(migrations.RunSQL.noop, DROP_WORDS),
        migrations.DeleteModel("Document"),
        migrations.RunSQL(DROP_WORDS, migrations.RunSQL.noop),
        migrations.CreateModel(
            name="Document",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("category", models.BigIntegerField(null=True)),
                ("tokens", models.TextField()),
                ("track", track(models.ForeignKey)),
            ],
        ),
        migrations.CreateModel(
            name="UnindexedTrack", fields=[("track", track(models.OneToOneField, primary_key=True, serialize=False))]
        ),
        migrations.RunSQL(
            "INSERT INTO search_unindexedtrack (track_id) SELECT id FROM corpus_track WHERE copy_of_id IS NULL",
            migrations.RunSQL.noop,
        ),
    ]
