from django.db import migrations, models

from annotator.corpus.migrations._first_tracks import to_track


class Migration(migrations.Migration):
    dependencies = [("corpus", "0006_first_tracks"), ("transfer", "0001_initial")]

    operations = [
        migrations.RenameModel("LostWork", "UnplacedWork"),
        *to_track("unplacedwork", "+"),
        *to_track("source", "source", models.OneToOneField),
        migrations.AddField(
            "addition", "kind", models.CharField(default="mark", max_length=12), preserve_default=False
        ),
    ]
