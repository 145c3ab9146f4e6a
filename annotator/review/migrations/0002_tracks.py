from django.db import migrations, models

from annotator.corpus.migrations._first_tracks import to_track


class Migration(migrations.Migration):
    dependencies = [("corpus", "0006_first_tracks"), ("review", "0001_initial")]

    operations = [
        migrations.RemoveIndex("waiting", "waiting_by_programme"),
        migrations.RenameModel("Waiting", "OpenSuggestion"),
        *to_track("opensuggestion", "+", db_index=False),
        *to_track("decision", "%(class)s_set"),
        *to_track("entry", "%(class)s_set"),
        migrations.AddIndex(
            "opensuggestion", models.Index(fields=["track", "run", "-score", "suggestion"], name="waiting_by_track")
        ),
    ]
