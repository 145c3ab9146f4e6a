from django.db import migrations, models

from annotator.corpus.migrations._first_tracks import to_track


class Migration(migrations.Migration):
    dependencies = [("corpus", "0006_first_tracks")]

    operations = [
        migrations.RemoveIndex("cue", "cue_by_position"),
        migrations.RemoveIndex("sentence", "sentence_by_position"),
        *to_track("cue", "cues", db_index=False),
        *to_track("sentence", "%(class)s_set"),
        migrations.AlterModelOptions("cue", {"ordering": ["track_id", "position"]}),
        migrations.AlterModelOptions("sentence", {"ordering": ["track_id", "position"]}),
        migrations.AddField("sentence", "corrected", models.BooleanField(default=False)),
        migrations.AddIndex("cue", models.Index(fields=["track", "position"], name="cue_by_position")),
        migrations.AddIndex("sentence", models.Index(fields=["track", "position"], name="sentence_by_position")),
        *(
            migrations.RemoveField("programme", name)
            for name in ("file_name", "cue_count", "duration", "signed_off_by", "signed_off_at")
        ),
        migrations.AddConstraint(
            "programme",
            models.UniqueConstraint(
                condition=models.Q(published=True) & ~models.Q(external_id=""),
                fields=("project", "external_id"),
                name="one_programme_an_archive_id",
            ),
        ),
    ]
