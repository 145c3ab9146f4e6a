from django.db import migrations, models

from annotator.corpus.migrations._first_tracks import to_track


class Migration(migrations.Migration):
    dependencies = [("corpus", "0006_first_tracks"), ("search", "0001_initial")]

    operations = [
        migrations.RemoveIndex("document", "document_by_programme"),
        *to_track("document", "+", db_index=False),
        migrations.AddIndex("document", models.Index(fields=["track", "id"], name="document_by_track")),
    ]
