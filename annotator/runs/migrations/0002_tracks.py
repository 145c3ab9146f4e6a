from django.db import migrations, models

from annotator.corpus.migrations._first_tracks import to_track


class Migration(migrations.Migration):
    dependencies = [("corpus", "0006_first_tracks"), ("runs", "0001_initial")]

    operations = [
        migrations.RemoveConstraint("scan", "one_scan_a_programme"),
        *to_track("scan", "scans"),
        *to_track("suggestion", "%(class)s_set"),
        migrations.AddConstraint("scan", models.UniqueConstraint(fields=["run", "track"], name="one_scan_a_track")),
    ]
